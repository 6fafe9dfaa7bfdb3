//! `cpms/release-assumed`.

use plimsoll_sdk::Context;
use serde_json::json;

use crate::{cluster::Cluster, rules::RELEASE_ASSUMED};

pub(crate) fn assumed(cluster: &Cluster, cx: &mut Context) {
    let release = &cluster.site.release;
    let assumed = release.nearest_known();
    let finding = if cluster.release_is_assumed {
        RELEASE_ASSUMED
            .finding(format!("the input does not say which release this is, so the set was judged as on {assumed}"))
            .help("add the output of `oc get clusterversion version -o yaml`, or pass `--openshift-version`")
    } else if !release.is_known() {
        RELEASE_ASSUMED
            .finding(format!("Plimsoll does not know the operator of {release}, so the set was judged as on {assumed}"))
    } else {
        return;
    };
    cx.report(finding.data(json!({"assumed": assumed.to_string()})));
}
