//! The result of a check.

use std::{cmp::Reverse, collections::BTreeSet};

use serde::Serialize;

use super::{Finding, Problem, Reference, Summary, Threshold, Verdict};

/// Stands for the policy in an undecided entry about the input itself.
const INPUT: &str = "input";

/// The verdict on an input. It serialises as the JSON report, and every list is in a stable order.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    format: FormatVersion,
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
        self.verdict(Threshold::STRICTEST) == Verdict::Clean
    }

    /// What the report comes to. The command's exit code is this.
    pub fn verdict(&self, threshold: Threshold) -> Verdict {
        let is_undecided = !self.undecided.is_empty() || self.summary.checked == 0;
        if !self.errors.is_empty() {
            Verdict::Failed
        } else if self.findings.iter().any(|finding| threshold.is_reached_by(finding.severity)) {
            Verdict::Found
        } else if is_undecided && !threshold.allow_undecided {
            Verdict::Undecided
        } else {
            Verdict::Clean
        }
    }

    /// Adds the report on another cluster, which `name` stands for in its undecided entries.
    pub fn merge(&mut self, name: &str, mut other: Self) {
        // A cluster with nothing to check must not hide behind the others' counts.
        if other.summary.checked == 0 && other.undecided.is_empty() && other.errors.is_empty() {
            other.undecided.push(Undecided::by_host("it holds no object that a loaded policy judges"));
        }
        for mut undecided in other.undecided {
            undecided.reason = format!("in `{name}`: {}", undecided.reason);
            self.undecided.push(undecided);
        }
        self.findings.extend(other.findings);
        self.findings.sort_by_key(|finding| Reverse(finding.severity));
        self.waived.extend(other.waived);
        // A policy that does not load, or an expired waiver, is the same problem for every cluster.
        extend_without_repeats(&mut self.errors, other.errors);
        extend_without_repeats(&mut self.notices, other.notices);
        self.summary.merge(other.summary);
    }
}

fn extend_without_repeats(known: &mut Vec<Problem>, mut more: Vec<Problem>) {
    more.retain(|problem| !known.contains(problem));
    known.extend(more);
}

#[derive(Clone, Copy, Debug, Serialize)]
struct FormatVersion(u32);

impl Default for FormatVersion {
    fn default() -> Self {
        Self(1)
    }
}

/// A question that cannot be answered, because the input lacks something.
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

impl Undecided {
    /// About all of a policy's rules, and no one object.
    pub(crate) fn by_policy(policy: &str, reason: impl Into<String>) -> Self {
        Self { policy: policy.into(), rule: None, object: None, reason: reason.into() }
    }

    /// About the run as a whole.
    pub(crate) fn by_host(reason: impl Into<String>) -> Self {
        Self::by_policy("plimsoll", reason)
    }

    /// About a part of the input that reached no policy.
    pub(crate) fn by_input(reason: impl Into<String>) -> Self {
        Self::by_policy(INPUT, reason)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_by_input(&self) -> bool {
        self.policy == INPUT
    }

    /// About a path or a flag that changes only these kinds or fields, of which no policy judged or read any.
    pub(crate) fn about_unread_change(source: &str, unread: BTreeSet<&str>) -> Self {
        Self::by_input(format!(
            "no loaded policy judges or reads what `{source}` would change ({}), so its effect is not known; \
             `plimsoll explain` lists the rules",
            Vec::from_iter(unread).join(", ")
        ))
    }
}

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

/// An object as its operator sees it.
#[cfg(feature = "report")]
#[derive(Clone, Debug, Serialize)]
pub(crate) struct NormalForm {
    pub policy: String,
    pub object: Reference,
    pub normalized: serde_json::Value,
    #[serde(skip)]
    pub tables: Vec<super::Table>,
}
