//! The bundled `mcn`, `olm`, `pool` and `upgrade` components, run through the binary.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod cases;
mod examples;
mod real;
mod recorded;
mod support;
