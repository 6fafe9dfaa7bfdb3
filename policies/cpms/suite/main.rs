//! Native tests of the ControlPlaneMachineSet policies together.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test fails by panicking")]

mod conformance;
mod world;
