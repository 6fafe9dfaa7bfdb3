//! The report for a terminal, in the manner of rustc.

mod clusters;
mod diagnostic;
#[cfg(feature = "cli")]
mod documentation;
mod footer;
mod grid;
mod location;
mod report;
mod style;
mod wrap;

pub(crate) use diagnostic::problem;
pub(super) use report::write;
#[cfg(feature = "cli")]
pub(crate) use {
    diagnostic::{finding, notice, undecided},
    documentation::markdown,
    grid::table,
    report::diagnostics,
    style::{BOLD, DIM, GREEN, RED, YELLOW},
};
