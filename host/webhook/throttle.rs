use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

const PERIOD: Duration = Duration::from_secs(60);
/// Also the most lines that a minute can bring, however varied the requests.
const MAX_TOPICS: usize = 256;

/// Lets each topic into the log once a minute. OLM retries a denied write hundreds of times in one.
#[derive(Default)]
pub(crate) struct LogThrottle {
    hasher: RandomState,
    /// When each was last logged, and how often it has come up since.
    topics: Mutex<HashMap<u64, (Instant, u64)>>,
}

impl LogThrottle {
    /// If it is time to log the topic, how often it went unlogged.
    pub fn allow(&self, topic: impl Hash) -> Option<u64> {
        let topic = self.hasher.hash_one(topic);
        let now = Instant::now();
        let mut topics = self.topics.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((logged, repeats)) = topics.get_mut(&topic) {
            if now - *logged < PERIOD {
                *repeats += 1;
                return None;
            }
            *logged = now;
            return Some(std::mem::take(repeats));
        }
        if topics.len() >= MAX_TOPICS {
            topics.retain(|_, (logged, _)| now - *logged < PERIOD);
        }
        if topics.len() >= MAX_TOPICS {
            return None;
        }
        topics.insert(topic, (now, 0));
        Some(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_repeats_nor_variety_can_flood() {
        let throttle = LogThrottle::default();
        assert_eq!((0..1000).filter_map(|_| throttle.allow("same")).count(), 1);
        assert_eq!((0..1000).filter_map(|topic| throttle.allow(topic)).count(), MAX_TOPICS - 1);
    }
}
