//! One webhook for each resource or subresource that a policy reviews.
//!
//! The host filters requests again, so a webhook may match too much, and must never match too little.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::{
    api::admissionregistration::v1::{
        MatchCondition, MutatingWebhook, MutatingWebhookConfiguration, RuleWithOperations, ValidatingWebhook,
        ValidatingWebhookConfiguration,
    },
    apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement},
};
use serde::Serialize;

use super::{
    cel,
    endpoint::{Endpoint, NAME},
    simplify::simplify,
};
use crate::{
    common::{filter::Filter, selector::Selector},
    model::{Operation, Phase},
    policy::{KindView, PolicySet, WatchSpec},
};

const TIMEOUT_SECONDS: i32 = 3;

/// The fields of a webhook that choose its requests.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WebhookMatch {
    name: String,
    rules: Vec<RuleWithOperations>,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace_selector: Option<LabelSelector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    object_selector: Option<LabelSelector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    match_conditions: Option<Vec<MatchCondition>>,
}

/// All that the policies review of one resource or subresource.
struct Reviewed<'a> {
    spec: WatchSpec,
    /// Unlike a watch, a webhook must match every version that any policy names.
    versions: BTreeSet<&'a str>,
    filters: BTreeMap<Operation, Vec<Filter>>,
}

pub(super) fn matches(policies: &PolicySet, phase: Phase) -> Vec<WebhookMatch> {
    let mut by_resource = BTreeMap::<(String, &str), Reviewed>::new();
    let policies = policies.enabled.iter().filter(|policy| phase == Phase::Validate || policy.mutates);
    for view in policies.flat_map(|policy| policy.views()) {
        for admit in &view.usage.admit {
            for &operation in &admit.operations {
                // A delete has no object to mutate.
                if phase == Phase::Validate || operation != Operation::Delete {
                    let key = (view.usage.api.qualified_name(), admit.subresource.as_str());
                    by_resource.entry(key).or_insert_with(|| Reviewed::new(view)).add(view, operation, &admit.filter);
                }
            }
        }
    }
    by_resource.into_iter().map(|((_, subresource), reviewed)| reviewed.webhook_match(subresource)).collect()
}

impl<'a> Reviewed<'a> {
    fn new(view: &KindView) -> Self {
        Self { spec: view.spec.clone(), versions: BTreeSet::new(), filters: BTreeMap::new() }
    }

    fn add(&mut self, view: &'a KindView, operation: Operation, filter: &Filter) {
        self.spec.merge(&view.spec);
        match view.usage.api.versions.as_slice() {
            [] => self.versions.extend(["*"]),
            versions => self.versions.extend(versions.iter().map(String::as_str)),
        }
        self.filters.entry(operation).or_default().push(filter.clone());
    }

    fn webhook_match(&self, subresource: &str) -> WebhookMatch {
        let api = &self.spec.api;
        // A webhook's name needs three parts.
        let group = if api.kind.group.is_empty() { "core" } else { &api.kind.group };
        let mut name = format!("{}.{group}.{NAME}", api.plural);
        let mut resource = api.plural.clone();
        if !subresource.is_empty() {
            name = format!("{subresource}.{name}");
            resource = format!("{resource}/{subresource}");
        }
        // The API server allows `*` only by itself.
        let versions = self.versions.iter().filter(|&&version| version == "*" || !self.versions.contains("*"));
        let rule = RuleWithOperations {
            api_groups: Some(vec![api.kind.group.to_string()]),
            api_versions: Some(versions.map(|&version| version.into()).collect()),
            resources: Some(vec![resource]),
            operations: Some(self.filters.keys().map(ToString::to_string).collect()),
            scope: Some(if api.namespaced { "Namespaced" } else { "Cluster" }.into()),
        };
        let conditions = self.match_conditions();
        WebhookMatch {
            name,
            rules: vec![rule],
            namespace_selector: self.spec.namespace().map(namespace_selector),
            object_selector: object_selector(&self.spec.labels),
            match_conditions: (!conditions.is_empty()).then_some(conditions),
        }
    }

    fn match_conditions(&self) -> Vec<MatchCondition> {
        let mut conditions = Vec::new();
        for (operation, filters) in &self.filters {
            let Some(mut expression) = cel::any_of(&simplify(filters), *operation) else { continue };
            if self.filters.len() > 1 {
                expression = format!("request.operation != '{operation}' || {expression}");
            }
            conditions.push(MatchCondition { name: operation.to_string().to_lowercase(), expression });
        }
        conditions
    }
}

fn namespace_selector(name: &str) -> LabelSelector {
    let labels = [("kubernetes.io/metadata.name".into(), name.into())];
    LabelSelector { match_labels: Some(labels.into()), match_expressions: None }
}

fn object_selector(selector: &Selector) -> Option<LabelSelector> {
    let expressions = selector.0.iter().map(|requirement| {
        let operator = match (&requirement.values, requirement.negated) {
            (None, false) => "Exists",
            (None, true) => "DoesNotExist",
            (Some(_), false) => "In",
            (Some(_), true) => "NotIn",
        };
        LabelSelectorRequirement {
            key: requirement.key.clone(),
            operator: operator.into(),
            values: requirement.values.clone(),
        }
    });
    (!selector.0.is_empty())
        .then(|| LabelSelector { match_expressions: Some(expressions.collect()), match_labels: None })
}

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
        rules: Some(matched.rules),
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
