//! `cpms/rollout`.

use plimsoll_sdk::{Context, Finding, Result, Severity, Table};
use serde_json::{Value, json};

use super::nearest;
use crate::{
    Json, Origin,
    cluster::Cluster,
    fix,
    json::{entries, locate},
    kinds::{CONFIG, MACHINE_CONFIG},
    operator::{
        configs::Domain,
        plan::{Class, Difference, Plan, Verdict},
    },
    rules::{KEEP_MACHINES, ROLLOUT},
    words::{self, field, flow, quoted},
};

pub(crate) fn finding(cluster: &Cluster, plan: &Plan, cx: &Context) -> Result<Option<Finding>> {
    let Some((verdict, difference)) = plan.differences().min_by_key(|(_, difference)| difference.class) else {
        return Ok(None);
    };
    let outdated = plan.outdated();
    let keep_machines = cx.parameter(&KEEP_MACHINES)?.unwrap_or(false);
    let message = format!("{}, because {}", consequence(cluster, &outdated), reason(plan, verdict, difference));
    let severity = severity(cluster, plan);
    let unseen = unseen(cluster, plan, cx).filter(|_| severity == Severity::Warning);
    let mut finding = underline(ROLLOUT.finding(message), cluster, verdict, difference)
        .severity(if unseen.is_some() { Severity::Error } else { severity })
        .extent(outdated.len())
        .data(data(cluster, plan));
    finding.tables = outdated.iter().map(|verdict| table(verdict)).collect();
    finding.fixes = fix::candidates(cluster, plan, keep_machines);
    finding.notes = notes(cluster, plan);
    finding.notes.extend(unseen.map(|sign| format!("{sign}, so this is taken for an edit that is not applied yet")));
    finding.help = help(cluster, plan, keep_machines);
    Ok(Some(finding))
}

fn consequence(cluster: &Cluster, outdated: &[&Verdict]) -> String {
    let names = words::list(&outdated.iter().map(|verdict| verdict.machine.short_name()).collect::<Vec<_>>());
    match (cluster.set.is_active(), cluster.set.is_on_delete()) {
        (false, false) => format!("activating this set replaces {names}"),
        (false, true) => format!("activating this set marks {names} for replacement"),
        (true, false) => format!("this set replaces {names}"),
        (true, true) => format!("this set marks {names} for replacement"),
    }
}

fn reason(plan: &Plan, verdict: &Verdict, difference: &Difference) -> String {
    let name = verdict.machine.short_name();
    let (from, to) = (label(verdict.current_domain.as_ref()), label(verdict.domain.as_ref()));
    let reason = match difference.class {
        Class::Rebalance => format!("{name} moves from the failure domain `{from}` to `{to}`"),
        _ => {
            let (desired, actual) = (quoted(&difference.desired), quoted(&difference.actual));
            let wanted = if difference.desired.is_null() { "none".into() } else { desired };
            format!("`{}` is {actual} on {name} and the operator wants {wanted}", field(&difference.path))
        }
    };
    let mut others: Vec<&str> = Vec::new();
    for (_, other) in plan.differences() {
        let is_told =
            other.path == difference.path || other.class == Class::Rebalance && other.class == difference.class;
        if !is_told && !others.contains(&other.path.as_str()) {
            others.push(&other.path);
        }
    }
    if others.is_empty() { reason } else { format!("{reason} (and {})", words::count(others.len(), "more field")) }
}

fn label(domain: Option<&Domain>) -> String {
    domain.map(Domain::label).unwrap_or_default()
}

fn underline(finding: Finding, cluster: &Cluster, verdict: &Verdict, difference: &Difference) -> Finding {
    let (name, desired) = (verdict.machine.short_name(), quoted(&difference.desired));
    let (in_template, lacking) = locate(&cluster.set, &format!("{CONFIG}{}", difference.path));
    let entry = format!("{}/{}", cluster.domains_path(), verdict.entry.unwrap_or_default());
    let named = format!("`{}`", field(&difference.path));
    let mut finding = match &difference.origin {
        _ if difference.class == Class::Rebalance => finding.at(entry, format!("index {} belongs here", verdict.index)),
        Origin::Domain => finding.at(entry, format!("makes {named} {desired}")),
        Origin::Infrastructure(_) if lacking.is_empty() => finding.at(in_template, format!("stands for {desired}")),
        Origin::Infrastructure(_) => finding.at(entry, format!("makes {named} {desired}")),
        Origin::Default => finding.at(in_template, format!("{named} defaults to {desired}")),
        Origin::Template => finding.at(in_template, format!("{name} has {named} {}", quoted(&difference.actual))),
    };
    if let (Origin::Infrastructure(path), Ok(infrastructure)) = (&difference.origin, &cluster.site.infrastructure) {
        let (found, lacking) = locate(infrastructure, path);
        let label = match field(&lacking) {
            missing if missing.is_empty() => "the desired value comes from here".into(),
            missing => format!("has no `{missing}`, so the operator derives one"),
        };
        finding = finding.related(&infrastructure.reference, found, label);
    }
    let on_machine = nearest(verdict.machine, &format!("{MACHINE_CONFIG}{}", difference.path));
    let label = if difference.actual.is_null() { format!("has no {named}") } else { format!("what {name} has") };
    finding.related(&verdict.machine.reference, on_machine, label)
}

/// An Active set that carries out a stored change is doing its job.
fn severity(cluster: &Cluster, plan: &Plan) -> Severity {
    let proposed_infrastructure = cluster.site.infrastructure.as_ref().is_ok_and(|found| found.is_proposal);
    let is_surprise = plan.differences().any(|(verdict, difference)| {
        verdict.is_needless()
            || verdict.machine.is_proposal
            || proposed_infrastructure && matches!(difference.origin, Origin::Infrastructure(_))
    });
    if cluster.set.is_active() && !cluster.set.is_proposal && !is_surprise {
        Severity::Warning
    } else {
        Severity::Error
    }
}

/// What shows that the operator has not seen these objects. A dump that is edited in place looks stored otherwise.
fn unseen(cluster: &Cluster, plan: &Plan, cx: &Context) -> Option<&'static str> {
    if cluster.set.count().is_some_and(|count| plan.outdated().len() > *count.outdated().end()) {
        return Some("the set's status counts fewer Machines as outdated");
    }
    // On a cluster or in an archive, a set without a status is merely new.
    (cx.time().is_none() && entries(cluster.set.at("/status")).is_empty()).then_some("the set has no status")
}

fn notes(cluster: &Cluster, plan: &Plan) -> Vec<String> {
    let outdated = plan.outdated();
    let mut notes = Vec::new();
    if outdated.iter().all(|verdict| verdict.is_needless()) {
        notes.push("every difference is cosmetic: each new VM would be the same as the one that it replaces".into());
    }
    for (_, difference) in plan.differences() {
        let release = &cluster.site.release;
        let remark =
            cluster.provider.and_then(|provider| provider.remark(&difference.path, &difference.origin, release));
        notes.extend(remark.filter(|remark| !notes.contains(remark)));
    }
    if cluster.provider.is_none() {
        notes.push("on this platform the operator compares the configs byte by byte".into());
    }
    if cluster.set.is_on_delete() {
        notes.push("under OnDelete nothing happens to a Machine until you delete it".into());
    } else if outdated.len() > 1 {
        let order: Vec<_> = outdated.iter().map(|verdict| verdict.machine.short_name()).collect();
        notes.push(format!(
            "they go one at a time, in the order {}; under OnDelete each would wait to be deleted",
            order.join(", ")
        ));
    }
    notes
}

fn help(cluster: &Cluster, plan: &Plan, keep_machines: bool) -> Vec<String> {
    let is_real = plan.differences().any(|(_, difference)| difference.class != Class::Cosmetic);
    // The host shows the fix, if it can verify one.
    let mut help = vec![String::from(if is_real && !keep_machines {
        "if this is not meant, `plimsoll fix --set keep-machines=true` looks for a patch"
    } else {
        "`plimsoll normalize` shows each desired config beside its Machine's"
    })];
    if !cluster.set.is_active() && !cluster.set.is_on_delete() {
        help.push("activation cannot be undone; to choose when each Machine goes, set `strategy.type: OnDelete` in the same edit".into());
    }
    help
}

fn table(verdict: &Verdict) -> Table {
    let mut table = Table::new(title(verdict), &["field", "desired", "on the Machine", "from", "class"]);
    for Difference { path, desired, actual, origin, class } in &verdict.differences {
        table.push([field(path), flow(desired), flow(actual), origin.name().into(), class.name().into()], true);
    }
    table
}

pub(crate) fn title(verdict: &Verdict) -> String {
    let domain = verdict.domain.as_ref().map(|domain| format!(", failure domain {}", domain.label()));
    format!("{} (index {}{})", verdict.machine.name(), verdict.index, domain.unwrap_or_default())
}

fn data(cluster: &Cluster, plan: &Plan) -> Value {
    let differences: Vec<_> = plan.differences().map(|(verdict, difference)| describe(verdict, difference)).collect();
    json!({
        "machines": plan.outdated().iter().map(|verdict| verdict.machine.name()).collect::<Value>(),
        "differences": Value::Array(differences),
        "strategy": if cluster.set.is_on_delete() { "OnDelete" } else { "RollingUpdate" },
        "release": cluster.site.release.to_string(),
    })
}

pub(crate) fn describe(verdict: &Verdict, difference: &Difference) -> Value {
    json!({
        "machine": verdict.machine.name(),
        "index": verdict.index,
        "field": field(&difference.path),
        "desired": difference.desired,
        "actual": difference.actual,
        "origin": difference.origin.name(),
        "class": difference.class.name(),
    })
}
