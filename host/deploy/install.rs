//! The parts of an installation that follow from its policies.

use k8s_openapi::api::{core::v1::ServiceAccount, rbac::v1::PolicyRule};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    endpoint::{Endpoint, metadata},
    rbac::{self, NamespaceRules},
    webhooks::{self, WebhookMatch},
};
use crate::{model::Phase, policy::PolicySet};

/// It serialises as the chart's `needs` value.
#[derive(Debug, Serialize)]
pub(crate) struct InstallRequirements {
    format: u32,
    validating: Vec<WebhookMatch>,
    mutating: Vec<WebhookMatch>,
    cluster: Vec<PolicyRule>,
    namespaces: Vec<NamespaceRules>,
}

impl InstallRequirements {
    pub fn of(policies: &PolicySet) -> Self {
        let (cluster, namespaces) = rbac::read_rules(policies);
        Self {
            format: 1,
            validating: webhooks::matches(policies, Phase::Validate),
            mutating: webhooks::matches(policies, Phase::Mutate),
            cluster,
            namespaces,
        }
    }

    /// The service account, its roles and the webhook configurations, in an order in which they can be applied.
    pub fn objects(&self, endpoint: &Endpoint) -> Vec<Value> {
        let account = ServiceAccount { metadata: metadata(Some(&endpoint.namespace)), ..ServiceAccount::default() };
        let mut objects = vec![json!(account)];
        objects.extend(rbac::objects(&self.cluster, &self.namespaces, &endpoint.namespace));
        if !self.validating.is_empty() {
            objects.push(json!(webhooks::validating(&self.validating, endpoint)));
        }
        if !self.mutating.is_empty() {
            objects.push(json!(webhooks::mutating(&self.mutating, endpoint)));
        }
        objects
    }
}
