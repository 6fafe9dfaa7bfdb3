//! The kinds from which the operator generates MachineConfigs, with the fields that it reads.

use std::collections::BTreeMap;

use openshift::mco;
use plimsoll_sdk::{Api, Resource, Time};
use serde::Deserialize;
use serde_json::Value;

const CONFIG: &str = "config.openshift.io";

/// Mirrors for images that are pulled by digest.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ImageDigestMirrorSet {
    pub(crate) spec: MirrorSpec,
}

impl Resource for ImageDigestMirrorSet {
    const API: Api =
        Api::cluster(CONFIG, "ImageDigestMirrorSet", "imagedigestmirrorsets").fields(&["/spec/imageDigestMirrors"]);
}

/// Mirrors for images that are pulled by tag.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ImageTagMirrorSet {
    pub(crate) spec: MirrorSpec,
}

impl Resource for ImageTagMirrorSet {
    const API: Api = Api::cluster(CONFIG, "ImageTagMirrorSet", "imagetagmirrorsets").fields(&["/spec/imageTagMirrors"]);
}

/// The forerunner of [`ImageDigestMirrorSet`].
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ImageContentSourcePolicy {
    pub(crate) spec: MirrorSpec,
}

impl Resource for ImageContentSourcePolicy {
    const API: Api = Api::cluster("operator.openshift.io", "ImageContentSourcePolicy", "imagecontentsourcepolicies")
        .versions(&["v1alpha1"])
        .fields(&["/spec/repositoryDigestMirrors"]);
}

/// The spec of any of the three mirroring kinds, each of which has one of the lists.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct MirrorSpec {
    pub image_digest_mirrors: Vec<MirrorRule>,
    pub image_tag_mirrors: Vec<MirrorRule>,
    pub repository_digest_mirrors: Vec<MirrorRule>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct MirrorRule {
    pub source: String,
    pub mirrors: Vec<String>,
    pub mirror_source_policy: String,
}

/// `image.config`: the registries that are allowed, blocked, insecure or searched.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ImageConfig {
    pub(crate) spec: ImageSpec,
}

impl Resource for ImageConfig {
    // The operator writes no MachineConfig for `additionalTrustedCA`. Declaring it makes that an answer.
    const API: Api =
        Api::cluster(CONFIG, "Image", "images").fields(&["/spec/registrySources", "/spec/additionalTrustedCA"]);
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ImageSpec {
    pub registry_sources: RegistrySources,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RegistrySources {
    pub allowed_registries: Vec<String>,
    pub blocked_registries: Vec<String>,
    /// An empty list, unlike an absent one, makes the generator write `registries.conf`.
    pub insecure_registries: Option<Vec<String>>,
    pub container_runtime_search_registries: Vec<String>,
}

/// The signatures that images need, in every namespace.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ClusterImagePolicy {
    pub(crate) spec: ImagePolicySpec,
}

impl Resource for ClusterImagePolicy {
    const API: Api = Api::cluster(CONFIG, "ClusterImagePolicy", "clusterimagepolicies").fields(&["/spec"]);
}

/// The signatures that images need in one namespace.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ImagePolicy {
    pub(crate) spec: ImagePolicySpec,
}

impl Resource for ImagePolicy {
    const API: Api = Api::namespaced(CONFIG, "ImagePolicy", "imagepolicies").fields(&["/spec"]);
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct ImagePolicySpec {
    pub scopes: Vec<String>,
    pub policy: Value,
}

const POOL_CONFIG_FIELDS: &[&str] = &[
    "/metadata/annotations/machineconfiguration.openshift.io~1mc-name-suffix",
    "/metadata/deletionTimestamp",
    "/metadata/finalizers",
    "/spec",
];

/// Settings of the kubelet, for some pools.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct KubeletConfig {
    pub(crate) metadata: PoolConfigMetadata,
    pub(crate) spec: Value,
}

impl Resource for KubeletConfig {
    const API: Api = Api::cluster(mco::GROUP, "KubeletConfig", "kubeletconfigs").fields(POOL_CONFIG_FIELDS);
}

/// Settings of CRI-O, for some pools.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ContainerRuntimeConfig {
    pub(crate) metadata: PoolConfigMetadata,
    pub(crate) spec: Value,
}

impl Resource for ContainerRuntimeConfig {
    const API: Api =
        Api::cluster(mco::GROUP, "ContainerRuntimeConfig", "containerruntimeconfigs").fields(POOL_CONFIG_FIELDS);
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PoolConfigMetadata {
    pub annotations: BTreeMap<String, String>,
    pub deletion_timestamp: Option<Time>,
    pub finalizers: Vec<String>,
}

/// The cluster's proxy. Its URLs may hold passwords, so they are compared and never shown.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Proxy {
    pub(crate) spec: Value,
}

impl Resource for Proxy {
    const API: Api = Api::cluster(CONFIG, "Proxy", "proxies").fields(&[
        "/spec/httpProxy",
        "/spec/httpsProxy",
        "/spec/noProxy",
        "/spec/trustedCA",
    ]);
}

/// `nodes.config`: the cgroup version, and how quickly workers are given up on.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct NodeConfig {
    pub(crate) spec: Value,
}

impl Resource for NodeConfig {
    const API: Api = Api::cluster(CONFIG, "Node", "nodes").fields(&["/spec/cgroupMode", "/spec/workerLatencyProfile"]);
}

/// `apiserver.config`, whose TLS profile the kubelet follows.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ApiServer {
    pub(crate) spec: Value,
}

impl Resource for ApiServer {
    const API: Api = Api::cluster(CONFIG, "APIServer", "apiservers").fields(&["/spec/tlsSecurityProfile"]);
}
