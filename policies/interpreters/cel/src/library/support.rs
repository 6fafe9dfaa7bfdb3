//! What the functions share.

use cel::{
    ExecutionError,
    common::{
        types::CelString,
        value::{CowVal, FromVal, Val},
    },
};

/// Stands for the function in an error that is this interpreter's own, and that the API server might not have had.
pub(crate) const OWN_LIMIT: &str = "plimsoll";

pub(super) type Arguments<'b, 'v> = Vec<CowVal<'b, 'v>>;
pub(super) type Outcome<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

/// The argument at an index, which for a method counts its receiver. Its overload has checked its type.
pub(super) fn argument<'a, 'v, T: FromVal<'a, 'v> + Val>(
    arguments: &'a [CowVal<'_, 'v>],
    index: usize,
) -> Result<&'a T, ExecutionError> {
    arguments.get(index).and_then(|value| value.downcast_ref()).ok_or(ExecutionError::MissingArgumentOrTarget)
}

pub(super) fn text<'a>(arguments: &'a [CowVal], index: usize) -> Result<&'a str, ExecutionError> {
    argument(arguments, index).map(CelString::inner)
}
