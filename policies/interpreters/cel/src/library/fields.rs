//! `has(a.b)` and `a.?b`. To the API server a value that has no fields, such as null, lacks the field; the `cel` crate
//! would fail.

use cel::{
    DeclarationError, Env, ExecutionError,
    common::{
        types::{CelBool, CelOptional, DYN_TYPE, Kind, STRING_TYPE},
        value::CowVal,
    },
};

use super::support::{Arguments, Outcome};

/// Takes the place of `has`.
pub(crate) const HAS_FIELD: &str = "@has";
/// Goes around what stands before `.?` or `[?`.
pub(crate) const OPTIONAL_FIELD: &str = "@container";

pub(super) fn add(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_overload(HAS_FIELD, HAS_FIELD, vec![DYN_TYPE, STRING_TYPE], has_field)?;
    env.add_overload(OPTIONAL_FIELD, OPTIONAL_FIELD, vec![DYN_TYPE], container)
}

fn has_field<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let [operand, field] = arguments.as_slice() else { return Err(ExecutionError::MissingArgumentOrTarget) };
    let operand = operand.downcast_ref::<CelOptional>().map_or(Some(&**operand), CelOptional::inner);
    let fields = operand.filter(|value| value.get_type().kind() == Kind::Map).and_then(|map| map.as_indexer());
    Ok(CowVal::owned(CelBool::from(fields.is_some_and(|fields| fields.get(&**field).is_ok()))))
}

fn container<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let operand = arguments.pop().ok_or(ExecutionError::MissingArgumentOrTarget)?;
    let inner = operand.downcast_ref::<CelOptional>().map_or(Some(&*operand), CelOptional::inner);
    Ok(if inner.is_some_and(|value| value.as_indexer().is_some()) {
        operand
    } else {
        CowVal::owned(CelOptional::none())
    })
}
