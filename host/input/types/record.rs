//! What parsing gives the checker.

use super::log_entry::LogEntry;
use crate::{
    common::json,
    model::{AuditEntry, Object, Scope},
};

#[derive(Debug)]
pub(crate) enum Record {
    /// An object outside a watch event. It is a snapshot, unless its file holds other states of it.
    Bare(Object),
    Watched(WatchEvent, Object),
    /// Events of a watch may be missing here.
    Gap,
    /// The input holds every object of this scope.
    Listed(Scope),
    Log(LogEntry),
    Audit(AuditEntry),
}

impl Record {
    pub fn object(&self) -> Option<&Object> {
        match self {
            Self::Bare(object) | Self::Watched(_, object) => Some(object),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WatchEvent {
    Added,
    Modified,
    Deleted,
}

pub(crate) fn is_same_state(a: &Object, b: &Object) -> bool {
    a.resource_version == b.resource_version && json::equal(&a.json, &b.json)
}

/// The `resourceVersion` as a number. The API promises no order, but the revisions of one etcd only grow.
pub(crate) fn revision(object: &Object) -> Option<u64> {
    object.resource_version.as_ref()?.parse().ok()
}
