//! Writes a report for people and for programs, with a file or a folder for each format.
//!
//! Two things hold in every format. Text from the input or a policy stays text, and never starts a new line. And
//! whatever is undecided, unreadable or unchecked never looks like a pass.

mod clusters;
mod context;
mod details;
mod escape;
mod format;
mod github;
mod html;
pub(crate) mod json;
mod junit;
mod markdown;
mod oc;
mod sarif;
mod summary;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod writer;

pub use format::Format;
pub use writer::ReportWriter;
#[cfg(feature = "cli")]
pub(crate) use {
    clusters::only_identity,
    markdown::spans as code_spans,
    oc::oc_patch,
    summary::{NOTHING_CHECKED, count},
};
