//! Warns when a policy reviews requests that the webhook's registration does not send, as may happen after a swap.

use std::sync::Arc;

use k8s_openapi::api::admissionregistration::v1::{RuleWithOperations, ValidatingWebhookConfiguration};
use kube::Api;

use crate::{
    cluster::{ApiError, Cluster},
    model::ApiResource,
    policy::{ConfiguredPolicy, PolicySet},
};

/// `name` is that of the ValidatingWebhookConfiguration.
pub(super) async fn compare(cluster: Cluster, name: String, policies: Arc<PolicySet>) {
    let registrations = Api::<ValidatingWebhookConfiguration>::all(cluster.client().clone());
    let webhooks = match registrations.get(&name).await.map_err(ApiError::from) {
        Ok(registration) => registration.webhooks.unwrap_or_default(),
        Err(error) => {
            tracing::warn!(registration = name, "cannot compare the registration with the policies: {error}");
            return;
        }
    };
    let rules: Vec<_> = webhooks.into_iter().flat_map(|webhook| webhook.rules.unwrap_or_default()).collect();
    for policy in &policies.enabled {
        warn_of_unsent_requests(policy, &rules);
    }
}

fn warn_of_unsent_requests(policy: &ConfiguredPolicy, rules: &[RuleWithOperations]) {
    for usage in &policy.manifest.kinds {
        for admit in &usage.admit {
            for operation in &admit.operations {
                let operation = format!("{operation:?}").to_uppercase();
                if rules.iter().any(|rule| rule_matches(rule, &usage.api, &admit.subresource, &operation)) {
                    continue;
                }
                let resource = format!("{}/{}", usage.api.qualified_name(), admit.subresource);
                let resource = resource.trim_end_matches('/');
                tracing::warn!(
                    policy = &*policy.name,
                    "the registration does not send {operation} of `{resource}`; apply the output of `plimsoll manifests`"
                );
            }
        }
    }
}

fn rule_matches(rule: &RuleWithOperations, api: &ApiResource, subresource: &str, operation: &str) -> bool {
    let matches = |pattern: &str, name: &str| pattern == "*" || pattern == name;
    let matches_resource = |pattern: &String| {
        let (resource_pattern, subresource_pattern) = pattern.split_once('/').unwrap_or((pattern, ""));
        matches(resource_pattern, &api.plural) && matches(subresource_pattern, subresource)
    };
    rule.api_groups.iter().flatten().any(|pattern| matches(pattern, api.group()))
        && rule.operations.iter().flatten().any(|pattern| matches(pattern, operation))
        && rule.resources.iter().flatten().any(matches_resource)
}
