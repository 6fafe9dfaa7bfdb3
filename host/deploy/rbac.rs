//! The least that `serve` must be allowed.

use std::collections::BTreeMap;

use k8s_openapi::{
    Resource,
    api::rbac::v1::{ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding, RoleRef, Subject},
};
use serde::Serialize;
use serde_json::{Value, json};

use super::endpoint::{NAME, metadata};
use crate::policy::PolicySet;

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
        let verbs: &[&str] = match (usages().any(|usage| usage.read_fresh), spec.needs_list) {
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
pub(super) fn objects(cluster: &[PolicyRule], namespaces: &[NamespaceRules], own_namespace: &str) -> Vec<Value> {
    let account = Subject {
        kind: "ServiceAccount".into(),
        name: NAME.into(),
        namespace: Some(own_namespace.into()),
        api_group: None,
    };
    let subjects = Some(vec![account]);

    let mut cluster_rules = cluster.to_vec();
    cluster_rules.push(own_object(rule("admissionregistration.k8s.io", "validatingwebhookconfigurations", &["get"])));
    // Server-side apply creates by name, so unlike the Lease's this `create` can be held to one object.
    cluster_rules.push(own_object(rule("openreports.io", "clusterreports", &["get", "create", "patch"])));
    let mut objects = vec![
        json!(ClusterRole { metadata: metadata(None), rules: Some(cluster_rules), aggregation_rule: None }),
        json!(ClusterRoleBinding {
            metadata: metadata(None),
            role_ref: role_ref::<ClusterRole>(),
            subjects: subjects.clone()
        }),
    ];

    // Events about cluster-scoped objects belong in `default`.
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
