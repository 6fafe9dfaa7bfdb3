//! Reads a policy and its binding.

use admission_policy::{Action, Enforcement, Program, Review, Scope, Violation};
use plimsoll_sdk::{Policy, Result, prepared::Refusal};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    matching::MatchResources,
    params::{ParamKind, ParamRef, Params},
};
use crate::validator::Validator;

const CONSTRAINTS: &str = "/definition/spec/matchConstraints";
const RESOURCES: &str = "/usage/spec/matchResources";

/// The validator reads the expressions. They are named here so that a misspelt key is refused.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct PolicySpec {
    param_kind: Option<ParamKind>,
    match_constraints: MatchResources,
    audit_annotations: Option<Vec<IgnoredAny>>,
    failure_policy: IgnoredAny,
    match_conditions: Option<Vec<IgnoredAny>>,
    validations: Option<Vec<IgnoredAny>>,
    variables: Option<Vec<IgnoredAny>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct BindingSpec {
    policy_name: String,
    param_ref: Option<ParamRef>,
    match_resources: Option<MatchResources>,
    validation_actions: Vec<ValidationAction>,
}

#[derive(Deserialize)]
enum ValidationAction {
    Audit,
    Warn,
    Deny,
}

struct BoundPolicy {
    constraints: MatchResources,
    resources: MatchResources,
    params: Params,
    validator: Validator,
    action: Action,
}

pub(crate) fn policy(program: &Program) -> Result<Policy, Refusal> {
    let (spec, binding): (PolicySpec, BindingSpec) =
        (program.field("/definition/spec")?, program.field("/usage/spec")?);
    let actions = binding.validation_actions.iter().map(|action| match action {
        ValidationAction::Audit => Action::Audit,
        ValidationAction::Warn => Action::Warn,
        ValidationAction::Deny => Action::Deny,
    });
    let action =
        actions.max().ok_or_else(|| Refusal::new("/usage/spec", "it needs `validationActions`, such as `[Deny]`"))?;

    let mut scope = Scope::default();
    let resources = binding.match_resources.unwrap_or_default();
    spec.match_constraints.check(CONSTRAINTS)?;
    resources.check(RESOURCES)?;
    spec.match_constraints.add_requests(&resources, &mut scope, CONSTRAINTS)?;
    let validator = Validator::compile(program, "/definition/spec", &[])?;
    if validator.reads_namespace {
        scope.read_namespaces();
    }
    let params = Params::new(program, spec.param_kind, binding.param_ref, &mut scope)?;
    let bound = BoundPolicy { constraints: spec.match_constraints, resources, params, validator, action };

    let enforcement = Enforcement {
        rule: format!("vap/{}", binding.policy_name),
        description: program.text("/definition/metadata/annotations/kubernetes.io~1description").trim().into(),
        usage: (program.text("/usage/kind").into(), program.text("/usage/metadata/name").into()),
        at_admission: Some(bound.action),
        in_audit: Some(bound.action),
        audit_operation: "CREATE",
        scope,
    };
    let fails_closed = bound.validator.fails_closed;
    let policy = enforcement.into_policy(move |review| bound.violations(review));
    Ok(if fails_closed { policy.fail_closed() } else { policy })
}

impl BoundPolicy {
    fn violations(&self, review: &Review) -> Result<Vec<Violation>> {
        if !MatchResources::all_match([&self.constraints, &self.resources], review)? {
            return Ok(Vec::new());
        }
        match self.params.find(review)? {
            Ok(params) => Ok(params
                .iter()
                .map(|own| self.validator.violations(review, own))
                .collect::<Result<Vec<_>>>()?
                .concat()),
            Err(cause) => Ok(Vec::from_iter(
                self.validator.fails_closed.then(|| format!("failed to configure binding: {cause}").into()),
            )),
        }
    }
}
