//! A catalog of operators is missing, or does not answer.

use openshift::{
    subscription::{Subscription, catalog_of},
    timeout::{first_seen, has_failed_for_long},
    trouble, undecided,
    words::{at_condition, because, explanation, oc},
};
use plimsoll_sdk::{Context, Finding, Object, Reference, Result, Rule, Severity, Time, meta::quote};
use serde_json::json;

use crate::kinds::{CatalogSource, ClusterCatalog};

pub const RULE: Rule =
    Rule::new("operator/catalog-unhealthy", Severity::Warning, "A catalog of operators is missing, or does not answer")
        .documented(include_str!("catalog_unhealthy.md"));

pub fn check_source(catalog: &Object<CatalogSource>, cx: &mut Context) -> Result {
    let status = &catalog.status;
    let state = status.connection_state.last_observed_state.as_str();
    let is_unknown = state.is_empty() && status.reason.is_empty();
    if is_unknown {
        undecided::missing(&RULE, catalog, "`status.connectionState`", cx);
    }
    // An idle connection is one that nobody has needed for a while.
    let is_down = !matches!(state, "READY" | "IDLE") && !is_unknown;
    // A connection that fails is tried again and again, and its time is that of the last attempt.
    let connecting_since = status.connection_state.last_connect.filter(|_| state == "CONNECTING");
    let since = first_seen(is_down, cx)?.into_iter().chain(connecting_since).min();
    if !is_down || !has_failed_for_long(since, cx)? {
        return Ok(());
    }
    let (why, path) = if status.reason.is_empty() {
        (format!("its connection is {state}"), "/status/connectionState/lastObservedState")
    } else {
        (because(&status.reason, &status.message), "/status/reason")
    };
    let finding =
        start(because(format!("catalog `{}` does not answer", catalog.name()), &why), catalog.reference(), since);
    cx.report(
        finding
            .at(path, "no operator is installed or updated from it")
            .note("OLM resolves nothing in a namespace while a catalog that it can see is down")
            .help(pod_advice(catalog.reference())),
    );
    Ok(())
}

/// OLM puts this on each Subscription that can see the catalog, so all but one finding are listed as symptoms.
pub fn check_subscription(subscription: &Object<Subscription>, cx: &mut Context) -> Result {
    let Some((index, condition)) = subscription.complaint("CatalogSourcesUnhealthy") else { return Ok(()) };
    let since = condition.last_transition_time;
    if !has_failed_for_long(since, cx)? {
        return Ok(());
    }
    let own = catalog_of(subscription);
    let is_missing = condition.message.ends_with(" missing") || condition.reason == "NoCatalogSourcesFound";
    let is_own = is_missing || condition.message.contains("targeted");
    let catalog = subscription.unhealthy_catalogs().next().filter(|_| !is_own).or(is_own.then_some(own));
    let subject = format!("operator `{}` gets no updates", subscription.name());
    let finding = match &catalog {
        Some(catalog) if is_missing => {
            start(format!("{subject}, because catalog `{}` is missing", catalog.name), catalog, since)
                .help("correct the Subscription's `source` and `sourceNamespace`, or restore the catalog")
        }
        Some(catalog) => start(format!("{subject}, because catalog `{}` is unhealthy", catalog.name), catalog, since)
            .help(pod_advice(catalog)),
        None => RULE
            .finding(because(subject, explanation(condition)))
            .help("find the catalog: oc get catalogsources -A -o yaml"),
    };
    let finding = catalog.iter().fold(finding, |finding, catalog| finding.symptom_of(catalog, trouble::HEALTH));
    cx.report(at_condition(finding, index, condition));
    Ok(())
}

pub fn check_cluster_catalog(catalog: &Object<ClusterCatalog>, cx: &mut Context) -> Result {
    let conditions = &catalog.status.conditions;
    if conditions.0.is_empty() {
        undecided::missing(&RULE, catalog, "`status.conditions`", cx);
    }
    let is_off = conditions.get("Serving").is_some_and(|serving| serving.reason == "UserSpecifiedUnavailable");
    let not_serving = conditions.find("Serving").filter(|(_, serving)| serving.is_false());
    let failing = conditions.find("Progressing").filter(|(_, it)| matches!(&*it.reason, "Retrying" | "Blocked"));
    let complaint = failing.or(not_serving).filter(|_| !is_off);
    // Progressing stays True from a success to a retry, so its time says nothing.
    let first_seen = first_seen(complaint.is_some(), cx)?;
    let since = not_serving.and_then(|(_, serving)| serving.last_transition_time).or(first_seen);
    if let Some((index, condition)) = complaint
        && has_failed_for_long(since, cx)?
    {
        let state = if conditions.is_true("Serving") { "cannot be refreshed" } else { "is not being served" };
        let message = because(format!("catalog `{}` {state}", catalog.name()), explanation(condition));
        let finding = start(message, catalog.reference(), since);
        let help = format!("check its image, the mirror and the pull secret: {}", oc("describe", catalog.reference()));
        cx.report(at_condition(finding, index, condition).help(help));
    }
    Ok(())
}

fn start(message: String, catalog: &Reference, since: Option<Time>) -> Finding {
    RULE.finding(message).explains(catalog, trouble::HEALTH).data(json!({"catalog": catalog.name, "since": since}))
}

fn pod_advice(catalog: &Reference) -> String {
    let namespace = quote(catalog.namespace.as_deref().unwrap_or_default());
    let label = quote(&format!("olm.catalogSource={}", catalog.name));
    format!("see why its Pod does not serve, which is most often its image: oc describe pods -n {namespace} -l {label}")
}
