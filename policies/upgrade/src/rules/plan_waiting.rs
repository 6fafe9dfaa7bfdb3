//! An operator's update is stuck before its new CSV exists.

use openshift::{
    undecided,
    words::{because, oc, short_list},
};
use plimsoll_sdk::{Context, Finding, Object, Occasion, Reference, Resource, Result, Time, meta::Condition};
use serde_json::json;

use super::operator_stuck::{RULE, is_overdue};
use crate::kinds::{InstallPlan, Subscription};

pub fn check_subscription(subscription: &Object<Subscription>, cx: &mut Context) -> Result {
    let status = &subscription.status;
    let installed = &status.installed_csv;
    if installed.is_empty() {
        // A first install has no installed CSV either, but OLM soon gives it a current CSV or a condition.
        let has_conditions = !subscription.is_excerpt() && !status.conditions.0.is_empty();
        if status.current_csv.is_empty() && !has_conditions {
            undecided::missing(&RULE, subscription, "`status.installedCSV`", cx);
        }
        return Ok(());
    }
    let failing_since: Option<Time> = cx.recall().flatten();
    cx.forget();
    let plan_name = &status.install_plan_ref.name;
    let plan = cx.get::<InstallPlan>(subscription.namespace(), plan_name).ok().flatten();
    let if_true = |name| status.conditions.find(name).filter(|(_, condition)| condition.is_true());

    // A plan covers its whole namespace, so it may hold nothing new for this operator.
    let has_successor = status.current_csv != *installed;
    if let Some(failure) = if_true("ResolutionFailed") {
        check_failure(installed, failure, &RESOLUTION_FAILED, failing_since, cx)?;
    } else if has_successor && let Some(failure) = if_true("InstallPlanFailed") {
        check_failure(installed, failure, &PLAN_FAILED, failing_since, cx)?;
    } else if let Some(plan) = plan {
        if has_successor || !plan.spec.cluster_service_version_names.contains(installed) {
            report_plan(&plan, cx)?;
        }
    } else if let Some((index, pending)) = if_true("InstallPlanPending")
        && pending.reason == "RequiresApproval"
        && has_successor
        && is_overdue(pending.last_transition_time, cx)?
    {
        let plan = InstallPlan::API.reference(subscription.namespace(), plan_name);
        let finding = unapproved(&plan, std::slice::from_ref(&status.current_csv), pending.last_transition_time);
        cx.report(finding.at(format!("/status/conditions/{index}/status"), "waits for approval"));
    }
    Ok(())
}

/// The wording for one of a Subscription's failure conditions.
struct Failure {
    cause: &'static str,
    summary: &'static str,
    help: &'static str,
}

const RESOLUTION_FAILED: Failure = Failure {
    cause: "resolution",
    summary: "OLM cannot resolve its dependencies",
    help: "check the Subscription's channel and its CatalogSource",
};

const PLAN_FAILED: Failure = Failure {
    cause: "failed-plan",
    summary: "its InstallPlan has failed",
    help: "remove the cause, then delete the InstallPlan so that OLM writes a new one",
};

/// `first_seen` is when this policy first saw the Subscription failing.
fn check_failure(
    installed: &str,
    (index, condition): (usize, &Condition),
    failure: &Failure,
    first_seen: Option<Time>,
    cx: &mut Context,
) -> Result {
    // OLM gives a failed resolution no time, and a catalog that restarts causes a brief one, so the policy times it.
    let first_seen = if cx.occasion() == Occasion::EndOfInput { None } else { first_seen.or(cx.time()) };
    cx.remember(&first_seen)?;
    let since = condition.last_transition_time;
    if is_overdue(since.or(first_seen), cx)? {
        let detail = if condition.message.is_empty() { &condition.reason } else { &condition.message };
        cx.report(
            RULE.finding(because(format!("`{installed}` cannot be updated because {}", failure.summary), detail))
                .at(format!("/status/conditions/{index}/status"), &condition.r#type)
                .data(json!({"cause": failure.cause, "replaces": installed, "since": since}))
                .help(failure.help),
        );
    }
    Ok(())
}

/// OLM leaves superseded plans unapproved for ever, so where there are Subscriptions they say which plan counts.
pub fn check_plan(plan: &Object<InstallPlan>, cx: &mut Context) -> Result {
    if plan.lacks_phase() {
        undecided::missing(&RULE, plan, "`status.phase`", cx);
    }
    if plan.awaits_approval() && cx.select::<Subscription>(plan.namespace(), "").unwrap_or_default().is_empty() {
        report_plan(plan, cx)?;
    }
    Ok(())
}

fn report_plan(plan: &Object<InstallPlan>, cx: &mut Context) -> Result {
    let since = plan.metadata.creation_timestamp;
    if plan.awaits_approval() && is_overdue(since, cx)? {
        let label = since.map_or("waits for approval".into(), |since| format!("has waited since {since}"));
        let finding = unapproved(plan.reference(), &plan.spec.cluster_service_version_names, since);
        cx.report(finding.about(plan.reference()).at("/spec/approved", label));
    }
    Ok(())
}

fn unapproved(plan: &Reference, csvs: &[String], since: Option<Time>) -> Finding {
    RULE.finding(format!("the update to {} waits for InstallPlan `{}` to be approved", short_list(csvs), plan.name))
        .data(json!({"cause": "unapproved-plan", "csvs": csvs, "installPlan": plan.name, "since": since}))
        .help(format!(
            "a plan covers every operator in its namespace, and OLM does not roll back, so read it first: {} -o yaml",
            oc("get", plan)
        ))
        .help(format!(r#"to approve it, run: {} --type=merge -p '{{"spec":{{"approved":true}}}}'"#, oc("patch", plan)))
}
