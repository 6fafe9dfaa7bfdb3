//! The checks that answer the question, and what each needs of the input.

use eviction::{Budget, Topology, collect_command};
use openshift::{
    cluster_operator::ClusterOperator,
    pool::Pool,
    undecided::lookup_reason,
    update::check,
    words::{count, short_list},
};
use plimsoll_sdk::{
    Api, Cause, Check, Context, Object, Policy, Resource,
    Severity::{Error, Warning},
};
use serde::Deserialize;

use crate::{
    question::{Question, Seen},
    rules::{acknowledgement, alert, health_check, kubelet_skew, path, recommendation, removed_api},
};

const BLOCKED: &[&str] = &["upgrade/blocked"];
const IDLE: &[&str] = &["upgrade/under-way", "upgrade/stuck", "upgrade/blocked"];
const OPERATORS: &[&str] = &[
    "upgrade/operator-stuck",
    "operator/catalog-unhealthy",
    "operator/extension-stuck",
    "operator/failed",
    "operator/group",
];
const NOT_FOR_A_PATCH: &str = "does not apply to a patch update";

/// Runs this policy's own checks, and says for the others' whether the input has what they go by.
pub fn run(question: &Question, cx: &mut Context) -> Vec<Check> {
    let check = |name, title, rules, severity, otherwise| Check { name, title, rules, severity, otherwise };
    let by_cluster = |seen: &str| question.cluster().map(|_| seen.to_owned());
    let minor = |seen: Seen| if question.is_patch() { Ok(NOT_FOR_A_PATCH.into()) } else { seen };
    vec![
        check("path", "Update path", &["readiness/path"], Error, path::check(question, cx)),
        check(check::IDLE, "Earlier updates", IDLE, Error, by_cluster("none is under way")),
        check(check::CLUSTER_VERSION, "ClusterVersion", BLOCKED, Error, by_cluster("valid, and not failing")),
        check(check::UPGRADEABLE, "Upgradeable", BLOCKED, Error, minor(by_cluster("no operator refuses"))),
        check(
            check::ACKNOWLEDGEMENTS,
            "Acknowledgements",
            &["readiness/acknowledgement", "upgrade/blocked"],
            Error,
            minor(acknowledgement::check(question, cx)),
        ),
        check(
            check::MAX_VERSIONS,
            "Operators' maximum versions",
            BLOCKED,
            Error,
            minor(maximum_versions(question, cx)),
        ),
        check(
            "kubelet-skew",
            "Kubelet skew",
            &["readiness/kubelet-skew"],
            Error,
            minor(kubelet_skew::check(question, cx)),
        ),
        check(check::OPERATOR_HEALTH, "Cluster operators", BLOCKED, Error, operators(cx)),
        check("pools", "Pools", &["pool/stuck", "pool/paused"], Error, pools(cx)),
        check("nodes", "Nodes", &["node/unhealthy"], Error, nodes(cx)),
        check("drains", "Drains", &["drain/blocked"], Error, drains(cx)),
        check(
            "recommendation",
            "Known risks",
            &["readiness/recommendation"],
            Warning,
            recommendation::check(question, cx),
        ),
        check(
            "removed-apis",
            "Removed APIs",
            &["readiness/removed-api"],
            Warning,
            minor(collected::<removed_api::RequestCount>("apirequestcounts", "no caller in the last day", cx)),
        ),
        check("health-checks", "MachineHealthChecks", &["readiness/health-check"], Warning, health_check::check(cx)),
        check(
            "csrs",
            "Certificate requests",
            &["node/pending-csr"],
            Warning,
            collected::<Csr>("csr", "none is overdue", cx),
        ),
        check(
            "operators",
            "Installed operators",
            OPERATORS,
            Warning,
            collected::<Subscription>("subscriptions", "none is stuck", cx),
        ),
        check("alerts", "Alerts", &["readiness/alert"], Warning, alert::check(cx)),
    ]
}

/// Declares the kinds of which only the presence matters here.
pub fn declare(policy: Policy) -> Policy {
    policy.reads::<Budget>().reads::<Csr>().reads::<Csv>().reads::<Subscription>()
}

/// `seen` if the input has the kind. The selector matches nothing, so that no object is copied.
fn collected<T: Resource>(resource: &str, seen: &str, cx: &Context) -> Seen {
    match cx.select::<T>(None, "none,!none") {
        Ok(_) => Ok(seen.into()),
        Err(unknown) if unknown.cause == Cause::NotServed => Ok(format!("the cluster has no {resource}")),
        Err(unknown) => Err(lookup_reason(&unknown, resource)),
    }
}

/// OLM passes the maxima on to the ClusterVersion, but only as they bear on the next minor release.
fn maximum_versions(question: &Question, cx: &Context) -> Seen {
    let seen = format!("none is below {}", question.to);
    let is_known_to_cluster = question.cluster.is_ok() && question.hops().count() == 1;
    if is_known_to_cluster { Ok(seen) } else { collected::<Csv>("clusterserviceversions", &seen, cx) }
}

fn operators(cx: &Context) -> Seen {
    let operators =
        cx.select::<ClusterOperator>(None, "").map_err(|unknown| lookup_reason(&unknown, "clusteroperators"))?;
    // Every cluster has these, so an input without them is a selection.
    let is_absent = |name: &str| operators.iter().all(|operator| operator.name() != name);
    if ["kube-apiserver", "network"].into_iter().any(is_absent) {
        return Err(
            "the input has only some of the cluster operators; add them all with `oc get clusteroperators -o yaml`"
                .into(),
        );
    }
    Ok(format!("all {} are available, and none is degraded", operators.len()))
}

fn pools(cx: &Context) -> Seen {
    let pools = match cx.select::<Pool>(None, "") {
        Err(unknown) if unknown.cause == Cause::NotServed => return Ok("the cluster has none".into()),
        pools => pools.map_err(|unknown| lookup_reason(&unknown, "machineconfigpools"))?,
    };
    if pools.iter().all(|pool| pool.name() != "master") {
        return Err("the input lacks pool `master`; add all pools with `oc get machineconfigpools -o yaml`".into());
    }
    let updating: Vec<_> = pools.iter().filter(|pool| pool.has_update_waiting()).map(Object::name).collect();
    Ok(match updating.as_slice() {
        [] => format!("{}, none paused or degraded", count(pools.len(), "pool")),
        _ => format!("none is paused or degraded, though {} has yet to finish a rollout", short_list(&updating)),
    })
}

fn nodes(cx: &Context) -> Seen {
    let nodes = cx.select::<kubelet_skew::Node>(None, "").map_err(|unknown| lookup_reason(&unknown, "nodes"))?;
    let expected: u64 =
        cx.select::<Pool>(None, "").unwrap_or_default().iter().filter_map(|it| it.status.machine_count).sum();
    if (nodes.len() as u64) < expected {
        return Err(format!(
            "the input has {} of the {expected} Nodes; add them all with `oc get nodes -o yaml`",
            nodes.len()
        ));
    }
    Ok(format!("{}, none out of service", count(nodes.len(), "Node")))
}

fn drains(cx: &Context) -> Seen {
    if Topology::look_up(cx) == Topology::SingleReplica {
        return Ok("a cluster with one control plane Node never drains".into());
    }
    let seen = collected::<Budget>("poddisruptionbudgets", "no disruption budget would hold one", cx)?;
    if cx.is_complete::<Budget>() {
        return Ok(seen);
    }
    Err(format!(
        "PodDisruptionBudgets were not collected in every namespace; add the output of `{}`",
        collect_command(None)
    ))
}

#[derive(Deserialize)]
struct Csr {}

impl Resource for Csr {
    const API: Api = Api::cluster("certificates.k8s.io", "CertificateSigningRequest", "certificatesigningrequests")
        .fields(&["/metadata/name"]);
}

#[derive(Deserialize)]
struct Csv {}

impl Resource for Csv {
    const API: Api = openshift::csv::Csv::API.fields(&["/metadata/name"]);
}

#[derive(Deserialize)]
struct Subscription {}

impl Resource for Subscription {
    const API: Api = openshift::subscription::Subscription::API.fields(&["/metadata/name"]);
}
