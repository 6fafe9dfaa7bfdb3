//! Turns events into findings. It is synchronous and does no I/O, so a recording replays exactly.
//!
//! | Part | Job |
//! |---|---|
//! | `store` | The objects, whether each kind's list is complete, and the policies' memory |
//! | `scheduler` | Which evaluations are due, what each one read, and its timer |
//! | `results` | The findings that hold now, failures, and the feed of changes |
//! | `router` | Applies an event to the store, and tells the scheduler what it makes due |
//! | `runner` | Runs what is due, verifies fixes, and records the results |
//! | `admission` | Reviews a request against the same policies and store, from any thread |
//!
//! [`Checker`] owns the first three, and lends them to the router and the runner.
#![deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

pub(crate) mod admission;
mod checklist;
mod driver;
mod environment;
mod evaluation;
mod identity;
mod lookups;
mod matching;
#[cfg(feature = "report")]
mod normalize;
mod refusals;
mod report;
mod results;
mod router;
mod runner;
mod scheduler;
mod store;
mod swap;
#[cfg(test)]
mod tests;
mod trace;
mod verify;

pub use admission::{AdmissionRequest, Decision, Reviewer};
pub use driver::Checker;
pub use trace::Trace;
