//! Holds the product to everything that its releases promised. See `README.md` in this folder.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]
#![allow(clippy::type_complexity, reason = "released signatures are spelled out")]

#[macro_use]
mod items;

#[cfg(all(unix, feature = "cli"))]
mod binary;
#[path = "v0.1.0/library.rs"]
mod v0_1_0;
