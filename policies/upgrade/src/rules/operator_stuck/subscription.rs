//! A Subscription is stuck before its new ClusterServiceVersion runs.

use openshift::{
    csv::Csv,
    subscription::{Subscription, catalog_of},
    timeout::{first_seen, has_failed_for_long},
    trouble, undecided,
    words::{at_condition, because, explanation, oc, short_list},
};
use plimsoll_sdk::{Context, Finding, Object, Resource, Result, meta::Condition};
use serde_json::json;

use super::{RULE, plan, resolution};
use crate::install_plan::InstallPlan;

pub fn check(subscription: &Object<Subscription>, cx: &mut Context) -> Result {
    let status = &subscription.status;
    // A first install has no installed CSV either, but OLM soon gives it a current CSV or a condition.
    let has_conditions = !subscription.is_excerpt() && !status.conditions.0.is_empty();
    if status.installed_csv.is_empty() && status.current_csv.is_empty() && !has_conditions {
        undecided::missing(&RULE, subscription, "`status.installedCSV`", cx);
    }
    if is_edited(subscription, cx) {
        cx.undecided(&RULE, "what OLM would install after this edit depends on the catalog, which is not read");
    }

    // OLM gives these no time, and a catalog that restarts causes a brief one, so the policy times them.
    let failure = subscription.complaint("ResolutionFailed").or(subscription.complaint("BundleUnpackFailed"));
    let first_seen = first_seen(failure.is_some(), cx)?;
    match failure {
        Some((index, failure)) if has_failed_for_long(failure.last_transition_time.or(first_seen), cx)? => {
            if let Some(finding) = for_namespace(subscription, failure, cx) {
                cx.report(at_condition(finding, index, failure));
            }
            Ok(())
        }
        Some(_) => Ok(()),
        None => check_plan(subscription, cx),
    }
}

fn is_edited(subscription: &Object<Subscription>, cx: &Context) -> bool {
    let changes =
        if subscription.is_proposal() { cx.changes::<Subscription>().unwrap_or_default() } else { Vec::new() };
    let mut stored = changes.iter().filter_map(|change| change.stored.as_ref());
    stored.any(|stored| stored.reference() == subscription.reference() && stored.spec != subscription.spec)
}

fn neighbours(subscription: &Object<Subscription>, cx: &Context) -> Vec<Object<Subscription>> {
    cx.select(subscription.namespace(), "").unwrap_or_default()
}

/// OLM resolves a namespace as a whole, and puts a failure on each of its Subscriptions. One of them reports it: the
/// one that the message blames, or else the first. For the others this is `None`.
fn for_namespace(subscription: &Object<Subscription>, failure: &Condition, cx: &Context) -> Option<Finding> {
    let neighbours = neighbours(subscription, cx);
    let affected: Vec<_> = neighbours.iter().filter(|it| it.complaint(&failure.r#type).is_some()).collect();
    // The copies of the message may differ in their order, so all go by the first.
    let shared = affected.first().and_then(|first| first.complaint(&failure.r#type)).map_or(failure, |(_, it)| it);
    let names: Vec<_> = affected.iter().map(|it| it.name()).collect();
    let blamed = resolution::blamed_subscription(&shared.message).filter(|name| names.contains(name));
    if blamed.or(names.first().copied()).is_some_and(|speaker| speaker != subscription.name()) {
        return None;
    }

    let namespace = subscription.namespace().unwrap_or_default();
    let installed = Some(&subscription.status.installed_csv).filter(|name| !name.is_empty());
    let subject = match (names.len(), installed) {
        (2.., _) => format!("no operator in namespace `{namespace}` can be installed or updated"),
        (_, Some(installed)) => format!("`{installed}` cannot be updated"),
        (_, None) => format!("operator `{}` cannot be installed", subscription.name()),
    };
    let data = |cause, constraint: Option<&str>| {
        let since = failure.last_transition_time;
        json!({"cause": cause, "constraint": constraint, "replaces": installed, "since": since, "subscriptions": names})
    };
    let finding = if failure.r#type == "ResolutionFailed" {
        let meaning = resolution::meaning(&failure.message, namespace);
        let message = because(format!("{subject}, because {}", meaning.why), explanation(failure));
        let finding = RULE.finding(message).data(data("resolution", Some(meaning.name))).help(meaning.help);
        let own_catalog = matches!(meaning.name, "package" | "other").then(|| catalog_of(subscription));
        meaning.catalog.or(own_catalog).iter().fold(finding, |finding, it| finding.symptom_of(it, trouble::HEALTH))
    } else {
        let message = because(format!("{subject}, because a bundle cannot be unpacked"), explanation(failure));
        RULE.finding(message).data(data("unpack", None)).help(plan::unpack_advice())
    };
    Some(if names.len() > 1 { finding.note(format!("this holds up {}", short_list(&names))) } else { finding })
}

fn check_plan(subscription: &Object<Subscription>, cx: &mut Context) -> Result {
    let status = &subscription.status;
    if subscription.plan().is_empty() && subscription.complaint("InstallPlanFailed").is_none() {
        return Ok(());
    }
    let plan = cx.get::<InstallPlan>(subscription.namespace(), subscription.plan()).ok().flatten();
    let has_failed = subscription.complaint("InstallPlanFailed").is_some()
        || plan.as_ref().is_some_and(|it| it.status.phase == "Failed");
    // A plan covers its whole namespace, so it may hold nothing new for this operator. One that fails halfway has
    // created the CSV, which then counts as installed.
    let is_half_installed = |cx: &Context| {
        let installed = cx.get::<Csv>(subscription.namespace(), &status.installed_csv).ok().flatten();
        installed.is_some_and(|csv| csv.status.phase != "Succeeded" && csv.status.phase != "Replacing")
    };
    let has_work = subscription.has_successor() || has_failed && is_half_installed(cx);
    match plan {
        Some(plan)
            if has_work
                || plan.awaits_approval()
                    && !plan.spec.cluster_service_version_names.contains(&status.installed_csv) =>
        {
            plan::check(&plan, &neighbours(subscription, cx), cx)
        }
        None if has_work => check_plan_by_conditions(subscription, cx),
        _ => Ok(()),
    }
}

/// For a plan that the input lacks, of which the Subscription repeats the gist.
fn check_plan_by_conditions(subscription: &Object<Subscription>, cx: &mut Context) -> Result {
    let names = ["InstallPlanFailed", "InstallPlanMissing", "InstallPlanPending"];
    let Some((index, condition)) = names.into_iter().find_map(|name| subscription.complaint(name)) else {
        return Ok(());
    };
    let since = condition.last_transition_time;
    let plan = InstallPlan::API.reference(subscription.namespace(), subscription.plan());
    let csvs = std::slice::from_ref(&subscription.status.current_csv);
    let finding = match (condition.r#type.as_str(), condition.reason.as_str()) {
        ("InstallPlanFailed", _) => plan::failed(&plan, csvs, explanation(condition), since),
        ("InstallPlanMissing", _) => RULE
            .finding(format!("{} waits on InstallPlan `{}`, which has been deleted", short_list(csvs), plan.name))
            .data(json!({"cause": "missing-plan", "csvs": csvs, "installPlan": plan.name, "since": since}))
            .help("OLM writes no second plan: create the Subscription again, which leaves the operator installed"),
        (_, "RequiresApproval") => plan::unapproved(&plan, csvs, since, &neighbours(subscription, cx)),
        _ if condition.message.is_empty() && cx.time().is_none() => {
            cx.undecided(
                &RULE,
                format!("only its InstallPlan shows whether it is stuck; add it with `{} -o yaml`", oc("get", &plan)),
            );
            return Ok(());
        }
        _ => plan::blocked(&plan, csvs, &condition.message, since),
    };
    if has_failed_for_long(since, cx)? {
        cx.report(at_condition(finding, index, condition));
    }
    Ok(())
}
