//! What the daemon does to take a Node from one rendered config to another.

use std::collections::BTreeSet;

use mco_generators::{Safety, registries_safety};
use mco_render::{
    Action, Basis, Diff, Disruption, File, Oversized, REGISTRIES_CONF, Refusal, RefusalKind, Refuser, Rendered,
};
use openshift::words::list;

use crate::operator::Operator;

pub struct Update<'a> {
    pub diff: Diff<'a>,
    pub disruption: Disruption,
    pub drains: bool,
    /// What makes a change to `registries.conf` drain, if that may be shown.
    pub unsafe_registries: Option<String>,
}

/// Why an update has no prediction.
pub enum Failure {
    Refused(Refusal),
    Oversized(Oversized),
}

impl<'a> Update<'a> {
    /// Makes the daemon's checks, in its order.
    pub fn predict(old: &'a Rendered, new: &'a Rendered, operator: &Operator) -> Result<Self, Failure> {
        if let Some(refusal) = mco_render::refusal_before_preparing(old, new, &operator.overrides, operator.release) {
            return Err(Failure::Refused(refusal));
        }
        let update = Self::prepare(old, new, operator).map_err(Failure::Refused)?;
        match mco_render::refusal_when_applying(old, new, operator.file_limit, operator.release) {
            Ok(None) => Ok(update),
            Ok(Some(refusal)) => Err(Failure::Refused(refusal)),
            Err(oversized) => Err(Failure::Oversized(oversized)),
        }
    }

    /// An update that has begun. Whether it fails is for the Nodes to say.
    pub fn under_way(old: &'a Rendered, new: &'a Rendered, operator: &Operator) -> Self {
        Self::prepare(old, new, operator).unwrap_or_else(|_| {
            let diff = Diff::between(old, new);
            let disruption = diff.disruption(&operator.policies);
            Self { diff, disruption, drains: !operator.is_single_node, unsafe_registries: None }
        })
    }

    /// Works out the actions, and decodes no file but `registries.conf`.
    fn prepare(old: &'a Rendered, new: &'a Rendered, operator: &Operator) -> Result<Self, Refusal> {
        let diff = Diff::between(old, new);
        let disruption = diff.disruption(&operator.policies);
        let mut unsafe_registries = None;
        let needs_drain = disruption.drains(|| {
            if operator.skips_registry_drain {
                return Ok(true);
            }
            let files = [old, new].map(|config| config.file(REGISTRIES_CONF));
            let reason = why_unsafe(files)?;
            let is_safe = reason.is_none();
            unsafe_registries = reason.filter(|_| files.iter().flatten().all(|file| file.is_printable()));
            Ok(is_safe)
        })?;
        let drains = needs_drain && !operator.is_single_node;
        Ok(Self { diff, disruption, drains, unsafe_registries: unsafe_registries.filter(|_| drains) })
    }

    pub fn reboots(&self) -> bool {
        self.disruption.reboots()
    }

    /// It stops the Node's Pods, with a drain or a reboot.
    pub fn is_disruptive(&self) -> bool {
        self.drains || self.reboots()
    }

    /// No node disruption policy could spare the reboot.
    pub fn must_reboot(&self) -> bool {
        self.disruption.causes_of(&Action::Reboot).any(|cause| cause.basis == Basis::Always)
    }

    /// The actions as `data.actions` spells them.
    pub fn actions(&self) -> BTreeSet<String> {
        if self.reboots() {
            return [Action::Reboot.to_string()].into();
        }
        let steps = self.steps();
        if steps.is_empty() { [Action::None.to_string()].into() } else { steps.iter().map(Action::to_string).collect() }
    }

    /// What completes "the Nodes will", such as "drain and reboot".
    pub fn verb(&self) -> String {
        match (self.reboots(), self.drains) {
            (true, true) => "drain and reboot".into(),
            (true, false) => "reboot without a drain".into(),
            (false, _) if self.steps().is_empty() => "take a new config with no drain, reboot or restart".into(),
            (false, true) => format!("{} without a reboot", spoken(&self.steps())),
            (false, false) => format!("{} without a drain or reboot", spoken(&self.steps())),
        }
    }

    /// What the daemon does short of a reboot.
    fn steps(&self) -> Vec<Action> {
        let mut steps = Vec::from_iter(self.drains.then_some(Action::Drain));
        for action in self.disruption.actions() {
            let step = match action {
                Action::Reboot | Action::Drain | Action::None => continue,
                Action::Special => Action::Reload("crio.service".into()),
                other => other,
            };
            if !steps.contains(&step) {
                steps.push(step);
            }
        }
        steps
    }
}

/// Actions as verbs: "drain and restart chronyd.service".
pub fn spoken(actions: &[Action]) -> String {
    let verb = |action: &Action| match action {
        Action::Reboot => "reboot".into(),
        Action::Drain => "drain".into(),
        Action::DaemonReload => "reload systemd".into(),
        Action::Reload(service) => format!("reload {service}"),
        Action::Restart(service) => format!("restart {service}"),
        Action::Special => "reload crio.service".into(),
        Action::None => "do nothing".into(),
    };
    list(&actions.iter().map(verb).collect::<Vec<String>>())
}

/// Why the change from one `registries.conf` to another needs a drain, if it does.
fn why_unsafe([old, new]: [Option<File>; 2]) -> Result<Option<String>, Refusal> {
    let refusal = |reason| Refusal {
        by: Refuser::DaemonPreparing,
        kind: RefusalKind::Undecodable,
        reason,
        origin: new.or(old).and_then(File::origin).cloned(),
    };
    let bytes = |file: Option<File>| {
        let contents = file.map_or(Ok(Vec::new()), File::raw_contents);
        contents.map_err(|error| refusal(format!("`{REGISTRIES_CONF}` cannot be decoded: {error}")))
    };
    match registries_safety(&bytes(old)?, &bytes(new)?) {
        Safety::Safe => Ok(None),
        Safety::Unsafe(reason) => Ok(Some(reason)),
        Safety::NotToml(reason) => Err(refusal(reason)),
    }
}
