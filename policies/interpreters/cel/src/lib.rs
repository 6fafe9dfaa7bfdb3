//! Runs a ValidatingAdmissionPolicy with one binding, or a Gatekeeper Constraint whose template is in CEL.

mod expression;
mod library;
mod template;
mod validator;
mod values;
mod vap;

use admission_policy::{PROGRAM, Program};
use plimsoll_sdk::{Policy, prepared::Refusal};

fn prepare(program: &str) -> Result<Policy, Refusal> {
    let program = Program::parse(program)?;
    if program.text("/definition/kind") == "ConstraintTemplate" {
        template::policy(&program)
    } else {
        vap::policy(&program)
    }
}

fn policy() -> Policy {
    Policy::new("cel", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION")).prepared_from(PROGRAM, prepare)
}

plimsoll_sdk::export!(policy);
