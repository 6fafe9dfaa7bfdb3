//! Native tests of the ControlPlaneMachineSet policies together.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test fails by panicking")]

mod admission;
mod comparison;
mod conformance;
mod defaults;
mod domains;
mod fixes;
mod generator;
mod inputs;
mod observed;
mod properties;
mod proposals;
mod refusals;
mod stuck;
mod verdict;
mod world;
