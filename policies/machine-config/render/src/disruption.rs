//! What a Node does about a diff, and why.

use std::collections::BTreeSet;

use openshift::release::Release;

use crate::{
    diff::Diff,
    origin::Subject,
    policies::{Action, CRIO, Policies, Policy},
    since,
};

/// Why a subject takes its actions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Basis {
    /// No policy has a say.
    Always,
    /// No policy covers the file or unit, so it reboots.
    NoPolicy,
    /// The policy with this path or name, or `sshkey`.
    Policy(String),
}

/// One difference, with what it alone would make a Node do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// What differs.
    pub subject: Subject,
    /// In the policy's order.
    pub actions: Vec<Action>,
    /// Why these actions.
    pub basis: Basis,
}

/// What a Node does to reach a new rendered config. It moves there even if there is no cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disruption {
    /// Every difference, whether or not another outweighs it.
    pub causes: Vec<Cause>,
    /// Without policies the daemon takes one action only, so a restart of CRI-O stands in for a reload.
    restart_replaces_reload: bool,
    release: Release,
}

impl Diff<'_> {
    /// Gives each difference its actions.
    pub fn disruption(&self, policies: &Policies) -> Disruption {
        let mut subjects = self.subjects();
        if !policies.are_configurable() && self.only_reorders_units() {
            subjects.push(Subject::UnitOrder);
        }
        let causes: Vec<_> = subjects.into_iter().map(|subject| Cause::new(subject, policies)).collect();
        let restart = Action::Restart(CRIO.to_owned());
        let restart_replaces_reload =
            !policies.are_configurable() && causes.iter().any(|it| it.actions.contains(&restart));
        Disruption { causes, restart_replaces_reload, release: policies.release }
    }
}

impl Cause {
    /// What a difference in this subject alone would make a Node do.
    pub fn new(subject: Subject, policies: &Policies) -> Self {
        let by_policy = |policy: Option<&Policy>| match policy {
            Some(policy) => (policy.actions.clone(), Basis::Policy(policy.key.clone())),
            None => (vec![Action::Reboot], Basis::NoPolicy),
        };
        let (actions, basis) = match &subject {
            Subject::File(path) => by_policy(policies.for_file(path)),
            Subject::Unit(name) | Subject::Dropin { unit: name, .. } => by_policy(policies.for_unit(name)),
            Subject::Passwd => (policies.for_ssh().to_vec(), Basis::Policy("sshkey".to_owned())),
            Subject::ExtensionsImage => (vec![Action::None], Basis::Always),
            Subject::OsImage
            | Subject::KernelType
            | Subject::KernelArguments
            | Subject::Extensions
            | Subject::UnitOrder => (vec![Action::Reboot], Basis::Always),
        };
        Self { subject, actions, basis }
    }
}

impl Disruption {
    /// `[Reboot]`, `[None]`, or the other actions without repeats.
    ///
    /// Ask [`drains`](Self::drains) about the drain: up to 4.16 a restart can replace Special here, and the safety check
    /// still applies.
    pub fn actions(&self) -> Vec<Action> {
        if self.reboots() {
            return vec![Action::Reboot];
        }
        let mut seen = BTreeSet::new();
        let running = self.collected().filter(|action| **action != Action::None && !self.is_replaced(action));
        let actions: Vec<_> = running.filter(|action| seen.insert(*action)).cloned().collect();
        if actions.is_empty() { vec![Action::None] } else { actions }
    }

    /// The differences that call for an action.
    pub fn causes_of<'a>(&'a self, action: &'a Action) -> impl Iterator<Item = &'a Cause> {
        self.causes.iter().filter(move |cause| cause.actions.contains(action))
    }

    /// Whether the Node reboots.
    pub fn reboots(&self) -> bool {
        self.calls_for(&Action::Reboot)
    }

    /// Whether the Node drains. Reboot and Drain do; failing those, Special does unless the change to `registries.conf`
    /// `is_safe`, which is asked only then.
    ///
    /// The caller accounts for single-node clusters, and for [`honours_drain_override`].
    pub fn drains<E>(&self, is_safe: impl FnOnce() -> Result<bool, E>) -> Result<bool, E> {
        if self.reboots() || self.calls_for(&Action::Drain) {
            return Ok(true);
        }
        Ok(self.calls_for(&Action::Special) && !is_safe()?)
    }

    /// Whether the daemon may reload CRI-O where [`actions`](Self::actions) has the restart, as it may up to 4.15.
    pub fn is_arbitrary(&self) -> bool {
        self.release < since::RESTART_REPLACES_RELOAD
            && !self.reboots()
            && self.collected().any(|it| self.is_replaced(it))
    }

    fn collected(&self) -> impl Iterator<Item = &Action> {
        self.causes.iter().flat_map(|cause| &cause.actions)
    }

    fn calls_for(&self, action: &Action) -> bool {
        self.collected().any(|collected| collected == action)
    }

    fn is_replaced(&self, action: &Action) -> bool {
        self.restart_replaces_reload && matches!(action, Action::Reload(_) | Action::Special)
    }
}

/// Whether the ConfigMap `openshift-machine-config-operator/image-registry-override-drain` skips the safety check of
/// `registries.conf`, and its drain.
pub fn honours_drain_override(release: Release) -> bool {
    release < since::NO_DRAIN_OVERRIDE
}
