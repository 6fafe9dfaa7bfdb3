//! The names, labels and JSON Pointers that the Machine API's objects share.

pub const NAMESPACE: &str = "openshift-machine-api";
pub const CLUSTER_LABEL: &str = "machine.openshift.io/cluster-api-cluster";
pub const ROLE_LABEL: &str = "machine.openshift.io/cluster-api-machine-role";
pub const TYPE_LABEL: &str = "machine.openshift.io/cluster-api-machine-type";
pub const MACHINE_TYPE: &str = "machines_v1beta1_machine_openshift_io";
pub const MACHINE_CONFIG: &str = "/spec/providerSpec/value";

macro_rules! in_template {
    ($path:literal) => {
        concat!("/spec/template/machines_v1beta1_machine_openshift_io", $path)
    };
}

pub const TEMPLATE: &str = in_template!("");
pub const TEMPLATE_LABELS: &str = in_template!("/metadata/labels");
pub const DOMAINS: &str = in_template!("/failureDomains");
pub const PLATFORM: &str = in_template!("/failureDomains/platform");
pub const AUTHORITATIVE_API: &str = in_template!("/spec/authoritativeAPI");
pub const CONFIG: &str = in_template!("/spec/providerSpec/value");
pub const CONFIG_KIND: &str = in_template!("/spec/providerSpec/value/kind");
pub const ALLOW_ROLLOUT: &str = "/metadata/annotations/plimsoll~1allow-rollout";
