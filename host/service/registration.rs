//! Warns when a policy reviews requests that the webhook's registration does not send, as may happen after a swap.

use std::sync::Arc;

use k8s_openapi::api::admissionregistration::v1::{RuleWithOperations, ValidatingWebhookConfiguration};

use crate::{
    cluster::{Cluster, encoded},
    model::ApiResource,
    policy::PolicySet,
};

pub(super) async fn compare(cluster: Cluster, name: String, policies: Arc<PolicySet>) {
    let path = format!("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/{}", encoded(&name));
    let registration: ValidatingWebhookConfiguration = match cluster.get(&path).await {
        Ok(registration) => registration,
        Err(fault) => {
            return tracing::warn!(registration = name, "cannot compare the registration with the policies: {fault}");
        }
    };
    let rules: Vec<_> = registration.webhooks.into_iter().flatten().flat_map(|hook| hook.rules).flatten().collect();
    for policy in &policies.enabled {
        for (api, admit) in
            policy.manifest.kinds.iter().flat_map(|usage| usage.admit.iter().map(|admit| (&usage.api, admit)))
        {
            for operation in admit.operations.iter().map(|operation| format!("{operation:?}").to_uppercase()) {
                if !rules.iter().any(|rule| sends(rule, api, &admit.subresource, &operation)) {
                    let resource = format!("{}/{}", api.qualified_name(), admit.subresource);
                    let resource = resource.trim_end_matches('/');
                    tracing::warn!(
                        policy = &*policy.name,
                        "the registration does not send {operation} of `{resource}`; apply the output of `plimsoll manifests`"
                    );
                }
            }
        }
    }
}

fn sends(rule: &RuleWithOperations, api: &ApiResource, subresource: &str, operation: &str) -> bool {
    let allows = |word: &str, wanted: &str| word == "*" || word == wanted;
    let lists = |list: &Option<Vec<String>>, wanted: &str| list.iter().flatten().any(|word| allows(word, wanted));
    let resource_fits = |written: &String| {
        let (resource, sub) = written.split_once('/').unwrap_or((written, ""));
        allows(resource, &api.plural) && allows(sub, subresource)
    };
    lists(&rule.api_groups, &api.kind.group)
        && lists(&rule.operations, operation)
        && rule.resources.iter().flatten().any(resource_fits)
}
