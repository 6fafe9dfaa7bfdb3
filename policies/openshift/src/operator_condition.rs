//! The OperatorCondition, and whether it lets OLM replace its operator. Findings call this check the gate.

use plimsoll_sdk::{
    Api, Reference, Resource, Time,
    meta::{Condition, Conditions, Metadata, quote},
};
use serde::{Deserialize, Serialize};

use crate::{
    csv::GROUP,
    words::{oc, one_line},
};

const UPGRADEABLE: &str = "Upgradeable";

/// An OperatorCondition. It has the name and namespace of the CSV that it guards against being replaced.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OperatorCondition {
    api_version: String,
    /// The uid, generation, resourceVersion and time of creation.
    pub metadata: Metadata,
    spec: Spec,
    status: Option<Status>,
}

impl Resource for OperatorCondition {
    // v1 hides `spec.conditions`, so it serves only where there is no v2.
    const API: Api =
        Api::namespaced(GROUP, "OperatorCondition", "operatorconditions").versions(&["v2", "v1"]).fields(&[
            "/metadata/creationTimestamp",
            "/metadata/generation",
            "/metadata/resourceVersion",
            "/spec/conditions",
            "/spec/overrides",
            "/status/conditions",
        ]);
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Spec {
    conditions: Conditions,
    overrides: Conditions,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Conditions,
}

/// An `Upgradeable` condition in one of the three lists that can hold one.
#[derive(Clone, Copy, Debug)]
pub struct UpgradeableEntry<'a> {
    list_path: &'static str,
    index: usize,
    /// The condition itself.
    pub condition: &'a Condition,
}

impl UpgradeableEntry<'_> {
    /// The entry's JSON Pointer.
    pub fn path(&self) -> String {
        format!("{}/{}", self.list_path, self.index)
    }
}

/// What blocks an operator's upgrade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BlockedBy {
    /// An administrator's override says anything but `True`.
    Override,
    /// The operator says `False`.
    Operator,
    /// OLM's copy of the operator's condition is from an older generation.
    Outdated,
}

/// Why an operator may not be upgraded. The `olm` policy keeps these in its memory, so the serialised names are fixed.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct UpgradeBlock {
    /// What blocks the upgrade.
    pub by: BlockedBy,
    /// The JSON Pointer of the field that blocks it.
    pub path: String,
    /// The condition's `lastTransitionTime`, which its writer supplies.
    pub since: Option<Time>,
    /// The condition's message, or else its reason.
    pub message: String,
    /// OLM enforces the block. It reads only overrides and status, so it misses a first `False` until it has copied it.
    #[serde(rename = "visible")]
    pub acknowledged: bool,
}

impl UpgradeBlock {
    fn new(by: BlockedBy, entry: UpgradeableEntry) -> Self {
        let Condition { message, reason, last_transition_time, .. } = entry.condition;
        Self {
            by,
            path: format!("{}/status", entry.path()),
            since: *last_transition_time,
            message: one_line(if message.is_empty() { reason } else { message }),
            acknowledged: true,
        }
    }

    /// What blocks the upgrade, as a clause for a message.
    pub fn cause(&self) -> &'static str {
        match self.by {
            BlockedBy::Override => "an override withholds Upgradeable",
            BlockedBy::Operator => "the operator says Upgradeable=False",
            BlockedBy::Outdated => "its Upgradeable status is outdated",
        }
    }
}

impl OperatorCondition {
    /// The administrator's override, which outranks the other entries. Of duplicates OLM takes the first.
    pub fn override_entry(&self) -> Option<UpgradeableEntry<'_>> {
        let (index, condition) = self.spec.overrides.find(UPGRADEABLE)?;
        Some(UpgradeableEntry { list_path: "/spec/overrides", index, condition })
    }

    /// The condition that the operator wrote. Of duplicates the last reaches status.
    pub fn spec_entry(&self) -> Option<UpgradeableEntry<'_>> {
        let mut conditions = self.spec.conditions.0.iter().enumerate();
        let (index, condition) = conditions.rfind(|(_, condition)| condition.r#type == UPGRADEABLE)?;
        Some(UpgradeableEntry { list_path: "/spec/conditions", index, condition })
    }

    /// OLM's copy of the operator's condition. In v1 the operator writes it here itself.
    pub fn status_entry(&self) -> Option<UpgradeableEntry<'_>> {
        let (index, condition) = self.status.as_ref()?.conditions.find(UPGRADEABLE)?;
        Some(UpgradeableEntry { list_path: "/status/conditions", index, condition })
    }

    /// The entry that takes precedence.
    pub fn effective_entry(&self) -> Option<UpgradeableEntry<'_>> {
        self.override_entry().or(self.spec_entry()).or(self.status_entry())
    }

    /// OLM's own decision, with one addition: the operator's `False` counts before OLM has copied it.
    pub fn upgrade_block(&self) -> Option<UpgradeBlock> {
        if let Some(entry) = self.override_entry() {
            return if entry.condition.is_true() { None } else { Some(UpgradeBlock::new(BlockedBy::Override, entry)) };
        }
        let copy = self.status_entry();
        if let Some(entry) = self.spec_entry()
            && entry.condition.is_false()
        {
            let acknowledged = copy.is_some_and(|copy| copy.condition.is_false() || self.is_outdated(copy));
            return Some(UpgradeBlock { acknowledged, ..UpgradeBlock::new(BlockedBy::Operator, entry) });
        }
        let copy = copy?;
        if self.is_outdated(copy) {
            return Some(UpgradeBlock {
                by: BlockedBy::Outdated,
                path: format!("{}/observedGeneration", copy.path()),
                since: None,
                message: String::new(),
                acknowledged: true,
            });
        }
        if copy.condition.is_false() { Some(UpgradeBlock::new(BlockedBy::Operator, copy)) } else { None }
    }

    /// The operator has removed its condition from spec. OLM never removes its copy, which stays outdated for good.
    pub fn is_removed_from_spec(&self) -> bool {
        !self.is_v1()
            && self.spec_entry().is_none()
            && self.upgrade_block().is_some_and(|block| block.by == BlockedBy::Outdated)
    }

    /// The operator has a condition that allows an upgrade, but the object has no status to show whether OLM's copy
    /// of it is up to date.
    pub fn lacks_status(&self) -> bool {
        self.status.is_none()
            && self.override_entry().is_none()
            && self.spec_entry().is_some()
            && self.upgrade_block().is_none()
    }

    /// How to lift a block from this OperatorCondition, which is called `reference`. Lifting it starts the upgrade,
    /// so the advice says when that is safe.
    pub fn advice(&self, block: &UpgradeBlock, reference: &Reference) -> String {
        let warning = "a waiting upgrade then starts at once, and OLM does not roll back";
        let force = format!("{} {}", oc("patch", reference), self.override_patch());
        match block.by {
            BlockedBy::Override => format!(
                "ask whoever set the override whether it is still needed; if not, remove it from `spec.overrides` \
                 ({warning}): {}",
                oc("edit", reference)
            ),
            BlockedBy::Operator => format!(
                "wait for the operator to say True; overrule it only if its work can safely be interrupted \
                 ({warning}): {force}"
            ),
            BlockedBy::Outdated => format!(
                "wait for OLM to copy the condition; if it never does, check that the operator is idle before you \
                 override it ({warning}): {force}"
            ),
        }
    }

    /// The arguments of `oc patch` that add an override.
    fn override_patch(&self) -> String {
        let entry =
            r#"{"type":"Upgradeable","status":"True","reason":"Approved","message":"approved by an administrator"}"#;
        // A merge patch replaces the whole list, and a JSON Patch cannot append to one that is absent.
        if self.spec.overrides.0.is_empty() {
            format!("--type=merge -p {}", quote(&format!(r#"{{"spec":{{"overrides":[{entry}]}}}}"#)))
        } else {
            format!(
                "--type=json -p {}",
                quote(&format!(r#"[{{"op":"add","path":"/spec/overrides/-","value":{entry}}}]"#))
            )
        }
    }

    fn is_outdated(&self, copy: UpgradeableEntry) -> bool {
        match (self.metadata.generation, copy.condition.observed_generation) {
            (Some(generation), Some(observed)) => generation != observed,
            // The OLM that served only v1 compared no generations.
            (Some(_), None) => !self.is_v1(),
            (None, _) => false,
        }
    }

    fn is_v1(&self) -> bool {
        self.api_version.ends_with("/v1")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// An OperatorCondition at generation 3. `copy` is the status in `status.conditions`, and its observed generation.
    fn condition(version: &str, overrides: &[&str], spec: &[&str], copy: Option<(&str, Value)>) -> OperatorCondition {
        let entries = |statuses: &[&str]| -> Value {
            statuses.iter().map(|status| json!({"type": UPGRADEABLE, "status": status})).collect()
        };
        let copy = copy
            .map(|(status, observed)| json!({"type": UPGRADEABLE, "status": status, "observedGeneration": observed}));
        serde_json::from_value(json!({
            "apiVersion": format!("{GROUP}/{version}"),
            "metadata": {"generation": 3},
            "spec": {"overrides": entries(overrides), "conditions": entries(spec)},
            "status": {"conditions": Value::from_iter(copy)},
        }))
        .unwrap()
    }

    #[test]
    fn the_first_matching_row_decides() {
        use BlockedBy::{Operator, Outdated, Override};
        let blocked_by = |overrides, spec, copy: Option<(&str, i64)>| {
            let copy = copy.map(|(status, observed)| (status, json!(observed)));
            condition("v2", overrides, spec, copy).upgrade_block().map(|block| block.by)
        };
        assert_eq!(blocked_by(&[], &[], None), None);
        assert_eq!(blocked_by(&["True", "False"], &["False"], Some(("False", 2))), None);
        assert_eq!(blocked_by(&["Unknown"], &["True"], Some(("True", 3))), Some(Override));
        assert_eq!(blocked_by(&[], &["True", "False"], None), Some(Operator));
        assert_eq!(blocked_by(&[], &["False", "True"], Some(("True", 3))), None);
        assert_eq!(blocked_by(&[], &["True"], Some(("True", 2))), Some(Outdated));
        assert_eq!(blocked_by(&[], &["Unknown"], Some(("Unknown", 3))), None);
    }

    #[test]
    fn olm_misses_a_first_false() {
        assert!(!condition("v2", &[], &["False"], None).upgrade_block().unwrap().acknowledged);
        assert!(condition("v2", &[], &["False"], Some(("True", json!(2)))).upgrade_block().unwrap().acknowledged);
    }

    #[test]
    fn v1_compares_no_generations() {
        assert_eq!(condition("v1", &[], &[], Some(("True", Value::Null))).upgrade_block(), None);
        let block = condition("v1", &[], &[], Some(("False", Value::Null))).upgrade_block();
        assert_eq!(block.unwrap().by, BlockedBy::Operator);
        assert!(condition("v2", &[], &[], Some(("True", Value::Null))).is_removed_from_spec());
    }
}
