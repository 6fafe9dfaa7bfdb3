//! The webhook configurations that `plimsoll manifests` prints.

use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhook, MutatingWebhookConfiguration, ValidatingWebhook, ValidatingWebhookConfiguration,
};

use super::{endpoint::Endpoint, webhooks::WebhookMatch};

const TIMEOUT_SECONDS: i32 = 3;

pub(super) fn validating(matches: &[WebhookMatch], endpoint: &Endpoint) -> ValidatingWebhookConfiguration {
    let webhooks = matches.iter().cloned().map(|matched| webhook(matched, endpoint, "/validate"));
    ValidatingWebhookConfiguration { metadata: endpoint.configuration_metadata(), webhooks: Some(webhooks.collect()) }
}

pub(super) fn mutating(matches: &[WebhookMatch], endpoint: &Endpoint) -> MutatingWebhookConfiguration {
    let webhooks = matches.iter().cloned().map(|matched| {
        let webhook = webhook(matched, endpoint, "/mutate");
        MutatingWebhook {
            name: webhook.name,
            rules: webhook.rules,
            namespace_selector: webhook.namespace_selector,
            object_selector: webhook.object_selector,
            match_conditions: webhook.match_conditions,
            match_policy: webhook.match_policy,
            client_config: webhook.client_config,
            admission_review_versions: webhook.admission_review_versions,
            side_effects: webhook.side_effects,
            failure_policy: webhook.failure_policy,
            timeout_seconds: webhook.timeout_seconds,
            reinvocation_policy: None,
        }
    });
    MutatingWebhookConfiguration { metadata: endpoint.configuration_metadata(), webhooks: Some(webhooks.collect()) }
}

fn webhook(matched: WebhookMatch, endpoint: &Endpoint, path: &str) -> ValidatingWebhook {
    ValidatingWebhook {
        name: matched.name,
        rules: (!matched.rules.is_empty()).then_some(matched.rules),
        namespace_selector: matched.namespace_selector,
        object_selector: matched.object_selector,
        match_conditions: matched.match_conditions,
        match_policy: None,
        client_config: endpoint.client_config(path),
        admission_review_versions: vec!["v1".into()],
        side_effects: "None".into(),
        failure_policy: Some("Ignore".into()),
        timeout_seconds: Some(TIMEOUT_SECONDS),
    }
}
