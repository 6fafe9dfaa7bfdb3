//! Runs the suites of Gatekeeper's `gator verify`.

mod format;
mod inventory;
mod review;
mod run;

pub(super) use format::is_suite;
pub(super) use run::SuiteRunner;
