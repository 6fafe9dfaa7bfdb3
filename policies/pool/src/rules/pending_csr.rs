//! A kubelet waits for its certificate to be approved.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use openshift::{
    node::Node,
    timeout::{Age, is_overdue},
    trouble,
    words::{oc, short_list},
};
use plimsoll_sdk::{
    Api, Context, Finding, Object, Resource, Rule, Severity, Time,
    meta::{Conditions, Metadata, quote},
};
use serde::Deserialize;
use serde_json::json;

pub const RULE: Rule =
    Rule::new("node/pending-csr", Severity::Warning, "A kubelet waits for its certificate to be approved")
        .documented(include_str!("pending_csr.md"));

/// The approver answers within seconds if it will at all, and after this long the kubelet asks again.
const TOLERATED: Duration = Duration::from_mins(15);
const NODE_PREFIX: &str = "system:node:";

/// A signer of kubelets' certificates.
struct Signer {
    name: &'static str,
    certificate: &'static str,
    /// What a Node lacks without one.
    effect: &'static str,
    keeps_node_out: bool,
}

const SIGNERS: [Signer; 2] = [
    Signer {
        name: "kubernetes.io/kube-apiserver-client-kubelet",
        certificate: "client",
        effect: "without it a node cannot join the cluster, or come back to it",
        keeps_node_out: true,
    },
    Signer {
        name: "kubernetes.io/kubelet-serving",
        certificate: "serving",
        effect: "without it a node's logs, metrics and `oc exec` fail",
        keeps_node_out: false,
    },
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Csr {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

impl Resource for Csr {
    const API: Api = Api::cluster("certificates.k8s.io", "CertificateSigningRequest", "certificatesigningrequests")
        .fields(&[
            "/metadata/creationTimestamp",
            "/spec/signerName",
            "/spec/username",
            "/spec/request",
            "/status/conditions/*/type",
        ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    signer_name: String,
    username: String,
    request: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Conditions,
}

impl Csr {
    fn created(&self) -> Option<Time> {
        self.metadata.creation_timestamp
    }

    /// A kubelet with no certificate asks as the bootstrap account, so its name is only in the request's subject.
    fn node(&self) -> Option<String> {
        if let Some(name) = self.spec.username.strip_prefix(NODE_PREFIX) {
            return Some(name.into());
        }
        let pem = String::from_utf8(STANDARD.decode(&self.spec.request).ok()?).ok()?;
        let der = STANDARD.decode(pem.lines().filter(|line| !line.starts_with('-')).collect::<String>()).ok()?;
        let start = der.windows(NODE_PREFIX.len()).position(|window| window == NODE_PREFIX.as_bytes())?;
        // A DER string follows its length.
        let length = usize::from(*der.get(start.checked_sub(1)?)?);
        String::from_utf8(der.get(start + NODE_PREFIX.len()..start + length)?.into()).ok()
    }
}

pub fn check(csrs: &[Object<Csr>], cx: &mut Context) {
    // A kubelet that waits keeps asking, so its newest request shows for how long the oldest has gone unanswered.
    let reached = csrs.iter().filter_map(|csr| csr.created()).max().max(cx.time_reached());
    for signer in &SIGNERS {
        let own = csrs.iter().filter(|csr| csr.spec.signer_name == signer.name && !csr.is_proposal());
        let (mut pending, answered): (Vec<_>, Vec<_>) = own.partition(|csr| csr.status.conditions.0.is_empty());
        if pending.is_empty() {
            continue;
        }
        let approved = answered.iter().filter(|csr| csr.status.conditions.get("Approved").is_some());
        let mut served = BTreeMap::new();
        for (node, created) in approved.filter_map(|csr| Some((csr.node()?, csr.created()))) {
            served.entry(node).and_modify(|newest| *newest = created.max(*newest)).or_insert(created);
        }
        pending
            .retain(|csr| csr.node().and_then(|node| served.get(&node)).is_none_or(|newest| *newest < csr.created()));
        let Some(oldest) = pending.iter().min_by_key(|csr| csr.created()) else { continue };
        let state = format!("request `{}` for a kubelet's certificate is pending", oldest.name());
        if is_overdue(Age::of(oldest.created(), TOLERATED, reached, cx), &RULE, &state, cx) {
            cx.report(finding(signer, oldest, &pending));
        }
    }
}

fn finding(signer: &Signer, oldest: &Object<Csr>, pending: &[&Object<Csr>]) -> Finding {
    let names: Vec<_> = pending.iter().map(|csr| csr.name()).collect();
    let nodes = Vec::from_iter(BTreeSet::from_iter(pending.iter().filter_map(|csr| csr.node())));
    let who = if nodes.is_empty() { "a kubelet".into() } else { format!("the kubelet of {}", short_list(&nodes)) };
    let statement = format!("{who} waits for a {} certificate to be approved", signer.certificate);
    let newest = pending.iter().max_by_key(|csr| csr.created()).map_or(oldest.name(), |csr| csr.name());
    let finding = RULE
        .finding(format!("{statement}: {}", short_list(&names)))
        .about(oldest.reference())
        .at("/metadata/creationTimestamp", "pending since then")
        .link(statement)
        .extent(nodes.len().max(1))
        .data(json!({"nodes": nodes, "requests": names, "signer": signer.name, "since": oldest.created()}))
        .note(signer.effect)
        .help(format!(
            "an approval admits whoever asked, so check that it is one of your machines with `{}`, and then run: \
             oc adm certificate approve {}",
            oc("describe", &Csr::API.reference(None, newest)),
            quote(newest)
        ));
    let kept_out = nodes.iter().filter(|_| signer.keeps_node_out);
    kept_out.fold(finding, |finding, node| finding.explains(&Node::API.reference(None, node), trouble::CERTIFICATE))
}
