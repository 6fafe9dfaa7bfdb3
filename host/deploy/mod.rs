//! What a cluster must send to the loaded policies, and allow them, as Kubernetes objects.
//!
//! The Helm chart builds the same objects from the same [`InstallRequirements`].

mod cel;
mod endpoint;
mod install;
mod rbac;
mod simplify;
mod webhooks;

pub(crate) use endpoint::Endpoint;
pub(crate) use install::InstallRequirements;
