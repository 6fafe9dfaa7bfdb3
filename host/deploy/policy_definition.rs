//! The CustomResourceDefinition of `Policy` objects.

use serde_json::{Value, json};

use crate::policy::kinds::OWN_GROUP;

pub(crate) fn policy_definition() -> Value {
    let column = |name, path, priority| json!({"name": name, "type": "string", "jsonPath": path, "priority": priority});
    let schema = json!({
        "type": "object",
        "description": "An instance of a WebAssembly policy, which every replica of Plimsoll runs.",
        "required": ["spec"],
        "properties": {"spec": spec(), "status": status()},
    });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        // Deleting the definition would delete every object.
        "metadata": {"name": format!("policies.{OWN_GROUP}"), "annotations": {"helm.sh/resource-policy": "keep"}},
        "spec": {
            "group": OWN_GROUP,
            "scope": "Cluster",
            "names": {"kind": "Policy", "plural": "policies", "singular": "policy", "categories": ["plimsoll"]},
            "versions": [{
                "name": "v1",
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "schema": {"openAPIV3Schema": schema},
                "additionalPrinterColumns": [
                    column("Mode", ".status.replicas[0].mode", 0),
                    column("Enforcing", ".status.enforcing", 0),
                    column("Ready", ".status.conditions[0].status", 0),
                    column("Reason", ".status.conditions[0].reason", 0),
                    {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
                    column("Message", ".status.conditions[0].message", 1),
                ],
            }],
        },
    })
}

fn field(of_type: &str, description: &str) -> Value {
    json!({"type": of_type, "description": description})
}

fn list(description: &str) -> Value {
    json!({"type": "array", "items": {"type": "string"}, "description": description})
}

fn choice(values: &[&str], description: &str) -> Value {
    json!({"type": "string", "enum": values, "description": description})
}

fn spec() -> Value {
    let matching = json!({
        "kinds": list("Only these kinds, such as Deployment or Certificate.cert-manager.io. * matches anything."),
        "namespaces": list("Only these namespaces. * matches anything."),
        "excludedNamespaces": list("Not these namespaces. * matches anything."),
        "namespaceSelector": field("string", "Only namespaces with these labels, as kubectl -l takes them."),
        "labelSelector": field("string", "Only objects with these labels, as kubectl -l takes them."),
        "includeSystemNamespaces": field("boolean", "Also review requests in kube-system and Plimsoll's namespace."),
    });
    json!({
        "type": "object",
        "properties": {
            "module": field("string", "The component: oci://HOST/REPOSITORY:TAG or oci://HOST/REPOSITORY@sha256:DIGEST."),
            "policy": field("string", "In place of a module, the name of a policy that Plimsoll has loaded."),
            "mode": choice(&["enforce", "warn", "off"], "By default the mode in Plimsoll's configuration."),
            "onFailure": choice(&["allow", "deny"], "What admission answers when the policy fails or cannot decide."),
            "mutate": field("boolean", "Apply the policy's verified fixes to the object under review."),
            "mutateServiceAccounts": field("boolean", "Also to the writes of service accounts, but for its own operator."),
            "match": {"type": "object", "description": "The objects that it judges and reviews.", "properties": matching},
            "parameters": {
                "type": "object",
                "description": "The policy's parameters, which it validates when it loads.",
                "x-kubernetes-preserve-unknown-fields": true,
            },
        },
    })
}

fn status() -> Value {
    let replica = json!({
        "name": field("string", "The replica's pod."),
        "observedGeneration": field("integer", "The generation of the spec that it last tried to run."),
        "expires": field("string", "When the entry is dropped, unless the replica renews it."),
        "policy": field("string", "The name that the running component gives itself."),
        "version": field("string", "The version that the running component gives itself."),
        "digest": field("string", "The digest of the running component."),
        "mode": field("string", "The mode that it runs in."),
        "loaded": field("boolean", "Some version of it runs."),
        "upToDate": field("boolean", "That is the version that the spec and its module name now."),
        "registered": field("boolean", "The API server sends it every request that it reviews."),
        "synced": field("boolean", "It can read every kind that it needs."),
        "enforcing": field("boolean", "It is loaded, registered and synced, and can deny or mutate."),
        "reasons": list("What is wrong."),
    });
    let mut condition = json!({"observedGeneration": {"type": "integer"}}).as_object().cloned().unwrap_or_default();
    let texts = ["type", "status", "reason", "message", "lastTransitionTime"];
    condition.extend(texts.map(|name| (name.into(), json!({"type": "string"}))));
    json!({
        "type": "object",
        "properties": {
            "enforcing": field("string", "How many of the replicas enforce it."),
            "conditions": {"type": "array", "items": {"type": "object", "properties": condition}},
            "replicas": {"type": "array", "items": {"type": "object", "properties": replica}},
        },
    })
}
