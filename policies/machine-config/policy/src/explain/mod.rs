//! Puts an update into words: what differs, where that came from, and what would spare the reboot.

mod advice;
mod decoded;
mod difference;
pub mod secrets;

use std::collections::BTreeSet;

use mco_render::{Action, Basis};
use openshift::words::{count, short_list};
use plimsoll_sdk::{Finding, Table};
use serde_json::{Value, json};

use self::difference::Difference;
use crate::{
    configs::Configs,
    kinds::Config,
    operator::Operator,
    update::{Update, spoken},
};

/// The most differences whose contents are decoded and compared.
const MAX_DECODED: usize = 20;
const MAX_RELATED: usize = 3;

pub struct Explanation<'a> {
    update: &'a Update<'a>,
    configs: &'a Configs,
    operator: &'a Operator,
    /// The most disruptive come first.
    differences: Vec<Difference<'a>>,
}

impl<'a> Explanation<'a> {
    pub fn new(update: &'a Update<'a>, configs: &'a Configs, operator: &'a Operator) -> Self {
        let mut causes: Vec<_> = update.disruption.causes.iter().collect();
        causes.sort_by_key(|cause| disruptiveness(&cause.actions));
        let describe = |(index, cause)| {
            let difference = Difference::new(cause, &update.diff, configs);
            if index < MAX_DECODED { difference.decoded(&update.diff, operator.file_limit) } else { difference }
        };
        Self { update, configs, operator, differences: causes.into_iter().enumerate().map(describe).collect() }
    }

    /// A clause that begins with "because".
    pub fn because(&self) -> String {
        match self.differences.as_slice() {
            [] => "because the rendered config gets a new name".into(),
            [only] => format!("because of {only}"),
            [first, rest @ ..] => format!("because of {first} and {}", count(rest.len(), "more change")),
        }
    }

    /// Why a generator may write something else than was predicted.
    pub fn doubts(&self) -> BTreeSet<&'a str> {
        let origins = self.differences.iter().flat_map(|difference| &difference.origins);
        origins.filter_map(|origin| self.configs.after.get(&origin.config)?.doubt.as_deref()).collect()
    }

    /// `data.changes`.
    pub fn to_json(&self) -> Value {
        let describe = |difference: &Difference| {
            json!({
                "subject": difference.cause.subject.to_string(),
                "change": difference.change.to_string(),
                "from": difference.authors,
                "actions": difference.cause.actions.iter().map(Action::to_string).collect::<Vec<_>>(),
                "needless": difference.is_needless,
                "diff": difference.lines,
            })
        };
        self.differences.iter().map(describe).collect()
    }

    /// Adds the fields at fault, the diffs, and what else a reader should know.
    pub fn add_details(&self, mut finding: Finding) -> Finding {
        let fields = self.differences.iter().flat_map(|it| it.origins.iter().map(move |origin| (it, origin)));
        for (difference, origin) in fields.filter(|(_, origin)| self.configs.has_field(origin)).take(MAX_RELATED) {
            let object = Config::named(&origin.config);
            finding = finding.related(&object, &*origin.pointer, spoken(&difference.cause.actions));
        }
        if self.differences.len() > 1 {
            finding = finding.table(self.summary());
        }
        for difference in self.differences.iter().filter(|difference| !difference.lines.is_empty()) {
            let mut table = Table::new(format!("Diff of {}", difference.cause.subject).replace('`', ""), &[""]);
            difference.lines.iter().for_each(|line| table.push([line.clone()], false));
            finding = finding.table(table);
        }
        if let Some(reason) = &self.update.unsafe_registries {
            finding = finding.note(format!("the change to `registries.conf` needs a drain, because {reason}"));
        }
        if self.update.disruption.is_arbitrary() {
            finding = finding.note("on this release the daemon may reload crio.service instead of restarting it");
        }
        if self.operator.release_is_assumed {
            let release = self.operator.release;
            finding =
                finding.note(format!("the input names no release, so {release} is assumed; see `--openshift-version`"));
        }
        finding
    }

    /// Adds what would spare the reboot of an update that has yet to begin.
    pub fn add_advice(&self, finding: Finding) -> Finding {
        let rebooting: Vec<_> =
            self.differences.iter().filter(|it| it.cause.actions.contains(&Action::Reboot)).collect();
        if rebooting.is_empty() {
            return finding;
        }
        if rebooting.iter().all(|difference| difference.is_needless) {
            return finding
                .note("the reboot is needless: the Nodes get what they have, written another way")
                .help("keep the encoding, compression and order that the stored MachineConfig has");
        }
        if self.update.must_reboot() || !self.operator.policies.are_configurable() {
            return finding;
        }
        let by_choice = rebooting.iter().filter_map(|difference| match &difference.cause.basis {
            Basis::Policy(key) => Some(key),
            Basis::Always | Basis::NoPolicy => None,
        });
        match Vec::from_iter(BTreeSet::from_iter(by_choice)).as_slice() {
            [] => advice::policy_for(&rebooting, &self.update.diff).into_iter().fold(finding, Finding::help),
            keys => finding.note(format!("the node disruption policy for {} asks for the reboot", short_list(keys))),
        }
    }

    fn summary(&self) -> Table {
        let mut table = Table::new("What changes", &["Part", "Change", "From", "Alone it would"]);
        for difference in &self.differences {
            let part = difference.cause.subject.to_string().replace('`', "");
            let from: Vec<_> = difference.authors.iter().map(|author| author.name.as_str()).collect();
            table
                .push([part, difference.change.to_string(), from.join(", "), spoken(&difference.cause.actions)], false);
        }
        table
    }
}

/// Lower is worse.
fn disruptiveness(actions: &[Action]) -> u8 {
    let rank = |action: &Action| match action {
        Action::Reboot => 0,
        Action::Drain | Action::Special => 1,
        Action::DaemonReload | Action::Reload(_) | Action::Restart(_) => 2,
        Action::None => 3,
    };
    actions.iter().map(rank).min().unwrap_or(3)
}
