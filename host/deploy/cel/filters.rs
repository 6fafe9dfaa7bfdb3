//! Writes filters as CEL for `matchConditions`, in the language of Kubernetes 1.28, which has no optional fields.
//!
//! An expression that fails skips the webhook, so each step of a path is guarded. A condition that CEL cannot state
//! exactly is left out, for the gate to apply.

use serde_json::Value;

use crate::{
    common::{
        filter::{Condition, Filter, Test},
        json,
    },
    model::Operation,
};

/// The API server refuses a much longer expression.
const MAX_EXPRESSION_BYTES: usize = 32 << 10;
/// CEL's keywords, which cannot follow a dot.
const RESERVED: &str = "as break const continue else false for function if import in let loop namespace null package return true var void while";

/// An expression that holds if any of the filters may pass, or `None` if every request must be sent.
pub(in crate::deploy) fn any_of(filters: &[Filter], operation: Operation) -> Option<String> {
    let all_of = |filter: &Filter| {
        let terms: Vec<_> = filter.0.iter().filter_map(|condition| term(condition, operation)).collect();
        (!terms.is_empty()).then(|| terms.join(" && "))
    };
    let expression = filters.iter().map(all_of).collect::<Option<Vec<_>>>()?.join(" || ");
    (expression.len() <= MAX_EXPRESSION_BYTES).then_some(expression)
}

pub(super) fn term(Condition { path, test }: &Condition, operation: Operation) -> Option<String> {
    let new = Field::at(if operation == Operation::Delete { "oldObject" } else { "object" }, path)?;
    let old = Field::at("oldObject", path).filter(|_| operation != Operation::Create);
    match test {
        Test::Is(values) => new.is_among(values),
        Test::IsNot(values) => Some(format!("!({})", new.is_among(values)?)),
        Test::Was(values) => old?.is_among(values),
        Test::Changed => Some(format!("{} != {}", new.or_null(), old?.or_null())),
    }
}

/// CEL for one field: a test that it exists, and its value if it does.
struct Field {
    is_present: String,
    value: String,
}

impl Field {
    fn at(root: &str, pointer: &str) -> Option<Self> {
        let mut guards = Vec::new();
        let mut value = root.to_owned();
        for segment in json::segments(pointer) {
            if segment.parse::<usize>().is_ok() {
                // A number may be a key or an index, and CEL must know which.
                return None;
            }
            if value != root {
                guards.push(format!("type({value}) == map"));
            }
            if is_identifier(&segment) {
                value = format!("{value}.{segment}");
                guards.push(format!("has({value})"));
            } else {
                guards.push(format!("{} in {value}", quoted(&segment)));
                value = format!("{value}[{}]", quoted(&segment));
            }
        }
        Some(Self { is_present: guards.join(" && "), value })
    }

    fn or_null(&self) -> String {
        format!("({} ? {} : null)", self.is_present, self.value)
    }

    /// Filters compare as text, so `"3"` is also the number, and `""` is also null or nothing.
    fn is_among(&self, values: &[String]) -> Option<String> {
        let Self { is_present, value } = self;
        let texts: Vec<_> = values.iter().map(|text| quoted(text)).collect();
        let mut tests = vec![format!("{value} in [{}]", texts.join(", "))];
        for text in values {
            match serde_json::from_str(text) {
                Ok(Value::Null | Value::String(_)) | Err(_) => {}
                Ok(other) if (other.is_boolean() || other.is_i64()) && json::text(&other.to_string()) == *text => {
                    tests.push(format!("{value} == {other}"));
                }
                Ok(_) => return None,
            }
        }
        Some(match (values.iter().any(String::is_empty), tests.as_slice()) {
            (true, _) => format!("(!({is_present}) || {value} == null || {})", tests.join(" || ")),
            (false, [test]) => format!("{is_present} && {test}"),
            (false, _) => format!("{is_present} && ({})", tests.join(" || ")),
        })
    }
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !RESERVED.split(' ').any(|reserved| reserved == word)
}

/// A string literal in printable ASCII.
pub(super) fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '\'' | '\\' => format!("\\{c}"),
        ' '..='~' => c.into(),
        _ => format!("\\U{:08x}", u32::from(c)),
    });
    format!("'{}'", escaped.collect::<String>())
}
