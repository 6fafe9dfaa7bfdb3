//! Writing, testing and shipping a policy, through the real binary, a real toolchain and a real registry.
#![cfg(all(unix, feature = "cli"))]
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "tests")]

mod cases;
mod cut;
mod python;
mod registry;
mod signatures;
mod support;
mod tutorial;
