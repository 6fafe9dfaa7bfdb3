//! Follows a drain that is stuck to its Pods and their budgets.

use std::collections::{BTreeMap, BTreeSet};

use eviction::{Budget, InTheWay, Obstacle, Refusal, could_refuse};
use plimsoll_sdk::{Context, Reference, Resource, Result};

use super::blocker::{Blocker, Cause};

/// What the budgets and their Pods show of the Nodes whose drains are stuck.
#[derive(Default)]
pub struct Holds {
    refusals: Vec<Refusal>,
    /// The budgets that allow no eviction, and whose Pods were not read.
    unread: Vec<Reference>,
}

/// A Pod that holds a drain up.
#[derive(Default)]
pub struct Hold<'a> {
    pub budgets: Vec<Reference>,
    /// `None` if the Pod was not read, so that the budgets are only those of its namespace that allow no eviction.
    pub obstacle: Option<&'a Obstacle>,
}

impl Holds {
    /// Reads nothing unless a drain is stuck.
    pub fn find(blockers: &[Blocker], cx: &mut Context) -> Result<Self> {
        let draining = blockers.iter().filter(|blocker| blocker.cause == Cause::Drain);
        let nodes: BTreeSet<_> = draining.map(|blocker| blocker.node.name.as_str()).collect();
        if nodes.is_empty() {
            return Ok(Self::default());
        }
        let budgets = cx.select::<Budget>(None, "").unwrap_or_default();
        let InTheWay { refusals, unread, .. } = InTheWay::find(&budgets, &nodes, cx)?;
        let unread =
            unread.iter().filter(|(budget, _)| could_refuse(budget)).map(|(budget, _)| budget.reference().clone());
        Ok(Self { refusals, unread: unread.collect() })
    }

    /// By `namespace/name`: the Pods that the drain has failed on, and those that it will.
    pub fn of(&self, blocker: &Blocker) -> BTreeMap<String, Hold<'_>> {
        let mut holds = BTreeMap::new();
        for pod in &blocker.pods {
            let budgets = self.unread.iter().filter(|budget| budget.namespace.as_deref() == pod.split('/').next());
            holds.insert(pod.clone(), Hold { budgets: budgets.cloned().collect(), obstacle: None });
        }
        for refusal in self.refusals.iter().filter(|it| blocker.cause == Cause::Drain && it.node == blocker.node.name) {
            let budgets = refusal.budgets().map(|name| Budget::API.reference(Some(&refusal.namespace), name)).collect();
            holds.insert(
                format!("{}/{}", refusal.namespace, refusal.pod),
                Hold { budgets, obstacle: Some(&refusal.obstacle) },
            );
        }
        holds
    }

    pub fn unread_count(&self) -> usize {
        self.unread.len()
    }
}
