use crate::severity::Severity;

/// A line of the checklist that answers a [question](crate::Context::ask).
///
/// It fails if one of its rules, of any policy, has a finding, and cannot be told if one is undecided.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// What programs, and [`Finding::fails`](crate::Finding::fails), call it.
    pub name: &'static str,
    /// What people call it.
    pub title: &'static str,
    /// The rules that decide it.
    pub rules: &'static [&'static str],
    /// The worst that a failure can be. Only an error makes the answer no.
    pub severity: Severity,
    /// Where those rules say nothing: what was seen or, as an error, what is missing and how to get it.
    pub otherwise: Result<String, String>,
}
