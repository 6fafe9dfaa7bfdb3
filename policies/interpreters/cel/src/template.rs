//! A ConstraintTemplate's CEL, with one Constraint.

use admission_policy::{
    Program,
    gatekeeper::{Constraint, TARGET},
};
use plimsoll_sdk::{Policy, prepared::Refusal};
use serde_json::Value;

use crate::validator::Validator;

/// The variables that Gatekeeper gives every template. To it `params` is the whole Constraint.
const VARIABLES: [(&str, &str); 2] = [
    ("anyObject", "object == null ? oldObject : object"),
    ("params", "has(params.spec) && has(params.spec.parameters) ? params.spec.parameters : null"),
];

pub(crate) fn policy(program: &Program) -> Result<Policy, Refusal> {
    let mut constraint = Constraint::read(program)?;
    let mut engines = program.items(&format!("{TARGET}/code")).into_iter();
    let code = engines.find(|code| program.text(&format!("{code}/engine")) == "K8sNativeValidation");
    let code = code.ok_or_else(|| Refusal::new(TARGET, "it has no `code` for the engine `K8sNativeValidation`"))?;
    let validator = Validator::compile(program, &format!("{code}/source"), &VARIABLES)?;
    if validator.reads_namespace {
        constraint.enforcement.scope.read_namespaces();
    }

    let mut params: Value = program.field("/usage")?;
    if let Some(written) = params.pointer_mut("/spec/parameters") {
        *written = constraint.parameters.take();
    }
    let (params, fails_closed) = (params.to_string(), validator.fails_closed);
    let policy = constraint.into_policy(move |review| validator.violations(review, &params));
    Ok(if fails_closed { policy.fail_closed() } else { policy })
}
