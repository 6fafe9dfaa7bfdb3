//! The forms on which an interpreter could differ from OPA.

use serde_json::json;

use super::support::{compile, evaluate, is_same, opa};

/// Modules, less their `package` lines, with a blank line between them.
const MODULES: &str = include_str!("language.txt");

#[test]
fn each_form_means_what_it_does_to_opa() {
    let input = json!({
        "one": 1, "text": "a", "no": false, "nothing": null, "list": [1, 2, 3], "map": {"a": 1, "b": 2},
        "pods": [{"name": "a", "ports": [80, 443]}, {"ports": []}, {"name": "c", "ports": [80], "on": false}],
    });
    let modules =
        Vec::from_iter(MODULES.split("\n\n").enumerate().map(|(index, text)| format!("package m{index}\n{text}")));
    let Some(expected) = opa(&modules, &input) else { return };
    let wrong = modules.iter().enumerate().filter_map(|(index, module)| {
        let (expected, own) = (&expected[format!("m{index}")]["result"], evaluate(module, &input));
        (!own.as_ref().is_ok_and(|own| is_same(own, expected))).then(|| {
            format!(
                "{module}\nOPA {expected}\nhere {}\n",
                own.map_or_else(|stop| format!("{stop:?}"), |own| own.to_string())
            )
        })
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_cannot_run_is_refused_at_its_line() {
    for (statement, reason) in [
        ("x := time.now_ns()", "needs the clock"),
        (r#"x := http.send({"url": "a"})"#, "needs the network"),
        (r#"x := external_data({"provider": "a"})"#, "external data provider"),
        (r#"x := crypto.md5("a")"#, "is not among the built-in functions"),
        ("x := count(1, 2, 3)", "takes 1 arguments"),
        ("x := data.other.y", "neither the inventory nor"),
        ("x := input.review.object.metadata.managedFields", "`managedFields`"),
        ("x := y + 1", "`y`"),
        ("x := [1,, 2]", "expecting"),
        ("x := 1 with data.inventory as {}", "`with`"),
    ] {
        let refusal =
            compile(&format!("package p\n\nresult[x] {{\n  true\n  {statement}\n}}\n")).err().expect(statement);
        assert!(refusal.line == 5 && refusal.reason.contains(reason), "{refusal:?}");
    }
}

#[test]
fn a_conflict_fails_at_its_line() {
    let failure = evaluate("package p\n\nf(_) = 1\nf(_) = 2\nresult {\n  f(input)\n}", &json!(1)).unwrap_err();
    assert!(format!("{failure:?}").contains("line 6 of its Rego"), "{failure:?}");
}
