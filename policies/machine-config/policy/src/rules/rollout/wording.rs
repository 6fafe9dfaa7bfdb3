//! Says how many Nodes update, when, and in what order.

use openshift::words::{count, list};
use plimsoll_sdk::{Finding, Object, Table};

use crate::{
    kinds::{ARBITER, MASTER, Pool},
    schedule::Schedule,
};

/// A longer order is given as a table.
const MAX_NODES_IN_A_NOTE: usize = 6;
const MAX_TROUBLES: usize = 3;

pub struct Wording<'a> {
    pub pool: &'a Object<Pool>,
    pub schedule: &'a Schedule<'a>,
    /// How many members the input lacks.
    pub unseen: usize,
    pub is_certain: bool,
}

impl Wording<'_> {
    /// `verb` is what the worst affected Nodes do, and `is_uniform` says that the others do the same.
    pub fn message(&self, verb: &str, is_uniform: bool, because: &str) -> String {
        let Schedule { behind, moving, at_once, .. } = self.schedule;
        let pool = self.pool.name();
        let will = if self.is_certain { "will" } else { "will probably" };
        let up_to = if is_uniform { "" } else { "up to " };
        let nodes = |number: usize| format!("{up_to}{}", count(number + self.unseen, "Node"));
        if behind.len() + self.unseen == 0 {
            return format!("pool `{pool}` has no Nodes, which would otherwise {verb} {because}");
        }
        if let Some(hold) = self.hold() {
            return format!(
                "pool `{pool}` will wait while {hold}; then {} {will} {verb}, {because}",
                nodes(behind.len())
            );
        }
        let pace = match (moving.len() + self.unseen, *at_once) {
            (1, _) => String::new(),
            (_, 1) => " one at a time,".into(),
            (all, at_once) if at_once >= all => " all at once,".into(),
            (_, at_once) => format!(" {at_once} at a time,"),
        };
        format!("{} of pool `{pool}` {will} {verb},{pace} {because}", nodes(moving.len()))
    }

    /// Why no Node moves, if none does.
    fn hold(&self) -> Option<String> {
        let Schedule { moving, limit, at_once, .. } = self.schedule;
        if self.pool.spec.paused {
            Some("it is paused".into())
        } else if *limit == 0 {
            Some("its `maxUnavailable` is neither a number nor a percentage".into())
        } else if *at_once == 0 || moving.len() + self.unseen == 0 {
            Some(self.troubles())
        } else {
            None
        }
    }

    fn troubles(&self) -> String {
        let troubled = &self.schedule.troubled;
        let mut clauses: Vec<_> =
            troubled.iter().take(MAX_TROUBLES).map(|(node, trouble)| format!("`{}` {trouble}", node.name())).collect();
        if troubled.len() > MAX_TROUBLES {
            clauses.push(format!("{} more cannot update", troubled.len() - MAX_TROUBLES));
        }
        list(&clauses)
    }

    pub fn add_order(&self, mut finding: Finding) -> Finding {
        let Schedule { moving, troubled, busy, limit, .. } = self.schedule;
        let batches = self.schedule.batches();
        if moving.len() > MAX_NODES_IN_A_NOTE {
            let mut table = Table::new("Order", &["Turn", "Nodes"]);
            for (index, batch) in batches.iter().enumerate() {
                table.push([(index + 1).to_string(), batch.join(", ")], false);
            }
            finding = finding.table(table);
        } else if !moving.is_empty() {
            let turns: Vec<_> = batches.iter().map(|batch| list(batch)).collect();
            finding = finding.note(format!("order: {}", turns.join(", then ")));
        }
        match self.pool.name() {
            MASTER if moving.len() > 1 => {
                finding = finding.note("whichever runs the machine config operator goes last")
            }
            ARBITER => finding = finding.note("the arbiter waits until no master is updating"),
            _ => {}
        }
        if !troubled.is_empty() && self.hold().is_none() {
            finding = finding.note(format!(
                "{}, which stays behind and counts towards a `maxUnavailable` of {limit}",
                self.troubles()
            ));
        }
        if *busy > 0 {
            finding = finding.note(format!("{} must first finish an earlier update", count(*busy, "Node")));
        }
        finding
    }
}
