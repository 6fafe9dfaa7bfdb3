//! The new ClusterServiceVersion of an update does not come up.

use openshift::{
    csv::{self, Csv},
    operator_condition::{BlockedBy, OperatorCondition, UpgradeBlock},
    subscription,
    timeout::{OPERATOR_STUCK_AFTER, age, has_failed_for_long, has_lasted, is_overdue},
    trouble,
    words::{because, oc},
};
use plimsoll_sdk::{Context, Finding, Object, Resource, Result};
use serde_json::json;

use super::RULE;

pub fn check(new: &Object<Csv>, cx: &mut Context) -> Result {
    let Some(replaced) = csv::predecessor(new) else { return Ok(()) };
    let update = OperatorUpdate { new, replaced };
    if new.status.is_failing() {
        update.check_failed(cx)
    } else if new.status.phase == "Pending" {
        update.check_pending(cx)
    } else {
        Ok(())
    }
}

/// A CSV, and the name of the one that it replaces.
struct OperatorUpdate<'a> {
    new: &'a Object<Csv>,
    replaced: &'a str,
}

impl OperatorUpdate<'_> {
    fn check_failed(&self, cx: &mut Context) -> Result {
        let status = &self.new.status;
        // With no predecessor, the operator is new or broke after its update, which `operator/failed` reports.
        if self.look_up::<Csv>(cx).is_some() && has_failed_for_long(status.failing_since(), cx)? {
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
            if has_failed_for_long(since.max(old.status.failing_since()), cx)? {
                cx.report(self.failed_predecessor(&old));
            }
        } else if let (Some(gate), Some(block)) = (&gate, &block)
            && block.by == BlockedBy::Outdated
        {
            // The operator's consent may be a moment old, though the CSV has waited for hours.
            let consented = gate.spec_entry().and_then(|entry| entry.condition.last_transition_time);
            if gate.is_removed_from_spec() || has_lasted(since.max(consented), &OPERATOR_STUCK_AFTER, cx)? {
                cx.report(self.outdated_condition(gate, block));
            }
        } else if status.reason == "RequirementsNotMet" {
            let state = format!("`{}` lacks something that it needs", self.new.name());
            if is_overdue(age(since, &OPERATOR_STUCK_AFTER, cx)?, &RULE, &state, cx) {
                let finding = self.finding("requirements", &csv::unmet_requirements_predicate(status));
                cx.report(csv::with_unmet_requirements(finding, status).help(csv::REQUIREMENTS_ADVICE));
            }
        } else if block.is_none()
            && status.reason != csv::REASON_NOT_UPGRADEABLE
            && has_lasted(since, &OPERATOR_STUCK_AFTER, cx)?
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
            .symptom_of(old.reference(), trouble::HEALTH)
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

    /// `predicate` completes "the update from A to B".
    fn finding(&self, cause: &str, predicate: &str) -> Finding {
        let phase = &self.new.status.phase;
        let since = self.new.status.last_transition_time;
        RULE.finding(format!("the update from `{}` to `{}` {predicate}", self.replaced, self.new.name()))
            .at("/status/phase", since.map_or(phase.clone(), |since| format!("{phase} since {since}")))
            .data(json!({"cause": cause, "replaces": self.replaced, "since": since}))
            .symptom_of(self.new.reference(), trouble::HEALTH)
            .symptom_of(&subscription::namespace(self.new.namespace()), trouble::OPERATOR_GROUPS)
    }
}
