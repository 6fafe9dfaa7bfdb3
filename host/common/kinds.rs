//! Kubernetes' own kinds, and the plural that a kind is served under.

/// A kind that every cluster serves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BuiltInKind {
    pub group: &'static str,
    pub name: &'static str,
    pub is_namespaced: bool,
}

/// Each group, with its namespaced kinds and its cluster-scoped ones.
const GROUPS: [(&str, &str, &str); 17] = [
    (
        "",
        "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController \
         ResourceQuota Secret Service ServiceAccount",
        "Namespace Node PersistentVolume",
    ),
    (
        "admissionregistration.k8s.io",
        "",
        "MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding \
         ValidatingWebhookConfiguration",
    ),
    ("apiextensions.k8s.io", "", "CustomResourceDefinition"),
    ("apiregistration.k8s.io", "", "APIService"),
    ("apps", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""),
    ("autoscaling", "HorizontalPodAutoscaler", ""),
    ("batch", "CronJob Job", ""),
    ("certificates.k8s.io", "", "CertificateSigningRequest"),
    ("coordination.k8s.io", "Lease", ""),
    ("discovery.k8s.io", "EndpointSlice", ""),
    ("flowcontrol.apiserver.k8s.io", "", "FlowSchema PriorityLevelConfiguration"),
    ("networking.k8s.io", "Ingress NetworkPolicy", "IngressClass"),
    ("node.k8s.io", "", "RuntimeClass"),
    ("policy", "PodDisruptionBudget", ""),
    ("rbac.authorization.k8s.io", "Role RoleBinding", "ClusterRole ClusterRoleBinding"),
    ("scheduling.k8s.io", "", "PriorityClass"),
    ("storage.k8s.io", "CSIStorageCapacity", "CSIDriver CSINode StorageClass VolumeAttachment"),
];

pub(crate) fn built_in() -> impl Iterator<Item = BuiltInKind> {
    GROUPS.into_iter().flat_map(|(group, namespaced, cluster_scoped)| {
        let with_scope = move |names: &'static str, is_namespaced| {
            names.split_whitespace().map(move |name| BuiltInKind { group, name, is_namespaced })
        };
        with_scope(namespaced, true).chain(with_scope(cluster_scoped, false))
    })
}

/// The plural that nearly every kind has.
pub(crate) fn plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix('y') {
        _ if singular == "endpoints" => singular,
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"].iter().any(|ending| singular.ends_with(ending)) => format!("{singular}es"),
        _ => format!("{singular}s"),
    }
}
