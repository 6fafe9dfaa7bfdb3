use std::{collections::BTreeMap, fmt, sync::Arc, time::SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Key, Kind, Object, Origin};
use crate::{json, manifest::Selector};

/// Something that a [`Checker`](crate::Checker) is told.
#[derive(Clone, Debug)]
pub struct Event(pub(crate) Happening);

impl Event {
    /// An object exists in this state. A run of snapshots is loaded whole before any of it is judged.
    pub fn snapshot(object: Object) -> Self {
        Self(Happening::Snapshot(object))
    }

    /// A watch reported an object as added.
    pub fn added(object: Object) -> Self {
        Self(Happening::Added(object))
    }

    /// A watch reported an object as modified.
    pub fn modified(object: Object) -> Self {
        Self(Happening::Modified(object))
    }

    /// A watch reported an object as deleted.
    pub fn deleted(object: Object) -> Self {
        Self(Happening::Deleted(object))
    }

    /// Every object of a kind has been given, so one that was not is absent rather than unknown.
    pub fn listed(api_version: &str, kind: &str) -> Self {
        Self(Happening::Listed(Scope { kind: Kind::of(api_version, kind), namespace: None }))
    }

    /// The input's clock shows this time. Rechecks that are due run.
    pub fn time(time: SystemTime) -> Self {
        Self(Happening::Time(time.try_into().unwrap_or(Timestamp::MAX)))
    }
}

impl From<Happening> for Event {
    fn from(happening: Happening) -> Self {
        Self(happening)
    }
}

/// All the events that the host's own sources can give.
#[derive(Clone, Debug)]
pub(crate) enum Happening {
    /// Stored, and judged when an event that is not part of a list arrives.
    Snapshot(Object),
    /// As a snapshot, but laid over the stored copy, and a proposal if it differs from that.
    Overlay(Object),
    Added(Object),
    Modified(Object),
    Deleted(Object),
    /// The snapshots up to the next `Listed` are all that exist in the scope: whatever they leave out was deleted,
    /// and whatever they change follows a gap.
    Listing(Scope),
    /// Absent objects in the scope are now known to be absent.
    Listed(Scope),
    /// The kind cannot be read. What was stored of it is dropped.
    Unavailable(Kind, Unknown),
    /// Events of the kind may have been missed, or with no kind, of any.
    Gap(Option<Kind>),
    /// The order across kinds is a guess from here on.
    OrderGuessed,
    /// The clock never goes back. Rechecks that are due run.
    Time(Timestamp),
    /// Judges the snapshots given so far.
    Settle,
    /// Judges an object again, before its fix is written.
    Reconsider(Key),
    /// The input has ended: whatever was waiting is settled.
    End,
    /// The answer to a fresh read that the checker wanted.
    Fresh(Query, Result<Vec<Object>, Unknown>),
    Log(LogLine),
    Audit(AuditEntry),
}

/// The objects of a kind in one namespace or, with none, in all.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub kind: Kind,
    pub namespace: Option<Arc<str>>,
}

/// What a policy looks up.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Query {
    pub kind: Kind,
    pub namespace: Option<Arc<str>>,
    /// `None` for a list.
    pub name: Option<Arc<str>>,
    pub labels: Selector,
    /// Pairs of a type and a status, of which `status.conditions` must have one. Only for cached lists.
    pub conditions: Option<Arc<[(String, String)]>>,
}

impl Query {
    pub fn for_one(key: &Key) -> Self {
        let (kind, namespace) = (key.kind.clone(), key.namespace.clone());
        Self { kind, namespace, name: Some(key.name.clone()), labels: Selector::default(), conditions: None }
    }

    pub fn matches(&self, object: &Object) -> bool {
        self.kind == object.key.kind
            && (self.namespace.is_none() || self.namespace == object.key.namespace)
            && self.name.as_ref().is_none_or(|name| *name == object.key.name)
            && self.labels.matches(object)
            && self.conditions.as_deref().is_none_or(|any| has_condition(object, any))
    }
}

fn has_condition(object: &Object, any: &[(String, String)]) -> bool {
    json::members(json::at(&object.json, "/status/conditions").unwrap_or_default()).any(|(_, condition)| {
        let field = |path| json::at(condition, path).map(json::text).unwrap_or_default();
        let own_type = field("/type");
        any.iter().any(|(r#type, status)| *r#type == own_type && *status == field("/status"))
    })
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.kind)?;
        if let Some(namespace) = &self.namespace {
            write!(f, "{namespace}/")?;
        }
        f.write_str(self.name.as_deref().unwrap_or("*"))?;
        self.conditions
            .iter()
            .flat_map(|any| any.iter())
            .try_for_each(|(name, status)| write!(f, " {name}={status}"))?;
        if self.labels.0.is_empty() { Ok(()) } else { write!(f, " with {}", self.labels) }
    }
}

/// Why something cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Unknown {
    pub cause: Cause,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    NotCollected,
    NotSynced,
    Forbidden,
    NotServed,
    Failed,
}

/// A structured log line.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct LogLine {
    pub message: String,
    /// Strings have lost their quotes; other values are as they were logged.
    pub fields: BTreeMap<String, String>,
    #[serde(skip)]
    pub time: Option<Timestamp>,
    #[serde(skip)]
    pub origin: Option<Arc<dyn Origin>>,
}

/// The API audit log's entry for a finished request.
#[derive(Clone, Debug)]
pub(crate) struct AuditEntry {
    pub object: Key,
    pub verb: String,
    /// The `audit.k8s.io/v1` Event, as compact JSON.
    pub json: Arc<str>,
    pub time: Option<Timestamp>,
    pub origin: Option<Arc<dyn Origin>>,
}
