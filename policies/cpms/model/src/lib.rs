//! How the ControlPlaneMachineSet operator decides, for every provider to build on.
//!
//! A provider implements [`Provider`] and exports [`policy`]. The rest is here. Each layer imports only those above it:
//!
//! - `kinds` wraps the objects, and `config` reads and compares provider configs as the operator's Go structs do.
//! - `provider` is what a platform supplies.
//! - `cluster` holds the objects that a prediction depends on, and `lookup` gets them from the host.
//! - `operator` predicts the operator, as pure functions of a `Cluster`, and `fix` searches for patches.
//! - `report` turns predictions into findings.
//! - `judge`, `admission` and `normalize` answer the host's calls, and `policy` declares them.

mod admission;
mod cluster;
mod config;
mod fix;
mod json;
mod judge;
mod kinds;
mod lookup;
mod masked;
mod memory;
mod normalize;
mod operator;
mod policy;
mod provider;
mod recreations;
pub mod release;
mod report;
pub mod rules;

pub use admission::{OPERATOR_USER, review, spec_writes};
pub use config::{DesiredConfig, Origin, checks, schema};
pub use json::Json;
pub use judge::judge;
pub use kinds::{Cpms, Infrastructure};
pub use memory::Memory;
pub use normalize::normalize;
pub use policy::{declare, policy};
pub use provider::{FieldError, GeneratedDomains, Platform, Provider, ProviderContext, ProviderError, require};
pub use recreations::{Recreations, Streak};
pub use report::{generator::recreate_loop_help, stuck::report_from_conditions as report_degraded};
