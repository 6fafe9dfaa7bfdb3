//! Builders for a provider's table of the checks that the Machine API's webhook makes, one line for each.
//!
//! A path may have one `*`, which stands for each item of a list. In a condition it stands for the same item.
//! Checks see a decoded and defaulted config, so a blank value is absent unless its field is optional.

use openshift::words;
use serde_json::Value;

use super::quantity;
use crate::{
    json::Json,
    release::{self, Change, OperatorRelease},
};

/// A test of one value. An absent value counts as `""`, zero or an empty list.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    /// It is there.
    Present,
    /// It is not there.
    Absent,
    /// It is a string or a list, and not an empty one.
    NonEmpty,
    /// It is one of these strings, or `true` or `false` as such.
    OneOf(&'static [&'static str]),
    /// It is none of these strings.
    NoneOf(&'static [&'static str]),
    /// It starts with one of these strings.
    StartsWith(&'static [&'static str]),
    /// It is an integer in this inclusive range.
    Between(i64, i64),
    /// It is an integer no less than this.
    AtLeast(i64),
    /// It is an integer no greater than this.
    AtMost(i64),
    /// It is a quantity no less than this.
    MinQuantity(&'static str),
    /// It is a string of no more than this many bytes.
    MaxLength(usize),
    /// It is a list of no more than this many items.
    MaxItems(usize),
    /// No earlier item of the list has the same value.
    Unique,
    /// It is a string that the function accepts. The text completes "must be".
    Format(&'static str, fn(&str) -> bool),
    /// The function accepts it, given the whole config as well. The text completes "must be".
    Custom(&'static str, fn(&Value, &Value) -> bool),
}

/// The tests that must all pass for a check to apply, each with its path.
pub type Conditions = &'static [(&'static str, Test)];

/// One thing that the webhook requires of a config.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    path: &'static str,
    test: Test,
    may_be_absent: bool,
    conditions: Conditions,
    since: Change,
    removed_in: Option<Change>,
    is_for_control_plane: bool,
}

/// The field must pass the test.
pub const fn must_be(path: &'static str, test: Test) -> Check {
    Check {
        path,
        test,
        may_be_absent: false,
        conditions: &[],
        since: release::FIRST,
        removed_in: None,
        is_for_control_plane: false,
    }
}

/// The field must be absent, or pass the test.
pub const fn may_be(path: &'static str, test: Test) -> Check {
    Check { may_be_absent: true, ..must_be(path, test) }
}

/// The field must be there.
pub const fn required(path: &'static str) -> Check {
    must_be(path, Test::Present)
}

/// The field must not be there.
pub const fn forbidden(path: &'static str) -> Check {
    must_be(path, Test::Absent)
}

impl Check {
    /// Applies only if all of the conditions hold.
    pub const fn when(self, conditions: Conditions) -> Self {
        Self { conditions, ..self }
    }

    /// The first 4.x release that makes the check. There is no need to repeat the release that added the field.
    pub const fn since(self, minor: u32) -> Self {
        Self { since: Change::since(minor), ..self }
    }

    /// The first 4.x release that no longer makes the check.
    pub const fn before(self, minor: u32) -> Self {
        Self { removed_in: Some(Change::since(minor)), ..self }
    }

    /// Applies only to a Machine whose labels put it in the control plane.
    pub const fn for_control_plane(self) -> Self {
        Self { is_for_control_plane: true, ..self }
    }

    fn is_made_by(&self, release: &OperatorRelease) -> bool {
        release.has(self.since) && !self.removed_in.is_some_and(|change| release.has(change))
    }

    fn fails(&self, config: &Value, item: usize) -> bool {
        let is_exempt = self.may_be_absent && value_at(config, self.path, item).is_null();
        !is_exempt
            && self.conditions.iter().all(|(path, test)| test.passes(config, path, item))
            && !self.test.passes(config, self.path, item)
    }

    fn violation(&self, item: usize) -> Violation {
        let path = item_path(self.path, item);
        let mut message = format!("`{}` must be {}", words::field(&path), self.test.describe());
        for (position, (path, test)) in self.conditions.iter().enumerate() {
            let conjunction = if position == 0 { "when" } else { "and" };
            message += &format!(" {conjunction} `{}` is {}", words::field(&item_path(path, item)), test.describe());
        }
        if self.is_for_control_plane {
            message += " in the control plane";
        }
        if let Some(change) = self.removed_in {
            message += &format!(" before {change}");
        }
        Violation { path, message }
    }
}

/// A check that a config fails.
pub(crate) struct Violation {
    pub path: String,
    pub message: String,
}

/// The first of the release's checks that the config fails.
pub(crate) fn first_violation(
    checks: &[Check],
    config: &Value,
    release: &OperatorRelease,
    is_control_plane: bool,
) -> Option<Violation> {
    for check in checks {
        if !check.is_made_by(release) || check.is_for_control_plane && !is_control_plane {
            continue;
        }
        let items = check.path.split_once("/*").map_or(1, |(list, _)| config.items(list).len());
        if let Some(item) = (0..items).find(|item| check.fails(config, *item)) {
            return Some(check.violation(item));
        }
    }
    None
}

impl Test {
    fn passes(&self, config: &Value, path: &str, item: usize) -> bool {
        let value = value_at(config, path, item);
        let text = match value {
            Value::Bool(true) => "true",
            Value::Bool(false) => "false",
            _ => value.text(""),
        };
        match *self {
            Self::Present => !value.is_null(),
            Self::Absent => value.is_null(),
            Self::NonEmpty => !text.is_empty() || !value.items("").is_empty(),
            Self::OneOf(allowed) => allowed.contains(&text),
            Self::NoneOf(excluded) => !excluded.contains(&text),
            Self::StartsWith(prefixes) => prefixes.iter().any(|prefix| text.starts_with(prefix)),
            Self::Between(min, max) => (min..=max).contains(&value.number("")),
            Self::AtLeast(min) => value.number("") >= min,
            Self::AtMost(max) => value.number("") <= max,
            Self::MinQuantity(min) => quantity::nanos(value) >= quantity::nanos(&min.into()),
            Self::MaxLength(max) => text.len() <= max,
            Self::MaxItems(max) => value.items("").len() <= max,
            Self::Unique => (0..item).all(|earlier| value_at(config, path, earlier) != value),
            Self::Format(_, is_valid) => is_valid(text),
            Self::Custom(_, is_valid) => is_valid(value, config),
        }
    }

    /// Completes "must be" and "is".
    fn describe(&self) -> String {
        match *self {
            Self::Present => "set".into(),
            Self::Absent => "unset".into(),
            Self::NonEmpty => "set and not empty".into(),
            Self::OneOf(allowed) => alternatives(allowed),
            Self::NoneOf(excluded) => format!("other than {}", alternatives(excluded)),
            Self::StartsWith(prefixes) => format!("a name that starts with {}", alternatives(prefixes)),
            Self::Between(min, max) => format!("from {min} to {max}"),
            Self::AtLeast(min) => format!("at least {min}"),
            Self::AtMost(max) => format!("at most {max}"),
            Self::MinQuantity(min) => format!("at least {min}"),
            Self::MaxLength(max) => format!("at most {max} characters long"),
            Self::MaxItems(max) => format!("a list of at most {max}"),
            Self::Unique => "unique".into(),
            Self::Format(description, _) | Self::Custom(description, _) => description.into(),
        }
    }
}

fn alternatives(values: &[&str]) -> String {
    let named = values.iter().filter(|value| !value.is_empty());
    named.map(|value| format!("`{value}`")).collect::<Vec<_>>().join(" or ")
}

fn value_at<'a>(config: &'a Value, path: &str, item: usize) -> &'a Value {
    match path.split_once("/*") {
        Some((list, in_item)) => config.items(list).get(item).map_or(&Value::Null, |item| item.at(in_item)),
        None => config.at(path),
    }
}

fn item_path(path: &str, item: usize) -> String {
    path.replace('*', &item.to_string())
}

/// Whether a name starts and ends with a letter or a digit, and has only those and `punctuation` in between.
pub fn is_name_with(name: &str, punctuation: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    name.starts_with(is_alphanumeric)
        && name.ends_with(is_alphanumeric)
        && name.chars().all(|c| is_alphanumeric(c) || punctuation.contains(c))
}
