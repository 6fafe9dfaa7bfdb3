//! Runs sandboxed WebAssembly policies over Kubernetes objects.
//!
//! A [`Sandbox`] loads components as [`Policy`]s. A [`Checker`] gives them [`Event`]s, answers their lookups, and
//! ends with a [`Report`]:
//!
//! ```
//! use plimsoll::{Checker, Config, Event, Object, Sandbox};
//!
//! let mut checker = Checker::new(Sandbox::new()?.bundled()?, Config::default());
//! checker.observe(Event::snapshot(Object::from_json(
//!     r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "shop", "name": "prices"}}"#,
//! )?));
//! let report = checker.finish();
//! // No policy judges ConfigMaps, and what was not checked is never called clean.
//! assert!(report.findings.is_empty() && !report.is_clean());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `server` | `Gate`, the admission routes |
//! | `live` | `check_cluster` |
//! | `cli` | The `plimsoll` command, and both of the above |
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "parts of the core serve only the command")
)]

#[cfg(feature = "cli")]
mod audit;
#[cfg(feature = "cli")]
mod authoring;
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
#[cfg(feature = "live")]
mod recording;
#[cfg(feature = "cli")]
mod report;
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
#[cfg(feature = "live")]
pub use live::check_cluster;
pub use model::{
    Event, Finding, Fix, Object, ObjectError, Patch, Problem, Reference, Report, Severity, Source, Summary, Undecided,
    Waived,
};
pub use sandbox::{Policy, Sandbox};
