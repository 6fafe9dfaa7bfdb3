//! The bundled components but for those of `cpms`, run through the binary.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod cases;
mod examples;
mod plan;
mod real;
mod recorded;
mod support;
mod update;
