//! Why an eviction is refused, and whether that can heal.

use std::fmt;

use openshift::{
    timeout::has_lasted,
    words::{because, count, short_list},
};
use plimsoll_sdk::{Context, Result, Severity};

use crate::{BLOCKED_AFTER, controller::Tally, decision, kinds::Budget};

/// Why the eviction API refuses. It prints as a clause about the budget.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// These other budgets of the namespace select the Pod too.
    Overlap(Vec<String>),
    /// The controller cannot count the Pods, for this reason.
    SyncFailed(String),
    /// The controller expects no Pods, and so allows no eviction.
    NoneExpected,
    /// The spec spares no Pod, however many there are.
    Absolute,
    /// The budget needs every Pod that there will be.
    NoSpare {
        /// How many must be healthy.
        desired: i64,
        /// How many can be.
        capacity: i64,
    },
    /// The budget yields once more Pods are healthy.
    Shortfall {
        /// How many must be healthy.
        desired: i64,
        /// How many are.
        healthy: i64,
    },
    /// The controller has yet to catch up with the spec, or with earlier evictions.
    Stale,
}

impl Obstacle {
    /// What closes a budget with this status, if `capacity` Pods can become healthy. `None` if it is open.
    pub fn of(budget: &Budget, tally: &Tally, capacity: i64) -> Option<Self> {
        let Tally { desired, healthy, .. } = *tally;
        if !decision::is_closed(tally) {
            return None;
        }
        Some(match &tally.failure {
            Some(failure) => Self::SyncFailed(failure.clone()),
            None if tally.is_stale || decision::is_overdrawn(tally) => Self::Stale,
            None if tally.expected > 0 && desired < capacity => Self::Shortfall { desired, healthy },
            None if budget.forbids_every_eviction() => Self::Absolute,
            None if tally.expected <= 0 => Self::NoneExpected,
            None => Self::NoSpare { desired, capacity },
        })
    }

    /// What the spec alone shows, for workloads of this many replicas if that is known.
    pub fn of_spec(budget: &Budget, replicas: Option<i64>) -> Option<Self> {
        if budget.forbids_every_eviction() {
            return Some(Self::Absolute);
        }
        let capacity = replicas?;
        let desired = budget.demand().ok()?.desired(capacity);
        (desired >= capacity).then_some(Self::NoSpare { desired, capacity })
    }

    /// It can end with no change to a budget or a workload.
    pub fn can_heal(&self) -> bool {
        matches!(self, Self::Shortfall { .. } | Self::Stale)
    }

    /// A warning if it cannot heal or has lasted. Otherwise a note, since every drain uses up its budgets for a while.
    pub fn severity(&self, budget: &Budget, cx: &mut Context) -> Result<Severity> {
        let since = budget.refusing_condition().and_then(|condition| condition.last_transition_time);
        let is_stuck = !self.can_heal() || has_lasted(since, &BLOCKED_AFTER, cx)?;
        Ok(if is_stuck { Severity::Warning } else { Severity::Note })
    }

    /// A finding's `data.cause`. The rule's page describes each.
    pub fn cause(&self) -> &'static str {
        match self {
            Self::Overlap(_) => "overlap",
            Self::SyncFailed(_) => "sync-failed",
            Self::NoneExpected => "none-expected",
            Self::Absolute | Self::NoSpare { .. } => "no-spare",
            Self::Shortfall { .. } => "shortfall",
            Self::Stale => "stale",
        }
    }

    /// What to do about it.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::Overlap(_) => "narrow the selectors, or delete a budget, so that each Pod has one",
            Self::SyncFailed(_) | Self::NoneExpected => {
                "give `minAvailable` as a number, or select only the Pods of workloads that have replicas"
            }
            Self::Absolute => "let one Pod go at a time, with `maxUnavailable: 1`",
            Self::NoSpare { .. } => "add a replica, or let one Pod go at a time with `maxUnavailable: 1`",
            Self::Shortfall { .. } => {
                "repair any Pod that stays unready; `unhealthyPodEvictionPolicy: AlwaysAllow` lets a drain evict it"
            }
            Self::Stale => "if this lasts, check the controller with `oc get clusteroperator kube-controller-manager`",
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let healthy_pods = |&number: &i64| count(number.try_into().unwrap_or(0), "healthy Pod");
        match self {
            Self::Overlap(others) => {
                write!(f, "it overlaps {}, and a Pod with two budgets is never evicted", short_list(others))
            }
            Self::SyncFailed(why) => f.write_str(&because("its controller cannot count the Pods", why)),
            Self::NoneExpected => f.write_str("no workload asks for its Pods, so it never allows an eviction"),
            Self::Absolute => f.write_str("it never allows an eviction, however many Pods there are"),
            Self::NoSpare { desired, capacity } => {
                write!(f, "it needs {} out of {capacity}, so it never allows an eviction", healthy_pods(desired))
            }
            Self::Shortfall { desired, healthy } => {
                write!(f, "it needs {} to allow an eviction, and has {healthy}", healthy_pods(&(desired + 1)))
            }
            Self::Stale => f.write_str("its controller has yet to bring its status up to date"),
        }
    }
}
