//! Native tests of the ControlPlaneMachineSet policies together.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test fails by panicking")]

mod admission;
mod advice;
mod comparison;
mod conformance;
mod defaults;
mod domains;
mod fixes;
mod fixture;
mod generator;
mod inputs;
mod machine_api;
mod mutated;
mod observed;
mod prediction;
mod properties;
mod proposals;
mod refusals;
mod stuck;
mod watch;
