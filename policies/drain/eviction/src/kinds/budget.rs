use std::collections::BTreeMap;

use plimsoll_sdk::{
    Api, Resource, Time,
    meta::{Condition, Conditions, Metadata},
};
use serde::Deserialize;
use serde_json::Value;

use crate::selector::Selector;

/// A PodDisruptionBudget.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Budget {
    api_version: String,
    pub(crate) metadata: Metadata,
    pub(crate) spec: Spec,
    pub(crate) status: Status,
}

impl Resource for Budget {
    const API: Api = Api::namespaced("policy", "PodDisruptionBudget", "poddisruptionbudgets").fields(&[
        "/metadata/generation",
        "/spec",
        "/status/observedGeneration",
        "/status/disruptionsAllowed",
        "/status/currentHealthy",
        "/status/desiredHealthy",
        "/status/expectedPods",
        "/status/disruptedPods",
        "/status/conditions/*/type",
        "/status/conditions/*/status",
        "/status/conditions/*/reason",
        "/status/conditions/*/message",
        "/status/conditions/*/lastTransitionTime",
    ]);
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    selector: Option<Selector>,
    min_available: Option<Value>,
    max_unavailable: Option<Value>,
    unhealthy_pod_eviction_policy: Option<String>,
}

/// The API server always writes the four counts, so one that is missing was cut off.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub observed_generation: Option<i64>,
    pub disruptions_allowed: Option<i32>,
    pub current_healthy: Option<i32>,
    pub desired_healthy: Option<i32>,
    pub expected_pods: Option<i32>,
    pub disrupted_pods: BTreeMap<String, Time>,
    conditions: Conditions,
}

impl Budget {
    /// `None` if the budget selects nothing.
    pub fn selector(&self) -> Option<&Selector> {
        // An empty selector takes the whole namespace only since `policy/v1`.
        let is_beta = self.api_version == "policy/v1beta1";
        self.spec.selector.as_ref().filter(|selector| selector.is_valid() && !(is_beta && selector.is_empty()))
    }

    /// Why the API server would refuse the budget itself.
    pub fn fault(&self) -> Option<&'static str> {
        if self.spec.selector.as_ref().is_some_and(|selector| !selector.is_valid()) {
            return Some("`spec.selector` is not a valid label selector");
        }
        self.demand().err()
    }

    /// The spec leaves no Pod to spare, however many there are.
    pub fn forbids_every_eviction(&self) -> bool {
        use {Amount::*, Demand::*};
        matches!(self.demand(), Ok(MaxUnavailable(Pods(0) | Percent(0)) | MinAvailable(Percent(100)) | Unset))
    }

    /// The JSON Pointer of the field that says how many Pods must stay.
    pub fn demand_path(&self) -> &'static str {
        match self.demand() {
            Ok(Demand::MaxUnavailable(_)) => "/spec/maxUnavailable",
            Ok(Demand::MinAvailable(_)) => "/spec/minAvailable",
            Ok(Demand::Unset) | Err(_) => "/spec",
        }
    }

    /// Pods that are not Ready may go, whatever the status says.
    pub fn always_allows_unhealthy(&self) -> bool {
        self.spec.unhealthy_pod_eviction_policy.as_deref() == Some("AlwaysAllow")
    }

    /// The `DisruptionAllowed` condition, if it is false.
    pub(crate) fn refusing_condition(&self) -> Option<&Condition> {
        self.status.conditions.get("DisruptionAllowed").filter(|condition| condition.is_false())
    }

    pub(crate) fn demand(&self) -> Result<Demand, &'static str> {
        let amount = |value| {
            Amount::parse(value).ok_or("`minAvailable` and `maxUnavailable` take a number of Pods, or a percentage")
        };
        match (&self.spec.min_available, &self.spec.max_unavailable) {
            (Some(_), Some(_)) => Err("it sets both `minAvailable` and `maxUnavailable`"),
            (Some(value), None) => amount(value).map(Demand::MinAvailable),
            (None, Some(value)) => amount(value).map(Demand::MaxUnavailable),
            (None, None) => Ok(Demand::Unset),
        }
    }
}

/// What a budget asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    MinAvailable(Amount),
    MaxUnavailable(Amount),
    Unset,
}

impl Demand {
    /// The controller expects as many Pods as their owners ask for, rather than as many as there are.
    pub fn counts_owners(self) -> bool {
        matches!(self, Self::MaxUnavailable(_) | Self::MinAvailable(Amount::Percent(_)))
    }

    /// How many of the expected Pods must stay healthy.
    pub fn desired(self, expected: i64) -> i64 {
        match self {
            Self::MinAvailable(amount) => amount.of(expected),
            Self::MaxUnavailable(amount) => (expected - amount.of(expected)).max(0),
            Self::Unset => 0,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Amount {
    Pods(u32),
    Percent(u8),
}

impl Amount {
    fn parse(value: &Value) -> Option<Self> {
        match value.as_str() {
            Some(text) => text.strip_suffix('%')?.parse().ok().filter(|&percent| percent <= 100).map(Self::Percent),
            None => value.as_u64()?.try_into().ok().map(Self::Pods),
        }
    }

    /// Percentages round up.
    fn of(self, total: i64) -> i64 {
        match self {
            Self::Pods(count) => count.into(),
            Self::Percent(percent) => total.saturating_mul(percent.into()).saturating_add(99) / 100,
        }
    }
}
