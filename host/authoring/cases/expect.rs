//! Compares what the policies said with what a case expects. An extra result fails the case, as a missing one does.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::Value;

use super::{failure::Failure, matching::unmatched};
use crate::model::{Finding, Severity, Undecided};

/// A map of these, or the word `clean`.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub(super) struct Expect {
    pub denied: bool,
    findings: Vec<ExpectedFinding>,
    undecided: Vec<ExpectedUndecided>,
}

/// A key that is left out is not compared.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a finding, with `rule` and `object`")]
struct ExpectedFinding {
    rule: String,
    object: String,
    path: Option<String>,
    severity: Option<Severity>,
    /// A substring of the message.
    message: Option<String>,
    /// A subset of the finding's data.
    data: Option<Value>,
    fix: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with `rule`, `object` or `reason`")]
struct ExpectedUndecided {
    rule: Option<String>,
    object: Option<String>,
    /// A substring of the reason.
    reason: Option<String>,
}

impl Expect {
    /// The failures' pointers are relative to the `expect`.
    pub fn mismatches(&self, findings: &[Finding], undecided: &[Undecided]) -> Vec<Failure> {
        let mut failures = self.finding_mismatches(findings);
        failures.extend(self.undecided_mismatches(undecided));
        failures
    }

    fn finding_mismatches(&self, findings: &[Finding]) -> Vec<Failure> {
        let mut failures = Vec::new();
        let mut left = unmatched(&self.findings, findings, ExpectedFinding::matches);
        for (index, expected) in left.expected {
            // A finding of the same rule and object is shown as one difference, rather than as missing and extra.
            let near_miss = left.actual.iter().position(|finding| expected.has_rule_and_object_of(finding));
            let near_miss = near_miss.map(|position| left.actual.remove(position));
            let difference = near_miss.and_then(|finding| expected.first_difference(finding));
            let (key, difference) = difference.unwrap_or(("rule", "was not found".into()));
            let message = format!("`{}` on {} {difference}", expected.rule, expected.object);
            failures.push(Failure::new(format!("/findings/{index}/{key}"), message));
        }
        for Finding { rule, object, path, message, .. } in left.actual {
            let path = path.as_ref().map(|path| format!(" at `{path}`")).unwrap_or_default();
            failures.push(Failure::new("", format!("`{rule}` on {object}{path} was not expected: {message}")));
        }
        failures
    }

    fn undecided_mismatches(&self, undecided: &[Undecided]) -> Vec<Failure> {
        let mut failures = Vec::new();
        let left = unmatched(&self.undecided, undecided, ExpectedUndecided::matches);
        for (index, _) in left.expected {
            failures.push(Failure::new(format!("/undecided/{index}"), "no such verdict is undecided"));
        }
        for Undecided { policy, rule, object, reason, .. } in left.actual {
            let name = rule.as_ref().unwrap_or(policy);
            let object = object.as_ref().map(|object| format!(" on {object}")).unwrap_or_default();
            failures.push(Failure::new("", format!("`{name}`{object} is undecided, which was not expected: {reason}")));
        }
        failures
    }
}

impl ExpectedFinding {
    fn matches(&self, finding: &Finding) -> bool {
        self.has_rule_and_object_of(finding) && self.first_difference(finding).is_none()
    }

    fn has_rule_and_object_of(&self, finding: &Finding) -> bool {
        self.rule == finding.rule && self.object == finding.object.to_string()
    }

    /// The first optional key that a finding does not meet, and what the finding has instead.
    fn first_difference(&self, finding: &Finding) -> Option<(&'static str, String)> {
        if self.path.is_some() && self.path != finding.path {
            let actual = finding.path.as_ref().map_or("has no path".into(), |path| format!("has the path `{path}`"));
            return Some(("path", actual));
        }
        if self.severity.is_some_and(|severity| severity != finding.severity) {
            return Some(("severity", format!("has the severity `{}`", finding.severity)));
        }
        if self.message.as_ref().is_some_and(|part| !finding.message.contains(part)) {
            return Some(("message", format!("says: {}", finding.message)));
        }
        if self.data.as_ref().is_some_and(|part| !includes(&finding.data, part)) {
            return Some(("data", format!("has the data `{}`", finding.data)));
        }
        let actual = match (self.fix, finding.fix.is_some(), finding.proposes_fix) {
            (Some(false), true, _) => "has a fix",
            (Some(true) | None, false, true) => "proposes a fix that does not clear it, or makes something worse",
            (Some(true), false, false) => "has no fix",
            _ => return None,
        };
        Some(("fix", actual.into()))
    }
}

impl ExpectedUndecided {
    fn matches(&self, undecided: &Undecided) -> bool {
        (self.rule.is_none() || self.rule == undecided.rule)
            && (self.object.is_none() || self.object == undecided.object.as_ref().map(ToString::to_string))
            && self.reason.as_ref().is_none_or(|part| undecided.reason.contains(part))
    }
}

/// Maps may have more keys, at any depth. Lists must have the same length.
fn includes(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, part)| includes(whole.get(key).unwrap_or(&Value::Null), part))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| includes(whole, part))
        }
        _ => whole == part,
    }
}

/// An untagged enum would do, but would lose the place of a misspelt key.
impl<'de> Deserialize<'de> for Expect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct CleanOrMap;

        impl<'de> Visitor<'de> for CleanOrMap {
            type Value = Expect;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("`clean`, or a map with `findings`, `undecided` or `denied`")
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<Expect, E> {
                match word {
                    "clean" => Ok(Expect::default()),
                    _ => Err(E::invalid_value(de::Unexpected::Str(word), &self)),
                }
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Expect, A::Error> {
                Expect::deserialize(MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_any(CleanOrMap)
    }
}
