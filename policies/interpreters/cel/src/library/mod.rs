//! The functions that the API server gives CEL. Those for URLs, semantic versions and named formats are left out.

mod fields;
mod format;
mod lists;
mod patterns;
mod quantity;
mod support;

use cel::{DeclarationError, Env, extensions};
pub(crate) use fields::{HAS_FIELD, OPTIONAL_FIELD};
pub(crate) use format::{FORMAT_ARGUMENTS, formats_fraction};
pub(crate) use support::OWN_LIMIT;

pub(crate) fn environment() -> Result<Env, DeclarationError> {
    let mut env = Env::stdlib();
    let of_cel = [
        extensions::lists,
        extensions::network,
        extensions::sets,
        extensions::strings,
        extensions::two_var_comprehensions,
    ];
    for add in of_cel.into_iter().chain([fields::add, format::add, lists::add, patterns::add, quantity::add]) {
        add(&mut env)?;
    }
    Ok(env)
}
