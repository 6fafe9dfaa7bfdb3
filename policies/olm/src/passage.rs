//! What a gate said at the moment when a CSV left Pending.
//!
//! CSVs and OperatorConditions arrive on separate watches, so either may be late. The gate's states are therefore
//! kept, and each is placed before or after the crossing by the best clue at hand: the writers' timestamps, then
//! resourceVersions, which order two kinds only while one etcd holds both, then the order of arrival.

use std::time::Duration;

use openshift::{
    csv::Csv,
    gate::{Closer, Closure, OperatorCondition},
};
use plimsoll_sdk::{Time, meta::Metadata};
use serde::{Deserialize, Serialize};

/// How many states of the gate are kept from before the crossing, and how many from after it.
const KEPT: usize = 6;
/// A timestamp is cut to the second and taken before its write, so a resourceVersion orders close writes better.
const STAMP_ERROR: Duration = Duration::from_secs(1);
/// Creation, `False`, an override and its removal take an OperatorCondition to this generation.
const ROOM_FOR_AN_OVERRIDE: i64 = 4;

/// The policy's memory of one CSV that replaces another.
#[derive(Default, Deserialize, Serialize)]
pub struct Passage {
    pub uid: Option<String>,
    /// The CSV was last seen before the gate.
    waiting: bool,
    states: Vec<GateState>,
    pub crossing: Option<Crossing>,
}

/// The gate, from one write to its spec or one change of its answer until the next.
#[derive(Deserialize, Serialize)]
pub struct GateState {
    /// None if there is no OperatorCondition.
    identity: Option<(Option<String>, Option<i64>)>,
    pub closure: Option<Closure>,
    /// When it began, if its writer's timestamp can be believed.
    pub time: Option<Time>,
    pub revision: Option<u64>,
}

/// A CSV leaving Pending.
#[derive(Deserialize, Serialize)]
pub struct Crossing {
    pub time: Option<Time>,
    /// The write itself was seen, and not only its effect.
    pub witnessed: bool,
    pub revision: Option<u64>,
    /// Its entry in the CSV's history.
    pub entry: Option<usize>,
    /// How many of the gate's states had arrived by then.
    arrived: usize,
    /// An uncached read showed that the gate's watch was behind, so its order of arrival says nothing.
    pub lagging: bool,
    pub reported: bool,
}

pub enum Verdict<'a> {
    Open,
    Closed {
        state: &'a GateState,
        closure: &'a Closure,
        /// The state arrived before the crossing did.
        seen_before: bool,
        /// No later state has arrived.
        is_latest: bool,
    },
    /// Why the input cannot tell.
    Unclear(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Before,
    After,
}

impl Passage {
    /// Takes in the CSV. Returns whether it has newly crossed.
    pub fn follow_csv(&mut self, csv: &Csv, gap: bool) -> bool {
        let status = &csv.status;
        let was_waiting = std::mem::replace(&mut self.waiting, status.is_waiting());
        let entries = || status.conditions.iter().enumerate().filter(|(_, past)| past.phase == "InstallReady");
        let entry = if was_waiting { entries().next_back() } else { entries().next() };
        let time = entry.and_then(|(_, past)| past.last_transition_time);
        let crossed = match &self.crossing {
            None => status.is_installing() || entry.is_some(),
            Some(last) => was_waiting && (status.is_installing() || time > last.time && !status.is_waiting()),
        };
        if crossed {
            let witnessed = was_waiting && !gap && (status.phase == "InstallReady" || entry.is_none());
            self.states.drain(..self.states.len().saturating_sub(KEPT));
            self.crossing = Some(Crossing {
                time: time.or(status.last_transition_time.filter(|_| witnessed || status.phase == "InstallReady")),
                witnessed,
                revision: revision(&csv.metadata).filter(|_| witnessed),
                entry: entry.map(|(index, _)| index),
                arrived: self.states.len(),
                lagging: false,
                reported: false,
            });
        }
        crossed
    }

    /// Takes in the predecessor's gate, or the lack of one.
    pub fn follow_gate(&mut self, gate: Option<&OperatorCondition>) {
        let arrived = self.crossing.as_ref().map_or(0, |crossing| crossing.arrived);
        if self.is_up_to_date(gate) {
            if let Some(last) = self.states.last_mut().filter(|_| self.waiting) {
                last.closure = gate.and_then(OperatorCondition::closure);
            }
            return;
        }
        if self.states.len() >= arrived + KEPT {
            // Keep the states next to the crossing, and the latest.
            self.states.remove(if self.crossing.is_some() { self.states.len() - 1 } else { 0 });
        }
        // A timestamp is its writer's word. One that is older than the object, or no newer than an earlier state's,
        // was copied from somewhere, or belongs to an entry that an override had been hiding.
        let newest = self.states.iter().filter_map(|state| state.time).max();
        let time = gate.and_then(|gate| {
            let time = gate.deciding()?.condition.last_transition_time;
            time.filter(|_| time >= gate.metadata.creation_timestamp && time > newest && !gate.is_abandoned())
        });
        self.states.push(GateState {
            identity: gate.map(identity),
            closure: gate.and_then(OperatorCondition::closure),
            time,
            revision: gate.and_then(|gate| revision(&gate.metadata)),
        });
    }

    /// The last state taken in is this one.
    pub fn is_up_to_date(&self, gate: Option<&OperatorCondition>) -> bool {
        let closer = gate.and_then(OperatorCondition::closure).map(|closure| closure.by);
        self.states.last().is_some_and(|last| last.identity == gate.map(identity) && last.closer() == closer)
    }

    /// The gate was closed when it was last seen.
    pub fn was_closed(&self) -> bool {
        self.states.last().is_some_and(|state| state.closure.is_some())
    }

    pub fn verdict(&self, skew: Duration) -> Verdict<'_> {
        let Some(crossing) = &self.crossing else { return Verdict::Open };
        let side = |(index, state)| crossing.side_of(index, state, skew);
        let before = self.states.iter().enumerate().map(side).take_while(|side| *side == Some(Side::Before)).count();
        let (standing, next) = (before.checked_sub(1).and_then(|last| self.states.get(last)), self.states.get(before));

        if let Some(next) = next {
            // OLM's acknowledgement only completes what the operator had already allowed.
            let acknowledges =
                |state: &GateState| state.closer() == Some(Closer::Outdated) && state.identity == next.identity;
            if next.closure.is_none() && standing.is_some_and(acknowledges) {
                return Verdict::Open;
            }
            let matters = standing.is_some_and(|state| state.closure.is_some()) || next.is_refusal();
            if matters && side((before, next)).is_none() {
                return Verdict::Unclear(match next.time.and(crossing.time) {
                    Some(_) => "the gate changed too close to the start of the install for timestamps to order the two",
                    None => "no timestamp that can be believed says whether the gate changed before the install began",
                });
            }
        }
        let Some((state, closure)) = standing.and_then(|state| Some((state, state.closure.as_ref()?))) else {
            return Verdict::Open;
        };
        let seen_before = before <= crossing.arrived;
        let only_stamped = !seen_before && before == 1 && !crossing.follows(state);
        match state.identity {
            _ if only_stamped && !state.is_refusal() => Verdict::Open,
            Some((_, Some(generation))) if only_stamped && generation >= ROOM_FOR_AN_OVERRIDE => {
                Verdict::Unclear("the gate closed first, but an override may have opened it and been removed since")
            }
            _ => Verdict::Closed { state, closure, seen_before, is_latest: next.is_none() },
        }
    }
}

impl GateState {
    fn closer(&self) -> Option<Closer> {
        self.closure.as_ref().map(|closure| closure.by)
    }

    /// Somebody said no, which is more than OLM lagging behind a yes.
    fn is_refusal(&self) -> bool {
        matches!(self.closer(), Some(Closer::Override | Closer::Operator))
    }
}

impl Crossing {
    fn follows(&self, state: &GateState) -> bool {
        state.revision.zip(self.revision).is_some_and(|(state, crossing)| state < crossing)
    }

    fn side_of(&self, index: usize, state: &GateState, skew: Duration) -> Option<Side> {
        // The first state was found, not seen to begin: it may be far older than its resourceVersion or its arrival.
        let found = index == 0;
        if found && state.closure.is_none() {
            return Some(Side::Before);
        }
        let by_revision = match state.revision.zip(self.revision) {
            Some(_) if self.follows(state) => Some(Side::Before),
            Some((state, crossing)) if state > crossing && !found => Some(Side::After),
            _ => None,
        };
        let margin = if by_revision.is_some() { skew + STAMP_ERROR } else { skew };
        let by_time = match state.time.zip(self.time) {
            Some((state, crossing)) if crossing.since(state) > margin => Some(Side::Before),
            Some((state, crossing)) if state.since(crossing) > margin => Some(Side::After),
            _ => None,
        };
        let by_arrival = if index < self.arrived {
            Some(Side::Before)
        } else {
            (!found && !self.lagging && (self.witnessed || self.arrived == 0)).then_some(Side::After)
        };
        by_time.or(by_revision).or(by_arrival)
    }
}

fn identity(gate: &OperatorCondition) -> (Option<String>, Option<i64>) {
    (gate.metadata.uid.clone(), gate.metadata.generation)
}

fn revision(metadata: &Metadata) -> Option<u64> {
    metadata.resource_version.as_ref()?.parse().ok()
}
