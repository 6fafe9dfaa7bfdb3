//! Functions of arrays and sets that regorus lacks. OPA has deprecated `all` and `any`, which many templates still use.

use regorus::Value;

use super::values::{Builtin, members};

pub(super) const ALL: &[Builtin] = &[
    ("all", 1, |arguments| Some(members(arguments.first()?)?.into_iter().all(is_true).into())),
    ("any", 1, |arguments| Some(members(arguments.first()?)?.into_iter().any(is_true).into())),
];

fn is_true(value: &Value) -> bool {
    *value == Value::Bool(true)
}
