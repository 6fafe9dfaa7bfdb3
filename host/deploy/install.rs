//! The parts of an installation that follow from its policies.

use k8s_openapi::api::{core::v1::ServiceAccount, rbac::v1::PolicyRule};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    configuration,
    endpoint::{Endpoint, Features, metadata},
    policy_definition::policy_definition,
    rbac::{self, NamespaceRules},
    webhooks::{self, TEMPLATE, WebhookMatch},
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
        let webhooks = |phase| {
            let needed = webhooks::needed(policies.enabled.iter().map(|policy| &**policy), phase);
            needed.into_iter().map(|needed| needed.webhook).collect()
        };
        Self {
            format: 1,
            validating: webhooks(Phase::Validate),
            mutating: webhooks(Phase::Mutate),
            cluster,
            namespaces,
        }
    }

    /// The service account, its roles and the webhook configurations, in an order in which they can be applied.
    pub fn objects(&self, endpoint: &Endpoint, features: Features) -> Vec<Value> {
        let account = ServiceAccount { metadata: metadata(Some(&endpoint.namespace)), ..ServiceAccount::default() };
        let mut objects = Vec::from_iter(features.policy_objects.then(policy_definition));
        objects.push(json!(account));
        objects.extend(rbac::objects(&self.cluster, &self.namespaces, &endpoint.namespace, features));

        let template =
            features.manages_registration.then(|| WebhookMatch { name: TEMPLATE.into(), ..WebhookMatch::default() });
        let [validating, mutating] =
            [&self.validating, &self.mutating].map(|needed| [template.as_slice(), needed].concat());
        if !validating.is_empty() {
            objects.push(json!(configuration::validating(&validating, endpoint)));
        }
        if !mutating.is_empty() {
            objects.push(json!(configuration::mutating(&mutating, endpoint)));
        }
        objects
    }
}
