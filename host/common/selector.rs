//! Label selectors.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A label selector, as `kubectl -l` writes it. An empty one matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Selector(pub Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Requirement {
    pub key: String,
    /// `None` asks only whether the label is there.
    pub values: Option<Vec<String>>,
    pub negated: bool,
}

impl Selector {
    /// `label` gives the value of an object's label.
    pub fn matches<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.0.iter().all(|Requirement { key, values, negated }| {
            let is_allowed =
                |value: &str| values.as_ref().is_none_or(|values| values.iter().any(|allowed| allowed == value));
            label(key).is_some_and(is_allowed) != *negated
        })
    }
}

impl Requirement {
    /// Parses `key`, `!key`, `key=value`, `key!=value`, `key in (a,b)` or `key notin (a,b)`.
    fn parse(term: &str) -> Option<Self> {
        if let Some(key) = term.strip_prefix('!') {
            return Self::new(key, None, true);
        }
        let key_end = term.find(|c: char| c.is_whitespace() || "!=(".contains(c)).unwrap_or(term.len());
        let (key, rest) = term.split_at(key_end);
        let rest = rest.trim();
        if rest.is_empty() {
            Self::new(key, None, false)
        } else if let Some(value) = rest.strip_prefix("!=") {
            Self::new(key, Some(value), true)
        } else if let Some(value) = rest.strip_prefix("==").or(rest.strip_prefix('=')) {
            Self::new(key, Some(value), false)
        } else {
            let (operator, values) = rest.strip_suffix(')')?.split_once('(')?;
            match operator.trim() {
                "in" => Self::new(key, Some(values), false),
                "notin" => Self::new(key, Some(values), true),
                _ => None,
            }
        }
    }

    /// `values` are separated by commas. `None` if a word has a character that labels do not allow.
    fn new(key: &str, values: Option<&str>, negated: bool) -> Option<Self> {
        let values: Option<Vec<String>> = values.map(|list| list.split(',').map(|value| value.trim().into()).collect());
        let is_plain = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
        let is_valid = !key.is_empty() && is_plain(key) && values.iter().flatten().all(|value| is_plain(value));
        if is_valid { Some(Self { key: key.into(), values, negated }) } else { None }
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut in_set = false;
        let between_terms = |c| {
            in_set = c == '(' || (in_set && c != ')');
            c == ',' && !in_set
        };
        let terms = text.split(between_terms).map(str::trim).filter(|term| !term.is_empty());
        let requirements = terms.map(Requirement::parse).collect::<Option<_>>();
        requirements.map(Self).ok_or_else(|| format!("`{text}` is not a label selector"))
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Requirement { key, values, negated }) in self.0.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match (values, negated) {
                (None, false) => write!(f, "{key}"),
                (None, true) => write!(f, "!{key}"),
                (Some(values), false) => write!(f, "{key} in ({})", values.join(",")),
                (Some(values), true) => write!(f, "{key} notin ({})", values.join(",")),
            }?;
        }
        Ok(())
    }
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Selector> for String {
    fn from(selector: Selector) -> Self {
        selector.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_kubernetes_does() {
        let label = |key: &str| match key {
            "a/role" => Some("master"),
            "bare" => Some(""),
            _ => None,
        };
        let matches = |text: &str| {
            let selector: Selector = text.parse().unwrap();
            assert_eq!(selector.to_string().parse(), Ok(selector.clone()));
            selector.matches(label)
        };
        for text in
            ["", "a/role = master", "a/role==master,bare", "bare=", "x!=1", "!x", "a/role in (x, master),x notin (1)"]
        {
            assert!(matches(text), "{text}");
        }
        for text in ["x", "!bare", "a/role != master", "a/role notin (master)", "x in (1),bare"] {
            assert!(!matches(text), "{text}");
        }
        for text in ["a in b", "=b", "a b", "!a=b", "a=b&c"] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }
}
