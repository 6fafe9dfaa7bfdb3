//! The order in which the node controller hands a pool's Nodes their new config, if every update succeeds and nobody
//! intervenes.

use plimsoll_sdk::Object;

use crate::kinds::{ARBITER, Node, Pool, Trouble};

const ZONE: &str = "topology.kubernetes.io/zone";

pub struct Schedule<'a> {
    /// The members that have not been asked for the target, whether or not they will be.
    pub behind: Vec<&'a Object<Node>>,
    /// Those that will be, in order.
    pub moving: Vec<&'a Object<Node>>,
    /// The members that use up `maxUnavailable` for as long as nobody helps them.
    pub troubled: Vec<(&'a Object<Node>, Trouble)>,
    /// How many members have yet to finish an earlier update.
    pub busy: usize,
    /// `maxUnavailable`, as a number.
    pub limit: usize,
    /// How many Nodes update together. With none, the whole pool waits.
    pub at_once: usize,
}

impl<'a> Schedule<'a> {
    /// `unseen` counts the members that the input lacks. `is_target` says whether a rendered config is the target.
    pub fn new(
        pool: &Object<Pool>,
        members: &[&'a Object<Node>],
        unseen: usize,
        is_target: impl Fn(&str) -> bool,
    ) -> Self {
        let limit = match pool.name() {
            ARBITER => 1,
            _ => pool.max_unavailable(members.len().saturating_add(unseen)).unwrap_or(0),
        };
        let mut schedule =
            Self { behind: Vec::new(), moving: Vec::new(), troubled: Vec::new(), busy: 0, limit, at_once: limit };
        for &node in members {
            let annotations = node.annotations();
            let is_behind = !is_target(&annotations.desired_config);
            let fails_on_target = !is_behind && annotations.has_failed() && annotations.is_updating();
            let trouble = node.trouble();
            // A Node that fails on the target while it is cordoned counts twice.
            let used = usize::from(trouble.is_some()) + usize::from(fails_on_target);
            schedule.at_once = schedule.at_once.saturating_sub(used);
            schedule.busy += usize::from(node.is_busy());
            if used > 0 {
                schedule.troubled.push((node, trouble.unwrap_or(Trouble::Degraded)));
            }
            if is_behind {
                schedule.behind.push(node);
            }
        }
        if !pool.spec.paused && schedule.at_once > 0 {
            schedule.moving.extend(schedule.behind.iter().filter(|node| node.trouble().is_none()));
            schedule.moving.sort_by_cached_key(|&node| {
                (node.label(ZONE).is_none(), node.label(ZONE), node.created(), node.name())
            });
        }
        schedule
    }

    /// The names of the Nodes that update together, in order.
    pub fn batches(&self) -> Vec<Vec<&'a str>> {
        self.moving.chunks(self.at_once.max(1)).map(|batch| batch.iter().map(|node| node.name()).collect()).collect()
    }
}
