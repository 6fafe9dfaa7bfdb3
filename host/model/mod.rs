//! The plain data that flows through the host: objects and events in, findings and reports out.
#![deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

mod admission;
mod change;
mod digest;
mod event;
mod finding;
#[cfg(any(feature = "report", feature = "service"))]
mod fingerprint;
mod input_summary;
mod kind;
mod limits;
mod log;
mod lookup;
mod object;
mod problem;
mod report;
mod source;
mod summary;
mod verdict;

pub use admission::Phase;
pub(crate) use admission::{AdmissionInfo, Operation};
pub use change::Change;
pub(crate) use digest::Digest;
pub use event::Event;
pub(crate) use event::{EventKind, Scope};
pub(crate) use finding::FindingId;
pub use finding::{Finding, Fix, Patch, Related, Severity, Table, TimelineStep};
#[cfg(any(feature = "report", feature = "service"))]
pub(crate) use fingerprint::Fingerprints;
pub(crate) use input_summary::InputSummary;
#[cfg(any(test, feature = "input"))]
pub(crate) use input_summary::ProposedPath;
pub use kind::{ApiResource, Reference};
pub(crate) use kind::{GroupKind, ObjectKey};
pub(crate) use limits::Limit;
pub use limits::{Limits, Size};
pub(crate) use log::{AuditEntry, LogLine};
pub(crate) use lookup::Query;
pub use lookup::{Cause, ObjectReader, UncachedRead, Unknown};
pub use object::{Object, ObjectError};
pub use problem::{Problem, ProblemKind};
#[cfg(feature = "report")]
pub(crate) use report::NormalForm;
pub use report::{Report, Undecided, Waived};
pub use source::Source;
pub(crate) use source::{Origin, Snippet};
pub use summary::{KindCount, Summary};
pub(crate) use summary::{KindCoverage, Presence};
pub use verdict::{Threshold, Verdict};
