use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Origin, Reference, Source};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing; nothing is wrong.
    Note,
    /// Probably wrong, or wrong and harmless for now.
    Warning,
    /// Wrong.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// Something that a rule found. All its text comes from a policy, which may have taken it from the input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The policy that reported it.
    pub policy: String,
    /// Such as `mcn/status-ahead-of-spec`.
    pub rule: String,
    /// Tells apart several findings of one rule on one object.
    pub key: String,
    /// How much it matters.
    pub severity: Severity,
    /// What happened or will happen.
    pub message: String,
    /// The object at fault.
    pub object: Reference,
    /// The JSON Pointer of the field at fault.
    pub path: Option<String>,
    /// Where that field is written, if the object came from a file.
    pub source: Option<Source>,
    /// The rule's own details, as a JSON object.
    pub data: Value,
    /// A verified way to clear it.
    pub fix: Option<Fix>,
    /// Facts that the message leaves out.
    pub notes: Vec<String>,
    /// What to do next.
    pub help: Vec<String>,
    /// The uid of the object, if it is at hand. `oc describe` finds Events by it.
    #[serde(skip)]
    pub(crate) uid: Option<Arc<str>>,
    /// A few words to print under the field.
    #[serde(skip)]
    pub(crate) label: String,
    #[serde(skip)]
    pub(crate) related: Vec<Related>,
    #[serde(skip)]
    pub(crate) tables: Vec<Table>,
    #[serde(skip)]
    pub(crate) timeline: Vec<Step>,
    /// How many things are affected.
    #[serde(skip)]
    pub(crate) extent: u32,
    /// It is about the past, so it outlasts later evaluations.
    #[serde(skip)]
    pub(crate) happened: bool,
    #[serde(skip)]
    pub(crate) denies: bool,
    /// Its policy proposed a fix, whether or not that held up.
    #[serde(skip)]
    pub(crate) proposes_fix: bool,
}

impl Finding {
    pub(crate) fn new(policy: &str, rule: &str, severity: Severity, message: String, object: Reference) -> Self {
        Self {
            policy: policy.into(),
            rule: rule.into(),
            key: String::new(),
            severity,
            message,
            object,
            path: None,
            source: None,
            data: Value::Object(Default::default()),
            fix: None,
            notes: Vec::new(),
            help: Vec::new(),
            uid: None,
            label: String::new(),
            related: Vec::new(),
            tables: Vec::new(),
            timeline: Vec::new(),
            extent: 1,
            happened: false,
            denies: false,
            proposes_fix: false,
        }
    }

    /// What makes two findings the same one, in the order in which reports list them.
    pub(crate) fn identity(&self) -> (&str, &str, Option<&str>, &str, &str) {
        (&self.rule, &self.object.kind, self.object.namespace.as_deref(), &self.object.name, &self.key)
    }
}

/// Patches that clear a finding. They were applied to a copy, one by one, and no step made anything worse.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fix {
    /// What they do.
    pub description: String,
    /// To be applied in order.
    pub patches: Vec<Patch>,
}

/// One step of a fix.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Patch {
    /// The object to change.
    pub object: Reference,
    /// An RFC 6902 patch.
    pub patch: Value,
    /// The object is not what the cluster holds, so the patch may not fit that.
    #[serde(skip)]
    pub(crate) on_proposal: bool,
    /// The wanted fields of the object as they were when the patch was verified.
    #[serde(skip)]
    pub(crate) before: Arc<str>,
    #[serde(skip)]
    pub(crate) origin: Option<Arc<dyn Origin>>,
}

impl PartialEq for Patch {
    fn eq(&self, other: &Self) -> bool {
        (&self.object, &self.patch) == (&other.object, &other.patch)
    }
}

/// Another field that explains a finding.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Related {
    pub object: Reference,
    pub path: String,
    pub label: String,
    pub source: Option<Source>,
}

/// A line of a finding's timeline.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub when: String,
    pub what: String,
    pub at_fault: bool,
}

/// Rows of plain text. A row may have more or fewer cells than there are columns.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The indexes of the rows that deserve attention.
    pub marked: Vec<u32>,
}
