//! Reads a `Policy` object's spec. `deploy/policy_definition.rs` describes its fields.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{
    common::{json, selector::Selector},
    model::{ApiResource, GroupKind, Object},
    policy::{
        config::{Instance, Match, Mode, OnFailure, ParameterValue},
        kinds::OWN_GROUP,
    },
};

pub(super) const VERSION: &str = "v1";

pub(in crate::service) fn resource() -> ApiResource {
    ApiResource {
        versions: vec![VERSION.into()],
        ..ApiResource::new(GroupKind::new(OWN_GROUP, "Policy"), "policies", false)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Spec {
    module: Option<String>,
    policy: Option<String>,
    mode: Option<Mode>,
    on_failure: Option<OnFailure>,
    mutate: Option<bool>,
    mutate_service_accounts: Option<bool>,
    #[serde(rename = "match")]
    matching: Option<MatchSpec>,
    #[serde(default)]
    parameters: BTreeMap<String, ParameterValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct MatchSpec {
    kinds: Option<Vec<String>>,
    namespaces: Option<Vec<String>>,
    excluded_namespaces: Vec<String>,
    namespace_selector: Selector,
    label_selector: Selector,
    include_system_namespaces: bool,
}

/// The instance that an object asks for, and its module. With a module, the instance's `policy` may be empty.
pub(super) fn parse(object: &Object) -> Result<(Instance, Option<String>), String> {
    let mut text = serde_json::Deserializer::from_str(json::pointer(&object.json, "/spec").unwrap_or("{}"));
    let spec: Spec = serde_path_to_error::deserialize(&mut text)
        .map_err(|error| format!("`spec.{}`: {}", error.path(), json::error_message(error.inner())))?;
    match (&spec.module, &spec.policy) {
        (None, None) => return Err("its spec needs a `module`, or the name of a loaded `policy`".into()),
        (Some(module), _) if !module.starts_with("oci://") => {
            return Err("`spec.module` must start with `oci://`".into());
        }
        _ => {}
    }
    let matching = spec.matching.map(|matching| Match {
        kinds: matching.kinds,
        namespaces: matching.namespaces,
        excluded_namespaces: matching.excluded_namespaces,
        namespace_selector: matching.namespace_selector,
        label_selector: matching.label_selector,
        include_system_namespaces: matching.include_system_namespaces,
    });
    let instance = Instance {
        name: object.key.name.to_string(),
        policy: spec.policy.unwrap_or_default(),
        mode: spec.mode,
        on_failure: spec.on_failure,
        mutate: spec.mutate,
        mutate_service_accounts: spec.mutate_service_accounts,
        matching,
        parameters: spec.parameters,
        source: None,
    };
    Ok((instance, spec.module))
}

pub(super) fn generation(object: &Object) -> i64 {
    json::pointer(&object.json, "/metadata/generation").and_then(|number| number.parse().ok()).unwrap_or_default()
}
