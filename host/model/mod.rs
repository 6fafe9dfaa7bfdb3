//! The plain data that flows through the host: objects and events in, findings and reports out.
#![deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

mod admission;
mod change;
mod checklist;
mod cluster;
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
mod permission;
mod problem;
mod report;
mod source;
mod summary;
mod symptoms;
mod undecided;
mod verdict;

#[cfg(feature = "service")]
pub(crate) use admission::CONNECTIONS;
pub use admission::Phase;
pub(crate) use admission::{AdmissionInfo, Operation, carries_other_kind};
pub use change::Change;
pub use checklist::{Answer, Check, CheckState, Checklist};
pub(crate) use cluster::Tally;
pub use cluster::{ClusterResult, ClusterSummary};
pub(crate) use digest::Digest;
pub use event::Event;
pub(crate) use event::{EventKind, Scope};
#[cfg(feature = "report")]
pub(crate) use finding::split_headline;
pub use finding::{Finding, Fix, Patch, Related, Severity, Table, TimelineStep};
pub(crate) use finding::{FindingId, Trouble};
#[cfg(any(feature = "report", feature = "service"))]
pub(crate) use fingerprint::Fingerprints;
pub(crate) use input_summary::InputSummary;
#[cfg(any(test, feature = "input"))]
pub(crate) use input_summary::ProposedPath;
pub use kind::{ApiResource, Reference};
pub(crate) use kind::{GroupKind, ObjectKey};
pub(crate) use limits::Limit;
pub use limits::{Limits, Size};
pub(crate) use log::{AuditEntry, CollectedLine, LogLine, TextLine};
pub use lookup::{Cause, ObjectReader, UncachedRead, Unknown};
pub(crate) use lookup::{FieldValue, Query};
pub use object::{Object, ObjectError};
pub(crate) use permission::MissingPermission;
pub use problem::{Problem, ProblemKind};
#[cfg(feature = "report")]
pub(crate) use report::NormalForm;
pub use report::{Report, Waived};
pub use source::Source;
pub(crate) use source::{Origin, Snippet};
pub use summary::{KindCount, Summary};
pub(crate) use summary::{KindCoverage, Presence};
pub use undecided::Undecided;
pub use verdict::{Threshold, Verdict};
