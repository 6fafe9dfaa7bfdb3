//! What the machine config operator writes on Nodes and MachineConfigNodes.

use serde::{Deserialize, Deserializer};

/// How the user names of the operator, its controller and its daemons start.
pub const SERVICE_ACCOUNTS: &str = "system:serviceaccount:openshift-machine-config-operator:";

/// The API group of pools and MachineConfigNodes.
pub const GROUP: &str = "machineconfiguration.openshift.io";

/// The JSON Pointer of [`Annotations::desired_config`].
pub const DESIRED_CONFIG: &str = "/metadata/annotations/machineconfiguration.openshift.io~1desiredConfig";
/// The JSON Pointer of [`Annotations::current_config`].
pub const CURRENT_CONFIG: &str = "/metadata/annotations/machineconfiguration.openshift.io~1currentConfig";
/// The JSON Pointer of [`Annotations::desired_image`].
pub const DESIRED_IMAGE: &str = "/metadata/annotations/machineconfiguration.openshift.io~1desiredImage";
/// The JSON Pointer of [`Annotations::current_image`].
pub const CURRENT_IMAGE: &str = "/metadata/annotations/machineconfiguration.openshift.io~1currentImage";
/// The JSON Pointer of [`Annotations::state`].
pub const STATE: &str = "/metadata/annotations/machineconfiguration.openshift.io~1state";
/// The JSON Pointer of [`Annotations::reason`].
pub const REASON: &str = "/metadata/annotations/machineconfiguration.openshift.io~1reason";

/// The annotations of a Node, through which the controller and the daemon communicate. Undeclared ones are empty.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Annotations {
    /// The rendered config that the controller asks for.
    #[serde(rename = "machineconfiguration.openshift.io/desiredConfig")]
    pub desired_config: String,
    /// The rendered config that the daemon last finished applying.
    #[serde(rename = "machineconfiguration.openshift.io/currentConfig")]
    pub current_config: String,
    /// `Done`, `Working`, `Rebooting`, `Degraded` or `Unreconcilable`.
    #[serde(rename = "machineconfiguration.openshift.io/state")]
    pub state: String,
    /// Why the daemon has failed.
    #[serde(rename = "machineconfiguration.openshift.io/reason")]
    pub reason: String,
    /// In image mode, the OS image that the controller asks for.
    #[serde(rename = "machineconfiguration.openshift.io/desiredImage")]
    pub desired_image: String,
    /// In image mode, the OS image that the daemon last finished applying.
    #[serde(rename = "machineconfiguration.openshift.io/currentImage")]
    pub current_image: String,
    /// The daemon's request to the drain controller: `drain-` or `uncordon-`, then a config.
    #[serde(rename = "machineconfiguration.openshift.io/desiredDrain")]
    pub desired_drain: String,
    /// The last such request that was carried out.
    #[serde(rename = "machineconfiguration.openshift.io/lastAppliedDrain")]
    pub last_applied_drain: String,
    /// The cluster's topology, such as `SingleReplica`, on which the daemon never drains.
    #[serde(rename = "machineconfiguration.openshift.io/controlPlaneTopology")]
    pub control_plane_topology: String,
}

impl Annotations {
    /// The Node has been told to change and has not finished. One that is still joining has no current config.
    pub fn is_updating(&self) -> bool {
        let differs = self.current_config != self.desired_config || self.current_image != self.desired_image;
        !self.current_config.is_empty() && (differs || matches!(&*self.state, "Working" | "Rebooting"))
    }

    /// The daemon reports an error. It keeps retrying.
    pub fn has_failed(&self) -> bool {
        matches!(&*self.state, "Degraded" | "Unreconcilable")
    }

    /// The daemon is waiting for a drain.
    pub fn is_draining(&self) -> bool {
        self.desired_drain.starts_with("drain") && self.desired_drain != self.last_applied_drain
    }

    /// The config that the Node runs, if it has been asked for no other.
    pub fn settled_on(&self) -> Option<&str> {
        let settled = self.state == "Done" && self.current_config == self.desired_config;
        if settled && !self.desired_config.is_empty() { Some(&self.desired_config) } else { None }
    }
}

/// A MachineConfigNode's name for a config, an image or a pool.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Name {
    /// The field is absent.
    #[default]
    Missing,
    /// `not-yet-set` or its like: the writer had no value yet.
    Placeholder,
    /// An actual name.
    Real(String),
}

impl Name {
    /// The name, if it is a real one.
    pub fn real(&self) -> Option<&str> {
        match self {
            Self::Real(name) => Some(name),
            Self::Missing | Self::Placeholder => None,
        }
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Ok(if matches!(&*name, "" | "not-yet-set" | "NotYetSet") { Self::Placeholder } else { Self::Real(name) })
    }
}
