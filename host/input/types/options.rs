//! The settings of one read.

use std::fmt;

use crate::{
    model::{Limits, Object},
    policy::Requirements,
};

#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    /// What the loaded policies need. A kind that is among them is called wanted.
    pub requirements: &'a Requirements,
    pub limits: &'a Limits,
    /// A cluster has been loaded, and every object is laid over it.
    pub over_cluster: bool,
    /// The path that is being read comes after a cluster or another path.
    pub is_laid_over: bool,
    /// Show a bar on standard error once reading has taken a while.
    pub progress: bool,
    pub tap: Option<&'a dyn Tap>,
}

/// Receives objects whole, whether or not a policy wants their kind. They come from several threads, in no order.
pub(crate) trait Tap: fmt::Debug + Send + Sync {
    /// Whether to be given the objects of a kind, such as `ConfigMap`.
    fn wants(&self, kind: &str) -> bool;

    fn take(&self, object: Object);
}
