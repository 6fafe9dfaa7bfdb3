//! Parameters, modes, waivers and the choice of rules.

use std::fs;

use serde_json::{Value, json};

use crate::{check, support::*};

fn configured(config: &str, objects: &[Value], flags: &[&str]) -> CommandOutput {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, config).unwrap();
    check(objects, &[flags, &["--config", file.path().to_str().unwrap()]].concat())
}

#[test]
fn parameters_come_from_the_default_the_file_or_the_flag() {
    let word =
        |config, flags| configured(config, &[widget_doing("report")], flags).each("findings", "message")[0].clone();
    assert!(word("", &[]).starts_with("hello "));
    assert!(word("parameters: {word: hi}", &[]).starts_with("hi "));
    assert!(word("parameters: {word: hi}", &["--set", "word=a=b"]).starts_with("a=b "));
}

#[test]
fn a_misspelt_rule_or_parameter_is_refused_with_the_nearest() {
    for (flags, nearest) in [(["--set", "wrod=x"], "`word`"), (["--only", "test/eror"], "`test/error`")] {
        let output = check(&[widget_doing("report")], &flags);
        assert!(output.code == 2 && output.stderr.contains(&format!("did you mean {nearest}?")), "{}", output.stderr);
    }
}

#[test]
fn rules_can_be_chosen() {
    let rules = |flags| {
        check(&[widget_doing("report"), widget_doing("echo"), widget_doing("opt-in")], flags).each("findings", "rule")
    };
    assert_eq!(rules(&[]), ["test/error", "test/warning"]);
    assert_eq!(rules(&["--only", "*/*o*"]), ["test/error"]);
    assert_eq!(rules(&["--only", "test/opt-in"]), ["test/opt-in"]);
    assert_eq!(rules(&["--enable", "test/opt-in", "--skip", "test/error"]), ["test/opt-in", "test/warning"]);
}

#[test]
fn modes_soften_or_silence_and_silence_is_not_clean() {
    let output = configured("mode: warn", &[widget_doing("report")], &[]);
    assert_eq!((output.code, output.each("findings", "severity")), (0, vec!["warning".into()]));
    assert_eq!(configured("policies: {test: {mode: off}}", &[widget_doing("report")], &[]).code, 3);
}

#[test]
fn a_waiver_waives_until_it_expires_and_then_says_so() {
    let waived = |day: &str, name: &str| {
        let waiver = format!("{{rule: 'test/*', object: {{name: {name}}}, reason: known, expires: {day}}}");
        configured(&format!("version: 1\nwaivers: [{waiver}]"), &[widget_doing("report")], &[])
    };
    let output = waived("2999-01-01", "r*");
    assert_eq!((output.code, output.each("waived", "reason")), (0, vec!["known".into()]));
    assert_eq!(waived("2999-01-01", "other").code, 1);
    let output = waived("2020-01-01", "report");
    assert_eq!(
        (output.code, &output.json()["findings"][0]["notes"]),
        (1, &json!(["the waiver for this finding expired on 2020-01-01"]))
    );
    assert!(output.each("notices", "message")[0].contains("expired on 2020-01-01"));
}

#[test]
fn a_withheld_kind_is_unknown_to_the_policy() {
    let objects = [widget("a", json!({"action": "lookup", "dependency": "db"})), dependency("db", true)];
    let output = configured("policies: {test: {kinds: [Widget]}}", &objects, &[]);
    assert_eq!(
        (output.code, output.each("undecided", "reason")),
        (3, vec!["the configuration does not let `test` read Dependency objects".into()])
    );
}

#[test]
fn the_documented_example_is_valid() {
    let page = fs::read_to_string(repository("docs/configuration.md")).unwrap();
    let example = page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, example).unwrap();
    let output = run(plimsoll().args(["check", "-o", "json", "examples/mcn-order/sound", "--config"]).arg(file.path()));
    assert_eq!((output.code, output.each("notices", "message")), (0, vec![]));
}
