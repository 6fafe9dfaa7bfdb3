//! The documents that make one policy.

use plimsoll_sdk::{Parameter, prepared::Refusal};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

/// An interpreter's one parameter.
pub const PROGRAM: Parameter = Parameter::new(
    "program",
    "A map of a `definition`, which is a template or a policy, and its `usage`, which is a Constraint or a binding",
);

const MAX_SOURCE_BYTES: usize = 4 << 20;

/// A `definition` and a `usage`, with any `params` that were given beside them. Paths start with one of those.
pub struct Program(Value);

impl Program {
    /// Reads the value of [`PROGRAM`].
    pub fn parse(json: &str) -> Result<Self, Refusal> {
        serde_json::from_str(json).map(Self).map_err(|error| Refusal::new("", format!("it is not JSON: {error}")))
    }

    /// A field, or its type's default if it is absent.
    pub fn field<T: DeserializeOwned + Default>(&self, path: &str) -> Result<T, Refusal> {
        let Some(value) = self.0.pointer(path).filter(|value| !value.is_null()) else { return Ok(T::default()) };
        serde_path_to_error::deserialize(value).map_err(|error| {
            let steps = error.path().iter().filter_map(|segment| match segment {
                serde_path_to_error::Segment::Seq { index } => Some(format!("/{index}")),
                serde_path_to_error::Segment::Map { key } => Some(format!("/{}", escape(key))),
                _ => None,
            });
            Refusal::new(format!("{path}{}", steps.collect::<String>()), error.inner().to_string())
        })
    }

    /// The text of a field; empty if it has none.
    pub fn text(&self, path: &str) -> &str {
        self.0.pointer(path).and_then(Value::as_str).unwrap_or_default()
    }

    /// The code in a field.
    pub fn source(&self, path: &str) -> Result<&str, Refusal> {
        let source = self.0.pointer(path).and_then(|value| <&str>::deserialize(value).ok()).unwrap_or_default();
        if source.trim().is_empty() {
            let field = path.rsplit('/').next().unwrap_or_default();
            Err(Refusal::new(path, format!("`{field}` must hold code, as text")))
        } else if source.len() > MAX_SOURCE_BYTES {
            Err(Refusal::new(path, format!("its source is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)))
        } else {
            Ok(source)
        }
    }

    /// The path of each item of a list.
    pub fn items(&self, path: &str) -> Vec<String> {
        let count = self.0.pointer(path).and_then(Value::as_array).map_or(0, Vec::len);
        (0..count).map(|index| format!("{path}/{index}")).collect()
    }

    /// It runs in one of gator's suites, which reviews any request.
    pub fn is_under_test(&self) -> bool {
        self.0.get("underTest").is_some_and(|value| value == true)
    }
}

/// A key as a step of a JSON Pointer.
pub(crate) fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
