//! Makes an object of JSON that may lack its type or its name.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::{
    common::json,
    input::types::Command,
    model::{Digest, Object},
    policy::{Interest, Requirements},
};

pub(super) struct ObjectBuilder<'a> {
    json: Cow<'a, str>,
    pub excerpt: bool,
}

impl<'a> ObjectBuilder<'a> {
    pub fn new(json: &'a str) -> Self {
        Self { json: json.into(), excerpt: false }
    }

    fn field(&self, pointer: &str) -> Option<String> {
        json::pointer(&self.json, pointer).map(json::text).filter(|text| !text.is_empty()).map(Into::into)
    }

    pub fn kind(&self) -> Option<String> {
        self.field("/kind")
    }

    pub fn api_version(&self) -> Option<String> {
        self.field("/apiVersion")
    }

    /// It has no kind, and yet starts at the top of an object.
    pub fn is_partial(&self) -> bool {
        let mut keys = json::members(&self.json).map(|(key, _)| json::text(key)).peekable();
        keys.peek().is_some()
            && keys.all(|key| matches!(&*key, "apiVersion" | "metadata" | "spec" | "status"))
            && ["/spec", "/status"]
                .iter()
                .any(|key| json::pointer(&self.json, key).is_some_and(|it| it.starts_with('{')))
    }

    /// Supplies whichever of the two is missing.
    pub fn assume_type(&mut self, api_version: &str, kind: &str) {
        if self.kind().is_none_or(|own| own == kind) {
            self.assume(&["kind"], kind);
            self.assume(&["apiVersion"], api_version);
        }
    }

    /// Takes what an excerpt leaves out from the command that printed it.
    pub fn complete_from(&mut self, command: Option<&Command>, requirements: &Requirements) {
        let asked = command.and_then(|command| command.api(requirements));
        let api = match self.kind() {
            Some(kind) => requirements.resources(Interest::Proposals).find(|api| *api.kind.name == *kind),
            None => asked.filter(|_| self.is_partial() || self.field("/metadata/name").is_some()),
        };
        let command = command.filter(|_| asked == api);
        let name = command.and_then(|command| command.name.as_deref());
        let Some(api) = api.filter(|_| name.is_some() || self.field("/metadata/name").is_some()) else { return };
        self.excerpt = true;
        self.assume_type(&api.assumed_version(), &api.kind.name);
        if let Some(name) = name {
            self.assume(&["metadata", "name"], name);
        }
        let namespace = command.and_then(|command| command.namespace.as_deref()).filter(|_| api.namespaced);
        if let Some(namespace) = namespace {
            self.assume(&["metadata", "namespace"], namespace);
        }
    }

    fn assume(&mut self, path: &[&str], value: &str) {
        let pointer: String = path.iter().flat_map(|key| ["/", key]).collect();
        if self.field(&pointer).is_none()
            && let Ok(mut tree) = json::parse(&self.json)
            && let Some(slot) = path.iter().try_fold(&mut tree, |parent, key| member(parent, key))
        {
            *slot = value.into();
            self.json = tree.to_string().into();
        }
    }

    /// The trimmed object, if it is wanted. With `masks`, it is from a tool that hides values.
    pub fn finish(mut self, requirements: &Requirements, masks: bool) -> Result<Option<Object>, String> {
        if self.excerpt
            && let Ok(mut tree) = json::parse(&self.json)
        {
            drop_unknown(&mut tree);
            self.json = tree.to_string().into();
        }
        Ok(requirements.trim(self.whole()?).map(|object| {
            let excerpt = self.excerpt || masks && !object.proposal && is_masked(&object.json);
            Object { excerpt, proposal: object.proposal && !excerpt, ..object }
        }))
    }

    /// The object with all its fields.
    pub fn whole(&self) -> Result<Object, String> {
        match Object::from_compact_json(&self.json) {
            Ok(mut object) => {
                // Objects that share a `generateName` are not versions of one, so each gets a suffix, as in a cluster.
                if json::pointer(&self.json, "/metadata/name").is_none_or(|name| matches!(name, "null" | "\"\"")) {
                    let digest = format!("{:x}", Digest::of(self.json.as_bytes()));
                    object.key.name = format!("{}{digest:.8}", object.key.name).into();
                }
                Ok(Object { excerpt: self.excerpt, ..object })
            }
            // The parser's own words would quote the value.
            Err(crate::model::ObjectError::Malformed(_)) => {
                Err("the object's `apiVersion`, `kind`, `metadata` or labels have the wrong type".into())
            }
            Err(error) => Err(error.to_string()),
        }
    }
}

fn member<'a>(parent: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    if parent.is_null() {
        *parent = Map::new().into();
    }
    Some(parent.as_object_mut()?.entry(key).or_insert(Value::Null))
}

/// In an excerpt, a key whose value was cut away and a placeholder such as `<time>` both stand for the unknown.
fn drop_unknown(value: &mut Value) {
    let is_placeholder = |text: &str| text.starts_with('<') && text.ends_with('>') && text.len() < 64;
    let is_known = |value: &Value| !value.is_null() && !value.as_str().is_some_and(is_placeholder);
    match value {
        Value::Object(members) => {
            members.retain(|key, value| key == "name" && !value.is_null() || is_known(value));
            members.values_mut().for_each(drop_unknown);
        }
        Value::Array(items) => {
            items.retain(is_known);
            items.iter_mut().for_each(drop_unknown);
        }
        _ => {}
    }
}

/// Insights overwrites a value with as many `x` as it had letters, and replaces a part of `spec` by null.
fn is_masked(json: &str) -> bool {
    json.contains(r#":"xxxx"#)
        || json::members(json::pointer(json, "/spec").unwrap_or_default()).any(|it| it.1 == "null")
}
