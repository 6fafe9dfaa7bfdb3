//! Deleted objects whose memory is still kept, since that is what shows a recreate loop.

use std::collections::VecDeque;

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use crate::checker::evaluation::EvalKey;

pub(super) const MAX_TOMBSTONES: usize = 10_000;
const MAX_AGE: SignedDuration = SignedDuration::from_hours(24);

#[derive(Default)]
pub(super) struct Tombstones {
    /// Oldest first. An object that was deleted again, or came back, leaves an outdated entry here.
    queue: VecDeque<Tombstone>,
    /// The serial of the deletion that counts, for each key that is gone now.
    latest: HashMap<EvalKey, u64>,
    last_serial: u64,
}

struct Tombstone {
    key: EvalKey,
    serial: u64,
    deleted_at: Option<Timestamp>,
}

impl Tombstones {
    /// Returns the keys whose tombstones have expired.
    pub fn add(&mut self, key: &EvalKey, now: Option<Timestamp>) -> Vec<EvalKey> {
        self.last_serial += 1;
        self.latest.insert(key.clone(), self.last_serial);
        self.queue.push_back(Tombstone { key: key.clone(), serial: self.last_serial, deleted_at: now });

        let mut expired = Vec::new();
        while let Some(oldest) = self.pop_expired(now) {
            if self.latest.get(&oldest.key) == Some(&oldest.serial) {
                self.latest.remove(&oldest.key);
                expired.push(oldest.key);
            }
        }
        expired
    }

    /// Cancels a key's tombstone, if it has one.
    pub fn revive(&mut self, key: &EvalKey) {
        self.latest.remove(key);
    }

    fn pop_expired(&mut self, now: Option<Timestamp>) -> Option<Tombstone> {
        let is_full = self.queue.len() > MAX_TOMBSTONES;
        self.queue.pop_front_if(|oldest| {
            is_full
                || now.zip(oldest.deleted_at).is_some_and(|(now, deleted_at)| now.duration_since(deleted_at) > MAX_AGE)
        })
    }
}
