//! The least that `serve` must be allowed.

use std::collections::BTreeMap;

use k8s_openapi::{
    Resource,
    api::rbac::v1::{ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding, RoleRef, Subject},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::endpoint::{Features, NAME, metadata};
use crate::policy::{PolicySet, kinds::OWN_GROUP};

#[derive(Debug, Serialize)]
pub(super) struct NamespaceRules {
    namespace: String,
    rules: Vec<PolicyRule>,
}

/// What the policies read, across the cluster and in single namespaces.
pub(super) fn read_rules(policies: &PolicySet) -> (Vec<PolicyRule>, Vec<NamespaceRules>) {
    let mut cluster = Vec::new();
    let mut by_namespace = BTreeMap::<&str, Vec<PolicyRule>>::new();
    for (kind, spec) in &policies.requirements.kinds {
        let usages = || policies.enabled.iter().filter_map(|policy| policy.view(kind)).map(|view| &view.usage);
        let rules = match spec.namespace() {
            Some(namespace) => by_namespace.entry(namespace).or_default(),
            None => &mut cluster,
        };
        let names: Vec<_> = usages().flat_map(|usage| &usage.fresh_names).cloned().collect();
        if !names.is_empty() {
            rules.push(PolicyRule { resource_names: Some(names), ..rule(&kind.group, &spec.api.plural, &["get"]) });
        }
        // At admission a Namespace that is not in the cache is read afresh.
        let needs_get = usages().any(|usage| usage.read_fresh) || kind.is_namespace() && spec.needs_list;
        let verbs: &[&str] = match (needs_get, spec.needs_list) {
            (true, true) => &["get", "list", "watch"],
            (true, false) => &["get", "list"],
            (false, true) => &["list", "watch"],
            (false, false) => continue,
        };
        let new = rule(&kind.group, &spec.api.plural, verbs);
        match rules.iter_mut().find(|rule| rule.api_groups == new.api_groups && rule.verbs == new.verbs) {
            Some(rule) => rule.resources.get_or_insert_default().push(spec.api.plural.clone()),
            None => rules.push(new),
        }
    }
    let namespaces = by_namespace.into_iter().map(|(name, rules)| NamespaceRules { namespace: name.into(), rules });
    (cluster, namespaces.collect())
}

/// The roles and bindings for those reads, and for the audit's own writes.
pub(super) fn objects(
    cluster: &[PolicyRule],
    namespaces: &[NamespaceRules],
    own_namespace: &str,
    features: Features,
) -> Vec<Value> {
    let account = Subject {
        kind: "ServiceAccount".into(),
        name: NAME.into(),
        namespace: Some(own_namespace.into()),
        api_group: None,
    };
    let subjects = Some(vec![account]);

    let cluster_rules = [cluster, &own_rules(features)].concat();
    let mut objects = vec![
        json!(ClusterRole { metadata: metadata(None), rules: Some(cluster_rules), aggregation_rule: None }),
        json!(findings_reader()),
        json!(ClusterRoleBinding {
            metadata: metadata(None),
            role_ref: role_ref::<ClusterRole>(),
            subjects: subjects.clone()
        }),
    ];

    // These roles allow Events too, for an administrator who withholds that right across the cluster.
    let mut by_namespace = BTreeMap::from([("default", Vec::new())]);
    let lease = |verbs| rule("coordination.k8s.io", "leases", verbs);
    by_namespace.insert(own_namespace, vec![lease(&["create"]), own_object(lease(&["get", "update"]))]);
    for NamespaceRules { namespace, rules } in namespaces {
        by_namespace.entry(namespace).or_default().extend_from_slice(rules);
    }
    for (namespace, mut rules) in by_namespace {
        rules.push(rule("", "events", &["create"]));
        let metadata = metadata(Some(namespace));
        objects.push(json!(Role { metadata: metadata.clone(), rules: Some(rules) }));
        objects.push(json!(RoleBinding { metadata, role_ref: role_ref::<Role>(), subjects: subjects.clone() }));
    }
    objects
}

/// A role for whoever may read the route `/findings`. It is bound to nobody.
fn findings_reader() -> ClusterRole {
    let rule = PolicyRule {
        non_resource_urls: Some(vec!["/findings".into()]),
        verbs: vec!["get".into()],
        ..PolicyRule::default()
    };
    let metadata = ObjectMeta { name: Some(format!("{NAME}-findings-reader")), ..ObjectMeta::default() };
    ClusterRole { metadata, rules: Some(vec![rule]), aggregation_rule: None }
}

/// What the service needs across the cluster, whatever its policies.
fn own_rules(features: Features) -> Vec<PolicyRule> {
    let registration_verbs: &[&str] = if features.manages_registration { &["get", "update"] } else { &["get"] };
    let registration = |resource| own_object(rule("admissionregistration.k8s.io", resource, registration_verbs));
    let mut rules = vec![
        registration("validatingwebhookconfigurations"),
        registration("mutatingwebhookconfigurations"),
        // Server-side apply creates by name, so unlike the Lease's this `create` can be held to one object.
        own_object(rule("openreports.io", "clusterreports", &["get", "create", "patch"])),
        // An Event is in the namespace of the object that it is about.
        rule("", "events", &["create"]),
        // These two tell who may read `/findings`.
        rule("authentication.k8s.io", "tokenreviews", &["create"]),
        rule("authorization.k8s.io", "subjectaccessreviews", &["create"]),
    ];
    if features.policy_objects {
        rules
            .extend([rule(OWN_GROUP, "policies", &["list", "watch"]), rule(OWN_GROUP, "policies/status", &["update"])]);
    }
    rules
}

fn rule(group: &str, resource: &str, verbs: &[&str]) -> PolicyRule {
    PolicyRule {
        api_groups: Some(vec![group.into()]),
        resources: Some(vec![resource.into()]),
        verbs: verbs.iter().map(|&verb| verb.into()).collect(),
        ..PolicyRule::default()
    }
}

/// Narrows a rule to the installation's own object.
fn own_object(rule: PolicyRule) -> PolicyRule {
    PolicyRule { resource_names: Some(vec![NAME.into()]), ..rule }
}

fn role_ref<R: Resource>() -> RoleRef {
    RoleRef { api_group: R::GROUP.into(), kind: R::KIND.into(), name: NAME.into() }
}
