//! Evaluates a policy's expressions on one review, as the API server does.

use std::{borrow::Cow, mem::ManuallyDrop};

use admission_policy::{Origin, Review, Violation};
use cel::{
    Context, ExecutionError,
    common::{
        types::{CelBool, CelString},
        value::CowVal,
    },
};
use plimsoll_sdk::{Result, Stop};
use serde_json::{Map, json};

use super::{
    compile::{Validation, Validator},
    failure::{self, REQUESTER_FIELDS},
};
use crate::{
    expression::Expression,
    values::{self, Value, Variables},
};

/// The API server does not use a longer result of a `messageExpression`.
const MAX_MESSAGE_BYTES: usize = 5 * 1024;

impl Validator {
    /// `params` is JSON.
    pub fn violations(&self, review: &Review, params: &str) -> Result<Vec<Violation>> {
        // The instance ends with this call, so the values are not worth dropping.
        let run = ManuallyDrop::new(Run::new(self, review, params)?);
        let mut failures = Vec::new();
        for condition in &self.conditions {
            match run.holds(condition) {
                Ok(true) => {}
                Ok(false) => return Ok(Vec::new()),
                Err(error) => failures.push((condition, error)),
            }
        }
        let mut violations = Vec::new();
        if failures.is_empty() {
            for validation in &self.validations {
                match run.holds(&validation.expression) {
                    Ok(true) => {}
                    Ok(false) => violations.push(run.message(validation).into()),
                    Err(error) => failures.push((&validation.expression, error)),
                }
            }
            failures.extend(
                self.annotations.iter().filter_map(|annotation| Some((annotation, run.evaluate(annotation).err()?))),
            );
        }
        let mut undecided = None;
        for (expression, error) in failures {
            match failure::explain(&error, &expression.source, review) {
                Ok(message) => violations.extend(self.fails_closed.then(|| message.into())),
                Err(stop) => undecided = undecided.or(Some(stop)),
            }
        }
        // One violation settles the verdict, whatever else cannot be told.
        undecided.filter(|_| violations.is_empty()).map_or(Ok(violations), Err)
    }
}

struct Run<'a> {
    validator: &'a Validator,
    context: Context<'static, 'static>,
    variables: Variables,
}

impl<'a> Run<'a> {
    fn new(validator: &'a Validator, review: &Review, params: &str) -> Result<Self> {
        let object = parse(&object_of(review))?;
        let (object, old) = match &review.old {
            _ if review.is_delete() => (values::null(), object),
            Some(old) => (object, parse(old.json())?),
            None => (object, values::null()),
        };
        let namespace = if validator.reads_namespace { review.namespace_object()? } else { None };
        let variables = Variables::new(validator.variable_names.clone());
        let mut context = Context::with_env(validator.env.clone());
        context.add_variable_as_val("object", object);
        context.add_variable_as_val("oldObject", old);
        context.add_variable_as_val("request", parse(&request_of(review))?);
        context.add_variable_as_val("params", parse(params)?);
        context.add_variable_as_val("namespaceObject", parse(namespace.as_ref().map_or("null", |it| it.json()))?);
        context.add_variable_as_val("variables", Box::new(variables.clone()));
        Ok(Self { validator, context, variables })
    }

    fn evaluate(&self, expression: &Expression) -> Result<Value, ExecutionError> {
        // A variable reads only those before it.
        for (&index, variable) in
            expression.variables.iter().filter_map(|index| Some((index, self.validator.variables.get(*index)?)))
        {
            self.variables.fill(index, || self.evaluate(variable));
        }
        cel::Value::resolve_val(&expression.tree, &self.context).map(CowVal::into_owned)
    }

    fn holds(&self, expression: &Expression) -> Result<bool, ExecutionError> {
        Ok(self.evaluate(expression)?.downcast_ref::<CelBool>().is_some_and(|value| *value.inner()))
    }

    fn message(&self, Validation { expression, message, message_expression }: &Validation) -> String {
        let value = message_expression.as_ref().and_then(|expression| self.evaluate(expression).ok());
        let own =
            value.as_ref().and_then(|value| value.downcast_ref::<CelString>()).map_or("", |text| text.inner().trim());
        if !own.is_empty() && own.len() <= MAX_MESSAGE_BYTES && !own.contains('\n') {
            own.into()
        } else if !message.is_empty() {
            message.clone()
        } else {
            format!("failed expression: {}", expression.source)
        }
    }
}

fn parse(json: &str) -> Result<Value> {
    values::parse(json).map_err(|error| Stop::Failed(format!("cannot read the object: {error}")))
}

/// The API server puts a manifest into its namespace before any policy sees it.
fn object_of(review: &Review) -> Cow<'_, str> {
    let (json, namespace) = (review.object.json(), &review.request.namespace);
    if review.origin != Origin::Manifest || namespace.is_empty() || review.is_namespace() {
        return json.into();
    }
    let mut object: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
    if let Some(metadata) = object.get_mut("metadata").and_then(serde_json::Value::as_object_mut) {
        metadata.insert("namespace".into(), json!(namespace));
    }
    object.to_string().into()
}

/// A request that nobody made has no requester, so that an expression which needs one fails rather than guesses.
fn request_of(review: &Review) -> Cow<'_, str> {
    if review.origin == Origin::Request {
        return review.json.as_str().into();
    }
    let mut request: Map<_, _> = serde_json::from_str(&review.json).unwrap_or_default();
    request.retain(|key, _| !REQUESTER_FIELDS.contains(&key.as_str()));
    request.insert("dryRun".into(), json!(false));
    for (own, original) in [("kind", "requestKind"), ("resource", "requestResource")] {
        request.insert(original.into(), request.get(own).cloned().unwrap_or_default());
    }
    serde_json::Value::Object(request).to_string().into()
}
