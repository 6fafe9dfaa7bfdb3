//! An operator's update is stuck before its new CSV exists.

use openshift::words::{because, listed, oc};
use plimsoll_sdk::{Context, Finding, Object, Occasion, Reference, Resource, Result, Time};
use serde_json::json;

use super::operator_stuck::{RULE, is_due};
use crate::kinds::{InstallPlan, Subscription};

pub fn check_subscription(subscription: &Object<Subscription>, cx: &mut Context) -> Result {
    let (status, namespace) = (&subscription.status, subscription.namespace());
    let (installed, plan_name) = (&status.installed, &status.install_plan_ref.name);
    if installed.is_empty() {
        return Ok(());
    }
    let noticed: Option<Time> = cx.recall().flatten();
    cx.forget();
    let plan = cx.get::<InstallPlan>(namespace, plan_name).ok().flatten();
    let holds = |name| status.conditions.find(name).filter(|(_, condition)| condition.is_true());
    let at = |finding: Finding, index, label| finding.at(format!("/status/conditions/{index}/status"), label);

    // A plan covers its whole namespace, so it may hold nothing new for this operator.
    let has_successor = status.resolved != *installed;
    let failure = holds("ResolutionFailed").or(holds("InstallPlanFailed").filter(|_| has_successor));
    if let Some((index, failure)) = failure {
        let (cause, what, help) = match &*failure.r#type {
            "ResolutionFailed" => (
                "resolution",
                "OLM cannot resolve its dependencies",
                "check the Subscription's channel and its CatalogSource",
            ),
            _ => (
                "failed-plan",
                "its InstallPlan has failed",
                "remove the cause, then delete the InstallPlan so that OLM writes a new one",
            ),
        };
        let detail = if failure.message.is_empty() { &failure.reason } else { &failure.message };
        // OLM gives a failed resolution no time, and a catalog that restarts causes a brief one.
        let since = failure.last_transition_time;
        let noticed = noticed.or(cx.time()).filter(|_| cx.occasion() != Occasion::EndOfInput);
        cx.remember(&noticed)?;
        if is_due(since.or(noticed), cx)? {
            let finding = RULE.finding(because(format!("`{installed}` cannot be updated because {what}"), detail));
            let finding = finding.data(json!({"cause": cause, "replaces": installed, "since": since})).help(help);
            cx.report(at(finding, index, failure.r#type.as_str()));
        }
    } else if let Some(plan) = plan {
        if has_successor || plan.spec.cluster_service_version_names.iter().all(|name| name != installed) {
            report_plan(&plan, cx)?;
        }
    } else if let Some((index, pending)) = holds("InstallPlanPending").filter(|(_, c)| c.reason == "RequiresApproval")
        && has_successor
        && is_due(pending.last_transition_time, cx)?
    {
        let plan = InstallPlan::API.reference(namespace, plan_name);
        let finding = unapproved(&plan, std::slice::from_ref(&status.resolved), pending.last_transition_time);
        cx.report(at(finding, index, "waits for approval"));
    }
    Ok(())
}

/// OLM leaves superseded plans unapproved for ever, so where there are Subscriptions they say which plan counts.
pub fn check_plan(plan: &Object<InstallPlan>, cx: &mut Context) -> Result {
    if plan.awaits_approval() && cx.select::<Subscription>(plan.namespace(), "").unwrap_or_default().is_empty() {
        report_plan(plan, cx)?;
    }
    Ok(())
}

fn report_plan(plan: &Object<InstallPlan>, cx: &mut Context) -> Result {
    let since = plan.metadata.creation_timestamp;
    if plan.awaits_approval() && is_due(since, cx)? {
        let label = since.map_or("waits for approval".into(), |since| format!("has waited since {since}"));
        let finding = unapproved(plan.reference(), &plan.spec.cluster_service_version_names, since);
        cx.report(finding.about(plan.reference()).at("/spec/approved", label));
    }
    Ok(())
}

fn unapproved(plan: &Reference, csvs: &[String], since: Option<Time>) -> Finding {
    RULE.finding(format!("the update to {} waits for InstallPlan `{}` to be approved", listed(csvs), plan.name))
        .data(json!({"cause": "unapproved-plan", "csvs": csvs, "installPlan": plan.name, "since": since}))
        .help(format!(r#"to approve it, run: {} --type=merge -p '{{"spec":{{"approved":true}}}}'"#, oc("patch", plan)))
}
