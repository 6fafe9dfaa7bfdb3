//! The eviction API's answer for one Pod.

use crate::{
    controller::Tally,
    kinds::{Budget, Pod},
};

/// The most evicted Pods that a budget's status may list.
const MAX_DISRUPTED_PODS: usize = 2000;

/// Whether the API looks for the Pod's budgets at all. It then refuses a Pod that has more than one.
pub fn is_guarded(pod: &Pod) -> bool {
    !(pod.is_pending() || pod.is_finished() || pod.is_terminating())
}

/// Whether a guarded Pod's only budget refuses its eviction.
pub fn refuses(budget: &Budget, tally: &Tally, pod: &Pod) -> bool {
    let has_enough = tally.healthy >= tally.desired && tally.desired > 0;
    let goes_free = !pod.is_ready() && (budget.always_allows_unhealthy() || has_enough);
    !goes_free && is_closed(tally)
}

/// The budget lets no Ready Pod go.
pub fn is_closed(tally: &Tally) -> bool {
    tally.is_stale || tally.allowed == 0 || is_overdrawn(tally)
}

/// More Pods were evicted than the controller has accounted for.
pub fn is_overdrawn(tally: &Tally) -> bool {
    tally.allowed < 0 || tally.disrupted > MAX_DISRUPTED_PODS
}
