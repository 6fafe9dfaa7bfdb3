//! Kubernetes' own functions of lists.

use std::cmp::Ordering;

use cel::{
    DeclarationError, Env, ExecutionError,
    common::{
        types::{CelBool, CelInt, DYN_TYPE, LIST_TYPE},
        value::{CowVal, Val},
    },
};

use super::support::{Arguments, Outcome};

pub(super) fn add(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_member_overload("isSorted", "list_is_sorted", LIST_TYPE, Vec::new(), is_sorted)?;
    env.add_member_overload("sum", "list_sum", LIST_TYPE, Vec::new(), sum)?;
    env.add_member_overload("min", "list_min", LIST_TYPE, Vec::new(), |list| extreme(list, "min", Ordering::Less))?;
    env.add_member_overload("max", "list_max", LIST_TYPE, Vec::new(), |list| extreme(list, "max", Ordering::Greater))?;
    env.add_member_overload("indexOf", "list_index_of", LIST_TYPE, vec![DYN_TYPE], |it| index(it, <[i64]>::first))?;
    env.add_member_overload("lastIndexOf", "list_last_index_of", LIST_TYPE, vec![DYN_TYPE], |it| {
        index(it, <[i64]>::last)
    })
}

fn items<'a, 'v>(arguments: &'a [CowVal<'_, 'v>]) -> Vec<&'a (dyn Val + 'v)> {
    let Some(list) = arguments.first().and_then(|list| list.as_iterable()) else { return Vec::new() };
    let mut items = list.iter();
    std::iter::from_fn(|| items.next()).collect()
}

fn compare(a: &dyn Val, b: &dyn Val) -> Result<Ordering, ExecutionError> {
    a.as_comparer().ok_or_else(|| ExecutionError::no_such_overload("_<_", vec![a.get_type().name().into()]))?.compare(b)
}

fn is_sorted<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let orders = items(&arguments).array_windows().map(|[a, b]| compare(*a, *b)).collect::<Result<Vec<_>, _>>()?;
    Ok(CowVal::owned(CelBool::from(!orders.contains(&Ordering::Greater))))
}

fn sum<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let mut items = items(&arguments).into_iter();
    let mut sum = items.next().map_or_else(|| Box::new(CelInt::from(0)) as Box<dyn Val + 'v>, Val::clone_as_boxed);
    for item in items {
        let adder = sum
            .as_adder()
            .ok_or_else(|| ExecutionError::no_such_overload("sum", vec![sum.get_type().name().into()]))?;
        sum = adder.add(item)?.into_owned();
    }
    Ok(CowVal::Owned(sum))
}

fn extreme<'b, 'v>(arguments: Arguments<'b, 'v>, name: &str, wanted: Ordering) -> Outcome<'b, 'v> {
    let mut items = items(&arguments).into_iter();
    let mut best = items.next().ok_or_else(|| ExecutionError::function_error(name, "called on an empty list"))?;
    for item in items {
        if compare(item, best)? == wanted {
            best = item;
        }
    }
    Ok(CowVal::Owned(best.clone_as_boxed()))
}

fn index<'b, 'v>(arguments: Arguments<'b, 'v>, choose: fn(&[i64]) -> Option<&i64>) -> Outcome<'b, 'v> {
    let wanted = arguments.get(1).ok_or(ExecutionError::MissingArgumentOrTarget)?;
    let found = (0..).zip(items(&arguments)).filter(|(_, item)| item.equals(&**wanted)).map(|(index, _)| index);
    Ok(CowVal::owned(CelInt::from(choose(&Vec::from_iter(found)).copied().unwrap_or(-1))))
}
