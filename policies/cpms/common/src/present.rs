//! How things stand, to tell a logged fault that lasts from one that is over.

use std::time::Duration;

use cpms_model::Set;
use plimsoll_sdk::{Context, Time, spoken};
use serde::{Deserialize, Serialize};

/// A loop logs twice a second for as long as it lasts.
const LOOP_SILENCE: Duration = Duration::from_secs(60 * 60);
/// A rollout that waits logs only when the operator looks again.
const ROLLOUT_SILENCE: Duration = Duration::from_secs(24 * 60 * 60);

/// Taken when the set is judged, since a log entry comes with no time but its own.
#[derive(Default, Deserialize, Serialize)]
pub struct Present {
    clock: Option<Time>,
    /// A time that the objects had reached. They say nothing of what was logged after it.
    reached: Option<Time>,
    is_active: bool,
    is_rolled_out: bool,
}

impl Present {
    /// `stored` is `None` if there is only a proposal.
    pub fn of(stored: Option<&Set>, cx: &Context) -> Self {
        Self {
            clock: cx.time(),
            reached: cx.time_reached(),
            is_active: stored.is_some_and(|set| set.is_active() && !set.is_deleting()),
            is_rolled_out: stored.is_some_and(Set::is_rolled_out),
        }
    }

    /// Why a loop that was last logged at this time is over, if it is.
    pub fn loop_is_over(&self, logged: Option<Time>) -> Option<String> {
        self.is_over(logged?, LOOP_SILENCE, self.is_active.then_some("the stored set is Active"))
    }

    /// The same for a rollout.
    pub fn rollout_is_over(&self, logged: Option<Time>) -> Option<String> {
        let sign = self.is_rolled_out.then_some("the set's status counts every Machine as up to date");
        self.is_over(logged?, ROLLOUT_SILENCE, sign)
    }

    fn is_over(&self, logged: Time, silence: Duration, sign: Option<&str>) -> Option<String> {
        let sign = sign.filter(|_| self.reached.is_some_and(|reached| logged.since(reached).is_zero()));
        let age = self.clock.map(|clock| clock.since(logged)).filter(|age| *age > silence);
        sign.map(Into::into)
            .or(age.map(|age| format!("it was last logged {} before the input was gathered", spoken(age))))
    }
}
