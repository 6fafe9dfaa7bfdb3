//! Some kubelets would be too old for the target's API server.

use std::collections::BTreeMap;

use openshift::{
    cluster_operator::ClusterOperator,
    mco::{self, Annotations},
    pool::{self, Pool},
    release::{Release, Version},
    trouble,
    undecided::lookup_reason,
    words::{count, oc, short_list},
};
use plimsoll_sdk::{Api, Context, Finding, Object, Resource, Rule, Severity};
use serde::Deserialize;
use serde_json::json;

use crate::question::{Question, Seen};

pub const RULE: Rule =
    Rule::new("readiness/kubelet-skew", Severity::Error, "Some kubelets would be too old for the target")
        .documented(include_str!("kubelet_skew.md"));

const KUBELET_VERSION: &str = "/status/nodeInfo/kubeletVersion";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    metadata: Metadata,
    status: Status,
}

impl Resource for Node {
    const API: Api = openshift::node::Node::API.fields(&[mco::DESIRED_CONFIG, KUBELET_VERSION]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    node_info: NodeInfo,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeInfo {
    kubelet_version: String,
}

/// By how many minor versions a kubelet may lag once the cluster is on a release.
fn allowed_lag(release: Release) -> u32 {
    if release.major < 5 { 2 - release.minor % 2 } else { release.minor % 3 + 1 }
}

pub fn check(question: &Question, cx: &mut Context) -> Seen {
    let nodes = cx.select::<Node>(None, "").map_err(|unknown| lookup_reason(&unknown, "nodes"))?;
    let pools = cx.select::<Pool>(None, "").unwrap_or_default();
    let is_under_way = question.cluster.as_ref().is_ok_and(|cluster| cluster.is_under_way());
    let mut by_pool = BTreeMap::<_, Vec<_>>::new();
    let mut unreadable = Vec::new();
    for node in &nodes {
        match node.status.node_info.kubelet_version.parse::<Version>() {
            Ok(kubelet) => by_pool
                .entry((pool::of_config(&node.metadata.annotations.desired_config), kubelet.minor))
                .or_default()
                .push(node),
            Err(_) => unreadable.push(node.name()),
        }
    }

    for (&(name, kubelet), group) in &by_pool {
        let paused = pools.iter().find(|pool| Some(pool.name()) == name && pool.spec.paused);
        // Only a pause keeps a kubelet where it is through an update.
        let mut hops = question.hops().take(if paused.is_some() { usize::MAX } else { usize::from(!is_under_way) });
        let refused = hops.find(|hop| hop.kubernetes().saturating_sub(kubelet) > allowed_lag(*hop));
        if let Some(finding) = refused.and_then(|hop| finding(group, kubelet, hop, paused)) {
            cx.report(finding);
        }
    }
    match by_pool.keys().map(|(_, kubelet)| kubelet).min() {
        Some(oldest) if unreadable.is_empty() => Ok(format!("the oldest kubelet is 1.{oldest}")),
        _ => Err(format!(
            "the input lacks the kubelet version of {}; add it with `oc get nodes -o yaml`",
            short_list(&unreadable)
        )),
    }
}

fn finding(group: &[&Object<Node>], kubelet: u32, hop: Release, paused: Option<&Object<Pool>>) -> Option<Finding> {
    let first = group.first()?;
    let names: Vec<_> = group.iter().map(|node| node.name()).collect();
    let nodes = count(names.len(), "node");
    let whose = paused.map_or(nodes.clone(), |pool| format!("{nodes} of the paused pool `{}`", pool.name()));
    let oldest = hop.kubernetes().saturating_sub(allowed_lag(hop));
    let finding = RULE
        .finding(format!("kubelet 1.{kubelet}, on {whose}, blocks the update to {hop}, which needs 1.{oldest}: {}", short_list(&names)))
        .about(first.reference())
        .at(KUBELET_VERSION, "too old")
        .extent(names.len())
        .explains(&ClusterOperator::API.reference(None, "kube-apiserver"), trouble::UPGRADEABLE)
        .data(json!({"blocks": hop.to_string(), "kubelet": format!("1.{kubelet}"), "nodes": names, "pool": paused.map(Object::name)}));
    Some(match paused {
        Some(pool) => finding.related(pool.reference(), "/spec/paused", "keeps them from updating").help(format!(
            r#"before the update to {hop}, let the pool catch up: {} --type=merge -p '{{"spec":{{"paused":false}}}}'"#,
            oc("patch", pool.reference())
        )),
        None => finding.help("let these nodes finish their update or, if no pool manages them, update them yourself"),
    })
}
