//! The parts that most Kubernetes objects share.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::common::release::Version;
use crate::{
    common::{
        json,
        selector::{Requirement, Selector},
        text::quote_for_shell,
    },
    resource::{Api, Resource},
    time::Time,
};

/// An object's `metadata`. Fields that the policy did not declare are empty.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are Kubernetes' own")]
pub struct Metadata {
    pub uid: Option<String>,
    pub resource_version: Option<String>,
    pub generation: Option<i64>,
    pub creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

impl Metadata {
    /// A label's value.
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    /// An annotation's value.
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }
}

/// A Namespace, with its labels and annotations. See [`Context::namespace`](crate::Context::namespace).
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Namespace {
    /// Its labels and annotations.
    pub metadata: Metadata,
}

impl Resource for Namespace {
    const API: Api = Api::cluster("", "Namespace", "namespaces").fields(&["/metadata/labels", "/metadata/annotations"]);
}

/// A label selector, read from `matchLabels` and `matchExpressions` or from text as `kubectl -l` takes it. It displays
/// as that text, for [`Context::select`](crate::Context::select). An empty one selects everything.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct LabelSelector(Selector);

impl LabelSelector {
    /// Whether it selects an object with these labels.
    pub fn matches(&self, labels: &BTreeMap<String, String>) -> bool {
        self.0.matches(|key| labels.get(key).map(String::as_str))
    }

    /// The keys of the labels that it tests.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.0.iter().map(|requirement| &*requirement.key)
    }
}

impl TryFrom<Value> for LabelSelector {
    type Error = String;

    /// A misspelt key would select everything, so it is refused.
    fn try_from(value: Value) -> Result<Self, String> {
        match &value {
            Value::String(text) => text.parse().map(Self),
            Value::Object(parts) if parts.keys().all(|key| key == "matchLabels" || key == "matchExpressions") => {
                parse_selector(&value).map(Self).ok_or_else(|| "a label selector has an unknown operator".into())
            }
            _ => Err("expected a label selector: text, or `matchLabels` and `matchExpressions`".into()),
        }
    }
}

impl fmt::Display for LabelSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An entry of `status.conditions`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are Kubernetes' own")]
pub struct Condition {
    pub r#type: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    pub last_transition_time: Option<Time>,
    pub observed_generation: Option<i64>,
}

impl Condition {
    /// Its status is `True`.
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    /// Its status is `False`, which is not the same as not being `True`.
    pub fn is_false(&self) -> bool {
        self.status == "False"
    }
}

/// A list of conditions.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Conditions(pub Vec<Condition>);

impl Conditions {
    /// The first condition of a type.
    pub fn get(&self, r#type: &str) -> Option<&Condition> {
        self.find(r#type).map(|(_, condition)| condition)
    }

    /// The first condition of a type, with the index that a path to it needs.
    pub fn find(&self, r#type: &str) -> Option<(usize, &Condition)> {
        self.0.iter().enumerate().find(|(_, condition)| condition.r#type == r#type)
    }

    /// The condition is there and `True`.
    pub fn is_true(&self, r#type: &str) -> bool {
        self.get(r#type).is_some_and(Condition::is_true)
    }

    /// The condition is there and `False`.
    pub fn is_false(&self, r#type: &str) -> bool {
        self.get(r#type).is_some_and(Condition::is_false)
    }
}

/// Escapes a key, such as an annotation's, to be one segment of a JSON Pointer.
pub fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The keys and indexes in a JSON Pointer, unescaped.
pub fn segments(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    json::segments(pointer)
}

/// Quotes a word for a shell, so that a name from the input stays text in a suggested command.
pub fn quote(word: &str) -> String {
    quote_for_shell(word).into_owned()
}

/// Whether a selector with `matchLabels` and `matchExpressions` selects an object with these labels. An empty or null
/// selector selects everything, and one with an unknown operator nothing.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    parse_selector(selector).is_some_and(|selector| selector.matches(|key| labels.get(key)?.as_str()))
}

fn parse_selector(selector: &Value) -> Option<Selector> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut requirements = Vec::new();
    for (key, value) in selector["matchLabels"].as_object().into_iter().flatten() {
        requirements.push(Requirement { key: key.clone(), values: Some(vec![text(value)]), negated: false });
    }
    for expression in selector["matchExpressions"].as_array().into_iter().flatten() {
        let values = expression["values"].as_array().into_iter().flatten().map(text).collect();
        let (values, negated) = match expression["operator"].as_str()? {
            "In" => (Some(values), false),
            "NotIn" => (Some(values), true),
            "Exists" => (None, false),
            "DoesNotExist" => (None, true),
            _ => return None,
        };
        requirements.push(Requirement { key: text(&expression["key"]), values, negated });
    }
    Some(Selector(requirements))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_quoted_word_cannot_end_its_quotes() {
        assert_eq!(quote("master-0"), "master-0");
        assert_eq!(quote("a'; rm $x"), r"'a'\''; rm $x'");
    }

    #[test]
    fn a_label_selector_is_read_from_either_form_and_a_misspelt_one_is_not() {
        let read = |value| LabelSelector::deserialize(value);
        let selector = read(json!({"matchLabels": {"tier": "web"}})).unwrap();
        assert_eq!(read(json!(selector.to_string())).unwrap(), selector);
        assert!(selector.matches(&[("tier".into(), "web".into())].into()) && !selector.matches(&BTreeMap::new()));
        assert!(read(json!({"tier": "web"})).is_err());
    }

    #[test]
    fn a_selector_needs_all_its_labels_and_expressions() {
        let labels = json!({"role": "master", "zone": "a"});
        let holds = |key: &str, operator: &str, values: &[&str]| {
            let expression = json!({"key": key, "operator": operator, "values": values});
            selects(&json!({"matchLabels": {"role": "master"}, "matchExpressions": [expression]}), &labels)
        };
        assert!(holds("zone", "In", &["a", "b"]) && !holds("zone", "In", &["b"]) && !holds("rack", "In", &["a"]));
        assert!(holds("rack", "NotIn", &["a"]) && !holds("zone", "NotIn", &["a"]));
        assert!(holds("zone", "Exists", &[]) && holds("rack", "DoesNotExist", &[]) && !holds("zone", "Near", &["a"]));
        assert!(selects(&Value::Null, &labels) && !selects(&json!({"matchLabels": {"role": "worker"}}), &labels));
    }
}
