//! Agreement with what the operator's own code computed for the recorded cases.

use crate::fixture::*;

/// Runs a check on every case and reports all that fail.
fn for_each_case(check: impl Fn(&Value, Fixture) -> Vec<(Value, Value)>) {
    let mut wrong = Vec::new();
    for case in CASES.iter() {
        for (got, want) in check(case, Fixture::from_case(case)).into_iter().filter(|(got, want)| got != want) {
            wrong.push(format!("{}:\n   got {got}\n  want {want}", case["name"]));
        }
    }
    assert!(CASES.len() >= 240 && wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

fn releases(case: &Value) -> Vec<(&str, &Value)> {
    let recorded = |release| case["extra"]["releases"].get(release);
    let usual = ["4.22", "4.20", "4.19"].map(|release| (release, recorded(release).unwrap_or(&case["upstream"])));
    usual.into_iter().chain(recorded("4.15").map(|want| ("4.15", want))).collect()
}

/// A field's name in a form that is the same for the operator's diff lines and for a finding.
fn comparable(field: &str) -> String {
    let mut field = field.split(": ").next().unwrap().to_lowercase();
    for (go, yaml) in [
        (".slice[", "["),
        ("typemeta.", ""),
        ("template.openshiftmachinev1beta1machine.", ""),
        ("objectmeta", "metadata"),
        ("rootvolume.zone", "rootvolume.availabilityzone"),
    ] {
        field = field.replace(go, yaml);
    }
    field.split_once(".map[").map_or(field.clone(), |(map, key)| format!("{map}.{}", key.trim_end_matches(']')))
}

#[test]
fn verdicts_match_on_every_recorded_release() {
    for_each_case(|case, cluster| {
        let compare = |(release, want): (&str, &Value)| {
            let outcome = cluster.clone().on_release(release).judge();
            let has = |rule| outcome.rules().contains(&rule);
            let rollout = outcome.findings.iter().find(|finding| finding.rule == "cpms/rollout");
            let mut replaced = rollout.map_or(vec![], |finding| finding.data.items("/machines").to_vec());
            replaced.sort_by_key(Value::to_string);
            let outdated = want["generator_outdated"] == true;
            let loops = release == "4.19" && cluster.set.has(&format!("{TEMPLATE}/spec/authoritativeAPI"));
            let is_undecided = !outcome.undecided.is_empty() && cluster.machines.len() >= 3;
            (
                json!([
                    release,
                    replaced,
                    has("cpms/operator-error"),
                    has("cpms/regenerated"),
                    has("cpms/recreate-loop"),
                    is_undecided
                ]),
                json!([release, want["replace"], want.has("/error"), outdated && !loops, outdated && loops, false]),
            )
        };
        releases(case).into_iter().map(compare).collect()
    });
}

#[test]
fn differences_name_the_operators_fields_in_its_order() {
    for_each_case(|case, cluster| {
        let mut pairs = Vec::new();
        for (release, want) in releases(case) {
            let data = cluster
                .clone()
                .on_release(release)
                .find("cpms/rollout")
                .map(|finding| finding.data)
                .unwrap_or_default();
            for (machine, lines) in want["diff"].as_object().into_iter().flatten() {
                let own = data.items("/differences").iter().filter(|found| found["machine"] == **machine);
                let got = own.take(10).map(|found| comparable(found.text("/field"))).collect();
                pairs.push((got, lines.items("").iter().map(|line| comparable(line.text(""))).collect()));
            }
        }
        pairs
    });
}

#[test]
fn indexes_match() {
    for_each_case(|case, cluster| {
        let form = cluster.normal_form();
        let got = form.items("/machines").iter().map(|machine| (machine.text("/name"), machine["index"].clone()));
        vec![(got.collect(), case["extra"]["index"].clone())]
    });
}

/// Go writes zero values that the normal form leaves out.
fn without_zeros(value: &Value) -> Value {
    let is_zero = |value: &Value| [json!(null), json!(""), json!(0), json!(false), json!({})].contains(value);
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (key, without_zeros(value))).filter(|(_, value)| !is_zero(value)).collect()
        }
        Value::Array(items) => items.iter().map(without_zeros).collect(),
        _ => value.clone(),
    }
}

#[test]
fn the_generated_spec_matches() {
    for_each_case(|case, cluster| {
        let got = &cluster.normal_form()["generated"];
        let want = &case["extra"]["generated"];
        let listing = |spec: &Value| json!(spec.has(DOMAINS.trim_start_matches("/spec")));
        vec![(without_zeros(got), without_zeros(want)), (listing(got), listing(want))]
    });
}

#[test]
fn the_generator_names_the_operators_fields() {
    for_each_case(|case, cluster| {
        let finding = cluster.find("cpms/regenerated");
        let data = finding.as_ref().map(|finding| finding.data.clone()).unwrap_or_default();
        let mut got: Vec<_> = data.items("/differences").iter().map(|found| comparable(found.text("/field"))).collect();
        let mut want: Vec<_> =
            case.items("/extra/generator_diff").iter().map(|line| comparable(line.text(""))).collect();
        got.sort();
        want.sort();
        let is_refused = finding.map(|finding| finding.notes.iter().any(|note| note.contains("will be refused")));
        let refusal =
            is_refused.map(|is_refused| (json!(!is_refused), case["extra"]["regenerated"]["accepted"].clone()));
        [(json!(got), json!(want))].into_iter().chain(refusal).collect()
    });
}

#[test]
fn webhook_refusals_match() {
    for_each_case(|case, stored| {
        let refuses = |cluster: &Fixture| {
            let is_webhook = |finding: &plimsoll_sdk::Finding| finding.data.text("/by").starts_with("webhook");
            json!(cluster.judge().findings.iter().any(is_webhook))
        };
        let mut new =
            stored.clone().edit_set("/metadata/uid", Value::Null).edit_set("/metadata/resourceVersion", Value::Null);
        new.machines.iter_mut().for_each(|machine| machine.unset("/metadata/ownerReferences"));
        // The status confirms that a control plane with too few Machines is complete.
        let count =
            new.machines.iter().filter(|machine| machine.to_string().contains(r#"machine-role":"master"#)).count();
        let new = new.edit_set("/status", json!({"observedGeneration": 1, "replicas": count}));
        let want = |operation| json!(case["extra"]["webhook_rejects"].has(operation));
        vec![
            (json!(["update", refuses(&stored)]), json!(["update", want("/update")])),
            (refuses(&new), want("/create")),
        ]
    });
}

#[test]
fn what_stops_the_operator_matches() {
    for_each_case(|case, cluster| {
        let stuck = cluster.active().find("cpms/stuck").map(|finding| finding.data["reason"].clone());
        // The recorded ones are the last moments of a healthy OnDelete replacement, which `cpms/stuck` lets pass.
        let degraded = &case["extra"]["when_active"]["degraded"];
        let want = if degraded == "ExcessUpdatedReplicas" { &Value::Null } else { degraded };
        vec![(json!(stuck), json!(want))]
    });
}
