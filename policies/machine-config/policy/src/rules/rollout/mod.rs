//! Which Nodes update, in what order, and what each does.

pub mod likely;
pub mod planned;
pub mod under_way;
mod wording;

use std::collections::BTreeSet;

use plimsoll_sdk::{Rule, Severity};
use serde_json::{Value, json};

use crate::update::Update;

pub const RULE: Rule = Rule::new("pool/rollout", Severity::Warning, "A change makes a pool's Nodes update")
    .documented(include_str!("../rollout.md"));

/// What every finding of this rule has in `data`. Nodes that start from different configs add up.
#[derive(Default)]
struct Summary<'a> {
    actions: BTreeSet<String>,
    drain: bool,
    nodes: BTreeSet<&'a str>,
    files: BTreeSet<&'a str>,
    units: BTreeSet<&'a str>,
}

impl<'a> Summary<'a> {
    fn add(&mut self, update: &Update<'a>) {
        self.actions.extend(update.actions());
        self.drain |= update.drains;
        self.files.extend(update.diff.files.iter().map(|file| file.key));
        self.units.extend(update.diff.units.iter().map(|unit| unit.key));
    }

    fn reboots(&self) -> bool {
        self.actions.contains("reboot")
    }

    /// `details` is an object with further fields.
    fn to_json(&self, pool: &str, details: Value) -> Value {
        let stands = |action: &&String| match action.as_str() {
            "reboot" => true,
            "none" => self.actions.len() == 1,
            _ => !self.reboots(),
        };
        let actions: Vec<_> = self.actions.iter().filter(stands).collect();
        let Self { drain, nodes, files, units, .. } = self;
        let mut data =
            json!({"pool": pool, "actions": actions, "drain": drain, "nodes": nodes, "files": files, "units": units});
        if let (Value::Object(data), Value::Object(details)) = (&mut data, details) {
            data.extend(details);
        }
        data
    }
}

/// The `data` of an update whose Nodes are not known.
pub fn data_of(pool: &str, update: &Update, details: Value) -> Value {
    let mut summary = Summary::default();
    summary.add(update);
    summary.to_json(pool, details)
}
