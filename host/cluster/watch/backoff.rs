//! The delay between attempts that keep failing.

use std::time::{Duration, Instant};

use tokio::time::sleep;

const FIRST_DELAY: Duration = Duration::from_millis(100);
/// An attempt that lasted this long did not fail at once, so the next need not wait.
const RESET_AFTER: Duration = Duration::from_secs(5);

pub(super) struct Backoff {
    max_delay: Duration,
    delay: Duration,
    attempt_started: Instant,
}

impl Backoff {
    pub fn up_to(max_delay: Duration) -> Self {
        Self { max_delay, delay: Duration::ZERO, attempt_started: Instant::now() }
    }

    /// Waits until the next attempt is due.
    pub async fn wait(&mut self) {
        self.delay = if self.attempt_started.elapsed() > RESET_AFTER {
            Duration::ZERO
        } else {
            (self.delay * 2).clamp(FIRST_DELAY, self.max_delay)
        };
        sleep(self.delay).await;
        self.attempt_started = Instant::now();
    }
}
