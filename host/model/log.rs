//! Log lines and audit entries. Policies may follow them, and they are never stored.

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
