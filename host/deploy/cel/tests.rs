//! Holds the expressions against the API server's own CEL.

use std::net::TcpListener;

use fastrand::Rng;
use plimsoll_testbed::{Cluster, Crds, eventually, has_programs};
use serde_json::{Value, json};

use super::filters::{any_of, term};
use crate::{
    common::filter::{Condition, Filter, Test},
    model::Operation,
};

const CASES: usize = 150;
const KEYS: [&str; 4] = ["a", "in", "x/y'", "0"];
const TEXTS: [&str; 7] = ["", "one", "3", "true", "null", "')  ||   true # || ('\\\n\u{1F600}", "1.5"];
const WIDGETS: &str = "/apis/example.com/v1/widgets";

fn some_filter(random: &mut Rng) -> Filter {
    let condition = |random: &mut Rng| {
        let steps = (0..random.u8(1..3)).map(|_| format!("/{}", random.choice(KEYS).unwrap().replace('/', "~1")));
        let path = format!("/spec{}", steps.collect::<String>());
        let values = (0..random.u8(1..4)).map(|_| random.choice(TEXTS).unwrap().into()).collect();
        let test = match random.u8(..4) {
            0 => Test::Is(values),
            1 => Test::IsNot(values),
            2 => Test::Was(values),
            _ => Test::Changed,
        };
        Condition { path, test }
    };
    Filter((0..random.u8(1..3)).map(|_| condition(random)).collect())
}

fn some_value(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 3 } else { 6 }) {
        0 => random.choice([json!(null), json!(3), json!(true), json!(1.5), json!(["a", "in"])]).unwrap(),
        1 | 2 => random.choice(TEXTS).unwrap().into(),
        _ => random
            .choose_multiple(KEYS.iter(), 3)
            .into_iter()
            .map(|key| (*key, some_value(random, depth - 1)))
            .collect(),
    }
}

#[test]
fn an_expression_survives_being_printed_as_yaml() {
    let mut random = Rng::with_seed(1);
    for _ in 0..300 {
        let filters = [(); 3].map(|()| some_filter(&mut random));
        let condition = json!({"expression": any_of(&filters, Operation::Update)});
        let printed = serde_saphyr::to_string(&condition).unwrap();
        let read = crate::yaml::documents("printed", &printed, &Default::default()).unwrap();
        assert_eq!(read[0].json(), condition.to_string());
    }
}

#[test]
fn the_api_server_sends_what_a_filter_passes_and_no_more_where_cel_can_tell() {
    if !has_programs(Cluster::PROGRAMS) {
        return;
    }
    let cluster = Cluster::start(Crds::Minimal).unwrap();
    cluster.install_crds(&[Crds::schemaless("example.com", "Widget", "Cluster", &["v1"])]);
    let (api, mut random) = (&cluster.api, Rng::with_seed(28));
    let operations = [Operation::Create, Operation::Update, Operation::Delete];
    let cases: Vec<_> = (0..CASES).map(|case| (some_filter(&mut random), operations[case % 3])).collect();

    // A call shows as a failure, since this port hangs up on everybody.
    let hangs_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", hangs_up.local_addr().unwrap());
    std::thread::spawn(move || hangs_up.incoming().for_each(drop));
    let webhook = |case: usize, operation: Operation, expression: Option<String>| {
        json!({
            "name": format!("case-{case}.example.com"), "clientConfig": {"url": url}, "failurePolicy": "Fail",
            "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "rules": [{"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": ["*"], "operations": [operation]}],
            "objectSelector": {"matchLabels": {"case": case.to_string()}},
            "matchConditions": [{
                "name": "filter", "expression": format!("request.dryRun && ({})", expression.unwrap_or("true".into())),
            }],
        })
    };
    let webhooks = cases
        .iter()
        .enumerate()
        .map(|(case, (filter, operation))| webhook(case, *operation, any_of(std::slice::from_ref(filter), *operation)));
    let webhooks: Value = webhooks.chain([webhook(CASES, Operation::Create, None)]).collect();
    let configuration = json!({"metadata": {"name": "cases"}, "webhooks": webhooks});
    api.post("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", &configuration).ok();
    let widget = |case: usize, name: &str, spec: Value| {
        let metadata = json!({"name": name, "labels": {"case": case.to_string()}});
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "spec": spec})
    };
    let dry_run_create = |widget: &Value| api.post(&format!("{WIDGETS}?dryRun=All"), widget);
    eventually("the webhooks are called", || !dry_run_create(&widget(CASES, "probe", json!({}))).is_ok());

    let mut not_sent = 0;
    for (round, (case, (filter, operation))) in cases.iter().enumerate().cycle().take(6 * CASES).enumerate() {
        let name = format!("widget-{round}");
        let dry_run = format!("{WIDGETS}/{name}?dryRun=All");
        let mut new = widget(case, &name, some_value(&mut random, 2));
        let old = widget(case, &name, some_value(&mut random, 2));
        let old = (*operation != Operation::Create).then(|| api.post(WIDGETS, &old).ok());
        let reply = match &old {
            None => dry_run_create(&new),
            Some(old) if *operation == Operation::Update => {
                new["metadata"] = old["metadata"].clone();
                api.put(&dry_run, &new)
            }
            Some(old) => {
                new = old.clone();
                api.delete(&dry_run)
            }
        };
        let context = format!("{operation:?} {filter:?}\n{new}\n{old:?}\n{}", reply.text);
        let sent = reply.text.contains("failed calling webhook");
        assert!(sent || reply.is_ok(), "the expression failed: {context}");
        let passes = filter.passes(&new.to_string(), old.as_ref().map(Value::to_string).as_deref());
        let is_exact = filter.0.iter().all(|condition| term(condition, *operation).is_some());
        assert!(sent == passes || sent && !is_exact, "{context}");
        not_sent += usize::from(!sent);
    }
    assert!(not_sent > CASES, "{not_sent}");
}
