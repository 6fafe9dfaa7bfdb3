//! What a checker is told.

use std::{sync::Arc, time::SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ApiResource, AuditEntry, GroupKind, LogLine, Object, ObjectKey, Query, TextLine, UncachedRead, Unknown};

/// Something that a [`Checker`](crate::Checker) is told.
///
/// An informer gives [`list_started`](Self::list_started), a [`snapshot`](Self::snapshot) of each object,
/// [`list_finished`](Self::list_finished) and [`flush`](Self::flush), and then its watch events. A relist is the same
/// sequence again: the checker works out what was deleted or changed meanwhile.
#[derive(Clone, Debug)]
pub struct Event(pub(crate) EventKind);

impl Event {
    /// An object exists in this state. A run of snapshots is loaded whole before any of it is judged.
    pub fn snapshot(object: Object) -> Self {
        Self(EventKind::Snapshot(object))
    }

    /// An object that is yet to be applied. It is laid over the stored copy, and keeps that copy's status.
    pub fn proposed(object: Object) -> Self {
        Self(EventKind::Proposed(Object { proposal: true, ..object }))
    }

    /// A watch reported an object as added.
    pub fn added(object: Object) -> Self {
        Self(EventKind::Added(object))
    }

    /// A watch reported an object as modified.
    pub fn modified(object: Object) -> Self {
        Self(EventKind::Modified(object))
    }

    /// A watch reported an object as deleted.
    pub fn deleted(object: Object) -> Self {
        Self(EventKind::Deleted(object))
    }

    /// Every object of a kind has been given, so one that was not is absent rather than unknown.
    pub fn listed(api_version: &str, kind: &str) -> Self {
        Self(EventKind::ListFinished(Scope { kind: GroupKind::of(api_version, kind), namespace: None }))
    }

    /// A list of one namespace, or of all, begins. Until the first has finished, a missing object is unknown.
    pub fn list_started(resource: &ApiResource, namespace: Option<&str>) -> Self {
        Self(EventKind::ListStarted(Scope::new(resource, namespace)))
    }

    /// The list has ended. Stored objects that it left out count as deleted.
    pub fn list_finished(resource: &ApiResource, namespace: Option<&str>) -> Self {
        Self(EventKind::ListFinished(Scope::new(resource, namespace)))
    }

    /// A kind cannot be listed or watched, so lookups of it are unknown until the next list.
    ///
    /// With [`Cause::Failed`](crate::Cause::Failed), an outage, the findings on its objects remain. With any other
    /// cause the objects are dropped.
    pub fn unavailable(resource: &ApiResource, why: Unknown) -> Self {
        Self(EventKind::Unavailable(resource.kind.clone(), why))
    }

    /// Watch events of a kind may have been missed. A relist implies this.
    pub fn gap(resource: &ApiResource) -> Self {
        Self(EventKind::Gap(Some(resource.kind.clone())))
    }

    /// From now on kinds come from separate watches, so policies must not rely on the order across kinds.
    pub fn order_guessed() -> Self {
        Self(EventKind::OrderGuessed)
    }

    /// The input's clock shows this time. Rechecks that are due run.
    pub fn time(time: SystemTime) -> Self {
        Self(EventKind::Time(time.try_into().unwrap_or(Timestamp::MAX)))
    }

    /// Runs the evaluations that snapshots, lists and swaps have made due.
    pub fn flush() -> Self {
        Self(EventKind::Flush)
    }

    /// The answer to one of [`Checker::pending_reads`](crate::Checker::pending_reads).
    pub fn read_answered(read: UncachedRead, answer: Result<Vec<Object>, Unknown>) -> Self {
        Self(EventKind::ReadAnswered(read.query, answer))
    }
}

/// Every event, including those that only the host's own readers give.
#[derive(Clone, Debug)]
pub(crate) enum EventKind {
    /// Stored now, and judged together with the other snapshots around it.
    Snapshot(Object),
    /// As a snapshot, but laid over the stored copy. It is a proposal if it differs from that.
    Proposed(Object),
    Added(Object),
    Modified(Object),
    Deleted(Object),
    /// The snapshots up to the next `ListFinished` are all that exist in the scope. An object that they leave out was
    /// deleted, and one that they change follows a gap.
    ListStarted(Scope),
    /// Objects that are missing from the scope are now known not to exist.
    ListFinished(Scope),
    /// The kind cannot be read.
    Unavailable(GroupKind, Unknown),
    /// Events of the kind, or with `None` of any kind, may have been missed.
    Gap(Option<GroupKind>),
    /// The order across kinds is a guess from here on.
    OrderGuessed,
    /// Advances the clock, which never goes back, and runs the rechecks that are due.
    Time(Timestamp),
    /// Judges the snapshots given so far.
    Flush,
    /// Judges an unchanged object again, as a repair does before it writes.
    #[cfg_attr(not(feature = "input"), expect(dead_code, reason = "only repairs and their recordings give it"))]
    Reevaluate(ObjectKey),
    /// The input has ended, so pending rechecks run now.
    EndOfInput,
    /// The answer to an uncached read that the checker waits for.
    ReadAnswered(Query, Result<Vec<Object>, Unknown>),
    #[cfg_attr(not(feature = "input"), expect(dead_code, reason = "only the readers give it"))]
    Log(LogLine),
    #[cfg_attr(not(feature = "input"), expect(dead_code, reason = "only the readers give it"))]
    Audit(AuditEntry),
    #[cfg_attr(not(feature = "input"), expect(dead_code, reason = "only the readers give it"))]
    Line(TextLine),
}

/// The objects of a kind in one namespace or, with `None`, in all.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub kind: GroupKind,
    pub namespace: Option<Arc<str>>,
}

impl Scope {
    fn new(resource: &ApiResource, namespace: Option<&str>) -> Self {
        Self { kind: resource.kind.clone(), namespace: namespace.filter(|_| resource.namespaced).map(Into::into) }
    }
}
