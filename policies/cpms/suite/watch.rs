//! What a watch is told during the recreate loop, and while the generator's delete is denied.

use std::time::Duration;

use cpms_model::Cpms;
use plimsoll_sdk::{Occasion, Outcome, Severity, Time, testing::Scenario};

use crate::fixture::*;

const START: &str = "2026-01-01T12:00:00Z";
const CYCLE: Duration = Duration::from_millis(500);

/// The provider and the `cpms` policy on one cluster with a clock.
struct Watch {
    provider: Scenario,
    common: Scenario,
    set: Value,
    now: Time,
}

impl Watch {
    fn new() -> Self {
        let looping = Fixture::load("aws/sync/inactive").edit_set(Cpms::AUTHORITATIVE_API, json!("MachineAPI"));
        let looping = looping.on_release("4.19");
        let mut provider = looping.scenario();
        let mut common = Scenario::new(policy_cpms::policy());
        provider.covered();
        common.covered();
        Self { provider, common, set: looping.set, now: START.parse().unwrap() }
    }

    /// Moves the clock on, and makes a call to each policy.
    fn after(&mut self, delay: Duration, call: fn(&mut Scenario, Value) -> Outcome) -> [Outcome; 2] {
        self.now = Time::from_micros(self.now.micros() + i64::try_from(delay.as_micros()).unwrap());
        [&mut self.provider, &mut self.common].map(|scenario| call(scenario.at(self.now), self.set.clone()))
    }

    fn create(&mut self) -> [Outcome; 2] {
        self.set.put("/metadata/uid", self.now.to_string().into());
        self.set.put("/metadata/creationTimestamp", self.now.to_string().into());
        self.after(Duration::ZERO, Scenario::create)
    }

    fn recheck_after(&mut self, delay: Duration) -> [Outcome; 2] {
        self.after(delay, |scenario, set| scenario.again(Occasion::Recheck, &set))
    }

    /// Runs the loop, and returns the messages of each policy without immediate repeats.
    fn run(&mut self, cycles: usize) -> [Vec<String>; 2] {
        let mut predicted = Vec::new();
        let mut observed = Vec::new();
        for _ in 0..cycles {
            for [provider, common] in [self.create(), self.after(CYCLE, Scenario::delete)] {
                predicted.extend(provider.findings.into_iter().map(|finding| finding.message));
                observed.extend(common.findings.into_iter().map(|finding| finding.message));
            }
        }
        observed.dedup();
        [predicted, observed]
    }
}

#[test]
fn a_long_loop_is_predicted_until_it_is_seen_and_then_updated_rarely() {
    let [predicted, observed] = Watch::new().run(120);
    assert_eq!(predicted.len(), 3);
    assert_eq!(observed.len(), (3..10).len() + 2);
    assert!(observed[8].starts_with("the set was deleted and recreated at least 100 times, because"));
}

#[test]
fn without_the_cpms_policy_the_provider_goes_on_reporting() {
    let mut watch = Watch::new();
    watch.provider = Fixture::load("aws/sync/inactive").on_release("4.19").scenario();
    let [predicted, _] = watch.run(6);
    assert_eq!(predicted.len(), 6);
}

#[test]
fn a_set_that_outlives_the_window_is_held_until_the_loop_resumes() {
    let mut watch = Watch::new();
    watch.run(12);
    let window = Duration::from_secs(60);
    assert_eq!(watch.create().map(|outcome| outcome.recheck), [Some(window); 2]);

    let [provider, common] = watch.recheck_after(window);
    let held = &provider.findings[0];
    assert_eq!((held.rule, held.severity, &held.data["held"]), ("cpms/recreate-loop", Severity::Warning, &json!(true)));
    assert!(!held.message.contains("without end"));
    assert_eq!(common.withdrawn, [("cpms/recreate-loop", String::new())]);
    assert!(common.findings[0].message.starts_with("in the past, the set was deleted and recreated 12 times"));
    assert_eq!([provider.recheck, common.recheck], [None; 2]);

    watch.after(CYCLE, Scenario::delete);
    let [predicted, observed] = watch.run(3);
    assert!(predicted.len() == 3 && predicted[0].contains("without end"));
    assert!(observed[0].starts_with("the set was deleted and recreated 3 times"));
}

#[test]
fn a_sets_age_counts_only_once_the_clock_has_run_or_if_no_gathering_takes_so_long() {
    let severities_at_age = |minutes: u64| {
        let mut watch = Watch::new();
        watch.set.put("/metadata/creationTimestamp", json!(START));
        let [first, _] = watch.after(Duration::from_secs(minutes * 60), Scenario::create);
        let [later, _] = watch.recheck_after(first.recheck.unwrap_or_default());
        [first.findings[0].severity, later.findings[0].severity]
    };
    assert_eq!(severities_at_age(20), [Severity::Error, Severity::Warning]);
    assert_eq!(severities_at_age(61), [Severity::Warning; 2]);
}
