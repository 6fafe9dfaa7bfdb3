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
//! A policy host of your own needs no feature. A [`Loader`] finds its policies, [`Checker::watches`] says what its
//! informers must watch, a [`Reviewer`] decides its admission requests, an [`ObjectReader`] makes the uncached reads,
//! [`Checker::take_changes`] follows the findings, and [`Checker::swap`] changes the policies.
//!
//! | Feature | Adds |
//! |---|---|
//! | `input` | `Input`, which reads what `plimsoll check` reads |
//! | `report` | `ReportWriter`, for every report format |
//! | `oci` | `Loader::registry`, and signatures |
//! | `live` | `Cluster` and `check_cluster`, on kube and tokio |
//! | `server` | `Gate`, the admission routes, on axum and tokio |
//! | `service` | `Service`, the whole of `plimsoll serve`; it implies `input`, `live`, `oci` and `server` |
//! | `cli` | The `plimsoll` command, and all of the above |

// The layers, from the bottom up. Each imports only from those above it in this list; `tests/layers` holds them to it.
mod common;

mod model;

#[cfg(any(feature = "live", feature = "oci"))]
mod net;
mod yaml;

mod policy;

mod checker;
mod sandbox;

#[cfg(feature = "service")]
mod deploy;
#[cfg(feature = "input")]
mod input;
mod loader;
#[cfg(feature = "report")]
mod report;

#[cfg(feature = "live")]
mod cluster;
#[cfg(feature = "server")]
mod webhook;

#[cfg(feature = "cli")]
mod authoring;
#[cfg(feature = "cli")]
mod fix;
#[cfg(feature = "cli")]
mod plan;
#[cfg(feature = "service")]
mod service;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use checker::{AdmissionRequest, Checker, Decision, Reviewer, Trace};
#[cfg(feature = "live")]
pub use cluster::{Cluster, ConnectOptions, check_cluster};
#[cfg(feature = "input")]
pub use input::Input;
#[cfg(feature = "oci")]
pub use loader::RegistryOptions;
pub use loader::{Loaded, Loader};
pub use model::{
    Answer, ApiResource, Cause, Change, Check, CheckState, Checklist, ClusterResult, ClusterSummary, Event, Finding,
    Fix, KindCount, Limits, Object, ObjectError, ObjectReader, Patch, Phase, Problem, ProblemKind, Reference, Related,
    Report, Severity, Size, Source, Summary, Table, Threshold, TimelineStep, UncachedRead, Undecided, Unknown, Verdict,
    Waived,
};
pub use policy::{Config, Policy, WatchSpec};
#[cfg(feature = "report")]
pub use report::{Format, ReportWriter};
pub use sandbox::{Sandbox, SandboxBuilder};
#[cfg(feature = "service")]
pub use service::{AuditOptions, Service};
#[cfg(feature = "server")]
pub use webhook::{Gate, GateBuilder};
