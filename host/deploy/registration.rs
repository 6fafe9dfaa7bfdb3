//! A webhook configuration as the cluster holds it: what it fails to send, and how to bring it up to date.

use std::collections::BTreeMap;

use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    cel::UNLESS_OPERATION,
    selection::{implies, label_selector, requirements},
    webhooks::{TEMPLATE, WebhookMatch, needed},
};
use crate::{
    common::selector::Requirement,
    model::Phase,
    policy::{ConfiguredPolicy, PolicySet},
};

pub(crate) struct Registration {
    phase: Phase,
    /// The validating or mutating configuration, whose webhooks differ in nothing that matters here.
    object: Value,
    webhooks: Vec<WebhookMatch>,
    /// The template's namespace selector, by which an administrator leaves namespaces out on purpose.
    intended: Vec<Requirement>,
}

impl Registration {
    /// A null object stands for a configuration that does not exist.
    pub fn new(object: Value, phase: Phase) -> Self {
        let webhooks =
            object.get("webhooks").and_then(|list| Vec::<WebhookMatch>::deserialize(list).ok()).unwrap_or_default();
        let template = webhooks.iter().find(|webhook| webhook.name == TEMPLATE);
        let intended = requirements(template.and_then(|template| template.namespace_selector.as_ref())).0;
        Self { phase, object, webhooks, intended }
    }

    /// For each policy, the requests that it reviews and is not sure to be sent, such as "UPDATE of `pods/status`".
    pub fn gaps<'a>(&self, policies: &'a PolicySet) -> BTreeMap<&'a str, Vec<String>> {
        let mut gaps = BTreeMap::new();
        for shared in needed(enabled(policies), self.phase) {
            if self.unsent(&shared.webhook).is_empty() {
                continue;
            }
            // The webhook may be short only of what another policy wants.
            for name in shared.policies {
                let alone = needed(policies.get(name).map(|policy| &**policy), self.phase);
                let own = alone.iter().map(|own| &own.webhook).find(|own| own.name == shared.webhook.name);
                let unsent = self.unsent(own.unwrap_or(&shared.webhook));
                if !unsent.is_empty() {
                    gaps.entry(name).or_insert_with(Vec::new).extend(unsent);
                }
            }
        }
        gaps
    }

    fn unsent(&self, needed: &WebhookMatch) -> Vec<String> {
        let mut unsent = Vec::new();
        for rule in &needed.rules {
            let is_sent = |operation: &str| {
                let mut candidates =
                    self.webhooks.iter().filter(|own| own.rules.iter().any(|own| has_rule(own, rule, operation)));
                candidates.any(|own| self.has_selectors(own, needed) && has_conditions(own, needed, operation))
            };
            let operations = rule.operations.iter().flatten().filter(|operation| !is_sent(operation));
            unsent.extend(operations.map(|operation| format!("{operation} of `{}`", resource_name(rule))));
        }
        unsent
    }

    fn has_selectors(&self, own: &WebhookMatch, needed: &WebhookMatch) -> bool {
        let follow = |own: &[Requirement], given: &[Requirement]| {
            own.iter().all(|own| given.iter().any(|given| implies(given, own)))
        };
        let [own_objects, objects] = [own, needed].map(|webhook| requirements(webhook.object_selector.as_ref()).0);
        let [own_namespaces, namespaces] =
            [own, needed].map(|webhook| requirements(webhook.namespace_selector.as_ref()).0);
        follow(&own_objects, &objects) && follow(&own_namespaces, &[namespaces, self.intended.clone()].concat())
    }

    /// The configuration with the webhooks that the policies need, each a copy of the template. `None` if it has them.
    pub fn updated(&self, policies: &PolicySet) -> Result<Option<Value>, String> {
        let stored = self.object.get("webhooks").and_then(Value::as_array).map(Vec::as_slice).unwrap_or_default();
        let template = stored.iter().find(|webhook| webhook["name"] == TEMPLATE);
        let template =
            template.and_then(Value::as_object).ok_or_else(|| format!("it has no webhook `{TEMPLATE}` to copy"))?;
        let mut webhooks = vec![json!(template)];
        for mut needed in needed(enabled(policies), self.phase).into_iter().map(|needed| needed.webhook) {
            let namespaces = [requirements(needed.namespace_selector.as_ref()).0, self.intended.clone()].concat();
            needed.namespace_selector = label_selector(&namespaces);
            let mut webhook = template.clone();
            webhook.extend(json!(needed).as_object().cloned().unwrap_or_default());
            webhooks.push(webhook.into());
        }
        if webhooks == stored {
            return Ok(None);
        }
        let mut object = self.object.clone();
        object.get_mut("webhooks").into_iter().for_each(|stored| *stored = json!(webhooks));
        Ok(Some(object))
    }
}

fn enabled(policies: &PolicySet) -> impl Iterator<Item = &ConfiguredPolicy> {
    policies.enabled.iter().map(|policy| &**policy)
}

fn has_rule(own: &RuleWithOperations, needed: &RuleWithOperations, operation: &str) -> bool {
    let matches = |pattern: &str, name: &str| pattern == "*" || pattern == name;
    let has =
        |patterns: &Option<Vec<String>>, name: &str| patterns.iter().flatten().any(|pattern| matches(pattern, name));
    let has_resource = |wanted: &String| {
        let (resource, subresource) = wanted.split_once('/').unwrap_or((wanted, ""));
        let mut patterns =
            own.resources.iter().flatten().map(|pattern| pattern.split_once('/').unwrap_or((pattern, "")));
        patterns.any(|(resources, subresources)| matches(resources, resource) && matches(subresources, subresource))
    };
    // The API server converts a request to whichever version a rule names, so one that the policy reads will do.
    let mut versions = needed.api_versions.iter().flatten();
    has(&own.operations, operation)
        && versions.any(|version| version == "*" || has(&own.api_versions, version))
        && needed.api_groups.iter().flatten().all(|group| has(&own.api_groups, group))
        && needed.resources.iter().flatten().all(has_resource)
        && own.scope.as_deref().is_none_or(|scope| matches(scope, needed.scope.as_deref().unwrap_or("*")))
}

/// CEL is compared as text: each condition must have, among its alternatives, the whole of one that is needed.
fn has_conditions(own: &WebhookMatch, needed: &WebhookMatch, operation: &str) -> bool {
    let [own, needed] = [own, needed].map(|webhook| {
        let conditions = webhook.match_conditions.iter().flatten().filter_map(|condition| {
            match condition.expression.strip_prefix(UNLESS_OPERATION).and_then(|rest| rest.split_once("' || ")) {
                Some((about, expression)) => (about == operation).then_some(expression),
                None => Some(&condition.expression),
            }
        });
        conditions.map(|expression| format!(" || {expression} || ")).collect::<Vec<_>>()
    });
    own.iter().all(|own| needed.iter().any(|needed| own.contains(needed)))
}

fn resource_name(rule: &RuleWithOperations) -> String {
    let [group, resource] =
        [&rule.api_groups, &rule.resources].map(|names| names.clone().unwrap_or_default().join(","));
    let (plural, subresource) = resource.split_once('/').unwrap_or((&resource, ""));
    let qualified = format!("{plural}.{group}");
    format!("{}/{subresource}", qualified.trim_end_matches('.')).trim_end_matches('/').into()
}
