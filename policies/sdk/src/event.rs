use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::{
    object::{Object, RawObject, Reference},
    time::Time,
};

/// What triggered an evaluation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Occasion {
    /// The object is new to the host.
    #[default]
    Seen,
    /// A declared field of the object changed.
    Changed,
    /// The object is gone.
    Deleted,
    /// The answer to one of the last evaluation's lookups changed.
    DependencyChanged,
    /// The time given to [`Context::recheck_after`](crate::Context::recheck_after) has passed.
    Recheck,
    /// A recheck is pending and the input has ended: settle what was waiting. No time has passed.
    EndOfInput,
    /// A write awaits a decision.
    Admission,
    /// The user wants to see the object as its operator does.
    Normalize,
    /// A log line names the object.
    Log,
    /// An audit entry names the object.
    Audit,
}

/// What an admission request does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// There is no old object.
    Create,
    /// Patches and applies arrive as updates too.
    Update,
    /// The request's object is the stored one.
    Delete,
}

/// A write that awaits a decision.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request<T> {
    /// What the request does.
    pub operation: Operation,
    /// The object as it would be stored or, for a delete, as it is.
    pub object: Object<T>,
    /// The stored object, for an update.
    pub old: Option<Object<T>>,
    /// The authenticated user's name.
    pub user: String,
    /// The user's groups.
    pub groups: Vec<String>,
    /// Nothing will be stored, whatever the answer.
    pub dry_run: bool,
}

/// A structured log line. Its time is [`Context::time`](crate::Context::time).
#[derive(Debug, Default, Deserialize)]
#[non_exhaustive]
pub struct LogLine {
    /// The message, without its quotes.
    pub message: String,
    /// The `key=value` pairs. Strings have lost their quotes; anything else, such as a list, is as it was logged.
    pub fields: BTreeMap<String, String>,
}

/// A finished request in the API server's audit log. Its time is [`Context::time`](crate::Context::time).
#[derive(Debug)]
#[non_exhaustive]
pub struct AuditEntry {
    /// Such as `create` or `delete`.
    pub verb: String,
    /// The authenticated user's name.
    pub user: String,
    /// Such as `status`; empty for the object itself.
    pub subresource: String,
    /// The HTTP status of the response.
    pub code: u16,
    /// The request stored nothing because it asked for a dry run.
    pub dry_run: bool,
    /// The whole `audit.k8s.io/v1` Event.
    pub event: Value,
}

impl AuditEntry {
    /// The request changed something.
    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.code) && !self.dry_run
    }
}

impl From<Value> for AuditEntry {
    fn from(event: Value) -> Self {
        let text = |path| event.pointer(path).and_then(Value::as_str).unwrap_or_default().to_owned();
        let code = event.pointer("/responseStatus/code").and_then(Value::as_u64);
        Self {
            verb: text("/verb"),
            user: text("/user/username"),
            subresource: text("/objectRef/subresource"),
            code: code.and_then(|code| code.try_into().ok()).unwrap_or(0),
            dry_run: text("/requestURI").contains("dryRun=") || event.pointer("/requestObject/dryRun").is_some(),
            event,
        }
    }
}

/// The parts of an admission request other than its objects.
#[derive(Clone, Debug)]
pub(crate) struct AdmissionInfo {
    pub operation: Operation,
    pub subresource: String,
    pub user: String,
    pub groups: Vec<String>,
    pub dry_run: bool,
}

/// One call, as the host or a test makes it.
#[derive(Debug, Default)]
pub(crate) struct Event {
    pub occasion: Occasion,
    pub subject: Option<Reference>,
    pub object: Option<RawObject>,
    pub old: Option<RawObject>,
    pub admission: Option<AdmissionInfo>,
    pub entry: Option<String>,
    pub memory: Option<Vec<u8>>,
    pub time: Option<Time>,
    pub time_reached: Option<Time>,
    pub creation: bool,
    pub gap: bool,
    pub order_guessed: bool,
}
