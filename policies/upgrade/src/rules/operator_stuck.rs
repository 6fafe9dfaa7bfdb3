//! An operator's update waits on something other than a closed gate.

use openshift::{
    csv::{self, Csv},
    gate::{Closer, OperatorCondition},
    patience::has_lasted,
    words::{because, listed, oc},
};
use plimsoll_sdk::{Context, Finding, Object, Parameter, Result, Rule, Severity, Table, Time};
use serde_json::json;

pub const RULE: Rule = Rule::new(
    "upgrade/operator-stuck",
    Severity::Warning,
    "An operator's update waits on something other than a closed gate",
)
.documented(include_str!("operator_stuck.md"));

pub const STUCK_AFTER: Parameter =
    Parameter::new("operator-stuck-after", "How long an operator may wait, or be unhealthy, before it counts")
        .or("15m");

pub fn check(new: &Object<Csv>, cx: &mut Context) -> Result {
    let Some(replaced) = csv::predecessor(new).filter(|_| matches!(&*new.status.phase, "Pending" | "Failed")) else {
        return Ok(());
    };
    let old = cx.get::<Csv>(new.namespace(), replaced).ok().flatten();
    let gate = cx.get::<OperatorCondition>(new.namespace(), replaced).ok().flatten();
    let closure = gate.as_ref().and_then(|gate| Some((gate, gate.closure()?)));
    let since = new.status.last_transition_time;
    let stuck = |cause: &str, why: String| {
        RULE.finding(format!("the update from `{replaced}` to `{}` {why}", new.name()))
            .at("/status/phase", since.map_or(new.status.phase.clone(), |t| format!("{} since {t}", new.status.phase)))
            .data(json!({"cause": cause, "replaces": replaced, "since": since}))
    };

    let (finding, is_due) = if new.status.phase == "Failed" {
        // With no predecessor left, this is an operator that broke after its update.
        if old.is_none() {
            return Ok(());
        }
        let finding = stuck("failed", because("has failed", &new.status.message));
        (
            finding.help(format!("see what keeps it from running: {}", oc("describe", new.reference()))),
            is_due(since, cx)?,
        )
    } else if let Some(old) = old.filter(|old| old.status.phase == "Failed") {
        let finding =
            stuck("failed-predecessor", because("waits on the old version, which has failed", &old.status.message))
                .related(old.reference(), "/status/phase", "OLM replaces only a version that has succeeded")
                .help(format!(
                    "repair the old version, or delete it to let the new one install: {}",
                    oc("describe", old.reference())
                ));
        (finding, is_due(since.max(old.status.last_transition_time), cx)?)
    } else if let Some((gate, closure)) = closure.as_ref().filter(|(_, closure)| closure.by == Closer::Outdated) {
        let why = if gate.is_abandoned() {
            "waits on a condition that the operator has removed, and that stays outdated for good"
        } else {
            "waits on a condition that OLM has not acknowledged"
        };
        let written = gate.declared().and_then(|entry| entry.condition.last_transition_time);
        let finding = stuck("outdated-condition", why.into())
            .related(gate.reference(), &closure.path, "older than the object's generation")
            .help(closure.remedy(gate.reference()));
        // The operator's yes may be a moment old though the CSV has waited for hours.
        (finding, gate.is_abandoned() || has_lasted(since.max(written), &STUCK_AFTER, cx)?)
    } else if new.status.reason == "RequirementsNotMet" {
        (unmet_requirements(new, |why| stuck("requirements", why)), has_lasted(since, &STUCK_AFTER, cx)?)
    } else if closure.is_none() && new.status.reason != csv::HELD {
        let finding = stuck("pending", because("has not left Pending", &new.status.message));
        let help = "read OLM's log: oc logs -n openshift-operator-lifecycle-manager deployment/olm-operator";
        (finding.help(help), has_lasted(since, &STUCK_AFTER, cx)?)
    } else {
        return Ok(());
    };
    if is_due {
        cx.report(finding);
    }
    Ok(())
}

/// For a state that no healthy update is in for long: with no clock to time it by, it counts at once.
pub fn is_due(since: Option<Time>, cx: &mut Context) -> Result<bool> {
    Ok(cx.time().is_none() || since.is_none() || has_lasted(since, &STUCK_AFTER, cx)?)
}

fn unmet_requirements(new: &Csv, stuck: impl Fn(String) -> Finding) -> Finding {
    let unmet = new.status.requirement_status.iter().enumerate().filter(|(_, need)| need.status != "Present");
    let names: Vec<_> = unmet.clone().map(|(_, need)| format!("{}/{}", need.kind, need.name)).collect();
    let help = "provide what is missing; an InstallPlan that failed halfway is the usual cause: oc get installplans -A";
    let Some((first, _)) = unmet.clone().next() else {
        return stuck(because("has unmet requirements", &new.status.message)).help(help);
    };
    let mut table = Table::new("Unmet requirements", &["Kind", "Name", "Status", "Message"]);
    for (_, need) in unmet {
        table.push([&need.kind, &need.name, &need.status, &need.message].map(String::clone), false);
    }
    let path = format!("/status/requirementStatus/{first}/status");
    stuck(format!("waits on {}", listed(&names))).at(path, "not met").table(table).help(help)
}
