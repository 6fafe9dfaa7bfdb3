//! Calls each function on every combination of some awkward arguments.

use plimsoll_sdk::Stop;
use serde_json::{Value, json};

use super::support::{compile, is_same, opa};
use crate::builtins;

/// Each function gets these, and the sets of [`SETS`].
fn common_arguments() -> Value {
    json!([
        null, true, false, 0, 1, -1, 2, 16, 2.5, -0.5, "", "a", "ab", "a.b.a", " Éa ", "12", "-1.5",
        [], ["a", "b"], [3, 1, 2], [true, false], [[1], {"a": 1}], {}, {"a": "b"}, {"a": {"b": [1]}, "c": null},
    ])
}

const SETS: &str = r#"[set(), {"a", "b"}, {1, 2}, {{1, 2}, {2}}]"#;

/// What some functions get besides.
fn special_arguments(name: &str) -> Value {
    match name.split('.').next().unwrap() {
        "base64" | "base64url" | "hex" => json!(["YQ==", "YQ", "Pz8+", "Pz8-", "6162", "YW\nI=", "6A"]),
        "glob" => json!(["*", "*.b.*", "a.**", "{a,ab}", "[a-c]?", "[!a]", "a\\*", ["."], ["/", ":"], "a/b:c"]),
        "graph" => json!([{"a": ["b"], "b": ["c", "a"], "c": []}, ["a"]]),
        "json" => json!([r#"{"a": [1.0, "<é>"]}"#, "<&>", "[1,", ["a/b"], [["a", "b", 0]], ["/a/b/0"], ["c"]]),
        "net" => json!(["10.0.0.0/8", "10.1.2.3/16", "10.1.2.3", "0.0.0.0/0", "fd00::/8", "fd00::1", "10.0.0.0/33"]),
        "object" => json!([["a", "b"], ["a", "b", 0], ["c"], "c", {"a": {"d": 1}}, [{"a": {"b": 1}}, {"a": {"c": 2}}]]),
        "regex" | "re_match" => json!(["^a", r"\.", "(a)(x)?", "b*", r"\w+", "$1-${0}", "^{a}$", "(?i)AB"]),
        "semver" => json!(["1.2.3", "1.10.0", "1.2.3-rc.1", "1.2.3+b", "v1.2.3", "1.2", "01.2.3"]),
        "sprintf" => json!([
            "%v", "%s", "%d", "%q", "%v %v", "%5v|%-5s|", "%.2f", "%f", "%t", "%x", "%03d", "%05v", "%-4v|", "100%", "%%", "%z", "% v", "%+v",
            ["a"], [1], [2.5], [1e21], [true], [null], [["a", 1]], [{"a": "é\n"}], ["a\"", 10_000_000]
        ]),
        "to_number" => json!(["1e3", " 1", "Inf", "100m"]),
        "units" => json!([
            "100m", "1Gi", "1.5G", "1gb", "2KiB", "1M", "1Mi", "1k", "1e3", "1E", "1 Gi", "Gi", "1x", "0.5", "1n"
        ]),
        _ => json!([]),
    }
}

/// Each call as `[ARGUMENTS, RESULTS]`, where there is no result if it is undefined.
fn module(index: usize, name: &str, count: usize, range: &str) -> String {
    let variables = Vec::from_iter((0..count).map(|number| format!("a{number}")));
    let each = String::from_iter(variables.iter().map(|variable| format!("{variable} := {range}; ")));
    let list = variables.join(", ");
    let call = if name == "walk" { "walk(a0, r)".into() } else { format!("r := {name}({list})") };
    format!(
        "package m{index}
        pool := array.concat(array.concat(input.common, {SETS}), input.special[{index}])
        result := [[[{list}], sort([r | {call}])] | {each} true]"
    )
}

#[test]
fn every_function_agrees_with_opa_or_gives_no_verdict() {
    let names = Vec::from_iter(builtins::names());
    let input = json!({"common": common_arguments(), "special": Value::from_iter(names.iter().map(|it| special_arguments(it)))});
    let counts = Vec::from_iter(names.iter().map(|name| builtins::parameter_count(name).unwrap()));
    let modules = Vec::from_iter((0..names.len()).map(|index| module(index, names[index], counts[index], "pool[_]")));
    let Some(expected) = opa(&modules, &input) else { return };

    let mut wrong = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let pool =
            [common_arguments(), json!([0, 1, 2, 3]), special_arguments(name)].map(|it| it.as_array().unwrap().clone());
        let (first_set, size) = (pool[0].len(), pool.concat().len());
        let variables =
            Vec::from_iter((0..counts[index]).map(|number| format!("pool[input.chosen[{number}]]"))).join(", ");
        let call = if *name == "walk" { format!("walk({variables}, r)") } else { format!("r := {name}({variables})") };
        let pool_rule = modules[index].lines().nth(1).unwrap();
        let rule = compile(&format!("package m\n{pool_rule}\nresult := sort([r | {call}])")).unwrap();
        let mut input = regorus::Value::from_json_str(&input.to_string()).unwrap();
        let (mut decided, mut differences) = (0, Vec::new());
        let calls = expected[format!("m{index}")]["result"].as_array().unwrap();
        // A prime step meets every argument in every place.
        let step = if calls.len() > 5000 { 13 } else { 1 };
        for (number, call) in calls.iter().enumerate().step_by(step) {
            let chosen = Vec::from_iter((0..counts[index]).rev().map(|digit| number / size.pow(digit as u32) % size));
            input
                .as_object_mut()
                .unwrap()
                .insert("chosen".into(), Vec::from_iter(chosen.iter().map(|&it| regorus::Value::from(it))).into());
            match rule.evaluate(input.clone()).map(|own| serde_json::to_value(own).unwrap()) {
                Ok(own) if is_same(&own, &call[1]) => decided += 1,
                Err(Stop::Undecided(_)) => {}
                own => {
                    let sets = Vec::from_iter(chosen.iter().map(|it| (first_set..first_set + 4).contains(it)));
                    differences.push(format!("{name}{} (sets: {sets:?}): OPA {}, here {own:?}", call[0], call[1]));
                }
            }
        }
        assert!(decided + differences.len() > calls.len() / step * 3 / 4, "`{name}` seldom has a verdict");
        wrong.extend((!differences.is_empty()).then(|| format!("{} differences", differences.len())));
        wrong.extend(differences.iter().step_by(differences.len() / 5 + 1).cloned());
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
