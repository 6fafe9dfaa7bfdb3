//! The SDK's test host against the real one: both get the same random objects and the same policy, natively and as a
//! component, and the policy must see the same in both.
#![allow(clippy::indexing_slicing, clippy::unwrap_used, reason = "a test fails by panicking")]

use std::collections::BTreeMap;

use fastrand::Rng;
use plimsoll::{Checker, Config, Event, Object, Sandbox};
use plimsoll_sdk::{Occasion, testing::Scenario};
use serde_json::{Value, json};

const KINDS: [&str; 3] = ["Narrow", "Scoped", "Global"];
const NAMESPACES: [Option<&str>; 4] = [None, Some("default"), Some("shop"), Some("mail")];
const NAMES: [&str; 3] = ["a", "b", "c"];
const CONDITIONS: [&str; 2] = ["Ready", "Degraded"];
const SELECTORS: [&str; 8] =
    ["", "app", "!app", "app=web", "app!=web", "app in (db, web),example.com/tier", "example.com/tier=", "app in db"];

/// What the policy reported, as a message and its data, in order.
type Seen = Vec<(String, Value)>;

fn pick<T: Clone>(random: &mut Rng, options: &[T]) -> T {
    random.choice(options).unwrap().clone()
}

/// An object with each of these keys, or about one time in three without.
fn some_of(random: &mut Rng, entries: Vec<(&str, Value)>) -> Value {
    entries.into_iter().filter(|_| random.u8(..3) > 0).collect()
}

fn random_item(random: &mut Rng) -> Value {
    let scalars = [json!(2), json!("large"), json!(""), json!(true), Value::Null, json!("a\"}")];
    let entries = vec![("a", pick(random, &scalars)), ("b", pick(random, &scalars))];
    some_of(random, entries)
}

fn random_object(random: &mut Rng) -> Value {
    let labels =
        vec![("app", json!(pick(random, &["web", "db"]))), ("example.com/tier", json!(pick(random, &["", "1"])))];
    let metadata = vec![
        ("namespace", json!(pick(random, &NAMESPACES))),
        ("labels", some_of(random, labels)),
        ("resourceVersion", json!("1")),
        ("managedFields", json!([{"manager": "oc"}])),
    ];
    let mut metadata = some_of(random, metadata);
    metadata["name"] = json!(pick(random, &NAMES));
    let spec = vec![
        ("size", random_item(random)["a"].take()),
        ("items", (0..random.u8(..4)).map(|_| random_item(random)).collect()),
        ("map", json!({"x": random_item(random), "y": random_item(random)})),
    ];
    let condition =
        json!({"type": pick(random, &CONDITIONS), "status": pick(random, &["True", "False"]), "reason": "r"});
    json!({
        "apiVersion": pick(random, &["probe.example/v1", "probe.example/v2", "probe.example/v1", "other.example/v1"]),
        "kind": pick(random, &KINDS),
        "metadata": metadata,
        "spec": some_of(random, spec),
        "status": some_of(random, vec![("conditions", json!([condition]))]),
    })
}

fn random_lookup(random: &mut Rng, number: usize) -> Value {
    let method =
        pick(random, &["get", "get-fresh", "select", "select-fresh", "select-by-condition", "changes", "is-complete"]);
    let argument = match method {
        "get" | "get-fresh" => pick(random, &NAMES),
        "select" | "select-fresh" => pick(random, &SELECTORS),
        _ => pick(random, &CONDITIONS),
    };
    let spec = json!({
        "kind": pick(random, &KINDS), "method": method, "namespace": pick(random, &NAMESPACES), "argument": argument,
    });
    json!({"apiVersion": "probe.example/v1", "kind": "Lookup", "metadata": {"name": format!("{number}")}, "spec": spec})
}

/// What the policy reports about each object, by the object's kind, namespace and name.
fn in_real_host(policy: &plimsoll::Policy, objects: &[Value]) -> BTreeMap<String, Seen> {
    let mut checker = Checker::new(vec![policy.clone()], Config::default());
    for object in objects {
        checker.observe(Event::snapshot(Object::from_json(&object.to_string()).unwrap()));
    }
    let report = checker.finish();
    assert!(report.errors.is_empty() && report.undecided.is_empty(), "{report:?}");
    let mut seen: BTreeMap<String, Seen> = BTreeMap::new();
    for finding in report.findings {
        let finding = json!(finding);
        let message = finding["message"].as_str().unwrap().into();
        seen.entry(identity(&finding["object"])).or_default().push((message, finding["data"].clone()));
    }
    seen
}

fn in_test_host(objects: &[Value]) -> BTreeMap<String, Seen> {
    let mut scenario = Scenario::new(policy_probe::policy());
    for object in objects {
        scenario.given(object.clone());
    }
    let mut seen = BTreeMap::new();
    for object in objects {
        let outcome = scenario.again(Occasion::Seen, object);
        assert_eq!((outcome.failure, outcome.undecided), (None, vec![]));
        let mut findings: Seen = outcome.findings.into_iter().map(|finding| (finding.message, finding.data)).collect();
        findings.sort_by(|left, right| left.0.cmp(&right.0));
        let subject = json!({"kind": object["kind"], "name": object["metadata"]["name"]});
        if let Some((_, data)) = findings.first() {
            seen.insert(identity(data.get("reference").unwrap_or(&subject)), findings);
        }
    }
    seen
}

fn identity(reference: &Value) -> String {
    format!("{} {} {}", reference["kind"], reference["namespace"], reference["name"])
}

#[test]
fn a_policy_sees_the_same_in_the_test_host_as_in_the_real_one() {
    let policy = Sandbox::new().unwrap().load(concat!(env!("CARGO_MANIFEST_DIR"), "/probe.wasm")).unwrap();
    let mut answers = String::new();
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let mut objects: Vec<_> = (0..random.u8(..10)).map(|_| random_object(random)).collect();
        // Two objects of one kind and name may turn out to be in one namespace, and only the last would be judged.
        let name = |object: &Value| format!("{} {}", object["kind"], object["metadata"]["name"]);
        objects.sort_by_key(name);
        objects.dedup_by_key(|object| name(object));
        objects.extend((0..12).map(|number| random_lookup(random, number)));

        let real = in_real_host(&policy, &objects);
        assert_eq!(in_test_host(&objects), real, "seed {seed}: {}", json!(objects));
        answers += &json!(real).to_string();
    }
    for expected in [
        "NotCollected",
        "Forbidden",
        "Failed",
        r#""objects":[]"#,
        r#""objects":[{"#,
        "first-item",
        "large",
        "[null,{",
        r#""complete":true"#,
    ] {
        assert!(answers.contains(expected), "no case led to {expected}");
    }
}
