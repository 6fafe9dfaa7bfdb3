//! The whole checker, with closures in place of components.

pub(super) mod fixtures;

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    task::{Context, Poll, Waker},
    time::Duration,
};

use fixtures::*;
use serde_json::json;

use super::{AdmissionRequest, Checker, Reviewer};
use crate::{
    common::filter::Filter,
    model::{
        Cause, Event, InputSummary, Limits, Object, ObjectReader, Operation, Phase, ProposedPath, UncachedRead, Unknown,
    },
    policy::{
        Config, Policy,
        call::{CallError, FixCandidate, Freshness, Occasion},
        manifest::{Admit, Usage},
    },
};

fn part(name: &str, version: u32, state: &str) -> Object {
    object("Part", "shop", name, version, json!(state))
}

/// Says of each Widget what it finds of the Part `p`.
fn part_reporter(version: &str, freshness: Freshness) -> Policy {
    let admit = Admit { subresource: String::new(), operations: vec![Operation::Create], filter: Filter::default() };
    let prefix = version.to_owned();
    policy(version, vec![Usage { admit: vec![admit], ..judged("Widget") }, usage("Part")], move |call| {
        let state = match call.get("Part", "p", freshness)? {
            Ok(Some(spec)) => spec.as_str().unwrap().to_owned(),
            Ok(None) => "absent".into(),
            Err(cause) => cause,
        };
        call.report(format!("{prefix} {state}")).finding.denies = true;
        Ok(())
    })
}

fn checker_with_widget(policy: Policy) -> Checker {
    let mut checker = Checker::new([policy], Config::default());
    checker.observe(Event::snapshot(widget("shop", "a", 1)));
    checker
}

fn changes_after(checker: &mut Checker, events: impl IntoIterator<Item = Event>) -> Vec<String> {
    for event in events.into_iter().chain([Event::flush()]) {
        checker.observe(event);
    }
    describe(checker.take_changes())
}

#[test]
fn a_lookup_follows_lists_changes_outages_and_relists() {
    let parts = resource("Part");
    let checker = &mut checker_with_widget(part_reporter("v1", Freshness::Cached));
    let started = Event::list_started(&parts, None);
    let finished = Event::list_finished(&parts, None);
    assert_eq!(
        changes_after(checker, [started.clone(), Event::snapshot(part("q", 1, "x"))]),
        ["raised v1 NotCollected"]
    );
    assert_eq!(changes_after(checker, [finished.clone()]), ["updated v1 absent"]);
    assert_eq!(changes_after(checker, [Event::added(part("p", 2, "new"))]), ["updated v1 new"]);
    assert!(changes_after(checker, [Event::unavailable(&parts, Unknown::new(Cause::Failed, "down"))]).is_empty());
    assert_eq!(changes_after(checker, [started, finished]), ["updated v1 absent"]);
}

#[test]
fn a_change_to_an_undeclared_field_calls_no_policy() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = calls.clone();
    let mut checker = checker_with_widget(policy("v1", vec![judged("Widget")], move |_| {
        counted.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }));
    checker.observe(Event::modified(widget("shop", "a", 2)));
    assert_eq!(calls.load(Ordering::Relaxed), 1);
    checker.observe(Event::modified(object("Widget", "shop", "a", 3, json!("other"))));
    assert_eq!(calls.load(Ordering::Relaxed), 2);
}

#[test]
fn an_uncached_read_suspends_the_evaluation_until_it_is_answered() {
    let checker = &mut checker_with_widget(part_reporter("v1", Freshness::Uncached));
    assert!(changes_after(checker, [Event::snapshot(part("p", 1, "stale"))]).is_empty());
    let [read] = <[_; 1]>::try_from(checker.pending_reads()).unwrap();
    assert_eq!((read.resource().plural(), read.namespace(), read.name()), ("parts", Some("shop"), Some("p")));
    assert_eq!(changes_after(checker, [Event::read_answered(read, Ok(vec![part("p", 2, "now")]))]), ["raised v1 now"]);
}

#[test]
fn a_recheck_runs_when_the_clock_reaches_it() {
    let checker = &mut checker_with_widget(policy("v1", vec![judged("Widget")], |call| {
        if call.call.occasion == Occasion::Recheck {
            call.report("late");
        } else {
            call.outcome.recheck_after = Some(Duration::from_secs(5));
        }
        Ok(())
    }));
    let at = |seconds| Event::time(second(seconds).into());
    assert!(changes_after(checker, [at(100)]).is_empty() && changes_after(checker, [at(104)]).is_empty());
    assert_eq!(checker.next_wakeup(), Some(second(105).into()));
    assert_eq!(changes_after(checker, [at(105)]), ["raised late"]);
}

#[test]
fn a_failure_is_never_clean() {
    let report =
        checker_with_widget(policy("v1", vec![judged("Widget")], |_| Err(CallError::Failed("boom".into())))).finish();
    assert_eq!(report.errors[0].message, "policy `test` failed on Widget shop/a: boom");
    assert!(!report.is_clean() && report.summary.checked == 0 && report.summary.rules.is_empty());
}

#[test]
fn only_a_fix_that_clears_its_finding_is_offered() {
    let mut checker = checker_with_widget(policy("v1", vec![judged("Widget")], |call| {
        if call.spec()["size"] != 2 {
            let subject = call.call.subject.clone().unwrap();
            call.report("wrong size").fixes = [1, 2]
                .map(|size| FixCandidate {
                    description: size.to_string(),
                    patches: vec![(
                        subject.clone(),
                        serde_json::from_value(json!([{"op": "add", "path": "/spec/size", "value": size}])).unwrap(),
                    )],
                })
                .into();
        }
        Ok(())
    }));
    assert_eq!(checker.report().findings[0].fix.as_ref().unwrap().description, "2");
}

#[test]
fn every_object_is_checked_looked_up_or_unjudged() {
    let mut checker = checker_with_widget(part_reporter("v1", Freshness::Cached));
    for object in [part("p", 1, "x"), part("q", 1, "x"), object("Gadget", "shop", "g", 1, json!({}))] {
        checker.observe(Event::snapshot(object));
    }
    let summary = checker.finish().summary;
    assert_eq!((summary.read, summary.checked, summary.looked_up), (4, 1, 1));
    assert_eq!(json!(summary.unjudged), json!([{"kind": "Gadget", "count": 1}, {"kind": "Part", "count": 1}]));
}

#[test]
fn a_proposed_path_that_no_policy_reads_is_undecided() {
    let undecided = |name: &str| {
        let mut checker = checker_with_widget(part_reporter("v1", Freshness::Cached));
        let proposal = part(name, 1, "x");
        let path =
            ProposedPath { name: "edit.yaml".into(), objects: vec![proposal.key.clone()], ..ProposedPath::default() };
        checker.observe(Event::proposed(proposal));
        checker.add_input_summary(InputSummary { proposed_paths: vec![path], ..InputSummary::default() });
        checker.finish().undecided
    };
    assert!(undecided("p").is_empty());
    assert!(undecided("q")[0].reason.contains("`edit.yaml` would change (Part)"));
}

struct Current;

impl ObjectReader for Current {
    async fn read(&self, read: &UncachedRead) -> Result<Vec<Object>, Unknown> {
        Ok(vec![part(read.name().unwrap(), 2, "current")])
    }
}

#[test]
fn a_reviewer_makes_uncached_reads_and_follows_swaps() {
    let mut checker = Checker::new([part_reporter("v1", Freshness::Uncached)], Config::default());
    checker.observe(Event::snapshot(part("p", 1, "stale")));
    let reviewer = Reviewer::new(&checker).unwrap();
    let object: serde_json::Value = serde_json::from_str(&widget("shop", "a", 1).json).unwrap();
    let kind = json!({"group": "test.example", "kind": "Widget"});
    let request = json!({"uid": "u", "kind": kind, "operation": "CREATE", "object": object});
    let body = json!({"apiVersion": "admission.k8s.io/v1", "request": request}).to_string();
    let request = AdmissionRequest::from_json(body.as_bytes(), &Limits::default()).unwrap();
    assert_eq!(reviewer.review(&request, Phase::Validate).denials, ["test/rule: v1 stale"]);

    checker.swap([part_reporter("v2", Freshness::Uncached)], Config::default()).unwrap();
    let review = std::pin::pin!(reviewer.review_with(&request, Phase::Validate, &Current));
    let Poll::Ready(decision) = review.poll(&mut Context::from_waker(Waker::noop())) else { panic!("it waited") };
    assert_eq!(decision.denials, ["test/rule: v2 current"]);
}

#[test]
fn a_swap_judges_again_and_a_removed_policy_takes_its_findings() {
    let checker = &mut checker_with_widget(part_reporter("v1", Freshness::Cached));
    assert_eq!(changes_after(checker, [Event::snapshot(part("p", 1, "x"))]), ["raised v1 x"]);
    checker.swap([part_reporter("v2", Freshness::Cached)], Config::default()).unwrap();
    assert_eq!(changes_after(checker, []), ["updated v2 x"]);
    checker.swap([], Config::default()).unwrap();
    assert_eq!(changes_after(checker, []), ["cleared v2 x"]);
    assert!(checker.watches().is_empty());
}
