//! Runs a policy natively, for unit tests.
//!
//! A [`Scenario`] makes one call at a time, and keeps memory between calls. It uses the host's own code to project
//! fields, apply filters and selectors, and answer lookups. It does not verify fixes or call again by itself:
//! `plimsoll policy test` runs the real host for that.

mod cluster;
mod scenario;
mod stored;
#[cfg(test)]
mod tests;
mod view;

pub use scenario::Scenario;
