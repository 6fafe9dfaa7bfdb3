//! Holds what a policy said against what a case expects. Too much fails as surely as too little.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::Value;

use super::run::Fault;
use crate::model::{Finding, Severity, Undecided};

/// A map of these, or the word `clean`.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub(super) struct Expect {
    pub denied: bool,
    findings: Vec<ExpectedFinding>,
    undecided: Vec<ExpectedDoubt>,
}

/// What is left out is not compared.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a finding, with `rule` and `object`")]
struct ExpectedFinding {
    rule: String,
    object: String,
    path: Option<String>,
    severity: Option<Severity>,
    /// A part of it.
    message: Option<String>,
    /// Some of its keys.
    data: Option<Value>,
    fix: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with `rule`, `object` or `reason`")]
struct ExpectedDoubt {
    rule: Option<String>,
    object: Option<String>,
    /// A part of it.
    reason: Option<String>,
}

impl Expect {
    /// Each points below the `expect`.
    pub fn mismatches(&self, found: &[Finding], undecided: &[Undecided]) -> Vec<Fault> {
        let mut mismatches = Vec::new();
        let (missing, mut extra) = unpaired(&self.findings, found, |expected, it| expected.objection(it).is_none());
        for (index, expected) in missing {
            let nearest = extra.iter().position(|it| expected.names(it)).map(|index| extra.remove(index));
            let name = format!("`{}` on {}", expected.rule, expected.object);
            mismatches.push(match nearest.and_then(|nearest| expected.objection(nearest)) {
                Some((key, objection)) => (format!("/findings/{index}/{key}"), format!("{name} {objection}")),
                None => (format!("/findings/{index}/rule"), format!("{name} was not found")),
            });
        }
        mismatches.extend(extra.iter().map(|finding| {
            let path = finding.path.as_ref().map(|path| format!(" at `{path}`")).unwrap_or_default();
            let said = format!("`{}` on {}{path} was not expected: {}", finding.rule, finding.object, finding.message);
            (String::new(), said)
        }));

        let (missing, extra) = unpaired(&self.undecided, undecided, ExpectedDoubt::fits);
        mismatches.extend(
            missing.iter().map(|(index, _)| (format!("/undecided/{index}"), "no such verdict is undecided".into())),
        );
        mismatches.extend(extra.iter().map(|it| {
            let object = it.object.as_ref().map(|object| format!(" on {object}")).unwrap_or_default();
            let name = it.rule.as_ref().unwrap_or(&it.policy);
            (String::new(), format!("`{name}`{object} is undecided, which was not expected: {}", it.reason))
        }));
        mismatches
    }
}

impl ExpectedFinding {
    fn names(&self, finding: &Finding) -> bool {
        self.rule == finding.rule && self.object == finding.object.to_string()
    }

    /// The first key that a finding does not meet, and what it has instead.
    fn objection(&self, finding: &Finding) -> Option<(&'static str, String)> {
        Some(if !self.names(finding) {
            ("rule", "is another finding".into())
        } else if self.path.is_some() && self.path != finding.path {
            ("path", finding.path.as_ref().map_or("has no path".into(), |path| format!("has the path `{path}`")))
        } else if self.severity.is_some_and(|severity| severity != finding.severity) {
            ("severity", format!("has the severity `{}`", finding.severity))
        } else if self.message.as_ref().is_some_and(|part| !finding.message.contains(part)) {
            ("message", format!("says: {}", finding.message))
        } else if self.data.as_ref().is_some_and(|part| !includes(&finding.data, part)) {
            ("data", format!("has the data `{}`", finding.data))
        } else {
            let objection = match (self.fix, finding.fix.is_some(), finding.proposes_fix) {
                (Some(false), true, _) => "has a fix",
                (Some(true) | None, false, true) => "proposes a fix that does not clear it, or makes something worse",
                (Some(true), false, false) => "has no fix",
                _ => return None,
            };
            ("fix", objection.into())
        })
    }
}

impl ExpectedDoubt {
    fn fits(&self, undecided: &Undecided) -> bool {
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

/// What is left on each side once as many as possible are paired. Pairing greedily would let a loose expectation take
/// the one finding that a strict one needs.
fn unpaired<'a, E, A>(
    expected: &'a [E],
    actual: &'a [A],
    fits: impl Fn(&E, &A) -> bool,
) -> (Vec<(usize, &'a E)>, Vec<&'a A>) {
    struct Seat {
        taker: Option<usize>,
        tried: bool,
    }
    fn seat(who: usize, seats: &mut [Seat], fits: &impl Fn(usize, usize) -> bool) -> bool {
        (0..seats.len()).any(|index| {
            let Some(wanted) = seats.get_mut(index).filter(|it| !it.tried && fits(who, index)) else { return false };
            wanted.tried = true;
            let free = wanted.taker.is_none_or(|other| seat(other, seats, fits));
            seats.get_mut(index).filter(|_| free).map(|wanted| wanted.taker = Some(who)).is_some()
        })
    }
    let fits = |who, index| expected.get(who).zip(actual.get(index)).is_some_and(|(e, a)| fits(e, a));
    let mut seats: Vec<_> = actual.iter().map(|_| Seat { taker: None, tried: false }).collect();
    let missing = expected.iter().enumerate().filter(|(who, _)| {
        for seat in &mut seats {
            seat.tried = false;
        }
        !seat(*who, &mut seats, &fits)
    });
    let missing = missing.collect();
    (missing, actual.iter().zip(seats).filter(|(_, seat)| seat.taker.is_none()).map(|(it, _)| it).collect())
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
                (word == "clean")
                    .then(Expect::default)
                    .ok_or_else(|| E::invalid_value(de::Unexpected::Str(word), &self))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Expect, A::Error> {
                Expect::deserialize(MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_any(CleanOrMap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_expectation_makes_way_for_a_strict_one() {
        let (missing, extra) = unpaired(&["a", "ab"], &["ab", "ac"], |prefix, word| word.starts_with(prefix));
        assert!(missing.is_empty() && extra.is_empty());
    }

    #[test]
    fn one_finding_meets_one_expectation() {
        assert_eq!(unpaired(&[1, 1], &[1, 2], |a, b| a == b), (vec![(1, &1)], vec![&2]));
    }
}
