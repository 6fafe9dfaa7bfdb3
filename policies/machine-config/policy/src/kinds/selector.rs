//! Label selectors, read once and matched against thousands of Nodes.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
    match_labels: BTreeMap<String, String>,
    match_expressions: Vec<Expression>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Expression {
    key: String,
    operator: String,
    values: Vec<String>,
}

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    /// The API server stores any operator, with or without values. Only the controllers find them wrong.
    pub fn is_valid(&self) -> bool {
        self.match_expressions.iter().all(|expression| match &*expression.operator {
            "In" | "NotIn" => !expression.values.is_empty(),
            "Exists" | "DoesNotExist" => expression.values.is_empty(),
            _ => false,
        })
    }

    /// `label` gives the value of an object's label. To this operator, an empty selector selects nothing.
    pub fn matches<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        let holds = |Expression { key, operator, values }: &Expression| {
            let is_listed = label(key).is_some_and(|found| values.iter().any(|value| value == found));
            match &**operator {
                "In" => is_listed,
                "NotIn" => !is_listed,
                "Exists" => label(key).is_some(),
                _ => label(key).is_none(),
            }
        };
        !self.is_empty()
            && self.is_valid()
            && self.match_labels.iter().all(|(key, value)| label(key) == Some(value))
            && self.match_expressions.iter().all(holds)
    }

    /// A selector for the host that finds at least what this one matches: a label that every match has, or else the
    /// empty selector. `None` if nothing can match.
    pub fn superset(&self) -> Option<&str> {
        if self.is_empty() || !self.is_valid() {
            return None;
        }
        let required =
            self.match_expressions.iter().filter(|expression| matches!(&*expression.operator, "In" | "Exists"));
        let mut keys = self.match_labels.keys().chain(required.map(|expression| &expression.key));
        let is_label = |key: &&String| key.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
        Some(keys.find(is_label).map_or("", String::as_str))
    }
}
