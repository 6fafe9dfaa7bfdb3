//! Policy tests: cases in YAML, run against real components by the checker that every command uses.
//!
//! | Part | Job |
//! |---|---|
//! | `format` | The file of cases |
//! | `expect`, `matching` | Compare a verdict with a case's `expect` |
//! | `fake_cluster`, `edit` | The objects and the clock that a case acts on |
//! | `run` | Runs one case |
//! | `gator` | Runs a suite of Gatekeeper's `gator verify` |
//! | `runner`, `results` | Run files of cases, and print how they went |
//! | `cut`, `reads`, `transcript` | Turn an input into a case |

mod cut;
mod edit;
mod expect;
mod failure;
mod fake_cluster;
mod format;
mod gator;
mod matching;
mod reads;
mod request;
pub(crate) mod results;
mod run;
mod runner;
mod transcript;

pub(crate) use cut::cut;
pub(crate) use reads::Selection;
pub(crate) use runner::TestRunner;
