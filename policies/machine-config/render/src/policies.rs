//! Node disruption policies, and the fixed rules that came before them.

use std::fmt;

use openshift::release::Release;
use serde::Deserialize;

use crate::{path, since};

pub(crate) const CRIO: &str = "crio.service";

/// What a Node does to take up a change. It deserializes from an action of a policy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(from = "ActionSpec")]
pub enum Action {
    /// Drain and reboot.
    Reboot,
    /// Drain, without a reboot.
    Drain,
    /// `systemctl daemon-reload`.
    DaemonReload,
    /// Reload a service.
    Reload(String),
    /// Restart a service.
    Restart(String),
    /// Reload CRI-O, and drain unless the change to `registries.conf` is safe.
    Special,
    /// Nothing beyond writing the change.
    None,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reboot => f.write_str("reboot"),
            Self::Drain => f.write_str("drain"),
            Self::DaemonReload => f.write_str("daemon-reload"),
            Self::Reload(service) => write!(f, "reload:{service}"),
            Self::Restart(service) => write!(f, "restart:{service}"),
            Self::Special => f.write_str("special"),
            Self::None => f.write_str("none"),
        }
    }
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum ActionSpec {
    Reboot,
    Drain,
    DaemonReload,
    Reload { reload: Service },
    Restart { restart: Service },
    Special,
    None,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Service {
    service_name: String,
}

impl From<ActionSpec> for Action {
    fn from(spec: ActionSpec) -> Self {
        match spec {
            ActionSpec::Reboot => Self::Reboot,
            ActionSpec::Drain => Self::Drain,
            ActionSpec::DaemonReload => Self::DaemonReload,
            ActionSpec::Reload { reload } => Self::Reload(reload.service_name),
            ActionSpec::Restart { restart } => Self::Restart(restart.service_name),
            ActionSpec::Special => Self::Special,
            ActionSpec::None => Self::None,
        }
    }
}

/// MachineConfiguration's `spec.nodeDisruptionPolicy`, or its `status.nodeDisruptionPolicyStatus.clusterPolicies`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct PolicySpec {
    files: Vec<Policy>,
    units: Vec<Policy>,
    sshkey: Policy,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub(crate) struct Policy {
    /// A file's path or a unit's name.
    #[serde(rename = "path", alias = "name")]
    pub key: String,
    pub actions: Vec<Action>,
}

/// The policies that a cluster's daemons follow.
#[derive(Clone, Debug)]
pub struct Policies {
    spec: PolicySpec,
    are_configurable: bool,
    pub(crate) release: Release,
}

impl Policies {
    /// The release's defaults, overlaid by the spec. Up to 4.16 the spec is ignored, and the fixed rules apply.
    pub fn new(spec: &PolicySpec, release: Release) -> Self {
        let are_configurable = release >= since::POLICIES;
        let mut merged = defaults(release);
        if are_configurable {
            overlay(&mut merged.files, &spec.files);
            overlay(&mut merged.units, &spec.units);
            if !spec.sshkey.actions.is_empty() {
                merged.sshkey.clone_from(&spec.sshkey);
            }
        }
        Self { spec: merged, are_configurable, release }
    }

    /// The policies of a status as they are, or the defaults if it has none. In 4.16 only Tech Preview writes any.
    pub fn from_status(status: &PolicySpec, release: Release) -> Self {
        if release < since::POLICIES_PREVIEW || *status == PolicySpec::default() {
            return Self::new(&PolicySpec::default(), release);
        }
        Self { spec: status.clone(), are_configurable: true, release }
    }

    /// Whether the cluster has node disruption policies at all.
    pub fn are_configurable(&self) -> bool {
        self.are_configurable
    }

    /// Of the policies for the path or a directory above it, the first of those that are written longest.
    pub(crate) fn for_file(&self, file: &str) -> Option<&Policy> {
        let covers = |policy: &&Policy| {
            if self.are_configurable {
                let directory = path::clean(&policy.key);
                policy.key == file || path::ancestors(file).any(|ancestor| ancestor == directory)
            } else if FIXED_DIRECTORIES.contains(&policy.key.as_str()) {
                path::ancestors(file).next() == Some(&policy.key)
            } else {
                policy.key == file
            }
        };
        self.spec.files.iter().filter(covers).rev().max_by_key(|policy| policy.key.len())
    }

    pub(crate) fn for_unit(&self, name: &str) -> Option<&Policy> {
        self.spec.units.iter().find(|policy| policy.key == name)
    }

    pub(crate) fn for_ssh(&self) -> &[Action] {
        &self.spec.sshkey.actions
    }
}

fn overlay(policies: &mut Vec<Policy>, own: &[Policy]) {
    policies.retain(|default| own.iter().all(|policy| policy.key != default.key));
    policies.extend_from_slice(own);
}

const NMSTATE: &str = "/etc/nmstate/openshift";
const SIGSTORE_REGISTRIES: &str = "/etc/containers/registries.d";
/// The fixed rules that are about the files directly inside a directory.
const FIXED_DIRECTORIES: [&str; 2] = [NMSTATE, SIGSTORE_REGISTRIES];
const USER_CA_BUNDLE: &str = "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt";
const PROVIDER_DROPIN: &str = "/etc/systemd/system/kubelet.service.d/40-kubelet-crio-image-credential-provider.conf";

fn defaults(release: Release) -> PolicySpec {
    const CA_TRUST: &str = "coreos-update-ca-trust.service";
    const KUBELET: &str = "kubelet.service";
    const IRI: &str = "iri-registry.service";
    let policy = |key: &str, actions: &[Action]| Policy { key: key.to_owned(), actions: actions.to_vec() };
    let restart = |service: &str| Action::Restart(service.to_owned());
    let reload_crio = [Action::Reload(CRIO.to_owned())];

    let mut units = Vec::new();
    let mut files = vec![
        policy(path::PULL_SECRET, &[Action::None]),
        policy(path::REGISTRIES_CONF, &[Action::Special]),
        policy("/etc/containers/policy.json", &reload_crio),
        policy("/etc/machine-config-daemon/no-reboot/containers-gpg.pub", &reload_crio),
    ];
    if release >= since::DIRECTORY_RULES {
        files.extend([policy(NMSTATE, &[Action::None]), policy(SIGSTORE_REGISTRIES, &reload_crio)]);
    } else {
        files.push(policy(path::INTERNAL_PULL_SECRET, &[Action::None]));
    }
    if release >= since::POLICIES {
        files.push(policy(USER_CA_BUNDLE, &[restart(CA_TRUST), restart(CRIO)]));
    } else {
        files.push(policy(USER_CA_BUNDLE, &[restart(CRIO)]));
        files.push(policy("/etc/kubernetes/kubelet-ca.crt", &[Action::None]));
    }
    if release >= since::CRIO_POLICIES_DEFAULT {
        files.push(policy("/etc/crio/policies", &reload_crio));
    }
    if release >= since::PROVIDER_AND_IRI_DEFAULTS {
        files.extend([
            policy("/etc/kubernetes/credential-providers", &[restart(KUBELET)]),
            policy(PROVIDER_DROPIN, &[Action::DaemonReload, restart(KUBELET)]),
            policy("/etc/pki/ca-trust/source/anchors/iri-root-ca.crt", &[restart(CA_TRUST)]),
            policy("/etc/iri-registry", &[restart(IRI)]),
            policy("/usr/local/bin/load-registry-image.sh", &[restart(IRI)]),
        ]);
        units.push(policy(IRI, &[Action::DaemonReload, restart(IRI)]));
    }
    PolicySpec { files, units, sshkey: policy("", &[Action::None]) }
}
