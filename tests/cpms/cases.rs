//! A sample of the recorded cases, through the real components. The policies' own suite runs them all natively.

use std::fs;

use serde_json::{Value, json};

use super::{JsonOutput, check, read};

fn read_cases(file: &str) -> Vec<Value> {
    read(&format!("tests/data/{file}")).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn cases() -> Vec<Value> {
    read_cases("cpms.jsonl")
}

pub fn case(name: &str) -> Value {
    cases().into_iter().find(|case| case["name"] == name).unwrap()
}

fn judge(objects: &Value, options: &[&str]) -> JsonOutput {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()).unwrap();
    check([file.path().to_str().unwrap()].iter().chain(options))
}

#[test]
fn exactly_one_policy_answers_and_it_agrees_with_the_operator() {
    let is_sampled =
        |(index, case): &(usize, Value)| index % 8 == 0 || case["name"].as_str().unwrap().contains("/report/");
    for (_, case) in cases().into_iter().enumerate().filter(is_sampled) {
        let recorded = case["extra"]["releases"].as_object().into_iter().flatten();
        for (release, want) in
            recorded.map(|(release, want)| (release.as_str(), want)).chain([("4.22", &case["upstream"])])
        {
            let output = judge(&case["objects"], &["--openshift-version", release]);
            let name = &case["name"];
            let policy = format!("cpms-{}", case["provider"].as_str().unwrap().to_lowercase());
            assert!(output.list("findings").iter().all(|finding| finding["policy"] == policy), "{name}");

            let rollout = output.finding("cpms/rollout");
            let mut replaced = rollout.map_or(vec![], |found| found["data"]["machines"].as_array().unwrap().clone());
            replaced.sort_by_key(Value::to_string);
            let is_outdated = output.finding("cpms/regenerated").or(output.finding("cpms/recreate-loop")).is_some();
            assert_eq!(
                (&json!(replaced), output.finding("cpms/operator-error").is_some(), is_outdated),
                (&want["replace"], !want["error"].is_null(), want["generator_outdated"] == true),
                "{name} on {release}"
            );
        }
    }
}

#[test]
fn a_mutated_cluster_is_clean_only_if_the_operator_does_nothing_in_any_order() {
    let mut minimal = read_cases("cpms-mutated.jsonl");
    minimal.retain(|case| case["name"].as_str().unwrap().ends_with("/minimal"));
    assert!(minimal.len() >= 15);
    for case in minimal {
        let output = judge(&case["objects"], &["--openshift-version", case["only"].as_str().unwrap()]);
        let upstream = &case["upstream"];
        let does_nothing = upstream["replace"] == json!([])
            && upstream["error"].is_null()
            && upstream["generator_outdated"] != true
            && case["extra"]["other_orders"].is_null();
        let is_clean = output.rules().is_empty() && output.code == 0;
        assert_eq!(is_clean, does_nothing, "{}: {}", case["name"], output.report);
    }
}

/// As a real cluster holds it, with a status that agrees with the prediction until the fix is applied.
fn stored(case: &Value) -> Value {
    let mut objects = case["objects"].clone();
    for object in objects.as_array_mut().unwrap() {
        object["metadata"]["resourceVersion"] = json!("1");
        if object["kind"] == "ControlPlaneMachineSet" {
            let updated = 3 - case["upstream"]["replace"].as_array().unwrap().len();
            object["status"] =
                json!({"observedGeneration": 1, "replicas": 3, "readyReplicas": 3, "updatedReplicas": updated});
        }
    }
    objects
}

#[test]
fn the_host_verifies_a_fix_for_each_kind_of_target() {
    let cases = cases();
    for (name, keep, target) in [
        ("aws/cosmetic/iops-zero-vs-absent", false, "ControlPlaneMachineSet"),
        ("aws/cosmetic/empty-list-everywhere", false, "Machine"),
        // The set is Active and one Machine matches it, so a patch to the set would replace that one.
        ("azure/cosmetic/api-version-spelling", false, "Machine"),
        ("gcp/cosmetic/explicit-cloud-default", false, "ControlPlaneMachineSet"),
        ("vsphere/cosmetic/double-slash-in-infrastructure", false, "Infrastructure"),
        ("vsphere/cosmetic/short-datastore-on-machines", false, "Machine"),
        ("vsphere/change/disk", true, "ControlPlaneMachineSet"),
        ("nutanix/change/infrastructure-subnet", true, "Infrastructure"),
    ] {
        let mut objects = stored(cases.iter().find(|case| case["name"] == name).unwrap());
        let options = ["--openshift-version", "4.22", "--set", &format!("keep-machines={keep}")];
        let fix = judge(&objects, &options).finding("cpms/rollout").unwrap()["fix"].clone();
        assert_eq!(fix["patches"][0]["object"]["kind"], target, "{name}");
        for step in fix["patches"].as_array().unwrap() {
            let is_target = |object: &&mut Value| {
                object["kind"] == step["object"]["kind"] && object["metadata"]["name"] == step["object"]["name"]
            };
            let patch: json_patch::Patch = serde_json::from_value(step["patch"].clone()).unwrap();
            json_patch::patch(objects.as_array_mut().unwrap().iter_mut().find(is_target).unwrap(), &patch).unwrap();
        }
        assert_eq!(judge(&objects, &options).finding("cpms/rollout"), None, "{name}");
    }
}

#[test]
fn another_platform_is_compared_byte_by_byte() {
    let case = case("aws/domains/none");
    let text = case["objects"].to_string().replace("AWSMachineProviderConfig", "PowerVSMachineProviderConfig");
    let verdict = |text: &str| judge(&text.parse().unwrap(), &["--openshift-version", "4.22"]);
    assert_eq!(verdict(&text).code, 0);
    let output = verdict(&text.replacen(r#""deviceIndex":0,"#, "", 1));
    assert_eq!(output.finding("cpms/rollout").unwrap()["policy"], "cpms");
}
