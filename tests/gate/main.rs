//! `plimsoll serve` with no cluster: real components, a real socket, real TLS.
#![cfg(unix)]
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod answers;
mod fuzz;
mod mutation;
mod programs;
mod server;
mod settings;
mod strain;
#[path = "../support/mod.rs"]
mod support;
mod swap;
mod tls;
