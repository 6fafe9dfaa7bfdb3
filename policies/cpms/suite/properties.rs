//! Seeded properties, over the recorded cases with random mutations.

use fastrand::Rng;
use plimsoll_sdk::Occasion;

use crate::fixture::*;

fn collect_paths(value: &Value, path: String, found: &mut Vec<String>) {
    for (key, field) in value.as_object().into_iter().flatten() {
        collect_paths(field, format!("{path}/{}", plimsoll_sdk::meta::escape(key)), found);
    }
    for (index, item) in value.items("").iter().enumerate() {
        collect_paths(item, format!("{path}/{index}"), found);
    }
    found.push(path);
}

/// Overwrites a random field below `root`, with a value of its own type if `typed`.
fn mutate(object: &mut Value, root: &str, typed: bool, rng: &mut Rng) {
    let mut found = Vec::new();
    collect_paths(object.at(root), root.into(), &mut found);
    found.sort();
    let path = rng.choice(found).unwrap();
    let any = [json!(null), json!("é/.."), json!(-1), json!(1e300), json!(true), json!([]), json!([null]), json!({})];
    let value = match object.at(&path) {
        _ if !typed => rng.choice(any).unwrap(),
        _ if rng.u8(..4) == 0 => Value::Null,
        Value::String(text) => json!(format!("{text}2")),
        Value::Number(number) => json!(number.as_i64().unwrap() + 1),
        Value::Bool(flag) => json!(!flag),
        Value::Array(_) => json!([]),
        _ => json!({}),
    };
    object.put(&path, value);
}

fn for_random_clusters(check: impl Fn(Fixture, &mut Rng)) {
    for (seed, case) in (0..).zip(CASES.iter()) {
        let mut cluster = Fixture::from_case(case);
        let mut rng = Rng::with_seed(seed);
        for _ in 0..rng.usize(..3) {
            match rng.usize(..cluster.machines.len() * 2) {
                index if index < cluster.machines.len() => {
                    mutate(&mut cluster.machines[index], MACHINE_CONFIG, true, &mut rng)
                }
                _ => mutate(&mut cluster.set, CONFIG, true, &mut rng),
            }
        }
        eprintln!("seed {seed}: {}", case["name"]);
        check(cluster.on_release(rng.choice(["4.15", "4.19", "4.22"]).unwrap()), &mut rng);
    }
}

/// Changes the case of struct keys at random, which also changes their order in a sorted map.
fn shuffle_keys(value: &Value, rng: &mut Rng) -> Value {
    let is_map = |key: &str| ["labels", "tags", "serverMetadata"].contains(&key);
    match value {
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            rng.shuffle(&mut fields);
            let respell = |(key, field): (&String, &Value)| {
                let field = if is_map(key) { field.clone() } else { shuffle_keys(field, rng) };
                // The host routes a set to its provider by the key `kind`, as written.
                (if rng.bool() && key != "kind" { key.to_uppercase() } else { key.clone() }, field)
            };
            fields.into_iter().map(respell).collect()
        }
        Value::Array(items) => items.iter().map(|item| shuffle_keys(item, rng)).collect(),
        _ => value.clone(),
    }
}

#[test]
fn the_verdict_ignores_the_order_of_keys_and_of_machines() {
    for_random_clusters(|cluster, rng| {
        let verdict = |cluster: &Fixture| {
            let outcome = cluster.judge();
            let compared = outcome.findings.iter().map(|finding| (finding.rule, finding.data["differences"].clone()));
            (compared.collect::<Vec<_>>(), outcome.undecided)
        };
        let mut shuffled = cluster.clone().edit_template("", shuffle_keys(cluster.set.at(CONFIG), rng));
        for machine in &mut shuffled.machines {
            machine.put(MACHINE_CONFIG, shuffle_keys(machine.at(MACHINE_CONFIG), rng));
        }
        rng.shuffle(&mut shuffled.machines);
        assert_eq!(verdict(&shuffled), verdict(&cluster));
    });
}

#[test]
fn normalising_twice_changes_nothing() {
    for_random_clusters(|cluster, _| {
        let Some((form, _)) = cluster.scenario().again(Occasion::Normalize, &cluster.set).normal_form else { return };
        let mut again = cluster.clone();
        for machine in &mut again.machines {
            if let Some(normal) =
                form.items("/machines").iter().find(|normal| normal["name"] == machine["metadata"]["name"])
            {
                machine.put(MACHINE_CONFIG, normal["actual"].clone());
            }
        }
        assert_eq!(again.normal_form(), form);
        // An effective config, used as the template, stands for itself.
        if let Some(first) = form.items("/machines").first() {
            let bare = again.edit_set(DOMAINS, Value::Null).edit_template("", first["desired"].clone()).normal_form();
            assert!(bare.items("/machines").iter().all(|machine| machine["desired"] == first["desired"]));
        }
    });
}

#[test]
fn every_fix_leaves_nothing_to_replace() {
    let applied = std::cell::Cell::new(0);
    for_random_clusters(|cluster, _| {
        let cluster = cluster.with_parameter("keep-machines", "true");
        for fix in cluster.find("cpms/rollout").map(|finding| finding.fixes).unwrap_or_default() {
            let rules = cluster.clone().apply(&fix).judge().rules();
            assert!(!rules.contains(&"cpms/rollout") && !rules.contains(&"cpms/operator-error"), "{fix:#?}");
            applied.set(applied.get() + 1);
        }
    });
    assert!(applied.get() > 100, "only {} fixes were tried", applied.get());
}

#[test]
fn no_step_of_a_fix_adds_to_what_an_active_set_replaces() {
    let replaced = |cluster: &Fixture| -> Vec<Value> {
        let form = cluster.normal_form();
        let outdated = form.items("/machines").iter().filter(|machine| !machine.items("/differences").is_empty());
        outdated.map(|machine| machine["name"].clone()).collect()
    };
    let steps = std::cell::Cell::new(0);
    for_random_clusters(|cluster, _| {
        let cluster = cluster.active().with_parameter("keep-machines", "true");
        let fixes = cluster.find("cpms/rollout").map(|finding| finding.fixes).unwrap_or_default();
        for fix in fixes.iter().filter(|fix| fix.patches.len() > 1) {
            let mut now = cluster.clone();
            let mut before = replaced(&cluster);
            assert!(!before.is_empty());
            for (target, patch) in &fix.patches {
                now = now.apply(&plimsoll_sdk::Fix::new("").patch(target, patch.clone()));
                let after = replaced(&now);
                assert!(after.iter().all(|name| before.contains(name)), "{fix:#?}");
                before = after;
                steps.set(steps.get() + 1);
            }
        }
    });
    assert!(steps.get() > 50, "only {} steps were tried", steps.get());
}

#[test]
fn no_mutation_makes_a_policy_panic_or_pass_a_failure_off_as_a_finding() {
    for_random_clusters(|mut cluster, rng| {
        for _ in 0..3 {
            mutate(&mut cluster.set, "/spec", false, rng);
            mutate(&mut cluster.infrastructure, "/spec", false, rng);
            mutate(&mut cluster.machines[0], rng.choice(["/spec", "/status", "/metadata/labels"]).unwrap(), false, rng);
            let outcome = cluster.scenario().again(Occasion::Seen, &cluster.set);
            assert!(outcome.failure.is_none_or(|cause| cause.contains("`spec") && outcome.findings.is_empty()));
        }
    });
}
