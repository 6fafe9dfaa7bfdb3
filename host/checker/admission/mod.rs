//! Admission: the same policies and objects, asked about a write that has not happened yet.

#[cfg(feature = "service")]
mod cache;
mod decision;
mod request;
mod review;
mod reviewer;

#[cfg(feature = "service")]
pub(crate) use cache::AdmissionCache;
pub use decision::Decision;
pub use request::AdmissionRequest;
#[cfg(feature = "cli")]
pub(crate) use request::Write;
pub use reviewer::Reviewer;
#[cfg(feature = "server")]
pub(crate) use {
    super::evaluation::ReadAnswers,
    review::{CallOptions, Interruption, PolicyResult, Review},
};
