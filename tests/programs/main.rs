//! Gatekeeper's Constraints and ValidatingAdmissionPolicies, over files.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod folder;
mod gatekeeper;
mod loading;
mod opa;
mod suites;
#[path = "../support/mod.rs"]
mod support;
mod vap;
