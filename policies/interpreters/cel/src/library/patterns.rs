//! Regular expressions.

use admission_policy::regex::{self, Regex};
use cel::{
    DeclarationError, Env, ExecutionError,
    common::{
        types::{CelBool, CelInt, CelList, CelString, INT_TYPE, STRING_TYPE},
        value::{CowVal, Val},
    },
};

use super::support::{Arguments, OWN_LIMIT, Outcome, argument, text};

pub(super) fn add(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_overload("matches", "matches", vec![STRING_TYPE, STRING_TYPE], matches)?;
    env.add_member_overload("matches", "string_matches", STRING_TYPE, vec![STRING_TYPE], matches)?;
    env.add_member_overload("find", "string_find", STRING_TYPE, vec![STRING_TYPE], find)?;
    env.add_member_overload("findAll", "string_find_all", STRING_TYPE, vec![STRING_TYPE], find_all)?;
    env.add_member_overload("findAll", "string_find_some", STRING_TYPE, vec![STRING_TYPE, INT_TYPE], find_all)
}

fn pattern(arguments: &[CowVal]) -> Result<Regex, ExecutionError> {
    regex::compile(text(arguments, 1)?).map_err(|cause| ExecutionError::function_error(OWN_LIMIT, cause))
}

fn matches<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    Ok(CowVal::owned(CelBool::from(pattern(&arguments)?.is_match(text(&arguments, 0)?))))
}

fn find<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let found = pattern(&arguments)?.find(text(&arguments, 0)?).map_or("", |found| found.as_str());
    Ok(CowVal::owned(CelString::from(found.to_owned())))
}

fn find_all<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let limit = argument::<CelInt>(&arguments, 2).ok().and_then(|limit| (*limit.inner()).try_into().ok());
    let regex = pattern(&arguments)?;
    let found = regex.find_iter(text(&arguments, 0)?).take(limit.unwrap_or(usize::MAX));
    let found = found.map(|found| Box::new(CelString::from(found.as_str().to_owned())) as Box<dyn Val>);
    Ok(CowVal::owned(CelList::from(Vec::from_iter(found))))
}
