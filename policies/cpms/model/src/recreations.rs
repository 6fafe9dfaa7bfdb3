//! Counts how often the set is deleted and recreated.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use openshift::words;
use plimsoll_sdk::{Context, Time};
use serde::{Deserialize, Serialize};

use crate::{json::Json, kinds::Cpms};

/// How long the clock must have run with one set in view. A set's age alone can mislead: an archive's time is that of
/// its last file, and a cluster's clock may differ from the host's.
const MIN_TIME_WATCHED: Duration = Duration::from_secs(5);

/// A run of deletes of the set, each soon after the last and for the same cause.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Streak {
    /// The number of deletes.
    pub count: u32,
    /// The time of the first.
    pub first: Option<Time>,
    /// The time of the last.
    pub last: Option<Time>,
    /// A digest of what the deletes have in common.
    cause: u64,
}

impl Streak {
    /// The count that shows a loop where only the deletes are known. Two may be an administrator starting over.
    pub const MIN_LOOP_COUNT: u32 = 3;

    /// Counts a delete. One that comes more than `window` after the last, or has another cause, starts a new streak.
    pub fn add(&mut self, time: Option<Time>, cause: &str, window: Duration) {
        self.add_digest(time, digest(cause), window);
    }

    fn add_digest(&mut self, time: Option<Time>, cause: u64, window: Duration) {
        let is_soon = time.zip(self.last).is_none_or(|(time, last)| time.since(last) <= window);
        if self.count == 0 || cause != self.cause || !is_soon {
            *self = Self { count: 0, first: time, last: time, cause };
        }
        self.count = self.count.saturating_add(1);
        self.last = time;
    }

    /// The time from the first delete to the last, if it is known and not zero.
    pub fn duration(&self) -> Option<Duration> {
        let duration = self.last?.since(self.first?);
        if duration.is_zero() { None } else { Some(duration) }
    }
}

/// Follows the set through a watch stream, from one uid to the next.
#[derive(Default, Deserialize, Serialize)]
pub struct Recreations {
    /// The latest run of deleted Inactive sets.
    pub streak: Streak,
    current: Option<ObservedSet>,
}

/// One stored set, from its creation to its deletion.
#[derive(Deserialize, Serialize)]
struct ObservedSet {
    uid: String,
    created: Option<Time>,
    first_seen: Option<Time>,
    /// A digest of the spec when the set was first seen.
    spec_digest: u64,
    was_activated: bool,
    /// It has been seen to outlive the window, so no loop is running.
    has_lasted: bool,
    is_deleted: bool,
}

impl ObservedSet {
    /// How much longer the set must exist to show that no loop is running. `None` without a clock.
    fn time_to_last(&self, now: Option<Time>, window: Duration) -> Option<Duration> {
        let age = now?.since(self.created?);
        let watched = now?.since(self.first_seen?);
        Some(window.saturating_sub(age).max(MIN_TIME_WATCHED.saturating_sub(watched)))
    }
}

impl Recreations {
    /// Notes the set's latest state. Returns whether that lengthens the streak, as a new uid shows a missed delete.
    pub fn observe(&mut self, set: &Cpms, now: Option<Time>, window: Duration) -> bool {
        let uid = set.text("/metadata/uid");
        // A manifest has no uid, and is no recreation of the stored set.
        if uid.is_empty() {
            return false;
        }
        let mut is_longer = false;
        if self.current.as_ref().is_some_and(|current| current.uid != uid) {
            is_longer = self.observe_delete(window);
            self.current = None;
        }
        let current = self.current.get_or_insert_with(|| ObservedSet {
            uid: uid.into(),
            created: set.time("/metadata/creationTimestamp").or(now),
            spec_digest: digest(&words::flow(set.at("/spec"))),
            first_seen: now,
            was_activated: false,
            has_lasted: false,
            is_deleted: false,
        });
        // An activation of a set that is already being deleted does not interrupt the loop.
        current.was_activated |= set.is_active() && !set.is_deleting();
        current.has_lasted |= current.time_to_last(now, window) == Some(Duration::ZERO);
        is_longer
    }

    /// Notes that the set last observed is gone. Returns whether that lengthens the streak.
    pub fn observe_delete(&mut self, window: Duration) -> bool {
        let Some(current) = self.current.as_mut().filter(|current| !current.is_deleted) else { return false };
        current.is_deleted = true;
        if current.was_activated || current.has_lasted {
            self.streak = Streak::default();
            return false;
        }
        self.streak.add_digest(current.created, current.spec_digest, window);
        true
    }

    /// Whether the streak shows a loop, and the set last observed may be one more cycle of it.
    pub fn is_looping(&self) -> bool {
        self.streak.count >= Streak::MIN_LOOP_COUNT && !self.has_lasted() && !self.was_activated()
    }

    /// Whether the set last observed has outlived the window, as it does while the generator's delete is denied.
    pub fn has_lasted(&self) -> bool {
        self.current.as_ref().is_some_and(|current| current.has_lasted)
    }

    /// Asks to be called again when the set last observed will have [lasted](Self::has_lasted).
    pub fn recheck_when_lasted(&self, window: Duration, cx: &mut Context) {
        if let Some(current) = &self.current
            && !current.has_lasted
            && let Some(delay) = current.time_to_last(cx.time(), window)
        {
            cx.recheck_after(delay);
        }
    }

    /// Whether the set last observed has been Active.
    pub fn was_activated(&self) -> bool {
        self.current.as_ref().is_some_and(|current| current.was_activated)
    }
}

fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
