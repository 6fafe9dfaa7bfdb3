//! An update that is under way waits on operators, or on a manifest that cannot be applied.

use std::time::Duration;

use openshift::{
    cluster_operator::{ClusterOperator, Fault, MACHINE_CONFIG},
    cluster_version::ClusterVersion,
    pool::{self, Pool},
    timeout::{Age, OPERATOR_STUCK_AFTER},
    trouble,
    words::{at_condition, because, condition_path, explanation, oc, short_list},
};
use plimsoll_sdk::{Context, Finding, Object, Resource, Result, Severity, meta::Condition};
use serde_json::json;

use super::RULE;
use crate::{
    blame::{Operators, Suspects, named_operators},
    rules::{blocked, under_way::describe},
};

/// After these `oc adm upgrade status` calls an operator's fault an error, and after the second the update is Failing.
const UNAVAILABLE_FOR: Duration = Duration::from_mins(20);
const DEGRADED_FOR: Duration = Duration::from_mins(40);
/// After these the cluster version operator calls a healthy operator slow.
const SLOW_AFTER: Duration = Duration::from_mins(30);
const MACHINE_CONFIG_SLOW_AFTER: Duration = Duration::from_mins(90);
/// A large cluster is slow by right. One that takes this many times as long is taken to be stuck.
const STUCK_FACTOR: u32 = 4;
/// The control plane's update takes an hour or two on a cluster of any size.
const USUAL_DURATION: Duration = Duration::from_hours(3);

/// An operator that holds the update up.
struct Culprit<'a> {
    name: &'a str,
    /// `None` if the input lacks it.
    operator: Option<&'a Object<ClusterOperator>>,
    severity: Severity,
    suspects: Suspects,
}

impl<'a> Culprit<'a> {
    fn new(name: &'a str, severity: Severity, operators: &'a Operators, cx: &Context) -> Self {
        let operator = operators.get(name);
        let complaint = operator.and_then(|operator| complaint(operator)).map(|(_, condition)| condition);
        Self { name, operator, severity, suspects: Suspects::of(name, operator.map(|it| &**it), complaint, cx) }
    }

    fn fault(&self) -> Option<Fault<'a>> {
        self.operator?.fault()
    }
}

/// The condition in which an operator says what it lacks: its fault, or else its progress.
fn complaint(operator: &ClusterOperator) -> Option<(usize, &Condition)> {
    let progressing = operator.status.conditions.find("Progressing").filter(|(_, condition)| condition.is_true());
    operator.fault().map(|fault| (fault.index, fault.condition)).or(progressing)
}

/// Returns whether it reported anything.
pub fn check(cluster: &Object<ClusterVersion>, cx: &mut Context) -> Result<bool> {
    let operators = Operators::look_up(cx);
    let conditions = &cluster.status.conditions;
    let failing = conditions.find("Failing").filter(|(_, condition)| !condition.is_false());
    let by_cluster = match failing {
        Some((_, failing)) => Some(severity_of_failing(failing, &operators, cx)?),
        None => None,
    };
    let awaited = conditions.get("Progressing").map(|it| named_operators(&it.message)).unwrap_or_default();

    // Only the operators that the cluster names are blamed for being slow, since other laggards await their turn.
    let mut culprits: Vec<Culprit> = Vec::new();
    let accused = failing.map(|(_, failing)| named_operators(&failing.message)).unwrap_or_default();
    let unhealthy = operators.all.iter().filter(|operator| operator.fault().is_some()).map(Object::name);
    for name in accused.iter().chain(&awaited).copied().chain(unhealthy) {
        let own = operators
            .get(name)
            .and_then(|it| severity_of_operator(it, awaited.contains(&name), cluster, &operators, cx));
        let severity = own.max(by_cluster.filter(|_| accused.contains(&name)));
        if let Some(severity) = severity.filter(|_| culprits.iter().all(|culprit| culprit.name != name)) {
            culprits.push(Culprit::new(name, severity, &operators, cx));
        }
    }

    let finding = match (failing.zip(by_cluster), blame_operators(cluster, &culprits, failing)) {
        // A manifest that cannot be applied stops the update whatever the operators do.
        (Some(((_, failing), severity)), _) if accused.is_empty() => {
            blame_manifest(cluster, failing).severity(severity)
        }
        (_, Some(finding)) => finding,
        (_, None) => {
            report_unseen_operators(cluster, &awaited, &operators, cx);
            return Ok(false);
        }
    };
    let finding = finding.explains(cluster.reference(), trouble::UNDER_WAY);
    cx.report(match failing.or(conditions.find("Progressing")) {
        Some((index, condition)) => at_condition(finding, index, condition),
        None => finding,
    });
    Ok(true)
}

fn severity_of_failing(failing: &Condition, operators: &Operators, cx: &mut Context) -> Result<Severity> {
    // For a degraded operator it has already waited, while for an unavailable one it fails at the first blip.
    let has_waited = failing.reason.contains("Degraded")
        || operators.age(failing.last_transition_time, cx.duration(&OPERATOR_STUCK_AFTER)?, cx) != Age::Recent;
    Ok(if failing.is_true() && has_waited { Severity::Error } else { Severity::Warning })
}

/// How badly an operator holds the update up, by its own conditions. `None` if it may yet go on by itself.
fn severity_of_operator(
    operator: &Object<ClusterOperator>,
    is_awaited: bool,
    cluster: &ClusterVersion,
    operators: &Operators,
    cx: &mut Context,
) -> Option<Severity> {
    let is_machine_config = operator.name() == MACHINE_CONFIG;
    let lags = operator.version().is_some_and(|version| version != cluster.status.desired.version);
    if is_machine_config && is_awaited && has_paused_control_plane(cx) {
        return Some(Severity::Error);
    }
    // What was wrong before the update began has held it up only since then.
    let mut has_lasted = |condition: &Condition, limit| {
        operators.age(condition.last_transition_time.max(cluster.started()), limit, cx) == Age::Overdue
    };
    if let Some(fault) = operator.fault()
        && has_lasted(fault.condition, if fault.is_unavailable() { UNAVAILABLE_FOR } else { DEGRADED_FOR })
    {
        return Some(Severity::Error);
    }
    let progressing = operator.status.conditions.get("Progressing").filter(|it| it.is_true() && is_awaited && lags)?;
    let slow_after = if is_machine_config { MACHINE_CONFIG_SLOW_AFTER } else { SLOW_AFTER };
    if has_lasted(progressing, slow_after * STUCK_FACTOR) {
        return Some(Severity::Error);
    }
    has_lasted(progressing, slow_after).then_some(Severity::Warning)
}

fn has_paused_control_plane(cx: &Context) -> bool {
    cx.select::<Pool>(None, "").unwrap_or_default().iter().any(|it| it.spec.paused && pool::is_control_plane(it.name()))
}

fn blame_manifest(cluster: &ClusterVersion, failing: &Condition) -> Finding {
    RULE.finding(because(format!("{} is failing", describe(cluster)), explanation(failing)))
        .data(data(cluster, "manifest", &[], Some(failing)))
        .help(
            "the cluster version operator retries by itself once the cause is gone, and its log has the server's whole \
               answer: oc logs -n openshift-cluster-version deployment/cluster-version-operator --tail=200",
        )
}

/// `None` if there is no culprit.
fn blame_operators(
    cluster: &ClusterVersion,
    culprits: &[Culprit],
    failing: Option<(usize, &Condition)>,
) -> Option<Finding> {
    // An operator with no deeper cause is the root itself, and must not be hidden among another cause's symptoms.
    let first = culprits.iter().find(|culprit| culprit.suspects.is_empty());
    let first = first.or(culprits.iter().find(|culprit| culprit.suspects.is_certain)).or(culprits.first())?;
    let severity = culprits.iter().map(|culprit| culprit.severity).max()?;
    let (update, name) = (describe(cluster), first.name);
    let failing = failing.map(|(_, condition)| condition);
    let own = first.operator.and_then(|operator| complaint(operator));

    let pace = if severity == Severity::Error { "is stuck on" } else { "is held up by" };
    let state = first.fault().map(|fault| format!(", which is {}", fault.state())).unwrap_or_default();
    let why = own.map(|(_, condition)| condition).or(failing).map_or("", explanation);
    let cause = first.fault().map_or(if first.operator.is_some() { "slow" } else { "operator" }, |fault| fault.state());
    let names: Vec<_> = culprits.iter().map(|culprit| culprit.name).collect();
    let mut finding = RULE
        .finding(because(format!("{update} {pace} operator `{name}`{state}"), why))
        .severity(severity)
        .data(data(cluster, cause, &names, failing))
        .link(format!("{update} waits on operator `{name}`"));
    finding = first.suspects.link(first.suspects.blame(finding), name);
    for name in &names {
        finding = finding.explains(&ClusterOperator::API.reference(None, name), trouble::UNDER_WAY);
    }
    let others: Vec<_> = names.iter().filter(|other| **other != name).collect();
    if !others.is_empty() {
        finding = finding.note(format!("it also waits on {}", short_list(&others)));
    }
    Some(match first.operator {
        Some(operator) => {
            let path = own.map_or("/status/versions".into(), |(index, _)| condition_path(index));
            finding.related(operator.reference(), path, "holds the update up").help(blocked::operator::advice(operator))
        }
        None => finding
            .help(format!("the operator says why: {} -o yaml", oc("get", &ClusterOperator::API.reference(None, name)))),
    })
}

fn data(cluster: &ClusterVersion, cause: &str, operators: &[&str], failing: Option<&Condition>) -> serde_json::Value {
    let since = failing.and_then(|failing| failing.last_transition_time);
    json!({"cause": cause, "operators": operators, "since": since, "version": cluster.status.desired.version})
}

/// Before 4.16 the ClusterVersion never says that an operator is slow, and for 40 minutes not that one is degraded.
fn report_unseen_operators(cluster: &ClusterVersion, awaited: &[&str], operators: &Operators, cx: &mut Context) {
    let unseen: Vec<_> = awaited.iter().filter(|name| operators.get(name).is_none()).collect();
    if !unseen.is_empty() {
        let reason = format!(
            "{} waits on {}, and only the operators show whether that is stuck; add them with `oc get clusteroperators -o yaml`",
            describe(cluster),
            short_list(&unseen)
        );
        cx.undecided(&RULE, reason);
    } else if operators.age(cluster.started(), USUAL_DURATION * STUCK_FACTOR, cx) == Age::Overdue {
        let reason = format!(
            "{} has taken far longer than is usual, and no operator says why; see `oc logs -n openshift-cluster-version \
             deployment/cluster-version-operator`",
            describe(cluster)
        );
        cx.undecided(&RULE, reason);
    }
}
