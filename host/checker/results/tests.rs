use jiff::civil::date;

use super::{tombstones::MAX_TOMBSTONES, *};
use crate::{
    checker::tests::fixtures::{describe, eval_key, finding, second},
    model::ProblemKind,
    policy::Config,
};

fn reporting(findings: impl IntoIterator<Item = Finding>) -> Update {
    Update { findings: findings.into_iter().collect(), ..Update::default() }
}

fn historical(message: &str) -> Finding {
    Finding { historical: true, ..finding(message) }
}

fn messages(results: &ResultStore) -> Vec<String> {
    results.findings(|_, _| true).into_iter().map(|finding| finding.message).collect()
}

fn followed() -> ResultStore {
    let mut results = ResultStore::default();
    results.follow();
    results
}

fn changes(results: &mut ResultStore) -> Vec<String> {
    results.publish(&Waivers::default(), date(2026, 1, 1));
    describe(results.take_changes())
}

#[test]
fn a_finding_is_raised_updated_and_cleared_once_each() {
    let mut results = followed();
    let mut seen = Vec::new();
    for findings in [vec![finding("one")], vec![finding("one")], vec![finding("two")], vec![], vec![]] {
        results.record(&eval_key("a"), reporting(findings));
        seen.extend(changes(&mut results));
    }
    assert_eq!(seen, ["raised one", "updated two", "cleared two"]);
}

#[test]
fn a_historical_finding_stays_until_it_is_withdrawn() {
    let mut results = ResultStore::default();
    for findings in [vec![historical("then")], vec![], vec![finding("now")]] {
        results.record(&eval_key("a"), reporting(findings));
        assert_eq!(messages(&results), ["then"]);
    }
    let withdrawn = vec![Withdrawal { rule: finding("").rule, key: String::new() }];
    results.record(&eval_key("a"), Update { withdrawn, ..Update::default() });
    assert!(messages(&results).is_empty() && results.historical_count == 0);
}

#[test]
fn a_shared_finding_changes_only_when_the_reported_one_does() {
    let mut results = followed();
    results.record(&eval_key("a"), reporting([historical("1 cycle")]));
    assert_eq!(changes(&mut results), ["raised 1 cycle"]);
    for predicted in [vec![finding("will loop")], vec![], vec![finding("will loop")]] {
        results.record(&eval_key("b"), reporting(predicted));
        assert!(changes(&mut results).is_empty());
    }
    results.remove(&eval_key("a"));
    assert_eq!(changes(&mut results), ["updated will loop"]);
}

#[test]
fn findings_on_kinds_of_one_name_in_two_groups_stay_apart() {
    let mut in_other_group = finding("other");
    in_other_group.object.api_version = "other.example/v1".into();
    let mut results = ResultStore::default();
    results.record(&eval_key("a"), reporting([finding("own")]));
    results.record(&eval_key("b"), reporting([in_other_group]));
    assert_eq!(messages(&results), ["other", "own"]);
}

#[test]
fn a_finding_is_raised_when_its_waiver_expires_and_cleared_when_one_is_added() {
    let waivers = Config::from_yaml("", "waivers: [{rule: '*', reason: known, expires: 2026-01-01}]").unwrap().waivers;
    let mut results = followed();
    results.record(&eval_key("a"), reporting([finding("one")]));
    results.publish(&waivers, date(2026, 1, 1));
    assert!(results.take_changes().is_empty());
    assert_eq!(waivers.next_expiry(date(2026, 1, 1)), "2026-01-02T00:00:00Z".parse().ok());

    results.publish(&waivers, date(2026, 1, 2));
    let raised = results.take_changes();
    assert!(matches!(&raised[..], [Change::Raised(finding)] if finding.notes[0].ends_with("expired on 2026-01-01")));

    results.publish(&Config::from_yaml("", "waivers: [{rule: '*', reason: again}]").unwrap().waivers, date(2026, 1, 2));
    assert_eq!(describe(results.take_changes()), ["cleared one"]);
}

#[test]
fn following_starts_with_what_holds_already() {
    let mut results = ResultStore::default();
    results.record(&eval_key("a"), reporting([finding("one")]));
    results.follow();
    assert_eq!(changes(&mut results), ["raised one"]);
}

#[test]
fn a_failure_keeps_the_earlier_result_and_is_announced_once() {
    let mut results = followed();
    results.record(&eval_key("a"), reporting([finding("one")]));
    for _ in 0..2 {
        results.record_failure(&eval_key("a"), Problem::new(ProblemKind::Evaluation, "trapped"));
    }
    assert_eq!(changes(&mut results), ["raised one", "failed trapped"]);
    assert!(results.is_failing(&eval_key("a")) && results.follows_gap(&eval_key("a")));
    results.record(&eval_key("a"), Update::default());
    assert!(!results.is_failing(&eval_key("a")) && results.failures().len() == 1);
}

#[test]
fn three_timeouts_in_a_row_start_a_cooldown() {
    let mut results = ResultStore::default();
    let policy = eval_key("a").policy;
    for _ in 0..3 {
        results.record_timeout(&policy, Some(second(0)));
    }
    assert_eq!([59, 60].map(|now| results.timeouts_left(&policy, Some(second(now)))), [0, 1]);
    results.record(&eval_key("a"), Update::default());
    assert_eq!(results.timeouts_left(&policy, Some(second(0))), 3);
}

#[test]
fn historical_findings_past_the_cap_are_counted() {
    let mut results = ResultStore::default();
    let many = (0..MAX_HISTORICAL_PER_KEY + 2).map(|number| Finding { key: number.to_string(), ..historical("then") });
    results.record(&eval_key("a"), reporting(many));
    assert_eq!((messages(&results).len(), results.dropped_count()), (MAX_HISTORICAL_PER_KEY, 2));
}

#[test]
fn tombstones_expire_by_age_and_by_number_unless_the_object_came_back() {
    let mut results = ResultStore::default();
    for name in ["gone", "back"] {
        assert!(results.tombstone(&eval_key(name), Some(second(0))).is_empty());
    }
    results.record(&eval_key("back"), Update::default());
    assert_eq!(results.tombstone(&eval_key("first"), Some(second(25 * 3600))), [eval_key("gone")]);
    assert!(!results.contains(&eval_key("gone")) && results.contains(&eval_key("back")));

    let more = (0..MAX_TOMBSTONES).flat_map(|number| results.tombstone(&eval_key(&number.to_string()), None));
    assert_eq!(more.collect::<Vec<_>>(), [eval_key("first")]);
}
