//! The names of the bundled policies, rules and parameters, and the fields of the rules' `data`.

use super::release::{assert_compatible, items, text};

#[test]
fn names_of_policies_rules_and_parameters() {
    assert_compatible("rules", |inputs, facts| {
        for policy in items(&inputs.json("policy list")["policies"]) {
            let name = text(&policy["name"]);
            facts.add(format!("{name} comes from {}", policy["origin"]));
            let manifest = &inputs.json(&format!("policy inspect {name}"))["manifest"];
            for rule in items(&manifest["rules"]) {
                facts.add(format!("{name} has the rule {}", rule["name"]));
            }
            for parameter in items(&manifest["parameters"]) {
                facts.add(format!(
                    "{name} has the parameter {}, by default {}",
                    parameter["name"], parameter["default"]
                ));
            }
        }
    });
}

#[test]
fn data_of_findings_and_normal_forms() {
    assert_compatible("rule-data", |inputs, facts| {
        let report = inputs.json(&format!("check --each {}", inputs.list("examples").join(" ")));
        for finding in items(&report["findings"]) {
            facts.add_shape(&format!("{} data", text(&finding["rule"])), [&finding["data"]]);
        }
        for object in items(&inputs.json("normalize examples/cpms-vsphere-rollout")["objects"]) {
            facts.add_shape(&format!("{} normalized", text(&object["policy"])), [&object["normalized"]]);
        }
    });
}
