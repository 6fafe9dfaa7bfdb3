//! What users may set, and how it is checked before it takes effect.

use std::{fmt::Display, str::FromStr, time::Duration};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{common::json, time::parse_duration};

/// Says what is wrong with a value.
type Validator = fn(&str) -> Result<(), String>;

/// Something that users may set with `--set` or in the configuration.
///
/// Say what it holds, and the host refuses a bad value when the policy loads. Otherwise that fails each evaluation.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) default: Option<&'static str>,
    pub(crate) validator: Option<Validator>,
}

impl Parameter {
    /// A parameter with no default.
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, default: None, validator: None }
    }

    /// Sets the default value, as in `Parameter::new("timeout", "...").or("30s")`.
    pub const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    /// It holds what [`Context::parameter`](crate::Context::parameter) can read as a `T`.
    pub const fn parsed<T: FromStr<Err: Display>>(self) -> Self {
        Self { validator: Some(|text| parsed::<T>(text).map(drop)), ..self }
    }

    /// It holds what [`Context::duration`](crate::Context::duration) can read.
    pub const fn duration(self) -> Self {
        Self { validator: Some(|text| duration(text).map(drop)), ..self }
    }

    /// It holds a list or a map that [`Context::structured`](crate::Context::structured) can read as a `T`.
    pub const fn structured<T: DeserializeOwned>(self) -> Self {
        Self { validator: Some(|text| structured::<T>(text).map(drop)), ..self }
    }

    /// Why the parameter cannot have a value.
    pub(crate) fn refusal(&self, value: &str, cause: &str) -> String {
        format!("`{}` cannot be `{value}`: {cause}", self.name)
    }
}

pub(crate) fn parsed<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|cause: T::Err| cause.to_string())
}

pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    parse_duration(text).ok_or_else(|| "expected a duration such as `90s`".into())
}

/// The host gives text without its quotes, so anything but a list or a map may be a string.
pub(crate) fn structured<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let read = serde_json::from_str(text);
    let read = match read {
        Err(_) if !text.starts_with(['[', '{']) => serde_json::from_str(&Value::from(text).to_string()),
        read => read,
    };
    read.map_err(|error| json::error_message(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_of_the_wrong_shape_is_refused_by_its_type() {
        assert_eq!(structured(r#"["a"]"#), Ok(vec!["a".to_owned()]));
        assert_eq!(structured("7"), Ok("7".to_owned()));
        assert_eq!(structured::<Vec<String>>("a").unwrap_err(), r#"invalid type: string "a", expected a sequence"#);
    }
}
