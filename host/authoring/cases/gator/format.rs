//! A `suite.yaml`, and its assertions.

use std::{fs, path::Path};

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::yaml;

#[derive(Deserialize)]
pub(super) struct GatorSuite {
    pub tests: Vec<Test>,
    #[serde(default)]
    pub skip: bool,
}

/// Paths are relative to the suite.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Test {
    #[serde(default)]
    pub name: String,
    pub template: String,
    pub constraint: String,
    pub expansion: Option<String>,
    #[serde(default)]
    pub cases: Vec<Case>,
    /// The Constraint is expected to be refused.
    #[serde(default)]
    pub invalid: bool,
    #[serde(default)]
    pub skip: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Case {
    #[serde(default)]
    pub name: String,
    pub object: String,
    #[serde(default)]
    pub inventory: Vec<String>,
    pub assertions: Vec<Assertion>,
    #[serde(default)]
    pub skip: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Assertion {
    #[serde(default)]
    violations: Count,
    /// Only the violations whose messages match this count.
    message: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(try_from = "Value")]
enum Count {
    #[default]
    AtLeastOne,
    Exactly(u64),
}

impl TryFrom<Value> for Count {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            _ if value == true || value == "yes" => Ok(Self::AtLeastOne),
            _ if value == false || value == "no" => Ok(Self::Exactly(0)),
            _ => value.as_u64().map(Self::Exactly).ok_or("expected `yes`, `no` or a number"),
        }
    }
}

impl Assertion {
    /// Fails with what was expected instead.
    pub fn check(&self, messages: &[String]) -> Result<(), String> {
        let pattern = self.message.as_deref().unwrap_or_default();
        let regex = Regex::new(pattern).map_err(|error| format!("`message` is not a regular expression: {error}"))?;
        let found = messages.iter().filter(|message| regex.is_match(message)).count() as u64;
        let expected = match self.violations {
            Count::AtLeastOne if found == 0 => "at least 1".into(),
            Count::Exactly(count) if count != found => count.to_string(),
            _ => return Ok(()),
        };
        let matching = if pattern.is_empty() { String::new() } else { format!(" that match `{pattern}`") };
        Err(format!("violations{matching}: expected {expected}, found {found}"))
    }
}

/// Whether a file is a suite of gator's, rather than one of Plimsoll's cases or an input.
pub(in crate::authoring::cases) fn is_suite(path: &Path) -> bool {
    let Ok(bytes) = fs::read(path) else { return false };
    let names_group = |line: &str| line.starts_with("apiVersion:") && line.contains("test.gatekeeper.sh/");
    yaml::decode(&bytes).is_ok_and(|text| text.lines().any(names_group))
}
