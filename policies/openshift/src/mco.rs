//! What the machine config operator writes on Nodes and MachineConfigNodes.

use serde::{Deserialize, Deserializer};

/// The API group of pools and MachineConfigNodes.
pub const GROUP: &str = "machineconfiguration.openshift.io";

/// The JSON Pointer of [`Annotations::desired_config`].
pub const DESIRED_CONFIG: &str = "/metadata/annotations/machineconfiguration.openshift.io~1desiredConfig";
/// The JSON Pointer of [`Annotations::current_config`].
pub const CURRENT_CONFIG: &str = "/metadata/annotations/machineconfiguration.openshift.io~1currentConfig";
/// The JSON Pointer of [`Annotations::state`].
pub const STATE: &str = "/metadata/annotations/machineconfiguration.openshift.io~1state";

/// The annotations of a Node, through which its controller and its daemon talk. Undeclared ones are empty.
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
}

impl Annotations {
    /// The config that the Node runs, if it has been asked for no other.
    pub fn settled_on(&self) -> Option<&str> {
        let settled = self.state == "Done" && self.current_config == self.desired_config;
        Some(self.desired_config.as_str()).filter(|config| settled && !config.is_empty())
    }
}

/// A MachineConfigNode's name for a config, an image or a pool.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Name {
    /// The field is not there.
    #[default]
    Missing,
    /// Its writer had no value to give.
    Placeholder,
    /// It names something.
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
