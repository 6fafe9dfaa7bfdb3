use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

const QUIET_FOR: Duration = Duration::from_secs(60);
/// Also the most lines that a minute can bring, however varied the requests.
const MOST_TOPICS: usize = 256;

/// Lets each topic into the log once a minute. OLM retries a denied write hundreds of times in one.
#[derive(Default)]
pub(super) struct Throttle {
    hasher: RandomState,
    /// When each was last logged, and how often it has come up since.
    topics: Mutex<HashMap<u64, (Instant, u64)>>,
}

impl Throttle {
    /// If it is time to log the topic, how often it went unlogged.
    pub fn admits(&self, topic: impl Hash) -> Option<u64> {
        let (topic, now) = (self.hasher.hash_one(topic), Instant::now());
        let mut topics = self.topics.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((logged, repeats)) = topics.get_mut(&topic) {
            if now - *logged < QUIET_FOR {
                *repeats += 1;
                return None;
            }
            *logged = now;
            return Some(std::mem::take(repeats));
        }
        if topics.len() >= MOST_TOPICS {
            topics.retain(|_, (logged, _)| now - *logged < QUIET_FOR);
        }
        (topics.len() < MOST_TOPICS).then(|| topics.insert(topic, (now, 0))).map(|_| 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_repeats_nor_variety_can_flood() {
        let throttle = Throttle::default();
        assert_eq!((0..1000).filter_map(|_| throttle.admits("same")).count(), 1);
        assert_eq!((0..1000).filter_map(|topic| throttle.admits(topic)).count(), MOST_TOPICS - 1);
    }
}
