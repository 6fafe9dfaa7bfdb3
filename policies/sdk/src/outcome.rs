use std::time::Duration;

use serde_json::Value;

use crate::{
    checklist::Check,
    finding::{Finding, Table},
};

/// The result of one evaluation.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The findings reported.
    pub findings: Vec<Finding>,
    /// The rule and key of each finding withdrawn.
    pub withdrawn: Vec<(&'static str, String)>,
    /// Each undecided verdict: its rule, or `None` for the whole policy, and its reason.
    pub undecided: Vec<(Option<&'static str>, String)>,
    /// The delay after which the policy asked to be called again.
    pub recheck: Option<Duration>,
    /// The object as its operator sees it.
    pub normal_form: Option<(Value, Vec<Table>)>,
    /// The name and value of each fact about the cluster.
    pub identity: Vec<(&'static str, String)>,
    /// The question that was asked, and its checks.
    pub checklist: Option<(String, Vec<Check>)>,
    /// Why the evaluation failed.
    pub failure: Option<String>,
    pub(crate) memory: Option<Vec<u8>>,
}

impl Outcome {
    /// The rule of each finding, in order.
    pub fn rules(&self) -> Vec<&'static str> {
        self.findings.iter().map(|finding| finding.rule).collect()
    }

    /// Nothing was found, nothing is undecided and nothing failed.
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty() && self.undecided.is_empty() && self.failure.is_none()
    }
}
