//! Runs sandboxed WebAssembly policies over Kubernetes objects.
#![allow(dead_code, unused_imports, reason = "until every module is hooked in")]

mod json;
mod manifest;
mod model;
#[cfg(feature = "cli")]
mod oci;
#[cfg(feature = "cli")]
mod report;
mod yaml;

pub use model::{
    Event, Finding, Fix, Object, ObjectError, Patch, Problem, Reference, Report, Severity, Source, Summary, Undecided,
    Waived,
};
