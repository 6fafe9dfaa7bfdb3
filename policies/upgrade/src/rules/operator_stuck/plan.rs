//! An InstallPlan waits for approval, has failed, or cannot go on.

use openshift::{
    csv::Csv,
    subscription::{self, Subscription},
    timeout::{OPERATOR_STUCK_AFTER, age, has_failed_for_long, is_overdue},
    trouble, undecided,
    words::{because, explanation, oc, short_list},
};
use plimsoll_sdk::{Context, Finding, Object, Reference, Resource, Result, Time};
use serde_json::json;

use super::RULE;
use crate::install_plan::InstallPlan;

/// OLM leaves superseded plans as they were for ever, so where there are Subscriptions they say which plan counts.
pub fn check_alone(plan: &Object<InstallPlan>, cx: &mut Context) -> Result {
    if plan.lacks_phase() {
        undecided::missing(&RULE, plan, "`status.phase`", cx);
    }
    if matches!(&*plan.status.phase, "" | "Complete") || !siblings::<Subscription>(plan, cx).is_empty() {
        return Ok(());
    }
    let is_later = |other: &Object<InstallPlan>| {
        other.metadata.creation_timestamp > plan.metadata.creation_timestamp && other.status.phase == "Complete"
    };
    if siblings(plan, cx).iter().any(is_later) { Ok(()) } else { check(plan, &[], cx) }
}

fn siblings<T: Resource>(plan: &Object<InstallPlan>, cx: &Context) -> Vec<Object<T>> {
    cx.select(plan.namespace(), "").unwrap_or_default()
}

/// Judges a plan that is its namespace's latest. Each of the `subscriptions` that share it gives the same finding.
pub fn check(plan: &Object<InstallPlan>, subscriptions: &[Object<Subscription>], cx: &mut Context) -> Result {
    let csvs = &plan.spec.cluster_service_version_names;
    let created = plan.metadata.creation_timestamp;
    if plan.awaits_approval() {
        if has_failed_for_long(created, cx)? {
            let label = created.map_or("waits for approval".into(), |since| format!("has waited since {since}"));
            cx.report(
                unapproved(plan.reference(), csvs, created, subscriptions)
                    .about(plan.reference())
                    .at("/spec/approved", label),
            );
        }
        return Ok(());
    }

    let complaint = plan.complaint();
    let since = complaint.and_then(|condition| condition.last_transition_time).or(created);
    let why = complaint.map_or("", explanation);
    let finding = match plan.status.phase.as_str() {
        "Failed" if has_failed_for_long(since, cx)? => failed(plan.reference(), csvs, why, since),
        // OLM renews the time of the complaint at each attempt.
        "Planning" | "Installing" => {
            let age = age(created, &OPERATOR_STUCK_AFTER, cx)?;
            let state = because(format!("InstallPlan `{}` has not finished", plan.name()), why);
            if !is_overdue(age, &RULE, &state, cx) {
                return Ok(());
            }
            blocked(plan.reference(), csvs, why, created)
        }
        _ => return Ok(()),
    };
    cx.report(finding.about(plan.reference()).at("/status/phase", &plan.status.phase));
    Ok(())
}

pub fn unapproved(
    plan: &Reference,
    csvs: &[String],
    since: Option<Time>,
    subscriptions: &[Object<Subscription>],
) -> Finding {
    let mut finding =
        start(plan, csvs, "unapproved-plan", since, format!("waits for InstallPlan `{}` to be approved", plan.name));
    let (manual, automatic): (Vec<_>, Vec<_>) = subscriptions.iter().partition(|subscription| subscription.is_manual());
    let names =
        |subscriptions: &[&Object<Subscription>]| short_list(&Vec::from_iter(subscriptions.iter().map(|it| it.name())));
    if let Some(first) = manual.first().filter(|_| !automatic.is_empty()) {
        finding = finding
            .related(first.reference(), "/spec/installPlanApproval", "holds every operator in the namespace")
            .note(format!(
                "{} would update by itself, but shares its plans with {}, whose approval is Manual",
                names(&automatic),
                names(&manual)
            ));
    }
    finding
        .help(format!(
            "a plan covers every operator in its namespace, and OLM does not roll back, so read it first: {} -o yaml",
            oc("get", plan)
        ))
        .help(format!(r#"to approve it, run: {} --type=merge -p '{{"spec":{{"approved":true}}}}'"#, oc("patch", plan)))
}

pub fn failed(plan: &Reference, csvs: &[String], why: &str, since: Option<Time>) -> Finding {
    let predicate = because(format!("cannot be installed, because InstallPlan `{}` has failed", plan.name), why);
    let help = if why.to_ascii_lowercase().contains("unpack") {
        unpack_advice()
    } else {
        "OLM never retries a failed plan: remove the cause, then delete the plan and create the Subscription again"
            .into()
    };
    start(plan, csvs, "failed-plan", since, predicate).help(help)
}

pub fn blocked(plan: &Reference, csvs: &[String], why: &str, since: Option<Time>) -> Finding {
    let predicate = because(format!("waits on InstallPlan `{}`, which does not finish", plan.name), why);
    let finding = start(plan, csvs, "blocked-plan", since, predicate);
    if why.contains("operator group") {
        finding
            .symptom_of(&subscription::namespace(plan.namespace.as_deref()), trouble::OPERATOR_GROUPS)
            .help("give the namespace exactly one OperatorGroup, and the plan goes on by itself")
    } else {
        finding.help("read OLM's log: oc logs -n openshift-operator-lifecycle-manager deployment/catalog-operator")
    }
}

pub fn unpack_advice() -> String {
    "a Job has ten minutes to pull the bundle. Check the mirror and the pull secret, then delete the failed Job and the \
     ConfigMap of its name, in the catalog's namespace, so that OLM tries again: oc get jobs -n openshift-marketplace"
        .into()
}

/// `predicate` completes a sentence about the CSVs, which are stuck for this reason and no other.
fn start(plan: &Reference, csvs: &[String], cause: &str, since: Option<Time>, predicate: String) -> Finding {
    let subject = if csvs.is_empty() { "an operator".into() } else { short_list(csvs) };
    let data = json!({"cause": cause, "csvs": csvs, "installPlan": plan.name, "since": since});
    let finding = RULE.finding(format!("{subject} {predicate}")).data(data);
    csvs.iter()
        .fold(finding, |it, csv| it.explains(&Csv::API.reference(plan.namespace.as_deref(), csv), trouble::HEALTH))
}
