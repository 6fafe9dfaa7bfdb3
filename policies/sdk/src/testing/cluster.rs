use std::collections::BTreeMap;

use serde_json::Value;

use crate::{Api, Cause, Policy, Reference, Unknown, context::Host, meta::escape, object::Raw, usage::Role};

const ALWAYS_SEEN: [&str; 5] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace", "/metadata/uid"];

/// Plays the host's part in lookups.
pub(super) struct Cluster {
    pub policy: Policy,
    pub objects: BTreeMap<Reference, Value>,
    pub known: BTreeMap<String, Result<(), Cause>>,
    pub parameters: BTreeMap<String, String>,
    pub excerpts: bool,
    pub live: bool,
    pub covered: bool,
}

impl Cluster {
    pub fn new(policy: Policy) -> Self {
        let (objects, known, parameters) = Default::default();
        Self { policy, objects, known, parameters, excerpts: false, live: false, covered: false }
    }

    pub fn store(&mut self, object: Value) -> Option<Value> {
        let reference = reference(&object);
        self.known.entry(reference.kind.clone()).or_insert(Ok(()));
        self.objects.insert(reference, object)
    }

    pub fn view(&self, object: &Value) -> Raw {
        let reference = reference(object);
        let usage = self.policy.usages.iter().find(|usage| usage.api.is_kind_of(&reference));
        let mut seen = object.clone();
        if let Some(fields) = usage.and_then(|usage| self.policy.fields(&usage.api)) {
            let paths = fields.iter().chain(&ALWAYS_SEEN).map(|field| field.split('/').skip(1).collect());
            keep(&mut seen, &paths.collect::<Vec<Vec<_>>>().iter().map(Vec::as_slice).collect::<Vec<_>>());
        }
        let proposal = !self.excerpts && object.pointer("/metadata/resourceVersion").is_none();
        Raw { reference, json: seen.to_string(), proposal, excerpt: self.excerpts, fresh: false }
    }
}

impl Host for Cluster {
    fn get(&self, api: &Api, namespace: Option<&str>, name: &str, fresh: bool) -> Result<Option<Raw>, Unknown> {
        Ok(self.select(api, namespace, "", fresh)?.into_iter().find(|object| object.reference.name == name))
    }

    fn select(&self, api: &Api, namespace: Option<&str>, labels: &str, fresh: bool) -> Result<Vec<Raw>, Unknown> {
        let allows = |role: &Role| match role {
            Role::ReadFresh => fresh,
            Role::Read | Role::Survey | Role::Judge(_) => !fresh,
            _ => false,
        };
        let declared = self.policy.usages.iter().any(|usage| usage.api.same_kind(api) && allows(&usage.role));
        assert!(declared, "the policy did not declare this lookup of {}", api.kind);
        let known = self.known.get(api.kind).copied().unwrap_or(Err(Cause::NotCollected));
        known.map_err(|cause| Unknown { cause, message: format!("{} is unknown: {cause:?}", api.kind) })?;
        let selected = self.objects.iter().filter(|(reference, object)| {
            api.is_kind_of(reference)
                && namespace.is_none_or(|wanted| reference.namespace.as_deref().is_none_or(|own| own == wanted))
                && matches(api.labels.unwrap_or_default(), object)
                && matches(labels, object)
        });
        Ok(selected.map(|(_, object)| Raw { fresh: fresh && self.live, ..self.view(object) }).collect())
    }

    fn select_by_condition(
        &self,
        api: &Api,
        namespace: Option<&str>,
        any: &[(&str, &str)],
    ) -> Result<Vec<Raw>, Unknown> {
        let has_one = |raw: &Raw| {
            let object: Value = serde_json::from_str(&raw.json).unwrap_or_default();
            let mut conditions = object.pointer("/status/conditions").and_then(Value::as_array).into_iter().flatten();
            conditions.any(|it| any.iter().any(|(r#type, status)| it["type"] == *r#type && it["status"] == *status))
        };
        Ok(self.select(api, namespace, "", false)?.into_iter().filter(has_one).collect())
    }

    fn parameter(&self, name: &str) -> Option<String> {
        let declared = self.policy.parameters.iter().find(|parameter| parameter.name == name);
        assert!(declared.is_some(), "the policy did not declare the parameter {name}");
        self.parameters.get(name).cloned().or(declared?.default.map(Into::into))
    }

    fn is_covered(&self, _rule: &str) -> bool {
        self.covered
    }

    fn log(&self, line: &str) {
        eprintln!("{line}");
    }
}

pub(super) fn reference(object: &Value) -> Reference {
    let text = |path| object.pointer(path).and_then(Value::as_str).map(str::to_owned);
    Reference {
        api_version: text("/apiVersion").unwrap_or_default(),
        kind: text("/kind").unwrap_or_default(),
        namespace: text("/metadata/namespace"),
        name: text("/metadata/name").unwrap_or_default(),
    }
}

/// Drops what lies on none of the paths.
fn keep(value: &mut Value, paths: &[&[&str]]) {
    if paths.iter().any(|path| path.is_empty()) {
        return;
    }
    let below = |step: &str| -> Vec<&[&str]> {
        let steps = paths.iter().filter_map(|path| path.split_first());
        steps.filter(|(first, _)| ["*", step].contains(first)).map(|(_, rest)| rest).collect()
    };
    match value {
        Value::Object(fields) => fields.retain(|key, field| {
            let paths = below(&escape(key));
            keep(field, &paths);
            !paths.is_empty()
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| keep(item, &below("*"))),
        _ => {}
    }
}

fn matches(selector: &str, object: &Value) -> bool {
    let label = |key: &str| object.pointer(&format!("/metadata/labels/{}", escape(key.trim()))).and_then(Value::as_str);
    let is_in = |key, set: &str| set.split([',', '(', ')']).any(|value| label(key) == Some(value.trim()));
    let mut depth = 0;
    let between_terms = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    selector.split(between_terms).map(str::trim).filter(|term| !term.is_empty()).all(|term| {
        if let Some((key, set)) = term.split_once(" notin ").or(term.split_once("!=")) {
            !is_in(key, set)
        } else if let Some((key, set)) = term.split_once(" in ").or(term.split_once("==")).or(term.split_once('=')) {
            is_in(key, set)
        } else {
            term.strip_prefix('!').map_or(label(term).is_some(), |key| label(key).is_none())
        }
    })
}
