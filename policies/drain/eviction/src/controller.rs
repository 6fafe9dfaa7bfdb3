//! A budget's status: as the disruption controller wrote it, or as it would.

use std::{collections::BTreeMap, time::Duration};

use plimsoll_sdk::{Context, Object, Time, Unknown};

use crate::{
    kinds::{Budget, Demand, Pod},
    owners::{Owner, Owners},
};

/// How long an evicted Pod that is still there counts as gone.
const DELETION_TIMEOUT: Duration = Duration::from_secs(120);

/// The part of a budget's status that decides an eviction.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    /// `expectedPods`.
    pub expected: i64,
    /// `desiredHealthy`.
    pub desired: i64,
    /// `currentHealthy`.
    pub healthy: i64,
    /// `disruptionsAllowed`.
    pub allowed: i64,
    /// The size of `disruptedPods`.
    pub disrupted: usize,
    /// The counts are of an earlier generation of the spec.
    pub is_stale: bool,
    /// Why the controller could not count the Pods.
    pub failure: Option<String>,
}

impl Tally {
    /// What the budget's own status says, unless a count that matters is missing.
    pub fn recorded(budget: &Object<Budget>) -> Option<Self> {
        let status = &budget.status;
        let allowed = status.disruptions_allowed?;
        let count = |count: Option<i32>| count.or((allowed > 0).then_some(0)).map(i64::from);
        let observed = status.observed_generation.or((!budget.is_excerpt()).then_some(0));
        let failure = budget.refusing_condition().filter(|condition| condition.reason == "SyncFailed");
        Some(Self {
            expected: count(status.expected_pods)?,
            desired: count(status.desired_healthy)?,
            healthy: count(status.current_healthy)?,
            allowed: allowed.into(),
            disrupted: status.disrupted_pods.len(),
            is_stale: observed.zip(budget.metadata.generation).is_some_and(|(observed, latest)| observed < latest),
            failure: failure.map(|condition| condition.message.clone()),
        })
    }

    /// As [`recorded`](Self::recorded), but a proposal's status counts only if a controller wrote it for this spec.
    pub fn standing(budget: &Object<Budget>, cx: &Context) -> Option<Self> {
        let recorded = Self::recorded(budget)?;
        if !budget.is_proposal() {
            return Some(recorded);
        }
        (recorded.shows_pods() && !is_edited(budget, cx)).then_some(recorded)
    }

    /// It says nothing of the spec as it now is. A failed pass leaves the generation behind, and is still current.
    pub fn is_outdated(&self) -> bool {
        self.is_stale && self.failure.is_none()
    }

    /// The controller has met Pods under the budget.
    pub fn shows_pods(&self) -> bool {
        self.expected > 0 || self.healthy > 0 || self.failure.is_some()
    }

    /// What the controller would write for a budget over these Pods. `owners` matters only if the demand counts them.
    pub(crate) fn predicted(
        budget: &Object<Budget>,
        demand: Demand,
        pods: &[Object<Pod>],
        owners: &Owners,
        now: Option<Time>,
    ) -> Result<Self, Unknown> {
        let expected = if demand.counts_owners() {
            if let Some(failure) = owners.values().find_map(Owner::failure) {
                // A failed pass leaves the earlier counts as they were.
                return Ok(Self { allowed: 0, failure: Some(failure), ..Self::recorded(budget).unwrap_or_default() });
            }
            match total_scale(owners) {
                Ok(total) => total,
                // Whatever the scale is, none of it may go.
                Err(_) if budget.forbids_every_eviction() => count(pods, |pod| !pod.is_finished()),
                Err(unknown) => return Err(unknown),
            }
        } else if demand == Demand::Unset {
            0
        } else {
            count(pods, |_| true)
        };

        let was_just_evicted = |pod: &Object<Pod>| {
            let evicted = budget.status.disrupted_pods.get(pod.name());
            evicted.is_some_and(|&evicted| now.is_none_or(|now| now.since(evicted) < DELETION_TIMEOUT))
        };
        let healthy = count(pods, |pod| pod.is_ready() && !pod.is_terminating() && !was_just_evicted(pod));
        let desired = demand.desired(expected);
        let allowed = if expected > 0 { (healthy - desired).max(0) } else { 0 };
        Ok(Self { expected, desired, healthy, allowed, ..Self::default() })
    }
}

impl Owner {
    fn failure(&self) -> Option<String> {
        match self {
            Self::Unusable(why) => Some(why.clone()),
            Self::Scaled(_) | Self::Unknown(_) => None,
        }
    }
}

pub fn count(pods: &[Object<Pod>], counts: impl Fn(&Object<Pod>) -> bool) -> i64 {
    pods.iter().map(|pod| i64::from(counts(pod))).sum()
}

fn total_scale(owners: &Owners) -> Result<i64, Unknown> {
    let mut scales = BTreeMap::new();
    for owner in owners.values() {
        match owner {
            Owner::Scaled(scale) => drop(scales.insert(&scale.uid, scale.replicas)),
            Owner::Unknown(unknown) => return Err(unknown.clone()),
            Owner::Unusable(_) => {}
        }
    }
    Ok(scales.values().sum())
}

fn is_edited(proposal: &Object<Budget>, cx: &Context) -> bool {
    let Ok(changes) = cx.changes::<Budget>() else { return true };
    let mut stored = changes.iter().filter_map(|change| change.stored.as_ref());
    stored.any(|stored| stored.reference() == proposal.reference() && stored.spec != proposal.spec)
}

#[cfg(test)]
mod tests {
    use plimsoll_sdk::{Policy, Result, testing::Scenario};
    use serde_json::Value;

    use super::*;
    use crate::{owners, reader::Reader};

    fn compare(budget: &Object<Budget>, cx: &mut Context) -> Result {
        let Some(selector) = budget.selector() else { return Ok(()) };
        let mut reader = Reader::default();
        let pods = reader.pods(budget.namespace(), selector, 0, cx)?;
        let owners = owners::look_up(&pods, selector, &mut reader, cx);
        let predicted = Tally::predicted(budget, budget.demand().unwrap(), &pods, &owners, None)?;
        let without_wording = |tally: Tally| Tally { failure: tally.failure.map(|_| String::new()), ..tally };
        assert_eq!(without_wording(predicted), without_wording(Tally::recorded(budget).unwrap()), "{}", budget.json());
        cx.report(crate::RULE.finding("compared"));
        Ok(())
    }

    #[test]
    fn predicts_what_the_real_controller_wrote() {
        let mut compared = 0;
        for line in include_str!("../../../../tests/data/drain.jsonl").lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let objects = case["objects"].as_array().unwrap();
            let mut scenario = Scenario::new(crate::declare(Policy::new("test", "0", "")).judge(compare));
            scenario.listed::<Pod>();
            for object in objects {
                scenario.given(object.clone());
            }
            for object in objects {
                let outcome = scenario.judge(object.clone());
                assert_eq!((outcome.undecided, outcome.failure), (vec![], None));
                compared += outcome.findings.len();
            }
        }
        assert!(compared > 250, "{compared}");
    }
}
