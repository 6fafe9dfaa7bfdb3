//! Parses JSON text into a tree, for the rare work that needs one.

use serde::Deserialize;
use serde_json::Value;

use super::read::depth;

/// Allows the nesting that inputs may have, which is deeper than serde_json's own limit.
pub(crate) fn parse(json: &str) -> Result<Value, String> {
    const MAX_DEPTH: usize = 512;
    if depth(json) > MAX_DEPTH {
        return Err(format!("it is nested more than {MAX_DEPTH} levels deep"));
    }
    let mut parser = serde_json::Deserializer::from_str(json);
    parser.disable_recursion_limit();
    Value::deserialize(&mut parser)
        .and_then(|value| parser.end().map(|()| value))
        .map_err(|error| error_message(&error))
}

/// Whether two values are equal, whatever the order of their keys.
pub(crate) fn equal(a: &str, b: &str) -> bool {
    a == b || matches!((parse(a), parse(b)), (Ok(a), Ok(b)) if a == b)
}

/// An error without its position, which in compact text would mislead.
pub(crate) fn error_message(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).into()
}
