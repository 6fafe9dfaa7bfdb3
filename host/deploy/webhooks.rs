//! One webhook for each resource or subresource that a policy reviews, and one for the kinds that only wildcards do.
//!
//! The host filters requests again, so a webhook may match too much, and must never match too little.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::{
    api::admissionregistration::v1::{MatchCondition, RuleWithOperations},
    apimachinery::pkg::apis::meta::v1::LabelSelector,
};
use serde::{Deserialize, Serialize};

use super::{cel, selection::Selection, simplify::simplify};
use crate::{
    common::filter::Filter,
    model::{ApiResource, CONNECTIONS, GroupKind, Operation, Phase},
    policy::{ConfiguredPolicy, KindView, kinds::AnyKind, manifest::Admit},
};

/// The name of the webhook that has no rules, and holds what all the others share.
pub(crate) const TEMPLATE: &str = "template.webhook.plimsoll";

/// The fields of a webhook that choose its requests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WebhookMatch {
    pub name: String,
    pub rules: Vec<RuleWithOperations>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<LabelSelector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object_selector: Option<LabelSelector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub match_conditions: Option<Vec<MatchCondition>>,
}

/// A webhook, and the policies that it is for.
pub(crate) struct NeededWebhook<'a> {
    pub webhook: WebhookMatch,
    pub policies: BTreeSet<&'a str>,
}

/// One policy's wish for some requests.
struct Wish<'a> {
    policy: &'a ConfiguredPolicy,
    view: &'a KindView,
    admit: &'a Admit,
    operation: Operation,
}

/// All that the policies review of one resource or subresource.
struct Reviewed<'a> {
    api: &'a ApiResource,
    /// More than one only if a match names a kind whose guessed plural is another's.
    kinds: BTreeSet<&'a GroupKind>,
    subresource: &'a str,
    selection: Selection,
    /// Unlike a watch, a webhook must match every version that any policy names. With none, it matches all.
    versions: BTreeSet<&'a str>,
    filters: BTreeMap<Operation, Vec<Filter>>,
    policies: BTreeSet<&'a str>,
}

pub(crate) fn needed<'a>(
    policies: impl IntoIterator<Item = &'a ConfiguredPolicy>,
    phase: Phase,
) -> Vec<NeededWebhook<'a>> {
    let policies: Vec<_> = policies.into_iter().filter(|policy| phase == Phase::Validate || policy.mutates).collect();
    let mut by_resource = BTreeMap::<(String, &str), Reviewed>::new();
    for wish in policies.iter().flat_map(|policy| policy.views().flat_map(|view| wishes(policy, view, phase))) {
        let api = &wish.view.usage.api;
        let key = (api.qualified_name(), wish.admit.subresource.as_str());
        let reviewed = by_resource.entry(key).or_insert_with(|| Reviewed::new(&wish));
        reviewed.kinds.insert(&api.kind);
        reviewed.add(&wish);
    }

    // A kind with a webhook of its own gets the wildcards' requests through that, so that none is sent twice.
    let mut of_any_kind: Option<Reviewed> = None;
    let mut wildcards = Vec::new();
    for policy in &policies {
        let Some((view, kinds)) = policy.wildcard().zip(policy.any_kind.as_ref()) else { continue };
        for wish in wishes(policy, view, phase) {
            let own_webhooks = by_resource
                .values_mut()
                .filter(|own| own.subresource.is_empty() && own.kinds.iter().any(|kind| kinds.includes(kind)));
            own_webhooks.for_each(|own| own.add(&wish));
            of_any_kind.get_or_insert_with(|| Reviewed::new(&wish)).add(&wish);
            wildcards.push(kinds);
        }
    }
    let taken: Vec<_> = by_resource
        .values()
        .filter(|own| own.subresource.is_empty())
        .flat_map(|own| own.kinds.iter().copied())
        .collect();
    let of_any_kind = of_any_kind.map(|reviewed| reviewed.webhook(&wildcards, &taken));
    by_resource.values().map(|reviewed| reviewed.webhook(&[], &[])).chain(of_any_kind).collect()
}

fn wishes<'a>(policy: &'a ConfiguredPolicy, view: &'a KindView, phase: Phase) -> impl Iterator<Item = Wish<'a>> {
    let all =
        view.usage.admit.iter().flat_map(move |admit| {
            admit.operations.iter().map(move |&operation| Wish { policy, view, admit, operation })
        });
    all.filter(move |wish| phase == Phase::Validate || wish.admit.can_mutate(wish.operation))
}

impl<'a> Reviewed<'a> {
    fn new(&Wish { policy, view, admit, .. }: &Wish<'a>) -> Self {
        Self {
            api: &view.usage.api,
            kinds: BTreeSet::new(),
            subresource: &admit.subresource,
            selection: Selection::of(policy, view, &admit.subresource),
            versions: BTreeSet::new(),
            filters: BTreeMap::new(),
            policies: BTreeSet::new(),
        }
    }

    fn add(&mut self, &Wish { policy, view, admit, operation }: &Wish<'a>) {
        self.selection.widen(&Selection::of(policy, view, &admit.subresource));
        self.versions.extend(view.usage.api.versions.iter().map(String::as_str));
        let filters = self.filters.entry(operation).or_default();
        if !filters.contains(&admit.filter) {
            filters.push(admit.filter.clone());
        }
        self.policies.insert(&policy.name);
    }

    /// For a wildcard, `kinds` says what it stands for, and `taken` what other webhooks send.
    fn webhook(&self, kinds: &[&AnyKind], taken: &[&GroupKind]) -> NeededWebhook<'a> {
        let mut conditions = self.filter_conditions();
        let mut add = |name: &str, expression| conditions.push(MatchCondition { name: name.into(), expression });
        if self.api.kind.is_any() {
            add("spared", cel::is_not_spared(taken));
            cel::has_kind_among(kinds).into_iter().for_each(|expression| add("kinds", expression));
        } else if self.is_guessed() {
            add("kinds", self.kinds.iter().map(|kind| cel::has_kind(kind)).collect::<Vec<_>>().join(" || "));
        }
        self.selection.namespace_condition().into_iter().for_each(|expression| add("namespaces", expression));
        let webhook = WebhookMatch {
            name: self.name(),
            rules: vec![self.rule()],
            namespace_selector: self.selection.namespace_selector(),
            object_selector: self.selection.object_selector(),
            match_conditions: (!conditions.is_empty()).then_some(conditions),
        };
        NeededWebhook { webhook, policies: self.policies.clone() }
    }

    fn is_guessed(&self) -> bool {
        self.api.is_guessed || self.kinds.len() > 1
    }

    /// A webhook's name needs three parts.
    fn name(&self) -> String {
        let (plural, group) = match self.api.group() {
            "*" => ("any", "kind"),
            "" => (self.api.plural(), "core"),
            group => (self.api.plural(), group),
        };
        format!("{}.{plural}.{group}.plimsoll", self.subresource).trim_start_matches('.').into()
    }

    fn rule(&self) -> RuleWithOperations {
        // A wrong guess of the plural would send nothing, so a condition names the kind instead.
        let plural = if self.is_guessed() { "*" } else { self.api.plural() };
        // The API server converts any other version to one that is named, so no policy misses a request by that.
        let versions = self.versions.iter().chain(self.versions.is_empty().then_some(&"*"));
        let scope = self
            .api
            .known_scope()
            .filter(|_| !self.is_guessed())
            .map_or("*", |is_namespaced| if is_namespaced { "Namespaced" } else { "Cluster" });
        RuleWithOperations {
            api_groups: Some(vec![self.api.group().into()]),
            api_versions: Some(versions.map(|&version| version.into()).collect()),
            resources: Some(vec![format!("{plural}/{}", self.subresource).trim_end_matches('/').into()]),
            operations: Some(self.filters.keys().map(|&operation| self.spelling(operation)).collect()),
            scope: Some(scope.into()),
        }
    }

    fn spelling(&self, operation: Operation) -> String {
        let is_connection = operation == Operation::Create && CONNECTIONS.contains(&self.subresource);
        if is_connection { "CONNECT".into() } else { operation.to_string() }
    }

    fn filter_conditions(&self) -> Vec<MatchCondition> {
        let mut conditions = Vec::new();
        for (&operation, filters) in &self.filters {
            let Some(mut expression) = cel::any_of(&simplify(filters), operation) else { continue };
            let operation = self.spelling(operation);
            if self.filters.len() > 1 {
                expression = format!("{}{operation}' || {expression}", cel::UNLESS_OPERATION);
            }
            conditions.push(MatchCondition { name: operation.to_lowercase(), expression });
        }
        conditions
    }
}
