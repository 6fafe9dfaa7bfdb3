//! A budget's label selector, and how two of them relate.

use std::{collections::BTreeMap, fmt};

use serde::Deserialize;

/// An object's `metadata.labels`.
pub type Labels = BTreeMap<String, String>;

/// A label selector. An empty one selects everything, and it prints as `kubectl -l` takes it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Written")]
pub struct Selector {
    requirements: Vec<Requirement>,
    is_valid: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Requirement {
    key: String,
    /// `None` asks only whether the label is there.
    values: Option<Vec<String>>,
    negated: bool,
}

impl Selector {
    /// The API server would accept its operators and its characters.
    pub fn is_valid(&self) -> bool {
        self.is_valid
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.requirements.is_empty()
    }

    /// Whether it selects an object with these labels.
    pub fn matches(&self, labels: &Labels) -> bool {
        self.requirements.iter().all(|own| own.admits(labels.get(&own.key).map(String::as_str)))
    }

    /// False only if no object can match both.
    pub fn may_overlap(&self, other: &Self) -> bool {
        !self.requirements.iter().any(|own| other.requirements.iter().any(|theirs| own.excludes(theirs)))
    }

    /// True only if every object that matches this one matches the other.
    pub fn implies(&self, other: &Self) -> bool {
        other.requirements.iter().all(|theirs| self.requirements.iter().any(|own| own.implies(theirs)))
    }
}

impl Requirement {
    fn admits(&self, value: Option<&str>) -> bool {
        let is_named = |value: &str| self.values.as_ref().is_none_or(|values| values.iter().any(|own| own == value));
        value.is_some_and(is_named) != self.negated
    }

    fn excludes(&self, other: &Self) -> bool {
        self.key == other.key && self.samples(other).all(|value| !(self.admits(value) && other.admits(value)))
    }

    fn implies(&self, other: &Self) -> bool {
        self.key == other.key && self.samples(other).all(|value| !self.admits(value) || other.admits(value))
    }

    /// Every state of the label that the two can tell apart: each value named, any other value, and no label.
    fn samples<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Option<&'a str>> {
        const NO_VALID_VALUE: &str = "?";
        let named = self.values.iter().chain(&other.values).flatten();
        named.map(|value| Some(value.as_str())).chain([Some(NO_VALID_VALUE), None])
    }

    fn is_valid(&self) -> bool {
        let is_plain = |word: &String| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
        let has_valid_values =
            self.values.as_ref().is_none_or(|values| !values.is_empty() && values.iter().all(is_plain));
        !self.key.is_empty() && is_plain(&self.key) && has_valid_values
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Requirement { key, values, negated }) in self.requirements.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match (values.as_deref(), negated) {
                (None, false) => write!(f, "{key}"),
                (None, true) => write!(f, "!{key}"),
                (Some([value]), false) => write!(f, "{key}={value}"),
                (Some(values), false) => write!(f, "{key} in ({})", values.join(",")),
                (Some(values), true) => write!(f, "{key} notin ({})", values.join(",")),
            }?;
        }
        Ok(())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written {
    match_labels: Labels,
    match_expressions: Vec<Expression>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Expression {
    key: String,
    operator: String,
    values: Vec<String>,
}

impl From<Written> for Selector {
    fn from(written: Written) -> Self {
        let equality = |(key, value)| Requirement { key, values: Some(vec![value]), negated: false };
        let mut requirements: Vec<_> = written.match_labels.into_iter().map(equality).collect();
        let mut has_known_operators = true;
        for Expression { key, operator, values } in written.match_expressions {
            match operator.as_str() {
                "In" => requirements.push(Requirement { key, values: Some(values), negated: false }),
                "NotIn" => requirements.push(Requirement { key, values: Some(values), negated: true }),
                "Exists" => requirements.push(Requirement { key, values: None, negated: false }),
                "DoesNotExist" => requirements.push(Requirement { key, values: None, negated: true }),
                _ => has_known_operators = false,
            }
        }
        Self { is_valid: has_known_operators && requirements.iter().all(Requirement::is_valid), requirements }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use plimsoll_sdk::meta::selects;
    use serde_json::{Value, json};

    use super::*;

    fn random_selector(rng: &mut Rng) -> Value {
        let count = rng.usize(..3);
        let expression = |_| {
            let operator = rng.choice(["In", "NotIn", "Exists", "DoesNotExist"]);
            let values = rng.choice([&["x"][..], &["y"], &["x", "y"], &[""]]);
            json!({"key": rng.choice(["a", "b"]), "operator": operator, "values": values})
        };
        json!({"matchExpressions": Vec::from_iter((0..count).map(expression))})
    }

    fn all_labels() -> Vec<Labels> {
        let states = [None, Some(""), Some("x"), Some("y"), Some("z")];
        let labels = |pairs: [(&str, Option<&str>); 2]| {
            pairs.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect()
        };
        states.iter().flat_map(|&a| states.map(|b| labels([("a", a), ("b", b)]))).collect()
    }

    #[test]
    fn relations_agree_with_trying_every_set_of_labels() {
        let (mut rng, all) = (Rng::with_seed(14), all_labels());
        for _ in 0..1000 {
            let written = [random_selector(&mut rng), random_selector(&mut rng)];
            let [one, other] = written.each_ref().map(|written| Selector::deserialize(written).unwrap());
            assert!(all.iter().all(|labels| one.matches(labels) == selects(&written[0], &json!(labels))), "{one}");

            let overlap = all.iter().any(|labels| one.matches(labels) && other.matches(labels));
            let implied = all.iter().all(|labels| !one.matches(labels) || other.matches(labels));
            assert!(one.may_overlap(&other) || !overlap, "{one} and {other}");
            assert!(!one.implies(&other) || implied, "{one} and {other}");
            if one.requirements.len() == 1 && other.requirements.len() == 1 {
                assert_eq!((one.may_overlap(&other), one.implies(&other)), (overlap, implied), "{one} and {other}");
            }
        }
    }

    #[test]
    fn what_the_api_server_refuses_is_invalid() {
        let is_valid = |written| Selector::deserialize(&written).unwrap().is_valid();
        assert!(is_valid(json!({"matchLabels": {"app.kubernetes.io/name": ""}})));
        assert!(!is_valid(json!({"matchLabels": {"app": "a,b"}})));
        assert!(!is_valid(json!({"matchExpressions": [{"key": "app", "operator": "Near"}]})));
        assert!(!is_valid(json!({"matchExpressions": [{"key": "app", "operator": "In"}]})));
    }
}
