//! Which cluster a report is about.
//!
//! This is a component of its own, with no rule, so that reports name their cluster whichever rules are on.

use plimsoll_sdk::{Api, Context, Policy, Resource, Result};
use serde::Deserialize;

const GROUP: &str = "config.openshift.io";

plimsoll_sdk::export!(policy);

/// The `identity` policy.
pub fn policy() -> Policy {
    Policy::new("identity", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .reads::<ClusterVersion>()
        .reads::<Infrastructure>()
        .identify_cluster(identify)
}

fn identify(cx: &mut Context) -> Result {
    if let Ok(Some(version)) = cx.get::<ClusterVersion>(None, "version") {
        cx.identify("id", &version.spec.id);
        cx.identify("version", &version.status.desired.version);
    }
    if let Ok(Some(infrastructure)) = cx.get::<Infrastructure>(None, "cluster") {
        let InfrastructureStatus { infrastructure_name, platform, platform_status } = &infrastructure.status;
        cx.identify("name", infrastructure_name);
        cx.identify("platform", if platform_status.r#type.is_empty() { platform } else { &platform_status.r#type });
    }
    Ok(())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ClusterVersion {
    spec: VersionSpec,
    status: VersionStatus,
}

impl Resource for ClusterVersion {
    const API: Api = Api::cluster(GROUP, "ClusterVersion", "clusterversions")
        .fields(&["/spec/clusterID", "/status/desired/version"]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct VersionSpec {
    #[serde(rename = "clusterID")]
    id: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct VersionStatus {
    desired: Desired,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Desired {
    version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Infrastructure {
    status: InfrastructureStatus,
}

impl Resource for Infrastructure {
    const API: Api = Api::cluster(GROUP, "Infrastructure", "infrastructures").fields(&[
        "/status/infrastructureName",
        "/status/platform",
        "/status/platformStatus/type",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InfrastructureStatus {
    infrastructure_name: String,
    /// Deprecated, and all that the oldest clusters have.
    platform: String,
    platform_status: PlatformStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PlatformStatus {
    r#type: String,
}

#[cfg(test)]
mod tests {
    use plimsoll_sdk::testing::Scenario;
    use serde_json::json;

    #[test]
    fn each_object_gives_its_facts_without_the_other() {
        let infrastructure = json!({
            "apiVersion": "config.openshift.io/v1", "kind": "Infrastructure", "metadata": {"name": "cluster"},
            "status": {"infrastructureName": "shop-x7k2p", "platform": "AWS"},
        });
        let facts = Scenario::new(super::policy()).given(infrastructure).survey().identity;
        assert_eq!(facts, [("name", "shop-x7k2p".into()), ("platform", "AWS".into())]);
    }
}
