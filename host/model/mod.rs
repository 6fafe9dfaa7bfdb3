//! The plain data that flows through the host: objects and events in, findings and reports out.

mod event;
mod finding;
mod kind;
mod limits;
mod object;
mod report;
mod source;

pub use event::Event;
pub(crate) use event::{AuditEntry, Cause, Happening, LogLine, Query, Scope, Unknown};
pub use finding::{Finding, Fix, Patch, Severity};
pub(crate) use finding::{Related, Step, Table};
pub use kind::Reference;
pub(crate) use kind::{Key, Kind};
pub(crate) use limits::{Limits, Size};
pub use object::{Object, ObjectError};
pub(crate) use report::{Coverage, NormalForm, Presence};
pub use report::{Problem, Report, Summary, Undecided, Waived};
pub use source::Source;
pub(crate) use source::{Origin, Snippet};
