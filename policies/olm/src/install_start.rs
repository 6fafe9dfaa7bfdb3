//! The moment when a CSV left Pending, and how to order a state of the gate against it.
//!
//! CSVs and OperatorConditions arrive on separate watches, so either may be late. A state is therefore placed before
//! or after the start of the install by the best evidence available: the writers' timestamps, then resourceVersions,
//! which order two kinds only while one etcd holds both, then the order of arrival.

use std::time::Duration;

use openshift::operator_condition::{BlockedBy, UpgradeBlock};
use plimsoll_sdk::Time;
use serde::{Deserialize, Serialize};

/// A timestamp is truncated to the second and taken before its write, so a resourceVersion orders close writes better.
const TIMESTAMP_ERROR: Duration = Duration::from_secs(1);

/// An OperatorCondition's uid and generation.
pub type SpecIdentity = (Option<String>, Option<i64>);

/// The gate, from one write to its spec or one change of its answer until the next.
#[derive(Deserialize, Serialize)]
pub struct GateState {
    /// `None` if there is no OperatorCondition.
    pub identity: Option<SpecIdentity>,
    #[serde(rename = "closure")]
    pub block: Option<UpgradeBlock>,
    /// When the state began, if its writer's timestamp is plausible.
    pub time: Option<Time>,
    pub revision: Option<u64>,
}

impl GateState {
    pub fn blocked_by(&self) -> Option<BlockedBy> {
        self.block.as_ref().map(|block| block.by)
    }

    /// The operator or an administrator refuses the upgrade, as opposed to OLM not having acknowledged a consent yet.
    pub fn is_refusal(&self) -> bool {
        matches!(self.blocked_by(), Some(BlockedBy::Override | BlockedBy::Operator))
    }
}

/// A CSV leaving Pending.
#[derive(Deserialize, Serialize)]
pub struct InstallStart {
    pub time: Option<Time>,
    /// The write itself was seen, and not only its effect.
    pub witnessed: bool,
    pub revision: Option<u64>,
    /// Its index in the CSV's `status.conditions`.
    #[serde(rename = "entry")]
    pub condition_index: Option<usize>,
    /// How many states of the gate had arrived before it.
    #[serde(rename = "arrived")]
    pub earlier_states: usize,
    /// An uncached read showed that the watch of the gate was behind, so the order of arrival says nothing.
    #[serde(rename = "lagging")]
    pub watch_lags: bool,
    /// A finding about it stands.
    pub reported: bool,
}

/// When a state of the gate began, relative to the start of the install.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Before,
    After,
}

impl InstallStart {
    pub fn has_later_revision_than(&self, state: &GateState) -> bool {
        state.revision.zip(self.revision).is_some_and(|(state, install)| state < install)
    }

    /// Orders the state that arrived at `index`. `None` if the evidence cannot.
    pub fn order_of(&self, index: usize, state: &GateState, skew: Duration) -> Option<Order> {
        // The first state was not seen to begin, so it may be far older than its resourceVersion or its arrival.
        let is_initial = index == 0;
        if is_initial && state.block.is_none() {
            return Some(Order::Before);
        }
        let by_revision = match state.revision.zip(self.revision) {
            Some((state, install)) if state < install => Some(Order::Before),
            Some((state, install)) if state > install && !is_initial => Some(Order::After),
            _ => None,
        };
        let margin = if by_revision.is_some() { skew + TIMESTAMP_ERROR } else { skew };
        let by_time = match state.time.zip(self.time) {
            Some((state, install)) if install.since(state) > margin => Some(Order::Before),
            Some((state, install)) if state.since(install) > margin => Some(Order::After),
            _ => None,
        };
        let by_arrival = if index < self.earlier_states {
            Some(Order::Before)
        } else if !is_initial && !self.watch_lags && (self.witnessed || self.earlier_states == 0) {
            Some(Order::After)
        } else {
            None
        };
        by_time.or(by_revision).or(by_arrival)
    }
}
