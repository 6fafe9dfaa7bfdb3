//! What a report cannot say.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Reference;

/// Stands for the policy in an undecided entry about the input itself.
const INPUT: &str = "input";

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
    /// Commands to run, where the reason is too short to hold them.
    pub help: Vec<String>,
    /// The `source` of its cluster, once the report is [attributed](crate::Report::attribute_to) to one.
    pub cluster: Option<String>,
}

impl Undecided {
    /// About all of a policy's rules, and no one object.
    pub(crate) fn by_policy(policy: &str, reason: impl Into<String>) -> Self {
        Self { policy: policy.into(), rule: None, object: None, reason: reason.into(), help: Vec::new(), cluster: None }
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
