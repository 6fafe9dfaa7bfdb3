//! An operator's update waits on something other than a closed gate.

use openshift::{
    csv::{self, Csv, Requirement},
    operator_condition::{BlockedBy, OperatorCondition, UpgradeBlock},
    timeout::has_lasted,
    words::{because, oc, short_list},
};
use plimsoll_sdk::{Context, Finding, Object, Parameter, Resource, Result, Rule, Severity, Table, Time};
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
    let Some(replaced) = csv::predecessor(new) else { return Ok(()) };
    let update = OperatorUpdate { new, replaced };
    match new.status.phase.as_str() {
        "Failed" => update.check_failed(cx),
        "Pending" => update.check_pending(cx),
        _ => Ok(()),
    }
}

/// For a state that no healthy update stays in: whether it has lasted or, with nothing to time it by, true.
pub fn is_overdue(since: Option<Time>, cx: &mut Context) -> Result<bool> {
    Ok(cx.time().is_none() || since.is_none() || has_lasted(since, &STUCK_AFTER, cx)?)
}

/// A CSV, and the name of the one that it replaces.
struct OperatorUpdate<'a> {
    new: &'a Object<Csv>,
    replaced: &'a str,
}

impl OperatorUpdate<'_> {
    fn check_failed(&self, cx: &mut Context) -> Result {
        let status = &self.new.status;
        // With no predecessor left, this is an operator that broke after its update.
        if self.look_up::<Csv>(cx).is_some() && is_overdue(status.last_transition_time, cx)? {
            let help = format!("see what keeps it from running: {}", oc("describe", self.new.reference()));
            cx.report(self.finding("failed", &because("has failed", &status.message)).help(help));
        }
        Ok(())
    }

    fn check_pending(&self, cx: &mut Context) -> Result {
        let status = &self.new.status;
        let since = status.last_transition_time;
        let old = self.look_up::<Csv>(cx);
        let gate = self.look_up::<OperatorCondition>(cx);
        let block = gate.as_ref().and_then(|gate| gate.upgrade_block());

        if let Some(old) = old
            && old.status.phase == "Failed"
        {
            if is_overdue(since.max(old.status.last_transition_time), cx)? {
                cx.report(self.failed_predecessor(&old));
            }
        } else if let (Some(gate), Some(block)) = (&gate, &block)
            && block.by == BlockedBy::Outdated
        {
            // The operator's consent may be a moment old, though the CSV has waited for hours.
            let consented = gate.spec_entry().and_then(|entry| entry.condition.last_transition_time);
            if gate.is_removed_from_spec() || has_lasted(since.max(consented), &STUCK_AFTER, cx)? {
                cx.report(self.outdated_condition(gate, block));
            }
        } else if status.reason == "RequirementsNotMet" {
            if has_lasted(since, &STUCK_AFTER, cx)? {
                cx.report(self.unmet_requirements());
            }
        } else if block.is_none()
            && status.reason != csv::REASON_NOT_UPGRADEABLE
            && has_lasted(since, &STUCK_AFTER, cx)?
        {
            let help = "read OLM's log: oc logs -n openshift-operator-lifecycle-manager deployment/olm-operator";
            cx.report(self.finding("pending", &because("has not left Pending", &status.message)).help(help));
        }
        Ok(())
    }

    /// The object that has the replaced CSV's name, if the input shows one.
    fn look_up<T: Resource>(&self, cx: &Context) -> Option<Object<T>> {
        cx.get(self.new.namespace(), self.replaced).ok().flatten()
    }

    fn failed_predecessor(&self, old: &Object<Csv>) -> Finding {
        // Deleting the old CSV would also let the new one install, but it stops the operator and deletes its gate.
        let describe = oc("describe", old.reference());
        self.finding("failed-predecessor", &because("waits on the old version, which has failed", &old.status.message))
            .related(old.reference(), "/status/phase", "OLM replaces only a version that has succeeded")
            .help(format!("repair the old version, and the update goes on by itself: {describe}"))
    }

    fn outdated_condition(&self, gate: &Object<OperatorCondition>, block: &UpgradeBlock) -> Finding {
        let predicate = if gate.is_removed_from_spec() {
            "waits on a condition that the operator has removed, and that stays outdated for good"
        } else {
            "waits on a condition that OLM has not acknowledged"
        };
        self.finding("outdated-condition", predicate)
            .related(gate.reference(), &block.path, "older than the object's generation")
            .help(gate.advice(block, gate.reference()))
    }

    fn unmet_requirements(&self) -> Finding {
        let status = &self.new.status;
        let help =
            "provide what is missing; an InstallPlan that failed halfway is the usual cause: oc get installplans -A";
        let is_unmet = |requirement: &Requirement| requirement.status != "Present";
        let Some(first) = status.requirement_status.iter().position(is_unmet) else {
            return self.finding("requirements", &because("has unmet requirements", &status.message)).help(help);
        };
        let mut names = Vec::new();
        let mut table = Table::new("Unmet requirements", &["Kind", "Name", "Status", "Message"]);
        for unmet in status.requirement_status.iter().filter(|requirement| is_unmet(requirement)) {
            names.push(format!("{}/{}", unmet.kind, unmet.name));
            table.push([&unmet.kind, &unmet.name, &unmet.status, &unmet.message].map(String::clone), false);
        }
        self.finding("requirements", &format!("waits on {}", short_list(&names)))
            .at(format!("/status/requirementStatus/{first}/status"), "not met")
            .table(table)
            .help(help)
    }

    /// `predicate` completes "the update from A to B".
    fn finding(&self, cause: &str, predicate: &str) -> Finding {
        let phase = &self.new.status.phase;
        let since = self.new.status.last_transition_time;
        RULE.finding(format!("the update from `{}` to `{}` {predicate}", self.replaced, self.new.name()))
            .at("/status/phase", since.map_or(phase.clone(), |since| format!("{phase} since {since}")))
            .data(json!({"cause": cause, "replaces": self.replaced, "since": since}))
    }
}
