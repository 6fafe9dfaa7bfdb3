use serde::Serialize;
use serde_json::Value;

use super::{Finding, Reference, Source, Table};

/// The verdict on an input. It serialises as the JSON report, and every list is in a stable order.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    format: Format,
    /// What the rules found, the most severe first.
    pub findings: Vec<Finding>,
    /// What they could not decide.
    pub undecided: Vec<Undecided>,
    /// Inputs that could not be read, and policies that failed.
    pub errors: Vec<Problem>,
    /// Findings that the configuration waives.
    pub waived: Vec<Waived>,
    /// Oddities that did not stop anything from being judged, such as a repeated key or an expired waiver.
    pub notices: Vec<Problem>,
    /// What was checked, and what was not.
    pub summary: Summary,
}

impl Report {
    /// Something was checked, and nothing was found, undecided or unreadable.
    pub fn is_clean(&self) -> bool {
        self.summary.checked > 0 && self.findings.is_empty() && self.undecided.is_empty() && self.errors.is_empty()
    }

    /// Adds the report on another cluster.
    pub(crate) fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        self.undecided.extend(other.undecided);
        self.waived.extend(other.waived);
        // A policy that does not load, or a stale waiver, is the same for every cluster.
        for (known, mut more) in [(&mut self.errors, other.errors), (&mut self.notices, other.notices)] {
            more.retain(|problem| !known.contains(problem));
            known.extend(more);
        }
        self.summary.read += other.summary.read;
        self.summary.checked += other.summary.checked;
        self.summary.skipped += other.summary.skipped;
        for more in other.summary.kinds {
            match self.summary.kinds.iter_mut().find(|known| known.kind == more.kind) {
                None => self.summary.kinds.push(more),
                Some(known) if known.presence == Presence::NotCollected => *known = more,
                Some(known) => known.checked += more.checked,
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Format(u32);

impl Default for Format {
    fn default() -> Self {
        Self(1)
    }
}

/// A verdict that needs something that the input lacks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Undecided {
    /// The policy that could not decide.
    pub policy: String,
    /// Its rule, unless none of them could be decided.
    pub rule: Option<String>,
    /// The object, unless it is about a whole kind or the cluster.
    pub object: Option<Reference>,
    /// What is missing, and how to get it.
    pub reason: String,
}

/// Something wrong with an input, the configuration or a policy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Where, if it is in a file.
    pub source: Option<Source>,
    /// What.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Problem {
    pub(crate) fn new(source: impl Into<Option<Source>>, message: impl Into<String>) -> Self {
        Self { source: source.into(), message: message.into(), help: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(source) = &self.source {
            write!(f, "{source}: ")?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Problem {}

/// A finding that a waiver covers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Waived {
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
    /// The waiver's reason.
    pub reason: String,
    /// Its last day, as `YYYY-MM-DD`.
    pub expires: Option<String>,
}

/// What was checked, and what was not.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Objects, events and log entries that were read.
    pub read: usize,
    /// Distinct objects that a policy judged.
    pub checked: usize,
    /// Files met in a folder or archive that did not parse and name no wanted kind.
    pub skipped: usize,
    /// One entry for each kind that a loaded policy judges.
    pub(crate) kinds: Vec<Coverage>,
}

/// How much of one kind was judged.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Coverage {
    pub kind: String,
    pub policies: Vec<String>,
    pub checked: usize,
    pub presence: Presence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Presence {
    /// The input lists the kind, so a count of zero means that there is nothing to judge.
    Listed,
    /// The input holds nothing of the kind, which does not mean that the cluster has none.
    NotCollected,
    /// The cluster has no such kind, so its rules do not apply.
    NotServed,
    /// It is forbidden, or the list failed.
    Unreadable,
}

/// An object as its operator sees it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct NormalForm {
    pub policy: String,
    pub object: Reference,
    pub normalized: Value,
    #[serde(skip)]
    pub tables: Vec<Table>,
}
