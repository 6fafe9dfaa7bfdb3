//! Log lines and audit entries, which policies may follow, and the lines that they may collect.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use serde::Serialize;

use super::{ObjectKey, Origin};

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

/// A line of a log or a paste that a policy collects.
#[derive(Clone, Debug)]
pub(crate) struct TextLine {
    pub file: Arc<str>,
    /// What stands before its header, apart from a time.
    pub prefix: Arc<str>,
    /// What follows its header, with the lines that continue it.
    pub text: Arc<str>,
    pub time: Option<Timestamp>,
    pub origin: Arc<dyn Origin>,
}

/// The last of the repeats of a line.
#[derive(Clone, Debug)]
pub(crate) struct CollectedLine {
    pub id: u64,
    /// The time of the first repeat.
    pub first: Option<Timestamp>,
    pub line: TextLine,
}

/// The API audit log's entry for a finished request.
#[derive(Clone, Debug)]
pub(crate) struct AuditEntry {
    pub object: ObjectKey,
    pub verb: String,
    /// The `audit.k8s.io/v1` Event, as compact JSON.
    pub json: Arc<str>,
    pub time: Option<Timestamp>,
    pub origin: Option<Arc<dyn Origin>>,
}
