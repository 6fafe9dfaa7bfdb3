//! Runs sandboxed WebAssembly policies over Kubernetes objects.
#![allow(dead_code, unused_imports, reason = "until every module is hooked in")]

#[cfg(feature = "cli")]
mod authoring;
#[cfg(feature = "cli")]
mod audit;
mod checker;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
#[cfg(feature = "cli")]
mod deploy;
#[cfg(feature = "cli")]
mod edit;
#[cfg(feature = "server")]
mod gate;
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
#[cfg(feature = "live")]
mod tls;
mod yaml;

pub use checker::Checker;
pub use config::Config;
#[cfg(feature = "server")]
pub use gate::Gate;
pub use sandbox::{Policy, Sandbox};
#[cfg(feature = "live")]
pub use live::check_cluster;
pub use model::{
    Event, Finding, Fix, Object, ObjectError, Patch, Problem, Reference, Report, Severity, Source, Summary, Undecided,
    Waived,
};
