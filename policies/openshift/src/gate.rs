//! The OperatorCondition, and whether it lets OLM replace its operator.

use plimsoll_sdk::{
    Api, Reference, Resource, Time,
    meta::{Condition, Conditions, Metadata, quote},
};
use serde::{Deserialize, Serialize};

use crate::{csv::GROUP, words::oc};

const UPGRADEABLE: &str = "Upgradeable";

/// An OperatorCondition. It has the name and namespace of the CSV that it guards against being replaced.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OperatorCondition {
    api_version: String,
    /// Its uid, generation, resourceVersion and time of creation.
    pub metadata: Metadata,
    spec: Spec,
    status: Status,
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

/// One of the three places that can say `Upgradeable`.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    list: &'static str,
    index: usize,
    /// What it says.
    pub condition: &'a Condition,
}

impl Entry<'_> {
    /// Its JSON Pointer.
    pub fn path(&self) -> String {
        format!("{}/{}", self.list, self.index)
    }
}

/// What keeps a gate closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Closer {
    /// An administrator's override says anything but `True`.
    Override,
    /// The operator says `False`.
    Operator,
    /// OLM's copy of the operator's condition is from an older generation.
    Outdated,
}

/// A closed gate.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Closure {
    /// What closes it.
    pub by: Closer,
    /// The JSON Pointer of the field that does.
    pub path: String,
    /// Since when, by the writer's own account.
    pub since: Option<Time>,
    /// The writer's explanation, or else its reason.
    pub message: String,
    /// OLM can see it. It reads only overrides and status, so it is blind to a first `False` until that is copied.
    pub visible: bool,
}

impl Closure {
    /// Who closed the gate, and how, as a clause.
    pub fn cause(&self) -> &'static str {
        match self.by {
            Closer::Override => "an override withholds Upgradeable",
            Closer::Operator => "the operator says Upgradeable=False",
            Closer::Outdated => "its Upgradeable status is outdated",
        }
    }

    /// How to open the gate of this OperatorCondition.
    pub fn remedy(&self, gate: &Reference) -> String {
        let force = r#"{"spec":{"overrides":[{"type":"Upgradeable","status":"True","reason":"Approved","message":"approved by an administrator"}]}}"#;
        let force = format!("{} --type=merge -p {}", oc("patch", gate), quote(force));
        match self.by {
            Closer::Override => format!("remove the override from `spec.overrides`: {}", oc("edit", gate)),
            Closer::Operator => format!("wait for the operator to say True or, if that is safe, overrule it: {force}"),
            Closer::Outdated => {
                format!("wait for OLM to copy the condition or, if it never does, override it: {force}")
            }
        }
    }
}

impl OperatorCondition {
    /// The administrator's word, which outranks the others. Of duplicates OLM takes the first.
    pub fn overridden(&self) -> Option<Entry<'_>> {
        let (index, condition) = self.spec.overrides.find(UPGRADEABLE)?;
        Some(Entry { list: "/spec/overrides", index, condition })
    }

    /// The operator's word. Of duplicates the last reaches status.
    pub fn declared(&self) -> Option<Entry<'_>> {
        let (index, condition) = self.spec.conditions.0.iter().enumerate().rfind(|(_, c)| c.r#type == UPGRADEABLE)?;
        Some(Entry { list: "/spec/conditions", index, condition })
    }

    /// OLM's copy of the operator's word. In v1 the operator writes it here itself.
    pub fn acknowledged(&self) -> Option<Entry<'_>> {
        let (index, condition) = self.status.conditions.find(UPGRADEABLE)?;
        Some(Entry { list: "/status/conditions", index, condition })
    }

    /// The entry whose writer last decided the gate.
    pub fn deciding(&self) -> Option<Entry<'_>> {
        self.overridden().or(self.declared()).or(self.acknowledged())
    }

    /// OLM's own decision, with one addition: the operator's `False` counts before OLM has copied it.
    pub fn closure(&self) -> Option<Closure> {
        match self.overridden() {
            Some(entry) if entry.condition.is_true() => None,
            Some(entry) => Some(closed(Closer::Override, entry)),
            None => self.closure_without_override(),
        }
    }

    /// What [`closure`](Self::closure) would be with no override.
    pub fn closure_without_override(&self) -> Option<Closure> {
        let copy = self.acknowledged();
        if let Some(entry) = self.declared().filter(|entry| entry.condition.is_false()) {
            let visible = copy.is_some_and(|copy| copy.condition.is_false() || self.is_outdated(copy));
            return Some(Closure { visible, ..closed(Closer::Operator, entry) });
        }
        let copy = copy?;
        if self.is_outdated(copy) {
            let path = format!("{}/observedGeneration", copy.path());
            return Some(Closure { by: Closer::Outdated, path, since: None, message: String::new(), visible: true });
        }
        copy.condition.is_false().then(|| closed(Closer::Operator, copy))
    }

    /// The operator has removed its condition. OLM never removes its copy, which so stays outdated for good.
    pub fn is_abandoned(&self) -> bool {
        !self.is_v1() && self.declared().is_none() && self.closure().is_some_and(|c| c.by == Closer::Outdated)
    }

    fn is_outdated(&self, copy: Entry) -> bool {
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

fn closed(by: Closer, entry: Entry) -> Closure {
    let Condition { message, reason, last_transition_time, .. } = entry.condition;
    let message = crate::words::one_line(if message.is_empty() { reason } else { message });
    Closure { by, path: format!("{}/status", entry.path()), since: *last_transition_time, message, visible: true }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn gate(version: &str, overrides: &[&str], declared: &[&str], copied: Option<(&str, Value)>) -> OperatorCondition {
        let list = |all: &[&str]| all.iter().map(|s| json!({"type": UPGRADEABLE, "status": s})).collect::<Value>();
        let copy = |(status, observed)| json!({"type": UPGRADEABLE, "status": status, "observedGeneration": observed});
        serde_json::from_value(json!({
            "apiVersion": format!("{GROUP}/{version}"),
            "metadata": {"generation": 3},
            "spec": {"overrides": list(overrides), "conditions": list(declared)},
            "status": {"conditions": copied.map(copy).into_iter().collect::<Value>()},
        }))
        .unwrap()
    }

    #[test]
    fn the_first_matching_row_decides() {
        use Closer::*;
        let by = |overrides, declared, copied: Option<(&str, i64)>| {
            gate("v2", overrides, declared, copied.map(|(status, at)| (status, json!(at)))).closure().map(|c| c.by)
        };
        assert_eq!(by(&[], &[], None), None);
        assert_eq!(by(&["True", "False"], &["False"], Some(("False", 2))), None);
        assert_eq!(by(&["Unknown"], &["True"], Some(("True", 3))), Some(Override));
        assert_eq!(by(&[], &["True", "False"], None), Some(Operator));
        assert_eq!(by(&[], &["False", "True"], Some(("True", 3))), None);
        assert_eq!(by(&[], &["True"], Some(("True", 2))), Some(Outdated));
        assert_eq!(by(&[], &["Unknown"], Some(("Unknown", 3))), None);
    }

    #[test]
    fn olm_is_blind_to_a_first_false() {
        assert!(!gate("v2", &[], &["False"], None).closure().unwrap().visible);
        assert!(gate("v2", &[], &["False"], Some(("True", json!(2)))).closure().unwrap().visible);
    }

    #[test]
    fn v1_has_no_handshake() {
        assert_eq!(gate("v1", &[], &[], Some(("True", Value::Null))).closure(), None);
        assert_eq!(gate("v1", &[], &[], Some(("False", Value::Null))).closure().unwrap().by, Closer::Operator);
        assert!(gate("v2", &[], &[], Some(("True", Value::Null))).is_abandoned());
    }
}
