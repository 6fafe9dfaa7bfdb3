//! What the built-in functions share.

use regorus::{
    Value,
    unstable::{BUILTINS, Expr, Ref, Source, Span},
};

use crate::undecided;

/// It gives `None` where OPA's function is undefined, as for an argument of the wrong type.
type Function = fn(&[Value]) -> Option<Value>;
/// A name, the number of parameters, and the function.
pub(super) type Builtin = (&'static str, u8, Function);

/// The argument at an index, if it is a string.
pub(super) fn text(arguments: &[Value], index: usize) -> Option<&str> {
    if let Value::String(text) = arguments.get(index)? { Some(text) } else { None }
}

/// The argument at an index, if it is a whole number.
pub(super) fn integer(arguments: &[Value], index: usize) -> Option<i64> {
    if let Value::Number(number) = arguments.get(index)? { number.as_i64() } else { None }
}

/// The members of an array or a set.
pub(super) fn members(value: &Value) -> Option<Vec<&Value>> {
    match value {
        Value::Array(items) => Some(items.iter().collect()),
        Value::Set(items) => Some(items.iter().collect()),
        _ => None,
    }
}

pub(super) fn array<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    Vec::from_iter(items.into_iter().map(Into::into)).into()
}

/// Calls one of regorus's own functions, which take the places of their arguments for their errors.
pub(super) fn inherited(name: &str, arguments: &[Value]) -> Option<Value> {
    let span =
        Span { source: Source::from_contents(String::new(), " ".into()).ok()?, line: 1, col: 1, start: 0, end: 0 };
    let place = Ref::new(Expr::Null { span: span.clone(), value: Value::Null, eidx: 0 });
    let (function, _) = BUILTINS.get(name)?;
    function(&span, &vec![place; arguments.len()], arguments, false).ok().filter(|value| *value != Value::Undefined)
}

/// Leaves the evaluation without a verdict, for arguments on which OPA's result is not known.
pub(super) fn unsure<T>(name: &str, what: &str) -> Option<T> {
    drop(undecided::raise(format!("cannot tell what OPA's `{name}` makes of {what}")));
    None
}
