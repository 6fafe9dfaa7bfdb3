//! The JSON that commands print, and the stored formats that they read.

use plimsoll_testbed::parse_objects;
use serde_json::{Value, json};

use super::{
    facts::Facts,
    release::{FROZEN, assert_compatible, items, text},
};

const CONFIG: &str = "--config config/plimsoll.yaml";

#[test]
fn json_reports() {
    assert_compatible("reports", |inputs, facts| {
        let objects = inputs.list("objects").join(" ");
        let checked = [
            inputs.json(&format!("check {FROZEN} {CONFIG} --each {objects}")),
            inputs.json(&format!("check {FROZEN} recording.jsonl")),
        ];
        facts.add_shape("check", &checked);
        facts.add_values("check.format", &checked[0]["format"]);
        facts.add_values("check.findings[].fix", &finding_on(&checked[0], "fixable")["fix"]);
        for kind in items(&checked[0]["summary"]["kinds"]) {
            facts.add_values(&format!("check.summary.kinds[{}].presence", text(&kind["kind"])), &kind["presence"]);
        }

        let normalized = inputs.json(&format!("normalize {FROZEN} objects/config-map.yaml objects/malformed.yaml"));
        facts.add_shape("normalize", [&normalized]);
        facts.add_values("normalize.format", &normalized["format"]);

        let unfixable = "objects/error.yaml objects/undecided.yaml objects/undecided-by-rule.yaml objects/failing.yaml";
        let shown = inputs.json(&format!("fix {FROZEN} objects/fixable.yaml {unfixable}"));
        let written = inputs.json(&format!("fix {FROZEN} --write objects/fixable.yaml"));
        facts.add_shape("fix", [&shown, &written]);
        facts.add_values("fix.format", &shown["format"]);
        facts.add_values("fix.written", &shown["written"]);
        facts.add_values("fix --write.written", &written["written"]);

        // A rule's `data` is its own, and `rules.rs` covers that of the bundled ones.
        facts.retain(|fact| !fact.contains(".data."));
    });
}

fn finding_on<'a>(report: &'a Value, name: &str) -> &'a Value {
    items(&report["findings"]).iter().find(|finding| finding["object"]["name"] == name).unwrap()
}

#[test]
fn descriptions_of_policies() {
    assert_compatible("policies", |inputs, facts| {
        facts.add_values("policy list", &inputs.json(&format!("policy list {FROZEN} {CONFIG}")));
        for component in inputs.list("components") {
            let command = format!("policy inspect {component}");
            let inspected = inputs.json(&format!("{command} --no-bundled"));
            facts.add_values(&command, &inspected);
            facts.add_shape(&command, [&inspected]);
        }
    });
}

#[test]
fn manifests() {
    assert_compatible("manifests", |inputs, facts| {
        let command = format!("manifests {FROZEN} {CONFIG}");
        let list = inputs.json(&command);
        facts.add_values("list", &json!({"apiVersion": list["apiVersion"], "kind": list["kind"]}));
        for object in items(&list["items"]) {
            facts.add_values(&format!("{} {}", text(&object["kind"]), text(&object["metadata"]["namespace"])), object);
        }
        facts.add_values("helm", &parse_objects(&inputs.stdout(&format!("{command} -o helm")))[0]);
        // An equivalent CEL expression is no change.
        facts.retain(|fact| !fact.contains(".expression = "));
    });
}

#[test]
fn a_configuration_and_a_recording_give_the_same_verdicts() {
    assert_compatible("stored-formats", |inputs, facts| {
        let objects = "objects/error.yaml objects/warning.yaml objects/opt-in.yaml objects/config-map.yaml";
        add_verdicts("plimsoll.yaml", &inputs.json(&format!("check {FROZEN} {CONFIG} --each {objects}")), facts);
        add_verdicts("recording", &inputs.json(&format!("check {FROZEN} recording.jsonl")), facts);
    });
}

/// Adds each list as one fact, since here an additional entry is a change too.
fn add_verdicts(input: &str, report: &Value, facts: &mut Facts) {
    let describe = |entry: &Value| {
        [&entry["severity"], &entry["rule"], &entry["object"]["name"], &entry["message"]].map(text).join(" ")
    };
    for list in ["findings", "waived", "errors"] {
        let entries: Vec<_> = items(&report[list]).iter().map(describe).collect();
        facts.add(format!("{input}: {list} are {entries:?}"));
    }
}
