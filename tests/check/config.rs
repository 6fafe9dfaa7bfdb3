//! Parameters, modes, waivers and the choice of rules.

use std::fs;

use serde_json::{Value, json};

use crate::{check, support::*};

fn configured(config: &str, objects: &[Value], flags: &[&str]) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, config).unwrap();
    check(objects, &[flags, &["--config", file.path().to_str().unwrap()]].concat())
}

#[test]
fn parameters_come_from_the_default_the_file_or_the_flag() {
    let word = |config, flags| configured(config, &[acting("say")], flags).each("findings", "message")[0].clone();
    assert!(word("", &[]).starts_with("hello "));
    assert!(word("parameters: {word: hi}", &[]).starts_with("hi "));
    assert!(word("parameters: {word: hi}", &["--set", "word=a=b"]).starts_with("a=b "));
}

#[test]
fn a_misspelt_rule_or_parameter_is_refused_with_the_nearest() {
    for (flags, nearest) in [(["--set", "wrod=x"], "`word`"), (["--only", "puppet/siad"], "`puppet/said`")] {
        let ran = check(&[acting("say")], &flags);
        assert!(ran.code == 2 && ran.err.contains(&format!("did you mean {nearest}?")), "{}", ran.err);
    }
}

#[test]
fn rules_can_be_chosen() {
    let rules = |flags| check(&[acting("say"), acting("echo"), acting("shy")], flags).each("findings", "rule");
    assert_eq!(rules(&[]), ["puppet/said", "puppet/meek"]);
    assert_eq!(rules(&["--only", "*/s*"]), ["puppet/said"]);
    assert_eq!(rules(&["--only", "puppet/shy"]), ["puppet/shy"]);
    assert_eq!(rules(&["--enable", "puppet/shy", "--skip", "puppet/said"]), ["puppet/shy", "puppet/meek"]);
}

#[test]
fn modes_soften_or_silence_and_silence_is_not_clean() {
    let ran = configured("mode: warn", &[acting("say")], &[]);
    assert_eq!((ran.code, ran.each("findings", "severity")), (0, vec!["warning".into()]));
    assert_eq!(configured("policies: {puppet: {mode: off}}", &[acting("say")], &[]).code, 3);
}

#[test]
fn a_waiver_waives_until_it_expires_and_then_says_so() {
    let waived = |day: &str, name: &str| {
        let waiver = format!("{{rule: 'puppet/*', object: {{name: {name}}}, reason: known, expires: {day}}}");
        configured(&format!("version: 1\nwaivers: [{waiver}]"), &[acting("say")], &[])
    };
    let ran = waived("2999-01-01", "s*");
    assert_eq!((ran.code, ran.each("waived", "reason")), (0, vec!["known".into()]));
    assert_eq!(waived("2999-01-01", "other").code, 1);
    let ran = waived("2020-01-01", "say");
    assert_eq!(
        (ran.code, &ran.json()["findings"][0]["notes"]),
        (1, &json!(["the waiver for this finding expired on 2020-01-01"]))
    );
    assert!(ran.each("notices", "message")[0].contains("expired on 2020-01-01"));
}

#[test]
fn a_withheld_kind_is_unknown_to_the_policy() {
    let objects = [puppet("a", json!({"act": "look", "prop": "hat"})), prop("hat", true)];
    let ran = configured("policies: {puppet: {kinds: [Puppet]}}", &objects, &[]);
    assert_eq!(
        (ran.code, ran.each("undecided", "reason")),
        (3, vec!["the configuration does not let `puppet` read Prop objects".into()])
    );
}

#[test]
fn the_documented_example_is_valid() {
    let page = fs::read_to_string(repository("docs/configuration.md")).unwrap();
    let example = page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, example).unwrap();
    let ran = run(plimsoll().args(["check", "-o", "json", "examples/mcn-order/sound", "--config"]).arg(file.path()));
    assert_eq!((ran.code, ran.each("notices", "message")), (0, vec![]));
}
