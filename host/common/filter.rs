//! Filters: what the host tests on an object before it starts a policy.

use serde::{Deserialize, Serialize};

use super::json;

/// Conditions that must all hold before a policy is started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Filter(pub Vec<Condition>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Condition {
    pub path: String,
    pub test: Test,
}

/// A field is compared as text, and one that is absent or null counts as `""`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Test {
    Is(Vec<String>),
    IsNot(Vec<String>),
    Was(Vec<String>),
    Changed,
}

impl Filter {
    pub fn passes(&self, object: &str, old: Option<&str>) -> bool {
        self.0.iter().all(|Condition { path, test }| {
            let field = |object| json::pointer(object, path).unwrap_or("null");
            let among = |object, values: &[String]| values.iter().any(|value| *value == json::text(field(object)));
            match test {
                Test::Is(values) => among(object, values),
                Test::IsNot(values) => !among(object, values),
                Test::Was(values) => among(old.unwrap_or("null"), values),
                Test::Changed => !json::equal(field(object), field(old.unwrap_or("null"))),
            }
        })
    }
}
