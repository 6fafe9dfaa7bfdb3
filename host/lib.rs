//! Runs sandboxed WebAssembly policies over Kubernetes objects.
#![allow(dead_code, unused_imports, reason = "until every module is hooked in")]

#[cfg(feature = "cli")]
mod authoring;
mod checker;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
#[cfg(feature = "cli")]
mod edit;
mod json;
#[cfg(feature = "live")]
mod live;
mod manifest;
mod model;
#[cfg(feature = "cli")]
mod oci;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "live")]
mod recording;
mod sandbox;
#[cfg(feature = "cli")]
mod sources;
mod yaml;

pub use checker::Checker;
pub use config::Config;
pub use sandbox::{Policy, Sandbox};
pub use model::{
    Event, Finding, Fix, Object, ObjectError, Patch, Problem, Reference, Report, Severity, Source, Summary, Undecided,
    Waived,
};
