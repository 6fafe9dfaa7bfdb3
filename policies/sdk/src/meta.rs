//! The parts that most Kubernetes objects share.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Time;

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

/// Spells a key, such as an annotation's, as one step of a JSON Pointer.
pub fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Quotes a word for a shell, so that a name from the input stays text in a suggested command.
pub fn quote(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@,+".contains(c);
    if !word.is_empty() && word.chars().all(plain) { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_quoted_word_cannot_end_its_quotes() {
        assert_eq!(super::quote("master-0"), "master-0");
        assert_eq!(super::quote("a'; rm $x"), r"'a'\''; rm $x'");
    }
}
