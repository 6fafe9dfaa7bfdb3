//! Definitions of the kinds that the bundled policies read, and of the reports that the audit writes.

use serde_json::{Value, json};

use crate::{
    files::{parse_objects, read_objects},
    objects::plural,
    skip::shared_for,
};

/// Which definitions a cluster gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Crds {
    /// Definitions that accept any fields.
    Minimal,
    /// OpenShift's and OLM's own, from `../shared/crds`. Without that folder a skip is reported and the minimal ones
    /// are used, as they are when `PLIMSOLL_MINIMAL_CRDS` is set.
    Upstream,
}

/// Group, kind, scope, and versions with the storage version first.
const KINDS: [(&str, &str, &str, &[&str]); 15] = [
    ("apiserver.openshift.io", "APIRequestCount", "Cluster", &["v1"]),
    ("config.openshift.io", "ClusterOperator", "Cluster", &["v1"]),
    ("config.openshift.io", "ClusterVersion", "Cluster", &["v1"]),
    ("config.openshift.io", "Infrastructure", "Cluster", &["v1"]),
    ("machine.openshift.io", "ControlPlaneMachineSet", "Namespaced", &["v1"]),
    ("machine.openshift.io", "Machine", "Namespaced", &["v1beta1"]),
    ("machine.openshift.io", "MachineHealthCheck", "Namespaced", &["v1beta1"]),
    ("machine.openshift.io", "MachineSet", "Namespaced", &["v1beta1"]),
    ("machineconfiguration.openshift.io", "MachineConfig", "Cluster", &["v1"]),
    ("machineconfiguration.openshift.io", "MachineConfigNode", "Cluster", &["v1"]),
    ("machineconfiguration.openshift.io", "MachineConfigPool", "Cluster", &["v1"]),
    ("operators.coreos.com", "ClusterServiceVersion", "Namespaced", &["v1alpha1"]),
    ("operators.coreos.com", "InstallPlan", "Namespaced", &["v1alpha1"]),
    ("operators.coreos.com", "OperatorCondition", "Namespaced", &["v2", "v1"]),
    ("operators.coreos.com", "Subscription", "Namespaced", &["v1alpha1"]),
];

impl Crds {
    /// A definition that accepts any fields, and has a status subresource.
    pub fn schemaless(group: &str, kind: &str, scope: &str, versions: &[&str]) -> Value {
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        define(group, kind, scope, versions, &schema)
    }

    pub(crate) fn definitions(self) -> Vec<Value> {
        let upstream = self.upstream_definitions();
        let kinds = KINDS.map(|(group, kind, scope, versions)| {
            let strict = upstream.iter().find(|definition| definition["spec"]["names"]["kind"] == kind);
            strict.cloned().unwrap_or_else(|| Self::schemaless(group, kind, scope, versions))
        });
        let report = &parse_objects(include_str!("report-schema.yaml"))[0];
        let reports = [("Report", "Namespaced"), ("ClusterReport", "Cluster")];
        let reports = reports.map(|(kind, scope)| define("openreports.io", kind, scope, &["v1alpha1"], report));
        kinds.into_iter().chain(reports).collect()
    }

    fn upstream_definitions(self) -> Vec<Value> {
        if self == Self::Minimal || std::env::var_os("PLIMSOLL_MINIMAL_CRDS").is_some() {
            return Vec::new();
        }
        match shared_for("validation against the upstream CRDs", "crds") {
            Some(folder) => read_objects(&folder),
            None => Vec::new(),
        }
    }
}

fn define(group: &str, kind: &str, scope: &str, versions: &[&str], schema: &Value) -> Value {
    let version = |name: &&str| {
        json!({
            "name": name, "served": true, "storage": *name == versions[0],
            "schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}},
        })
    };
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}.{group}", plural(kind))},
        "spec": {
            "group": group, "scope": scope, "names": {"kind": kind, "plural": plural(kind)},
            "versions": versions.iter().map(version).collect::<Value>(),
        },
    })
}

/// The `apiVersion` and `kind` of a definition's objects, in the storage version.
pub(crate) fn type_meta(definition: &Value) -> Value {
    let spec = &definition["spec"];
    let stored = spec["versions"].as_array().unwrap().iter().find(|version| version["storage"] == true).unwrap();
    let version = [&spec["group"], &stored["name"]].map(|part| part.as_str().unwrap()).join("/");
    json!({"apiVersion": version, "kind": spec["names"]["kind"]})
}
