//! What the loader asks of a place that holds policies.

use crate::{model::Problem, policy::Policy, sandbox::Sandbox};

/// A place that holds components, and can be asked again and again.
pub(super) trait PolicySource: Send {
    /// Every component that it holds now. A later one replaces an earlier one of the same name.
    fn poll(&mut self, context: &LoadContext) -> Polled;

    /// Tells it that a component which it gave has loaded.
    fn accept(&self, _policy: &Policy, _sandbox: &Sandbox) {}
}

/// What all of a loader's sources share.
pub(super) struct LoadContext {
    pub sandbox: Sandbox,
    /// If there are any, one of them must have signed what is pulled.
    #[cfg(feature = "oci")]
    pub keys: Vec<super::oci::PublicKey>,
}

#[derive(Default)]
pub(super) struct Polled {
    /// Each with its origin: a path or a reference.
    pub components: Vec<(String, Fetched)>,
    /// What is wrong with the place as a whole.
    pub error: Option<Problem>,
    pub notice: Option<Problem>,
}

/// What a source has under one origin.
pub(super) enum Fetched {
    /// The same as last time.
    Unchanged,
    /// A component.
    Bytes(Vec<u8>),
    /// YAML or JSON. A file that was only found in a folder need not hold any policy.
    Text { bytes: Vec<u8>, is_named: bool },
    /// It cannot be read just now, so its last good version stays.
    Unreadable(Problem),
    /// It does not exist, so its last good version goes.
    Missing(Problem),
}
