//! The least that `serve` must be allowed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use super::NAME;
use crate::policy::{Requirements, manifest::Usage};

const GROUP: &str = "rbac.authorization.k8s.io";

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Rule {
    api_groups: [String; 1],
    resources: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource_names: Option<[&'static str; 1]>,
    verbs: &'static [&'static str],
}

#[derive(Debug, Serialize)]
pub(super) struct Namespaced {
    namespace: String,
    rules: Vec<Rule>,
}

impl Rule {
    fn new(group: &str, resource: &str, verbs: &'static [&'static str]) -> Self {
        Self { api_groups: [group.into()], resources: vec![resource.into()], resource_names: None, verbs }
    }

    fn only_ours(self) -> Self {
        Self { resource_names: Some([NAME]), ..self }
    }
}

/// What the policies read, across the cluster and in single namespaces.
pub(super) fn reads<'a>(
    wanted: &Requirements,
    usages: impl Iterator<Item = &'a Usage>,
) -> (Vec<Rule>, Vec<Namespaced>) {
    let fresh: BTreeSet<_> = usages.filter(|usage| usage.read_fresh).map(|usage| &usage.api.kind).collect();
    let mut places = BTreeMap::<_, Vec<Rule>>::new();
    for (kind, wanted) in &wanted.kinds {
        let verbs: &[_] = match (fresh.contains(kind), wanted.needs_list) {
            (true, true) => &["get", "list", "watch"],
            (true, false) => &["get", "list"],
            (false, _) => &["list", "watch"],
        };
        let rule = Rule::new(&kind.group, &wanted.api.plural, verbs);
        let rules = places.entry(wanted.namespace.as_deref().filter(|_| wanted.api.namespaced)).or_default();
        match rules.iter_mut().find(|like| (&like.api_groups, like.verbs) == (&rule.api_groups, verbs)) {
            Some(like) => like.resources.extend(rule.resources),
            None => rules.push(rule),
        }
    }
    let cluster = places.remove(&None).unwrap_or_default();
    let namespaced = |(namespace, rules): (Option<&str>, _)| Some(Namespaced { namespace: namespace?.into(), rules });
    (cluster, places.into_iter().filter_map(namespaced).collect())
}

/// The roles and bindings for those reads and for the audit's own writes.
pub(super) fn objects(cluster: &[Rule], namespaces: &[Namespaced], home: &str) -> Vec<Value> {
    let own = [
        Rule::new("admissionregistration.k8s.io", "validatingwebhookconfigurations", &["get"]).only_ours(),
        // Server-side apply creates by name, so unlike the Lease's this `create` can be held to one.
        Rule::new("openreports.io", "clusterreports", &["get", "create", "patch"]).only_ours(),
    ];
    let lease = |verbs| Rule::new("coordination.k8s.io", "leases", verbs);
    // Events about cluster-scoped objects belong in `default`.
    let mut roles = BTreeMap::from([("default", Vec::new())]);
    roles.insert(home, vec![lease(&["create"]), lease(&["get", "update"]).only_ours()]);
    for Namespaced { namespace, rules } in namespaces {
        roles.entry(namespace).or_default().extend_from_slice(rules);
    }
    let roles = roles.into_iter().flat_map(|(namespace, mut rules)| {
        rules.push(Rule::new("", "events", &["create"]));
        grant("Role", &json!({"name": NAME, "namespace": namespace}), &rules, home)
    });
    grant("ClusterRole", &json!({"name": NAME}), &[cluster, &own].concat(), home).into_iter().chain(roles).collect()
}

fn grant(kind: &str, metadata: &Value, rules: &[Rule], home: &str) -> [Value; 2] {
    let version = format!("{GROUP}/v1");
    let binding = json!({
        "apiVersion": version,
        "kind": format!("{kind}Binding"),
        "metadata": metadata,
        "roleRef": {"apiGroup": GROUP, "kind": kind, "name": NAME},
        "subjects": [{"kind": "ServiceAccount", "name": NAME, "namespace": home}],
    });
    [json!({"apiVersion": version, "kind": kind, "metadata": metadata, "rules": rules}), binding]
}
