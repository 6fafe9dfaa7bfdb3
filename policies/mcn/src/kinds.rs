//! As little of a MachineConfigNode and its Node as the rules need, since a cluster may have thousands.

use openshift::mco::{self, Annotations, Name};
use plimsoll_sdk::{Api, Resource, Time, meta::Conditions};
use serde::{Deserialize, Serialize};

/// The two things that spec asks for and status echoes.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum Field {
    Config,
    Image,
}

impl Field {
    pub const ALL: [Self; 2] = [Self::Config, Self::Image];

    pub fn spec_path(self) -> &'static str {
        match self {
            Self::Config => "/spec/configVersion/desired",
            Self::Image => "/spec/configImage/desiredImage",
        }
    }

    pub fn status_path(self) -> &'static str {
        match self {
            Self::Config => "/status/configVersion/desired",
            Self::Image => "/status/configImage/desiredImage",
        }
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Mcn {
    pub metadata: McnMetadata,
    pub spec: Spec,
    pub status: Status,
}

impl Resource for Mcn {
    const API: Api =
        Api::cluster(mco::GROUP, "MachineConfigNode", "machineconfignodes").versions(&["v1", "v1alpha1"]).fields(&[
            "/metadata/generation",
            "/spec/configVersion",
            "/spec/configImage",
            "/status/observedGeneration",
            "/status/configVersion",
            "/status/configImage",
            "/status/conditions/*/type",
            "/status/conditions/*/status",
            "/status/conditions/*/lastTransitionTime",
        ]);
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct McnMetadata {
    pub uid: Option<String>,
    pub generation: Option<i64>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    config_version: Versions,
    config_image: Versions,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    observed_generation: Option<i64>,
    config_version: Versions,
    config_image: Versions,
    pub conditions: Conditions,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Versions {
    #[serde(alias = "desiredImage")]
    desired: Name,
    #[serde(alias = "currentImage")]
    current: Name,
}

/// The three names that a MachineConfigNode gives its config, or its image. A placeholder is `None`.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    /// What spec asks for.
    pub spec: Option<&'a str>,
    /// What status says the node is moving to.
    pub desired: Option<&'a str>,
    /// What status says the node runs.
    pub current: Option<&'a str>,
}

impl Mcn {
    pub fn names(&self, field: Field) -> Names<'_> {
        let (spec, status) = match field {
            Field::Config => (&self.spec.config_version, &self.status.config_version),
            Field::Image => (&self.spec.config_image, &self.status.config_image),
        };
        Names { spec: spec.desired.real(), desired: status.desired.real(), current: status.current.real() }
    }

    /// Spec has no desired config, not even a placeholder.
    pub fn lacks_spec_config(&self) -> bool {
        self.spec.config_version.desired == Name::Missing
    }

    /// Status has no desired config, not even a placeholder.
    pub fn lacks_status_config(&self) -> bool {
        self.status.config_version.desired == Name::Missing
    }

    /// How many values spec may have held that a daemon could still act on, and that this copy does not show.
    pub fn hidden_specs(&self) -> u32 {
        if self.has_first_spec() {
            return 0;
        }
        // Each phase write records the generation plus one. Of the writes to spec since then, only the last shows.
        let overwritten = match (self.metadata.generation, self.status.observed_generation) {
            (Some(generation), Some(observed)) => generation.saturating_sub(observed).max(0),
            _ => 0,
        };
        // A failed validation blanks the target in status, and the next write puts it back.
        let is_target_blanked = self.status.config_version.desired == Name::Placeholder;
        u32::try_from(overwritten).unwrap_or(u32::MAX).saturating_add(is_target_blanked.into())
    }

    /// The name that status has finished on, if no update is under way.
    pub fn finished_on(&self, field: Field) -> Option<&str> {
        let Names { desired, current, .. } = self.names(field);
        if desired == current && !self.status.conditions.is_false("Updated") { desired } else { None }
    }

    /// Spec has not been written since the object was created.
    pub fn has_first_spec(&self) -> bool {
        self.metadata.generation == Some(1)
    }

    /// Whether status was written after spec last was. Each phase write records the generation plus one.
    pub fn status_is_newer(&self) -> Option<bool> {
        Some(self.status.observed_generation? > self.metadata.generation?)
    }

    /// The daemon has made its first write of an update, and has not validated the config yet.
    pub fn has_just_started_update(&self) -> bool {
        let conditions = &self.status.conditions;
        conditions.is_false("Updated")
            && conditions.is_false("UpdatePrepared")
            && !conditions.is_true("NodeDegraded")
            && self.status_is_newer() == Some(true)
    }

    pub fn is_prepared(&self) -> bool {
        self.status.conditions.is_true("UpdatePrepared")
    }

    pub fn last_phase_write(&self) -> Option<Time> {
        self.status.conditions.0.iter().filter_map(|condition| condition.last_transition_time).max()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    metadata: NodeMetadata,
}

impl Resource for Node {
    const API: Api = Api::cluster("", "Node", "nodes").fields(&[mco::DESIRED_CONFIG, mco::CURRENT_CONFIG, mco::STATE]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeMetadata {
    annotations: Annotations,
}

impl Node {
    pub fn desired_config(&self) -> Option<&str> {
        let config = self.metadata.annotations.desired_config.as_str();
        if config.is_empty() { None } else { Some(config) }
    }

    pub fn settled_on(&self) -> Option<&str> {
        self.metadata.annotations.settled_on()
    }
}
