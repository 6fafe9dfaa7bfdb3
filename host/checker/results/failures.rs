//! Each policy's failures, and its cooldown after timeouts.

use std::{collections::BTreeMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use crate::model::{Problem, ProblemKind};

const MAX_LISTED: usize = 5;
/// A policy that loops would otherwise cost its whole time limit for each of thousands of objects.
const MAX_TIMEOUTS_IN_A_ROW: u32 = 3;
/// The wait before a failed evaluation, or a policy that keeps timing out, is tried again.
pub(in crate::checker) const COOLDOWN: SignedDuration = SignedDuration::from_mins(1);

#[derive(Default)]
pub(super) struct FailureLog(BTreeMap<Arc<str>, PolicyFailures>);

#[derive(Default)]
struct PolicyFailures {
    listed: Vec<Problem>,
    unlisted_count: usize,
    timeouts_in_a_row: u32,
    last_timeout: Option<Timestamp>,
}

impl FailureLog {
    pub fn add(&mut self, policy: &Arc<str>, problem: &Problem) {
        let failures = self.0.entry(policy.clone()).or_default();
        if failures.listed.len() < MAX_LISTED {
            failures.listed.push(problem.clone());
        } else {
            failures.unlisted_count += 1;
        }
    }

    pub fn add_timeout(&mut self, policy: &Arc<str>, now: Option<Timestamp>) {
        let failures = self.0.entry(policy.clone()).or_default();
        failures.timeouts_in_a_row += 1;
        failures.last_timeout = now;
    }

    pub fn reset_timeouts(&mut self, policy: &str) {
        if let Some(failures) = self.0.get_mut(policy) {
            failures.timeouts_in_a_row = 0;
        }
    }

    /// After the cooldown a policy gets one more try.
    pub fn timeouts_left(&self, policy: &str, now: Option<Timestamp>) -> u32 {
        let Some(failures) = self.0.get(policy) else { return MAX_TIMEOUTS_IN_A_ROW };
        let left = MAX_TIMEOUTS_IN_A_ROW.saturating_sub(failures.timeouts_in_a_row);
        match (now, failures.last_timeout) {
            (Some(now), Some(last)) if now.duration_since(last) >= COOLDOWN => left.max(1),
            _ => left,
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|policy, _| keep(policy));
    }

    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (policy, failures) in &self.0 {
            problems.extend_from_slice(&failures.listed);
            if failures.unlisted_count > 0 {
                let message = format!("policy `{policy}` failed on {} more", failures.unlisted_count);
                problems.push(Problem::new(ProblemKind::Evaluation, message));
            }
        }
        problems
    }
}
