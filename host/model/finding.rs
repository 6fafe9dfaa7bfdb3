//! What a rule reports.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ObjectKey, Origin, Reference, Source};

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
    /// A few words to print under the field.
    pub label: String,
    /// Other fields that explain it.
    pub related: Vec<Related>,
    /// Details, for people.
    pub tables: Vec<Table>,
    /// The writes that led to it.
    pub timeline: Vec<TimelineStep>,
    /// The links from what the user sees to the cause.
    pub chain: Vec<String>,
    /// The findings that follow from it, once the report is [condensed](crate::Report::condense).
    pub symptoms: Vec<Finding>,
    /// The `source` of its cluster, once the report is [attributed](crate::Report::attribute_to) to one.
    pub cluster: Option<String>,
    /// It is about something that happened, so later evaluations do not clear it.
    #[serde(skip)]
    pub historical: bool,
    /// It denies the admission request under review. Always false in a report.
    #[serde(skip)]
    pub denies: bool,
    /// It would deny the request, but for warn mode.
    #[serde(skip)]
    pub(crate) would_deny: bool,
    /// It would be an error, but for warn mode.
    #[serde(skip)]
    pub(crate) would_be_error: bool,
    /// The uid of the object, if that is stored. `oc describe` finds Events by it.
    #[serde(skip)]
    pub(crate) uid: Option<Arc<str>>,
    /// How many things are affected. No step of a fix may raise it.
    #[serde(skip)]
    pub(crate) extent: u32,
    /// Its policy proposed a fix, whether or not the fix could be verified.
    #[serde(skip)]
    pub(crate) proposes_fix: bool,
    /// The troubles that it accounts for.
    #[serde(skip)]
    pub(crate) explains: Vec<Trouble>,
    /// The troubles that may be its cause, the likeliest first.
    #[serde(skip)]
    pub(crate) symptom_of: Vec<Trouble>,
    /// The one check that it fails, where several name its rule.
    #[serde(skip)]
    pub(crate) check: Option<String>,
}

/// Something that is wrong with an object. One finding explains it, and others are its symptoms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Trouble {
    pub object: ObjectKey,
    /// A word on which the policies agree.
    pub aspect: String,
}

/// What makes two findings the same one. Reports list findings in this order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FindingId {
    rule: String,
    kind: String,
    namespace: Option<String>,
    name: String,
    key: String,
    group: Arc<str>,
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
            historical: false,
            denies: false,
            would_deny: false,
            would_be_error: false,
            proposes_fix: false,
            chain: Vec::new(),
            symptoms: Vec::new(),
            cluster: None,
            explains: Vec::new(),
            symptom_of: Vec::new(),
            check: None,
        }
    }

    /// The message without what it quotes, where the whole is too long for a headline.
    pub(crate) fn headline(&self) -> &str {
        split_headline(&self.message).0
    }

    /// Whether its chain is worth showing. A single link would only repeat the message.
    #[cfg(feature = "report")]
    pub(crate) fn has_chain(&self) -> bool {
        self.chain.len() > 1
    }

    /// Whether the two have the same [`FindingId`].
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.rule == other.rule && self.key == other.key && self.object.key() == other.object.key()
    }

    /// Whether this is the same finding as an earlier one, and no more severe or extensive.
    pub(crate) fn is_no_worse_than(&self, earlier: &Self) -> bool {
        self.is_same_as(earlier) && self.severity <= earlier.severity && self.extent <= earlier.extent
    }

    pub(crate) fn id(&self) -> FindingId {
        FindingId {
            rule: self.rule.clone(),
            kind: self.object.kind.clone(),
            namespace: self.object.namespace.clone(),
            name: self.object.name.clone(),
            key: self.key.clone(),
            group: self.object.key().kind.group,
        }
    }
}

/// Splits a long message after its first clause, which ends at a colon or a semicolon outside backticks.
pub(crate) fn split_headline(message: &str) -> (&str, Option<&str>) {
    const MAX_HEADLINE: usize = 100;
    const MIN_HEADLINE: usize = 20;
    let mut is_code = false;
    for (index, character) in message.char_indices().filter(|_| message.len() > MAX_HEADLINE) {
        is_code ^= character == '`';
        if !is_code
            && index >= MIN_HEADLINE
            && let Some((headline, rest)) = message.split_at_checked(index)
            && let Some(rest) = rest.strip_prefix(": ").or(rest.strip_prefix("; "))
        {
            return (headline, Some(rest));
        }
    }
    (message, None)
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
    /// The object is a proposal, so the patch may not fit the copy that the cluster holds.
    #[serde(skip)]
    #[cfg_attr(not(feature = "report"), expect(dead_code, reason = "only reports word a patch as a command"))]
    pub(crate) on_proposal: bool,
    /// The declared fields of the object as they were when the patch was verified.
    #[serde(skip)]
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command writes fixes"))]
    pub(crate) before: Arc<str>,
    #[serde(skip)]
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command writes fixes"))]
    pub(crate) origin: Option<Arc<dyn Origin>>,
}

impl PartialEq for Patch {
    fn eq(&self, other: &Self) -> bool {
        (&self.object, &self.patch) == (&other.object, &other.patch)
    }
}

/// Another field that explains a finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Related {
    /// The object that has the field.
    pub object: Reference,
    /// The JSON Pointer of the field.
    pub path: String,
    /// A few words to print under it.
    pub label: String,
    /// Where it is written, if the object came from a file.
    pub source: Option<Source>,
}

/// A line of a finding's timeline.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TimelineStep {
    /// A time, or any other short label.
    pub when: String,
    /// What happened then.
    pub what: String,
    /// This is the write that broke the rule.
    pub at_fault: bool,
}

/// Rows of plain text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// What the table shows.
    pub title: String,
    /// The column headings.
    pub columns: Vec<String>,
    /// A row may have more or fewer cells than there are columns.
    pub rows: Vec<Vec<String>>,
    /// The indexes of the rows that deserve attention.
    pub marked: Vec<u32>,
}
