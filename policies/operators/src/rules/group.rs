//! A namespace does not have exactly one OperatorGroup that works.

use openshift::{
    subscription::{Subscription, namespace},
    timeout::{first_seen, has_failed_for_long},
    trouble,
    words::{at_condition, because, explanation, short_list},
};
use plimsoll_sdk::{Context, Finding, Object, Result, Rule, Severity};
use serde_json::json;

use crate::kinds::OperatorGroup;

pub const RULE: Rule =
    Rule::new("operator/group", Severity::Warning, "A namespace does not have exactly one OperatorGroup that works")
        .documented(include_str!("group.md"));

const KEEP_ONE: &str = "keep the one whose `targetNamespaces` the operators need, and delete the others";

pub fn check(group: &Object<OperatorGroup>, cx: &mut Context) -> Result {
    let all = cx.select::<OperatorGroup>(group.namespace(), "").unwrap_or_default();
    let names: Vec<_> = all.iter().map(Object::name).collect();
    let complaint = group.status.conditions.0.iter().enumerate().find(|(_, condition)| condition.is_true());
    // Manifests alone may be meant for different clusters.
    if names.len() > 1 && all.iter().any(|group| !group.is_proposal()) {
        let speaker = all.iter().find(|group| group.is_proposal()).or(all.first());
        if speaker.is_some_and(|speaker| speaker.name() == group.name()) {
            let finding = start(
                group.namespace(),
                "several",
                &format!("has {} OperatorGroups", names.len()),
                &short_list(&names),
            );
            cx.report(finding.at("/metadata/name", "one of them").help(KEEP_ONE));
        }
    } else if let Some((index, condition)) = complaint {
        let finding = if condition.r#type == "MultipleOperatorGroups" {
            start(group.namespace(), "several", "has several OperatorGroups", explanation(condition)).help(KEEP_ONE)
        } else {
            start(group.namespace(), "broken", "has an OperatorGroup that does not work", explanation(condition))
                .help("create the service account that it names, or correct `spec.serviceAccountName`")
        };
        cx.report(at_condition(finding, index, condition));
    }
    Ok(())
}

pub fn check_subscription(subscription: &Object<Subscription>, cx: &mut Context) -> Result {
    let has_none = cx.select::<OperatorGroup>(subscription.namespace(), "").is_ok_and(|groups| groups.is_empty());
    let lacks_group = has_none && !subscription.is_proposal();
    let since = first_seen(lacks_group, cx)?;
    if !lacks_group || !has_failed_for_long(since, cx)? {
        return Ok(());
    }
    let neighbours = cx.select::<Subscription>(subscription.namespace(), "").unwrap_or_default();
    if neighbours.iter().find(|it| !it.is_proposal()).is_none_or(|first| first.name() == subscription.name()) {
        let finding = start(subscription.namespace(), "none", "has no OperatorGroup", "");
        cx.report(
            finding.at("/metadata/namespace", "needs one").help("create one, and the installation goes on by itself"),
        );
    }
    Ok(())
}

fn start(name: Option<&str>, cause: &str, predicate: &str, detail: &str) -> Finding {
    let statement = format!("no operator can run in namespace `{}`, because it {predicate}", name.unwrap_or_default());
    RULE.finding(because(statement, detail))
        .data(json!({"cause": cause}))
        .explains(&namespace(name), trouble::OPERATOR_GROUPS)
}
