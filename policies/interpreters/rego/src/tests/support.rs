use std::{fs, process::Command};

use plimsoll_sdk::{Stop, prepared::Refusal};
use serde_json::Value;

use crate::{compile::Compiler, inventory::Inventory, source::Code};

pub fn compile(module: &str) -> Result<crate::compile::CompiledRule, Refusal> {
    Compiler::new(&[Code { path: "/rego".into(), text: module }], false)?.finish("result", Inventory::default())
}

/// The value of a module's rule `result`; null if it is undefined.
pub fn evaluate(module: &str, input: &Value) -> Result<Value, Stop> {
    let rule = compile(module).map_err(|refusal| Stop::Failed(format!("{refusal:?}")))?;
    let result = rule.evaluate(regorus::Value::from_json_str(&input.to_string()).unwrap())?;
    Ok(if result == regorus::Value::Undefined { Value::Null } else { serde_json::to_value(&result).unwrap() })
}

/// What `opa` makes of `data`. `None` if it is not installed.
pub fn opa(modules: &[String], input: &Value) -> Option<Value> {
    let opa = plimsoll_testbed::program("opa")?;
    let folder = tempfile::tempdir().unwrap();
    for (index, module) in modules.iter().enumerate() {
        fs::write(folder.path().join(format!("m{index}.rego")), module).unwrap();
    }
    fs::write(folder.path().join("input"), input.to_string()).unwrap();
    let arguments = ["eval", "--v0-compatible", "--data=.", "--input=input", "data"];
    let output = Command::new(opa).args(arguments).current_dir(&folder).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    Some(serde_json::from_str::<Value>(&printed).unwrap()["result"][0]["expressions"][0]["value"].take())
}

/// Numbers are equal if they are as doubles.
pub fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            let (a, b) = (a.as_f64().unwrap(), b.as_f64().unwrap());
            (a - b).abs() <= a.abs() * 1e-14
        }
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => a == b,
    }
}
