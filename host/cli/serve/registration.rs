//! A swapped-in policy may want requests that the webhook's registration does not send. It would never hear of them.

use std::sync::Arc;

use k8s_openapi::api::admissionregistration::v1::{RuleWithOperations, ValidatingWebhookConfiguration};

use crate::{
    checker::Lineup,
    live::{Cluster, encoded},
    manifest::Api,
};

pub(super) async fn compare(cluster: Cluster, name: String, lineup: Arc<Lineup>) {
    let path = format!("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/{}", encoded(&name));
    let registration: ValidatingWebhookConfiguration = match cluster.get(&path).await {
        Ok(registration) => registration,
        Err(fault) => {
            return tracing::warn!(registration = name, "cannot compare the registration with the policies: {fault}");
        }
    };
    let rules: Vec<_> = registration.webhooks.into_iter().flatten().flat_map(|hook| hook.rules).flatten().collect();
    for member in &lineup.members {
        for (api, admit) in member.granted.kinds.iter().flat_map(|it| it.admit.iter().map(|admit| (&it.api, admit))) {
            for operation in admit.operations.iter().map(|operation| format!("{operation:?}").to_uppercase()) {
                if !rules.iter().any(|rule| sends(rule, api, &admit.subresource, &operation)) {
                    let resource = format!("{}/{}", api.resource(), admit.subresource);
                    let resource = resource.trim_end_matches('/');
                    tracing::warn!(
                        policy = &*member.name,
                        "the registration does not send {operation} of `{resource}`; apply the output of `plimsoll manifests`"
                    );
                }
            }
        }
    }
}

fn sends(rule: &RuleWithOperations, api: &Api, subresource: &str, operation: &str) -> bool {
    let names = |word: &str, wanted: &str| word == "*" || word == wanted;
    let lists = |list: &Option<Vec<String>>, wanted: &str| list.iter().flatten().any(|word| names(word, wanted));
    let resource_fits = |written: &String| {
        let (resource, sub) = written.split_once('/').unwrap_or((written, ""));
        names(resource, &api.plural) && names(sub, subresource)
    };
    lists(&rule.api_groups, &api.kind.group)
        && lists(&rule.operations, operation)
        && rule.resources.iter().flatten().any(resource_fits)
}
