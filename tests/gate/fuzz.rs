//! Mutated reviews. `PLIMSOLL_FUZZ_SECONDS` makes the run longer than its few hundred seeds.

use std::{
    env, fs,
    time::{Duration, Instant},
};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{server::*, support::*};

fn mutate_value(value: &mut Value, random: &mut Rng) {
    let mut children: Vec<_> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && random.u8(..10) > 0 {
        // Large subtrees have more to break, so they are chosen more often.
        children.sort_by_cached_key(|child| child.to_string().len());
        let index = random.usize(..children.len()).max(random.usize(..children.len()));
        return mutate_value(children.swap_remove(index), random);
    }
    let odd = [
        json!(null),
        json!([]),
        json!({}),
        json!(""),
        json!(-1),
        json!(1e300),
        json!(u64::MAX),
        json!("\u{1b}[2J\n/..%"),
        json!([value]),
    ];
    *value = random.choice(odd).unwrap();
}

fn mutate_bytes(bytes: &mut Vec<u8>, random: &mut Rng) {
    let at = random.usize(..bytes.len());
    match random.u8(..4) {
        0 => bytes.truncate(at.max(1)),
        1 => bytes[at] = random.u8(..),
        2 => drop(bytes.splice(at..at, b"[{\"a\":".repeat(random.usize(..2000)))),
        _ => drop(bytes.splice(
            at..at,
            random.choice([&b"\\"[..], b"\"", b" ", b"\\ud800", b",\"kind\":1"]).unwrap().iter().copied(),
        )),
    }
}

#[test]
fn every_mutated_review_gets_a_well_formed_answer() {
    let files =
        ["tests/data/cpms/loop-4.19.admission.jsonl", "tests/data/olm-recorded/denied-then-released.reviews.jsonl"];
    let text = files.map(|file| fs::read_to_string(repository(file)).unwrap()).concat();
    let mut samples: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    samples.push(serde_json::from_slice(&fs::read(repository("examples/embed/review.json")).unwrap()).unwrap());
    let objects =
        ["--objects", "tests/data/cpms/cluster.yaml", "--objects", "tests/data/olm-recorded/denied.snapshot.yaml"];
    let server = Server::start(&[&objects[..], &["--plain-http", "--openshift-version", "4.19"]].concat());
    let seconds = env::var("PLIMSOLL_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let until = Instant::now() + Duration::from_secs(seconds);
    let mut tried = 0;
    for seed in (0..).take_while(|seed| *seed < 400 || Instant::now() < until) {
        let random = &mut Rng::with_seed(seed);
        let mut review = random.choice(&samples).unwrap().clone();
        for _ in 0..random.u8(1..4) {
            mutate_value(&mut review, random);
        }
        let mut bytes = review.to_string().into_bytes();
        if random.u8(..4) == 0 {
            mutate_bytes(&mut bytes, random);
        }
        let (status, body) = exchange(server.connect(), "POST", "/validate", &bytes)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let answered =
            status == 200 && serde_json::from_str::<Value>(&body).unwrap()["response"]["allowed"].is_boolean();
        assert!(answered || status == 400, "seed {seed}: {status} {body}");
        assert!(!body.contains("it trapped"), "seed {seed}: {body}");
        tried += 1;
    }
    assert_eq!(server.logged("panicked"), [Value::Null; 0]);
    println!("{tried} reviews");
}
