//! How the ControlPlaneMachineSet operator decides, for every provider to build on.
//!
//! A provider implements [`Provider`] and exports [`policy`]. The rest is here, in three layers:
//!
//! - `config` reads and compares provider configs as the operator's Go structs do.
//! - `operator` predicts the operator, as pure functions of a `Cluster`.
//! - `report` turns predictions into findings.

mod admission;
mod cluster;
mod config;
mod fix;
mod json;
mod kinds;
mod masked;
mod memory;
mod normalize;
mod operator;
mod policy;
mod provider;
pub mod release;
mod report;
pub mod rules;
mod selector;
pub mod words;

pub use admission::{OPERATOR, review, writes};
pub use config::{Draft, Origin, schema};
pub use json::Json;
pub use kinds::{Infrastructure, Set};
pub use memory::Memory;
pub use normalize::normalize;
pub use policy::{declare, judge, policy};
pub use provider::{Fault, Halt, Listing, Platform, Provider, Site, require, require_secrets};
pub use report::stuck::reported as report_degraded;
