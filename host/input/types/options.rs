//! The settings of one read.

use crate::{model::Limits, policy::Requirements};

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
}
