//! One webhook for each resource or subresource that a policy reviews.
//!
//! The gate filters requests again, so a webhook may match too much, and must never match too little.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{NAME, Site, cel, clauses};
use crate::{
    common::filter::Filter,
    model::Operation,
    policy::{
        WatchSpec,
        manifest::{Admit, Usage},
    },
};

const TIMEOUT_SECONDS: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Validate,
    Mutate,
}

/// What the policies want of one resource or subresource.
#[derive(Default)]
struct Interest<'a> {
    usages: Vec<&'a Usage>,
    filters: BTreeMap<Operation, Vec<Filter>>,
}

/// The fields of each webhook that choose its requests.
pub(super) fn matching<'a>(usages: impl Iterator<Item = &'a Usage>, phase: Phase) -> Vec<Value> {
    let mut interests = BTreeMap::<_, Interest>::new();
    for usage in usages {
        for Admit { subresource, operations, filter } in &usage.admit {
            // A delete has no object to mutate.
            for operation in operations.iter().filter(|it| phase == Phase::Validate || **it != Operation::Delete) {
                let interest = interests.entry((usage.api.qualified_name(), subresource)).or_default();
                interest.usages.push(usage);
                interest.filters.entry(*operation).or_default().push(filter.clone());
            }
        }
    }
    interests.into_iter().filter_map(|((_, subresource), interest)| interest.webhook(subresource)).collect()
}

impl Interest<'_> {
    fn webhook(self, subresource: &str) -> Option<Value> {
        let scopes = self.usages.iter().map(|usage| WatchSpec::of(usage));
        let WatchSpec { api, namespace, labels, .. } = scopes.reduce(|mut all, one| {
            all.merge(&one);
            all
        })?;
        let versions: BTreeSet<_> = if self.usages.iter().any(|usage| usage.api.versions.is_empty()) {
            ["*"].into()
        } else {
            self.usages.iter().flat_map(|usage| &usage.api.versions).map(String::as_str).collect()
        };
        let joined =
            |parts: &[&str], by| parts.iter().filter(|it| !it.is_empty()).copied().collect::<Vec<_>>().join(by);
        let in_namespace = namespace
            .filter(|_| api.namespaced)
            .map(|name| json!({"matchLabels": {"kubernetes.io/metadata.name": name}}));
        let requirements = labels.0.iter().map(|it| match (&it.values, it.negated) {
            (None, false) => json!({"key": it.key, "operator": "Exists"}),
            (None, true) => json!({"key": it.key, "operator": "DoesNotExist"}),
            (Some(values), false) => json!({"key": it.key, "operator": "In", "values": values}),
            (Some(values), true) => json!({"key": it.key, "operator": "NotIn", "values": values}),
        });
        let with_labels = (!labels.0.is_empty()).then(|| json!({"matchExpressions": requirements.collect::<Value>()}));
        let conditions = self.filters.iter().filter_map(|(operation, filters)| {
            let name = json!(operation).as_str()?.to_owned();
            let wanted = cel::any_of(&clauses::simplified(filters), *operation)?;
            let expression = match self.filters.len() {
                1 => wanted,
                _ => format!("request.operation != '{name}' || {wanted}"),
            };
            Some(json!({"name": name.to_lowercase(), "expression": expression}))
        });
        let conditions: Vec<_> = conditions.collect();
        // A webhook's name needs three parts.
        let group = if api.kind.group.is_empty() { "core" } else { &api.kind.group };
        Some(without_nulls(json!({
            "name": joined(&[subresource, &api.plural, group, NAME], "."),
            "rules": [{
                "apiGroups": [api.kind.group],
                "apiVersions": versions,
                "resources": [joined(&[&api.plural, subresource], "/")],
                "operations": self.filters.keys().collect::<Vec<_>>(),
                "scope": if api.namespaced { "Namespaced" } else { "Cluster" },
            }],
            "namespaceSelector": in_namespace,
            "objectSelector": with_labels,
            "matchConditions": (!conditions.is_empty()).then_some(conditions),
        })))
    }
}

/// Completes the webhooks with how to call the gate. There is no configuration if there are none.
pub(super) fn configuration(matching: &[Value], phase: Phase, site: &Site) -> Option<Value> {
    let (kind, path) = match phase {
        Phase::Validate => ("ValidatingWebhookConfiguration", "/validate"),
        Phase::Mutate => ("MutatingWebhookConfiguration", "/mutate"),
    };
    let client = without_nulls(json!({
        "url": site.url.as_ref().map(|url| format!("{url}{path}")),
        "service": site.url.is_none().then(|| json!({"name": NAME, "namespace": site.namespace, "path": path})),
        "caBundle": site.ca_bundle,
    }));
    let calling = json!({
        "clientConfig": client,
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "failurePolicy": "Ignore",
        "timeoutSeconds": TIMEOUT_SECONDS,
    });
    let complete = |webhook: &Value| {
        let mut webhook = webhook.clone();
        json_patch::merge(&mut webhook, &calling);
        webhook
    };
    let injected = site.url.is_none() && site.ca_bundle.is_none();
    let annotations = injected.then(|| json!({"service.beta.openshift.io/inject-cabundle": "true"}));
    (!matching.is_empty()).then(|| {
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": kind,
            "metadata": without_nulls(json!({"name": NAME, "annotations": annotations})),
            "webhooks": matching.iter().map(complete).collect::<Value>(),
        })
    })
}

fn without_nulls(mut value: Value) -> Value {
    if let Value::Object(fields) = &mut value {
        fields.retain(|_, field| !field.is_null());
    }
    value
}
