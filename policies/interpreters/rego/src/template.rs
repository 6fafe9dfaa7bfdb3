//! A ConstraintTemplate's Rego, with one Constraint's parameters.

use std::{collections::BTreeMap, mem::ManuallyDrop};

use admission_policy::{Origin, Program, Review, Scope, Violation, gatekeeper::TARGET};
use plimsoll_sdk::{Result, Stop, prepared::Refusal};
use regorus::Value;

use crate::{
    compile::{CompiledRule, Compiler},
    inventory::{self, Inventory},
    source::Code,
};

pub(crate) struct Template {
    violation: CompiledRule,
    parameters: Value,
    reads_namespace: bool,
    reads_user: bool,
}

impl Template {
    /// Adds what the code looks up to the scope.
    pub fn compile(program: &Program, parameters: &serde_json::Value, scope: &mut Scope) -> Result<Self, Refusal> {
        let source = source_path(program)?;
        let paths = [format!("{source}/rego")].into_iter().chain(program.items(&format!("{source}/libs")));
        let modules =
            paths.map(|path| Ok(Code { text: program.source(&path)?, path })).collect::<Result<Vec<_>, _>>()?;
        let version = format!("{source}/version");
        let is_v1 = match program.text(&version) {
            "" | "v0" => false,
            "v1" => true,
            _ => return Err(Refusal::new(version, "expected `v0` or `v1`")),
        };
        let compiler = Compiler::new(&modules, is_v1)?;
        let inventory = Inventory::new(&compiler.inventory, program, scope)?;

        let mentions = |word| modules.iter().any(|code| code.text.contains(word));
        let reads_namespace = mentions("namespaceObject");
        if reads_namespace {
            scope.read_namespaces();
        }
        let parameters = if parameters.is_null() { Ok(Value::new_object()) } else { parse(&parameters.to_string()) };
        Ok(Self {
            violation: compiler.finish("violation", inventory)?,
            parameters: parameters.map_err(|_| Refusal::new("/usage/spec/parameters", "they are nested too deeply"))?,
            reads_namespace,
            reads_user: mentions("userInfo"),
        })
    }

    pub fn violations(&self, review: &Review) -> Result<Vec<Violation>> {
        // The instance ends with this call, so the input is not worth dropping.
        let input = ManuallyDrop::new(self.input(review)?);
        let found = self.violation.evaluate(Value::clone(&input))?;
        let results: Vec<&Value> = match &found {
            Value::Set(results) => results.iter().collect(),
            // `violation[{…}] if { … }` in Rego v1, where Gatekeeper ranges over the keys just the same.
            Value::Object(results) => results.iter().map(|(key, _)| key).collect(),
            _ => return Err(Stop::Failed("its `violation` is not a set".into())),
        };
        let mut violations = Vec::new();
        for result in results {
            violations.extend(violation_of(result)?.filter(|new| !violations.contains(new)));
        }
        let is_supposed_write = review.origin != Origin::Request && !review.request.operation.is_empty();
        match inventory::take_partial_kind() {
            Some(kind) if violations.is_empty() && review.is_from_cluster => Err(Stop::Undecided(format!(
                "it reads the {kind} objects of every namespace, and the input has those of only some"
            ))),
            _ if is_supposed_write && self.reads_user && !violations.is_empty() => {
                Err(Stop::Undecided("whether this change is allowed may depend on who makes it".into()))
            }
            _ => Ok(violations),
        }
    }

    fn input(&self, review: &Review) -> Result<Value> {
        let object = parse(review.object.json())?;
        let old = match &review.old {
            Some(old) => parse(old.json())?,
            // For a delete, Gatekeeper gives the stored object as both.
            None if review.is_delete() => object.clone(),
            None => Value::Null,
        };
        let namespace = if self.reads_namespace { review.namespace_object()? } else { None };
        let namespace = namespace.map_or(Ok(Value::Null), |namespace| parse(namespace.json()))?;

        let mut request = parse(&review.json)?;
        let fields = request.as_object_mut().map_err(|error| Stop::Failed(error.to_string()))?;
        for (key, value) in [("object", object), ("oldObject", old), ("namespaceObject", namespace)] {
            fields.insert(key.into(), value);
        }
        Ok(BTreeMap::from([("review".into(), request), ("parameters".into(), self.parameters.clone())]).into())
    }
}

/// The path of the map that holds `rego` and `libs`. The target's own comes before any in its `code`.
fn source_path(program: &Program) -> Result<String, Refusal> {
    if !program.text(&format!("{TARGET}/rego")).is_empty() {
        return Ok(TARGET.into());
    }
    let mut engines = program.items(&format!("{TARGET}/code")).into_iter();
    let code = engines.find(|code| program.text(&format!("{code}/engine")) == "Rego");
    let missing =
        || Refusal::new(TARGET, "it has neither `rego`, nor `code` for the engine `Rego` or `K8sNativeValidation`");
    code.map(|code| format!("{code}/source")).ok_or_else(missing)
}

fn parse(json: &str) -> Result<Value> {
    Value::from_json_str(json).map_err(|error| Stop::Failed(format!("cannot read the object: {error}")))
}

/// Gatekeeper passes over a result that has no `msg`.
fn violation_of(result: &Value) -> Result<Option<Violation>> {
    let message = match &result["msg"] {
        Value::Undefined => return Ok(None),
        Value::String(message) => message.to_string(),
        _ => return Err(Stop::Failed("the `msg` of a violation is not text".into())),
    };
    let details = Some(&result["details"]).filter(|details| **details != Value::Undefined);
    Ok(Some(Violation { message, details: details.and_then(|it| serde_json::to_value(it).ok()).unwrap_or_default() }))
}
