//! Runs a Gatekeeper Constraint whose template is in Rego.
//!
//! regorus evaluates it. Where that would differ from OPA, [`lower`] rewrites the source first, [`builtins`] takes the
//! place of a function, or the template is refused.

mod builtins;
mod compile;
mod inventory;
mod lower;
mod source;
mod template;
#[cfg(test)]
mod tests;
mod undecided;

use admission_policy::{PROGRAM, Program, gatekeeper::Constraint};
use plimsoll_sdk::{Policy, prepared::Refusal};

use crate::template::Template;

fn prepare(program: &str) -> Result<Policy, Refusal> {
    let program = Program::parse(program)?;
    let mut constraint = Constraint::read(&program)?;
    let template = Template::compile(&program, &constraint.parameters, &mut constraint.enforcement.scope)?;
    Ok(constraint.into_policy(move |review| template.violations(review)))
}

fn policy() -> Policy {
    Policy::new("rego", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION")).prepared_from(PROGRAM, prepare)
}

plimsoll_sdk::export!(policy);
