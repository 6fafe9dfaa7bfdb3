//! What a cluster must send to the loaded policies, and allow them, as Kubernetes objects.
//!
//! The Helm chart builds the same objects from the same [`Needs`].

mod cel;
mod clauses;
mod rbac;
mod webhooks;

use serde::Serialize;
use serde_json::{Value, json};

use crate::policy::PolicySet;

/// The name of every object. The audit's Lease and report have it too, so a cluster has one installation.
const NAME: &str = "plimsoll";

/// The parts of an installation that follow from its policies. It is the chart's `needs` value.
#[derive(Debug, Serialize)]
pub(crate) struct Needs {
    format: u32,
    validating: Vec<Value>,
    mutating: Vec<Value>,
    cluster: Vec<rbac::Rule>,
    namespaces: Vec<rbac::Namespaced>,
}

/// Where the gate runs.
pub(crate) struct Site {
    /// The namespace of its service account, its Lease, and its Service if it has one.
    pub namespace: String,
    /// Its address, if it is outside the cluster.
    pub url: Option<String>,
    /// In base64. Without one, OpenShift injects its service CA for a Service, and a URL needs a public certificate.
    pub ca_bundle: Option<String>,
}

impl Needs {
    pub fn of(policies: &PolicySet) -> Self {
        let usages = |mutating: bool| {
            let members = policies.enabled.iter().filter(move |member| member.mutates || !mutating);
            members.flat_map(|member| &member.manifest.kinds)
        };
        let (cluster, namespaces) = rbac::reads(&policies.requirements, usages(false));
        Self {
            format: 1,
            validating: webhooks::matching(usages(false), webhooks::Phase::Validate),
            mutating: webhooks::matching(usages(true), webhooks::Phase::Mutate),
            cluster,
            namespaces,
        }
    }

    /// The service account, its roles and the webhook configurations, in an order in which they can be applied.
    pub fn objects(&self, site: &Site) -> Vec<Value> {
        let metadata = json!({"name": NAME, "namespace": site.namespace});
        let mut objects = vec![json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})];
        objects.extend(rbac::objects(&self.cluster, &self.namespaces, &site.namespace));
        objects.extend(webhooks::configuration(&self.validating, webhooks::Phase::Validate, site));
        objects.extend(webhooks::configuration(&self.mutating, webhooks::Phase::Mutate, site));
        objects
    }
}
