//! Which of one budget's Pods a drain could not evict.

use std::{cell::LazyCell, collections::BTreeMap};

use plimsoll_sdk::{Cause, Context, Object, Unknown};

use crate::{
    controller::{Tally, count},
    decision,
    kinds::{Budget, DaemonSet, Demand, Pod},
    obstacle::Obstacle,
    owners::{self, Owner, Owners},
    reader::Reader,
    refusal::Refusal,
    selector::Selector,
};

/// What a budget does to a drain.
#[derive(Default)]
pub struct Assessment {
    /// In order of the Pods' names.
    pub refusals: Vec<Refusal>,
    /// The budget selects a Pod that has started and not ended.
    pub guards_pods: bool,
    /// Why its status cannot be predicted. Only overlaps are then among the refusals.
    pub doubt: Option<Unknown>,
}

/// Those of the budgets of one namespace that may share a Pod with this one.
pub fn neighbours<'a>(budget: &Object<Budget>, namespace: &'a [Object<Budget>]) -> Vec<&'a Object<Budget>> {
    let Some(selector) = budget.selector() else { return Vec::new() };
    let may_overlap = |other: &Budget| other.selector().is_some_and(|theirs| selector.may_overlap(theirs));
    namespace.iter().filter(|other| may_overlap(other) && other.name() != budget.name()).collect()
}

/// Whether the budget by itself could refuse an eviction. If not, and it has no [`neighbours`], its Pods need no read.
pub fn could_refuse(budget: &Object<Budget>) -> bool {
    let Some(tally) = Tally::recorded(budget).filter(|_| !budget.is_proposal()) else { return true };
    // Under any other demand, Pods that have no owner and are not Ready appear in no count.
    let counts_every_pod = budget.demand().is_ok_and(|demand| !demand.counts_owners() && demand != Demand::Unset);
    let is_empty = counts_every_pod && !tally.is_stale && !tally.shows_pods();
    decision::is_closed(&tally) && !is_empty
}

/// Reads a budget's Pods, and asks of each what the eviction API would say if it were the only one evicted.
pub fn assess(
    budget: &Object<Budget>,
    neighbours: &[&Object<Budget>],
    reader: &mut Reader,
    cx: &Context,
) -> Result<Assessment, Unknown> {
    let recorded = Tally::recorded(budget).filter(|_| !budget.is_proposal());
    let has_healthy_pods = recorded.as_ref().is_some_and(|tally| tally.healthy > 0 && !tally.is_stale);
    let (Some(selector), Ok(demand)) = (budget.selector(), budget.demand()) else {
        let is_cut_off = budget.is_excerpt() || has_healthy_pods;
        return if is_cut_off { Err(incomplete("the budget's selector")) } else { Ok(Assessment::default()) };
    };
    let expected = budget.status.expected_pods.and_then(|count| count.try_into().ok()).unwrap_or(0);
    let pods = reader.pods(budget.namespace(), selector, expected, cx)?;
    if pods.is_empty() && has_healthy_pods {
        return Err(incomplete("the Pods that the budget counts"));
    }
    if pods.iter().any(|pod| !pod.has_phase() && !pod.is_proposal()) {
        return Err(incomplete("the status of the budget's Pods"));
    }

    let mut assessment = Assessment { guards_pods: pods.iter().any(|pod| decision::is_guarded(pod)), ..<_>::default() };
    let mut alone = Vec::new();
    for pod in to_evict(&pods, reader, cx) {
        let selects = |other: &&&Object<Budget>| other.selector().is_some_and(|theirs| theirs.matches(pod.labels()));
        let others: Vec<_> = neighbours.iter().filter(selects).map(|other| other.name().to_owned()).collect();
        if others.is_empty() {
            alone.push(pod);
        } else {
            assessment.refusals.push(Refusal::new(pod, budget, Obstacle::Overlap(others)));
        }
    }
    if alone.is_empty() {
        return Ok(assessment);
    }

    match (Selection { budget, selector, demand, pods: &pods }).closure(recorded, reader, cx) {
        Ok(Some((tally, obstacle))) => {
            let refused = alone.into_iter().filter(|pod| decision::refuses(budget, &tally, pod));
            assessment.refusals.extend(refused.map(|pod| Refusal::new(pod, budget, obstacle.clone())));
            assessment.refusals.sort();
        }
        Ok(None) => {}
        Err(unknown) => assessment.doubt = Some(unknown),
    }
    Ok(assessment)
}

/// The guarded Pods that a drain asks to evict. It leaves mirror Pods, and those of a DaemonSet unless that is gone.
fn to_evict<'a>(pods: &'a [Object<Pod>], reader: &mut Reader, cx: &Context) -> Vec<&'a Object<Pod>> {
    let mut guarded: Vec<_> =
        pods.iter().filter(|pod| decision::is_guarded(pod) && pod.node().is_some() && !pod.is_mirror()).collect();
    let names = owners::names_of_kind(guarded.iter().filter_map(|pod| pod.controller()), "DaemonSet");
    let daemon_sets = reader.named::<DaemonSet>(pods.first().and_then(Object::namespace), &names, cx).ok();
    let exists = |name| daemon_sets.as_ref().is_none_or(|found| found.contains_key(name));
    guarded.retain(|pod| !pod.controller().is_some_and(|owner| owner.kind == "DaemonSet" && exists(&owner.name)));
    guarded
}

fn incomplete(part: &str) -> Unknown {
    Unknown { cause: Cause::NotCollected, message: format!("the input lacks {part}") }
}

/// A budget with its Pods.
struct Selection<'a> {
    budget: &'a Object<Budget>,
    selector: &'a Selector,
    demand: Demand,
    pods: &'a [Object<Pod>],
}

impl Selection<'_> {
    /// The status that the eviction API goes by and what closes it, or `None` if it is open.
    fn closure(
        &self,
        recorded: Option<Tally>,
        reader: &mut Reader,
        cx: &Context,
    ) -> Result<Option<(Tally, Obstacle)>, Unknown> {
        let Self { budget, selector, demand, pods } = *self;
        let owners = LazyCell::new(|| owners::look_up(pods, selector, reader, cx));
        let no_owners = Owners::new();
        let predict = || {
            let owners = if demand.counts_owners() { &owners } else { &no_owners };
            Tally::predicted(budget, demand, pods, owners, cx.time_reached())
        };
        let obstacle_of = |tally: &Tally| {
            let capacity = if demand.counts_owners() || !decision::is_closed(tally) {
                tally.expected + count(pods, |pod| pod.controller().is_none() && !pod.is_finished())
            } else {
                self.capacity(&owners)
            };
            Obstacle::of(budget, tally, capacity)
        };

        let tally = match recorded {
            Some(recorded) => recorded,
            None => predict().or_else(|unknown| Tally::standing(budget, cx).ok_or(unknown))?,
        };
        let obstacle = match obstacle_of(&tally) {
            // Waiting for the controller is no cure if it will then close the budget for good.
            Some(Obstacle::Stale) => {
                let next = predict().ok().and_then(|next| obstacle_of(&next));
                next.filter(|next| !next.can_heal()).or(Some(Obstacle::Stale))
            }
            other => other,
        };
        Ok(obstacle.map(|obstacle| (tally, obstacle)))
    }

    /// How many of the Pods can be healthy at once. Their present number misleads: it includes those that have
    /// finished, and lacks one that a drain has just evicted.
    fn capacity(&self, owners: &Owners) -> i64 {
        let scale_of = |pod: &Pod| match owners.get(pod.controller()?) {
            Some(Owner::Scaled(scale)) if scale.is_selected => Some((scale.uid.as_str(), scale.replicas)),
            _ => None,
        };
        let scales: BTreeMap<_, _> = self.pods.iter().filter_map(|pod| scale_of(pod)).collect();
        scales.values().sum::<i64>() + count(self.pods, |pod| scale_of(pod).is_none() && !pod.is_finished())
    }
}
