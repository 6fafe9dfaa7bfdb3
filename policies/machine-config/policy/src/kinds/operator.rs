//! The objects that say which operator runs, and how it is set up.

use mco_render::{BaseImages, Overrides, PolicySpec};
use openshift::mco;
use plimsoll_sdk::{Api, Resource};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::pool::Named;

fn text<'a>(object: &'a Value, pointer: &str) -> Option<&'a str> {
    object.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
}

#[derive(Deserialize)]
pub struct ClusterVersion(Value);

impl Resource for ClusterVersion {
    const API: Api = Api::cluster("config.openshift.io", "ClusterVersion", "clusterversions").fields(&[
        Self::VERSION,
        Self::IMAGE,
        "/status/history/*/state",
    ]);
}

impl ClusterVersion {
    const VERSION: &str = "/status/desired/version";
    const IMAGE: &str = "/status/desired/image";

    pub fn version(&self) -> Option<&str> {
        text(&self.0, Self::VERSION)
    }

    pub fn image(&self) -> Option<&str> {
        text(&self.0, Self::IMAGE)
    }

    /// An installation is partial too, but has no earlier entry.
    pub fn is_updating(&self) -> bool {
        text(&self.0, "/status/history/0/state") == Some("Partial") && self.0.pointer("/status/history/1").is_some()
    }
}

/// It also holds certificates and a pull secret, none of which is declared.
#[derive(Deserialize)]
pub struct ControllerConfig(Value);

impl Resource for ControllerConfig {
    const API: Api = Api::cluster(mco::GROUP, "ControllerConfig", "controllerconfigs").fields(&[
        Self::RELEASE,
        Self::BUILD,
        Self::OS_IMAGE,
        Self::OLD_OS_IMAGE,
        Self::EXTENSIONS_IMAGE,
        Self::RELEASE_IMAGE,
        Self::TOPOLOGY,
    ]);
}

impl ControllerConfig {
    const RELEASE: &str = "/metadata/annotations/machineconfiguration.openshift.io~1release-image-version";
    const BUILD: &str = "/metadata/annotations/machineconfiguration.openshift.io~1generated-by-version";
    const OS_IMAGE: &str = "/spec/baseOSContainerImage";
    const OLD_OS_IMAGE: &str = "/spec/osImageURL";
    const EXTENSIONS_IMAGE: &str = "/spec/baseOSExtensionsContainerImage";
    const RELEASE_IMAGE: &str = "/spec/releaseImage";
    const TOPOLOGY: &str = "/spec/infra/status/controlPlaneTopology";

    /// Older releases give only the operator's build, such as `v4.8.0-202107291502.p0`. That of a build from source
    /// is no release.
    pub fn version(&self) -> Option<&str> {
        text(&self.0, Self::RELEASE).or(text(&self.0, Self::BUILD).filter(|build| build.starts_with("v4.")))
    }

    pub fn images(&self) -> Option<BaseImages> {
        Some(BaseImages {
            os: text(&self.0, Self::OS_IMAGE).or(text(&self.0, Self::OLD_OS_IMAGE))?.into(),
            extensions: text(&self.0, Self::EXTENSIONS_IMAGE).unwrap_or_default().into(),
        })
    }

    pub fn release_image(&self) -> Option<&str> {
        text(&self.0, Self::RELEASE_IMAGE)
    }

    pub fn topology(&self) -> Option<&str> {
        text(&self.0, Self::TOPOLOGY)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MachineConfiguration {
    pub spec: ConfigurationSpec,
    status: ConfigurationStatus,
}

impl Resource for MachineConfiguration {
    const API: Api = Api::cluster("operator.openshift.io", "MachineConfiguration", "machineconfigurations").fields(&[
        "/spec/nodeDisruptionPolicy",
        "/spec/irreconcilableValidationOverrides",
        "/status/nodeDisruptionPolicyStatus/clusterPolicies",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigurationSpec {
    pub node_disruption_policy: PolicySpec,
    pub irreconcilable_validation_overrides: Overrides,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConfigurationStatus {
    node_disruption_policy_status: PolicyStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PolicyStatus {
    cluster_policies: PolicySpec,
}

impl MachineConfiguration {
    /// The policies that the daemons obey, once the operator has published them.
    pub fn published_policies(&self) -> Option<&PolicySpec> {
        let policies = &self.status.node_disruption_policy_status.cluster_policies;
        if *policies == PolicySpec::default() { None } else { Some(policies) }
    }
}

/// Equal in what a user may write.
impl PartialEq for MachineConfiguration {
    fn eq(&self, other: &Self) -> bool {
        let (own, other) = (&self.spec, &other.spec);
        own.node_disruption_policy == other.node_disruption_policy
            && own.irreconcilable_validation_overrides.storage == other.irreconcilable_validation_overrides.storage
    }
}

/// Turns on-cluster builds on for a pool.
#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct MachineOsConfig {
    spec: BuildSpec,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BuildSpec {
    machine_config_pool: Named,
}

impl Resource for MachineOsConfig {
    const API: Api = Api::cluster(mco::GROUP, "MachineOSConfig", "machineosconfigs")
        .versions(&["v1", "v1alpha1"])
        .fields(&["/spec/machineConfigPool/name"]);
}

impl MachineOsConfig {
    pub fn pool(&self) -> &str {
        &self.spec.machine_config_pool.name
    }
}

/// A ConfigMap whose mere existence spares the drain for a change to `registries.conf`.
#[derive(Deserialize)]
pub struct DrainOverride(IgnoredAny);

impl Resource for DrainOverride {
    const API: Api = Api::namespaced("", "ConfigMap", "configmaps").fields(&["/metadata/name"]);
}

impl DrainOverride {
    pub const NAMESPACE: &str = "openshift-machine-config-operator";
    pub const NAME: &str = "image-registry-override-drain";
}
