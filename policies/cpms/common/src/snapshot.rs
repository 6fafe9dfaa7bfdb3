//! The set's current state, which tells a logged fault that lasts from one that is over.

use std::time::Duration;

use cpms_model::Cpms;
use plimsoll_sdk::{Context, Time, spoken};
use serde::{Deserialize, Serialize};

/// A loop logs twice a second for as long as it lasts.
const MAX_LOOP_SILENCE: Duration = Duration::from_secs(60 * 60);
/// A rollout that waits logs only when the operator reconciles again.
const MAX_ROLLOUT_SILENCE: Duration = Duration::from_secs(24 * 60 * 60);

/// Taken when the set is judged, because the call for a log entry sees only the entry's own time.
#[derive(Default, Deserialize, Serialize)]
pub struct Snapshot {
    /// When the input was gathered.
    time: Option<Time>,
    /// A time that the objects had reached. They say nothing about what was logged after it.
    time_reached: Option<Time>,
    is_active: bool,
    is_rolled_out: bool,
}

impl Snapshot {
    /// `stored_set` is `None` if there is only a proposal.
    pub fn new(stored_set: Option<&Cpms>, cx: &Context) -> Self {
        Self {
            time: cx.time(),
            time_reached: cx.time_reached(),
            is_active: stored_set.is_some_and(|set| set.is_active() && !set.is_deleting()),
            is_rolled_out: stored_set.is_some_and(Cpms::is_rolled_out),
        }
    }

    /// Why a loop that was last logged at this time is over, if it is.
    pub fn why_loop_is_over(&self, logged: Option<Time>) -> Option<String> {
        if self.is_active && self.is_after(logged?) {
            return Some("the stored set is Active".into());
        }
        self.describe_silence(logged?, MAX_LOOP_SILENCE)
    }

    /// Why a rollout that was last logged at this time is over, if it is.
    pub fn why_rollout_is_over(&self, logged: Option<Time>) -> Option<String> {
        if self.is_rolled_out && self.is_after(logged?) {
            return Some("the set's status counts every Machine as up to date".into());
        }
        self.describe_silence(logged?, MAX_ROLLOUT_SILENCE)
    }

    fn is_after(&self, logged: Time) -> bool {
        self.time_reached.is_some_and(|reached| reached >= logged)
    }

    fn describe_silence(&self, logged: Time, max_silence: Duration) -> Option<String> {
        let silence = self.time?.since(logged);
        if silence <= max_silence {
            return None;
        }
        Some(format!("it was last logged {} before the input was gathered", spoken(silence)))
    }
}
