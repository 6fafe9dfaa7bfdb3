//! What a cluster must send to the loaded policies, and allow them, as Kubernetes objects.
//!
//! The Helm chart builds the same objects from the same requirements.

mod cel;
#[cfg(feature = "cli")]
mod configuration;
#[cfg(feature = "cli")]
mod endpoint;
#[cfg(feature = "cli")]
mod install;
#[cfg(feature = "cli")]
mod policy_definition;
#[cfg(feature = "cli")]
mod rbac;
mod registration;
mod selection;
mod simplify;
mod webhooks;

#[cfg(all(test, feature = "cli"))]
pub(crate) use policy_definition::policy_definition;
pub(crate) use registration::Registration;
#[cfg(feature = "cli")]
pub(crate) use {
    endpoint::{Endpoint, Features},
    install::InstallRequirements,
};
