//! A set's spec outside its config, as the API server stores it.

use serde_json::{Value, json};

use crate::{
    config::{
        self,
        schema::{Fields, group, int32, list, map, raw, text, texts},
    },
    json::Json,
    kinds::paths::{CONFIG, MACHINE_TYPE},
    provider::FieldError,
    release::OperatorRelease,
};

const HOOK: Fields = &[text("name"), text("owner")];

const MACHINE_SPEC: Fields = &[
    group(
        "metadata",
        &[
            text("name"),
            text("generateName"),
            text("namespace"),
            map("labels"),
            map("annotations"),
            raw("ownerReferences"),
        ],
    ),
    group("lifecycleHooks", &[list("preDrain", HOOK), list("preTerminate", HOOK)]),
    list("taints", &[text("key"), text("value"), text("effect"), text("timeAdded")]),
    text("providerID").optional(),
    text("authoritativeAPI").since(19),
];

const TEMPLATE: Fields =
    &[raw("failureDomains"), group("metadata", &[map("labels"), map("annotations")]), group("spec", MACHINE_SPEC)];

/// A set's fields, without its config.
pub(super) const FIELDS: Fields = &[group(
    "spec",
    &[
        text("machineNamePrefix").since(19),
        text("state"),
        int32("replicas").optional(),
        group("strategy", &[text("type")]),
        group(
            "selector",
            &[map("matchLabels"), list("matchExpressions", &[text("key"), text("operator"), texts("values")])],
        ),
        group("template", &[text("machineType"), group(MACHINE_TYPE, TEMPLATE)]),
    ],
)];

/// Decodes a set without its config, and applies the CRD's defaults.
pub(crate) fn decode(set: &Value, release: &OperatorRelease) -> Result<Value, FieldError> {
    let mut set = json!({"spec": set.at("/spec")});
    set.unset(CONFIG.trim_end_matches("/value"));
    let decoded = config::decode(&set, FIELDS, release).map_err(|error| FieldError::in_set(error.path, error.cause))?;
    let mut set = decoded.value;
    let defaults = [
        ("/spec/replicas", json!(3)),
        ("/spec/state", json!("Inactive")),
        ("/spec/strategy/type", json!("RollingUpdate")),
    ];
    for (path, default) in defaults {
        if !set.has(path) {
            set.put(path, default);
        }
    }
    Ok(set)
}
