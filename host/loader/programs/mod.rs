//! Policies that are written in YAML for another engine: Gatekeeper's Constraints, and ValidatingAdmissionPolicies.
//!
//! The host only pairs the documents that belong together. A component interprets each pair, as a program.

mod build;
mod pair;
mod part;

pub(crate) use build::Programs;
pub(crate) use part::{Part, mentions_policies};
#[cfg(feature = "cli")]
pub(crate) use {pair::Program, part::Role};
