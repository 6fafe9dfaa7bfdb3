//! Compiles a policy's expressions.

use std::sync::Arc;

use admission_policy::Program;
use cel::Env;
use plimsoll_sdk::prepared::Refusal;
use serde::Deserialize;

use crate::{expression::Expression, library};

pub(crate) struct Validator {
    pub(super) env: Arc<Env>,
    pub(super) variable_names: Arc<[String]>,
    pub(super) variables: Vec<Expression>,
    pub(super) conditions: Vec<Expression>,
    pub(super) validations: Vec<Validation>,
    /// Their values go nowhere, but one that fails is a failure of the policy.
    pub(super) annotations: Vec<Expression>,
    /// An expression that fails counts as a violation.
    pub fails_closed: bool,
    pub reads_namespace: bool,
}

pub(super) struct Validation {
    pub expression: Expression,
    pub message: String,
    pub message_expression: Option<Expression>,
}

#[derive(Default, PartialEq, Deserialize)]
enum FailurePolicy {
    #[default]
    Fail,
    Ignore,
}

/// Read only so that a misspelt key is refused.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct ValidationFields {
    expression: serde_json::Value,
    message: Option<String>,
    message_expression: Option<String>,
    reason: Option<String>,
}

impl Validator {
    /// `spec` is the path of the map that holds the expressions. `given` are the names and sources of variables that
    /// come before its own.
    pub fn compile(program: &Program, spec: &str, given: &[(&str, &str)]) -> Result<Self, Refusal> {
        let env = library::environment().map_err(|error| Refusal::new("", error.to_string()))?;
        let (mut names, mut variables) = (Vec::new(), Vec::new());
        for (name, source) in given {
            variables.push(Expression::compile(&env, source, &names, spec)?);
            names.push((*name).to_owned());
        }
        let items = |field: &str| program.items(&format!("{spec}/{field}"));
        let compile = |item: &str, field: &str, names: &[String]| {
            let path = format!("{item}/{field}");
            Expression::compile(&env, program.source(&path)?, names, &path)
        };
        for item in items("variables") {
            let name = program.text(&format!("{item}/name")).to_owned();
            if name.is_empty() || names.contains(&name) {
                return Err(Refusal::new(item, "a variable needs a name of its own"));
            }
            variables.push(compile(&item, "expression", &names)?);
            names.push(name);
        }
        let compile_all = |list: &str, field: &str| -> Result<Vec<_>, _> {
            items(list).iter().map(|item| compile(item, field, &names)).collect()
        };
        let (conditions, annotations) =
            (compile_all("matchConditions", "expression")?, compile_all("auditAnnotations", "valueExpression")?);
        let mut validations = Vec::new();
        for item in items("validations") {
            let ValidationFields { message, message_expression, .. } = program.field(&item)?;
            let message_expression = message_expression.filter(|source| !source.trim().is_empty());
            validations.push(Validation {
                expression: compile(&item, "expression", &names)?,
                message: message.unwrap_or_default().trim().into(),
                message_expression: message_expression
                    .map(|_| compile(&item, "messageExpression", &names))
                    .transpose()?,
            });
        }
        if validations.is_empty() && annotations.is_empty() {
            return Err(Refusal::new(spec, "it has no `validations`"));
        }
        let of_validations =
            validations.iter().flat_map(|it| [&it.expression].into_iter().chain(&it.message_expression));
        let reads_namespace =
            variables.iter().chain(&conditions).chain(&annotations).chain(of_validations).any(|it| it.reads_namespace);
        Ok(Self {
            reads_namespace,
            fails_closed: program.field::<FailurePolicy>(&format!("{spec}/failurePolicy"))? == FailurePolicy::Fail,
            env: env.into(),
            variable_names: names.into(),
            variables,
            conditions,
            validations,
            annotations,
        })
    }
}
