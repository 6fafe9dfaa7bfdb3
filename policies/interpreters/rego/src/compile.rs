//! Compiles a template's modules, and evaluates one rule of them.

use std::num::{NonZeroU32, NonZeroUsize};

use plimsoll_sdk::{Result, Stop, prepared::Refusal};
use regorus::{CompiledPolicy, Engine, PolicyLengthConfig, Value};

use crate::{
    builtins,
    inventory::{Inventory, Usage},
    lower::{Names, lower, path_of, restore_names},
    source::{Code, locate},
    undecided,
};

/// Modules that regorus has been given. The first is the template's own, and the others its libraries.
pub(crate) struct Compiler {
    engine: Engine,
    path: String,
    package: String,
    /// What they read of the inventory.
    pub inventory: Vec<Usage>,
}

/// A rule that is ready to be evaluated.
pub(crate) struct CompiledRule(CompiledPolicy);

impl Compiler {
    pub fn new(modules: &[Code], is_v1: bool) -> Result<Self, Refusal> {
        let parsed = modules.iter().map(|code| code.parse(is_v1)).collect::<Result<Vec<_>, _>>()?;
        let names = Names::of(&parsed);
        let mut engine = Engine::new();
        engine.set_strict_builtin_errors(false);
        engine.set_policy_length_config(PolicyLengthConfig {
            max_col: NonZeroU32::MAX,
            max_file_bytes: NonZeroUsize::MAX,
            max_lines: NonZeroUsize::MAX,
        });
        let mut inventory = Vec::new();
        for (code, module) in modules.iter().zip(&parsed) {
            let mut lowered = lower(module, &names)?;
            builtins::add_used(&mut engine, &lowered.text);
            engine.add_policy(code.path.clone(), lowered.text).map_err(|error| on_its_line(&error, &code.path))?;
            inventory.append(&mut lowered.inventory);
        }
        let package = parsed.first().and_then(|module| path_of(&module.package.refr)).unwrap_or_default().join(".");
        let path = modules.first().map(|code| code.path.clone()).unwrap_or_default();
        Ok(Self { engine, path, package, inventory })
    }

    /// Compiles a rule of the first module.
    pub fn finish(mut self, rule: &str, inventory: Inventory) -> Result<CompiledRule, Refusal> {
        inventory.add_to(&mut self.engine);
        match self.engine.compile_with_entrypoint(&format!("data.{}.{rule}", self.package).into()) {
            Ok(policy) => Ok(CompiledRule(policy)),
            Err(error) if error.to_string().contains("not a valid rule path") => {
                Err(Refusal::new(self.path, format!("its Rego has no rule called `{rule}`")))
            }
            Err(error) => Err(on_its_line(&error, &self.path)),
        }
    }
}

impl CompiledRule {
    pub fn evaluate(&self, input: Value) -> Result<Value> {
        let result = self.0.eval_with_input(input);
        if let Some(reason) = undecided::take() {
            return Err(Stop::Undecided(reason));
        }
        result.map_err(|error| {
            let Refusal { reason, path, line, .. } = on_its_line(&error, "");
            let module = if path.contains("/libs/") { "one of its `libs`" } else { "its Rego" };
            Stop::Failed(if line == 0 { reason } else { format!("{reason}, at line {line} of {module}") })
        })
    }
}

/// Lowering keeps each statement's line, and not its column.
fn on_its_line(error: &anyhow::Error, path: &str) -> Refusal {
    let mut refusal = locate(error, path);
    refusal.reason = restore_names(&refusal.reason);
    let line = refusal.line;
    refusal.at(line, 0)
}
