//! An operator's catalog calls it deprecated.

use openshift::words::{at_condition, because};
use plimsoll_sdk::{Context, Rule, Severity, meta::Conditions};

pub const RULE: Rule =
    Rule::new("operator/deprecated", Severity::Note, "An operator's package, channel or version is deprecated")
        .documented(include_str!("deprecated.md"));

/// A Subscription and a ClusterExtension each sum their deprecations up in one condition.
pub fn check(name: &str, conditions: &Conditions, cx: &mut Context) {
    if let Some((index, condition)) = conditions.find("Deprecated").filter(|(_, condition)| condition.is_true()) {
        let finding = RULE.finding(because(format!("operator `{name}` is deprecated"), &condition.message));
        cx.report(
            at_condition(finding, index, condition).help("move to the package or channel that the message names"),
        );
    }
}
