//! The states that a gate went through, and which of them held when the new CSV left Pending.

use std::time::Duration;

use openshift::{
    csv::Csv,
    operator_condition::{BlockedBy, OperatorCondition, UpgradeBlock},
};
use plimsoll_sdk::{Time, meta::Metadata};
use serde::{Deserialize, Serialize};

use crate::install_start::{GateState, InstallStart, Order, SpecIdentity};

/// How many states of the gate are kept from before the start of the install, and how many from after it.
const MAX_STATES: usize = 6;
/// Creation, `False`, an override and its removal take an OperatorCondition to this generation.
const GENERATION_AFTER_REMOVED_OVERRIDE: i64 = 4;

/// The policy's memory of one CSV that replaces another. It survives a hot swap, so its serialised names, and those of
/// the types within it, are fixed.
#[derive(Default, Deserialize, Serialize)]
pub struct UpgradeableHistory {
    pub uid: Option<String>,
    /// The CSV had not left Pending when it was last seen.
    waiting: bool,
    states: Vec<GateState>,
    #[serde(rename = "crossing")]
    pub install_start: Option<InstallStart>,
}

/// What the gate said when the install started.
pub enum GateAtInstall<'a> {
    Open,
    Closed(ClosedGate<'a>),
    /// Why the input cannot tell.
    Unknown(&'static str),
}

/// The state that should have kept a CSV in Pending.
pub struct ClosedGate<'a> {
    pub state: &'a GateState,
    pub block: &'a UpgradeBlock,
    /// The state arrived before the start of the install did.
    pub arrived_first: bool,
    /// No later state has arrived.
    pub is_latest: bool,
}

impl UpgradeableHistory {
    /// Takes in a copy of the CSV. Returns whether it has newly left Pending.
    pub fn observe_csv(&mut self, csv: &Csv, follows_gap: bool) -> bool {
        let status = &csv.status;
        let was_waiting = std::mem::replace(&mut self.waiting, status.is_waiting());
        let mut transitions = status.conditions.iter().enumerate().filter(|(_, entry)| entry.phase == "InstallReady");
        let transition = if was_waiting { transitions.next_back() } else { transitions.next() };
        let mut time = transition.and_then(|(_, entry)| entry.last_transition_time);
        let has_started = match &self.install_start {
            None => status.is_installing() || transition.is_some(),
            Some(last) => was_waiting && (status.is_installing() || (time > last.time && !status.is_waiting())),
        };
        if !has_started {
            return false;
        }

        let is_install_ready = status.phase == "InstallReady";
        let witnessed = was_waiting && !follows_gap && (is_install_ready || transition.is_none());
        if time.is_none() && (witnessed || is_install_ready) {
            time = status.last_transition_time;
        }
        self.states.drain(..self.states.len().saturating_sub(MAX_STATES));
        self.install_start = Some(InstallStart {
            time,
            witnessed,
            revision: if witnessed { revision(&csv.metadata) } else { None },
            condition_index: transition.map(|(index, _)| index),
            earlier_states: self.states.len(),
            watch_lags: false,
            reported: false,
        });
        true
    }

    /// Takes in the predecessor's OperatorCondition, or its absence.
    pub fn observe_gate(&mut self, gate: Option<&OperatorCondition>) {
        let block = gate.and_then(OperatorCondition::upgrade_block);
        if self.is_up_to_date(gate) {
            if self.waiting
                && let Some(last) = self.states.last_mut()
            {
                last.block = block;
            }
            return;
        }
        let earlier_states = self.install_start.as_ref().map_or(0, |start| start.earlier_states);
        if self.states.len() >= earlier_states + MAX_STATES {
            // Keep the states next to the start of the install, and the latest.
            self.states.remove(if self.install_start.is_some() { self.states.len() - 1 } else { 0 });
        }
        self.states.push(GateState {
            identity: gate.map(spec_identity),
            block,
            time: gate.and_then(|gate| self.plausible_time(gate)),
            revision: gate.and_then(|gate| revision(&gate.metadata)),
        });
    }

    /// The writer supplies a condition's timestamp. One that is older than the object, or no newer than an earlier
    /// state's, was copied from elsewhere, or belongs to an entry that an override had been hiding.
    fn plausible_time(&self, gate: &OperatorCondition) -> Option<Time> {
        let time = gate.effective_entry()?.condition.last_transition_time;
        let newest = self.states.iter().filter_map(|state| state.time).max();
        let is_plausible = time >= gate.metadata.creation_timestamp && time > newest && !gate.is_removed_from_spec();
        if is_plausible { time } else { None }
    }

    /// Whether this is the last state that was taken in.
    pub fn is_up_to_date(&self, gate: Option<&OperatorCondition>) -> bool {
        let blocked_by = gate.and_then(OperatorCondition::upgrade_block).map(|block| block.by);
        let identity = gate.map(spec_identity);
        self.states.last().is_some_and(|last| last.identity == identity && last.blocked_by() == blocked_by)
    }

    /// Whether the gate was closed when it was last seen.
    pub fn was_closed(&self) -> bool {
        self.states.last().is_some_and(|state| state.block.is_some())
    }

    /// `skew` is how far apart the writers' clocks may be.
    pub fn gate_at_install(&self, skew: Duration) -> GateAtInstall<'_> {
        let Some(start) = &self.install_start else { return GateAtInstall::Open };
        let is_before =
            |(index, state): &(usize, &GateState)| start.order_of(*index, state, skew) == Some(Order::Before);
        let states_before = self.states.iter().enumerate().take_while(is_before).count();
        let current = states_before.checked_sub(1).and_then(|index| self.states.get(index));
        let next = self.states.get(states_before);

        if let Some(next) = next {
            // OLM's acknowledgement only completes what the operator had already allowed.
            let awaited_acknowledgement = current.is_some_and(|state| {
                state.blocked_by() == Some(BlockedBy::Outdated) && state.identity == next.identity
            });
            if awaited_acknowledgement && next.block.is_none() {
                return GateAtInstall::Open;
            }
            let order_matters = current.is_some_and(|state| state.block.is_some()) || next.is_refusal();
            if order_matters && start.order_of(states_before, next, skew).is_none() {
                return GateAtInstall::Unknown(if next.time.is_some() && start.time.is_some() {
                    "the gate changed too close to the start of the install for timestamps to order the two"
                } else {
                    "no timestamp that can be believed says whether the gate changed before the install began"
                });
            }
        }
        let Some(state @ GateState { block: Some(block), .. }) = current else { return GateAtInstall::Open };
        let arrived_first = states_before <= start.earlier_states;
        let rests_on_timestamp = !arrived_first && states_before == 1 && !start.has_later_revision_than(state);
        if rests_on_timestamp {
            if !state.is_refusal() {
                return GateAtInstall::Open;
            }
            if matches!(state.identity, Some((_, Some(GENERATION_AFTER_REMOVED_OVERRIDE..)))) {
                return GateAtInstall::Unknown(
                    "the gate closed first, but an override may have opened it and been removed since",
                );
            }
        }
        GateAtInstall::Closed(ClosedGate { state, block, arrived_first, is_latest: next.is_none() })
    }
}

fn spec_identity(gate: &OperatorCondition) -> SpecIdentity {
    (gate.metadata.uid.clone(), gate.metadata.generation)
}

fn revision(metadata: &Metadata) -> Option<u64> {
    metadata.resource_version.as_ref()?.parse().ok()
}
