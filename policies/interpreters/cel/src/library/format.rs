//! The arguments of `format`. The API server keeps an early version of that function, which writes lists, maps and
//! fractions otherwise than the `cel` crate's.

use cel::{
    DeclarationError, Env, ExecutionError,
    common::{
        types::{CelBool, CelInt, CelList, CelString, Kind, LIST_TYPE},
        value::{CowVal, Val},
    },
};

use super::support::{Arguments, OWN_LIMIT, Outcome};

/// Goes around the list that `format` is given.
pub(crate) const FORMAT_ARGUMENTS: &str = "@format_arguments";

pub(super) fn add(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_overload(FORMAT_ARGUMENTS, FORMAT_ARGUMENTS, vec![LIST_TYPE], format_arguments)
}

/// Whether a format has `%f` or `%e`, which the API server writes by the rules of a locale.
pub(crate) fn formats_fraction(format: &str) -> bool {
    let is_precision = |c: char| c == '.' || c.is_ascii_digit();
    format.replace("%%", "").split('%').skip(1).any(|it| it.trim_start_matches(is_precision).starts_with(['f', 'e']))
}

fn format_arguments<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let list = arguments.first().ok_or(ExecutionError::MissingArgumentOrTarget)?;
    let prepare = |value: &(dyn Val + 'v)| -> Result<Box<dyn Val + 'v>, ExecutionError> {
        match value.get_type().kind() {
            Kind::Boolean | Kind::Int | Kind::UInt | Kind::NullType | Kind::String => Ok(value.clone_as_boxed()),
            _ => Ok(Box::new(CelString::from(literal(value)?))),
        }
    };
    let prepared = members(&**list).into_iter().map(prepare).collect::<Result<Vec<_>, _>>()?;
    Ok(CowVal::owned(CelList::from(prepared)))
}

/// The items of a list, or the keys of a map.
fn members<'a, 'v>(value: &'a (dyn Val + 'v)) -> Vec<&'a (dyn Val + 'v)> {
    let Some(mut members) = value.as_iterable().map(|value| value.iter()) else { return Vec::new() };
    std::iter::from_fn(|| members.next()).collect()
}

/// A value as it is written within a list.
fn literal(value: &dyn Val) -> Result<String, ExecutionError> {
    let is_plain = |text: &&CelString| text.inner().bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic());
    let written = match (value.get_type().kind(), value.as_indexer()) {
        (Kind::NullType, _) => Some("null".into()),
        (Kind::Boolean, _) => value.downcast_ref::<CelBool>().map(|it| it.inner().to_string()),
        (Kind::Int, _) => value.downcast_ref::<CelInt>().map(|it| it.inner().to_string()),
        (Kind::String, _) => value.downcast_ref::<CelString>().filter(is_plain).map(|it| format!("{:?}", it.inner())),
        (Kind::List, _) => {
            let items = members(value).into_iter().map(literal).collect::<Result<Vec<_>, _>>()?;
            Some(format!("[{}]", items.join(", ")))
        }
        (Kind::Map, Some(map)) => {
            let entry = |key| Ok(format!("{}:{}", literal(key)?, literal(&*map.get(key)?)?));
            let mut entries = members(value).into_iter().map(entry).collect::<Result<Vec<_>, ExecutionError>>()?;
            entries.sort();
            Some(format!("{{{}}}", entries.join(", ")))
        }
        _ => None,
    };
    let unsure = || format!("cannot tell how the API server formats this {}", value.get_type().name());
    written.ok_or_else(|| ExecutionError::function_error(OWN_LIMIT, unsure()))
}
