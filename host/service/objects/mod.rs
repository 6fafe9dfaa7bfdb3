//! `Policy` objects: instances that are applied to the cluster, each with a component of its own.

mod source;
mod spec;
mod status;
mod writer;

pub(super) use source::{ObjectSource, Resolved, WantedObject};
pub(super) use spec::resource;
pub(super) use writer::write_statuses;
