//! Polling, and timestamps.

use std::{
    thread,
    time::{Duration, Instant},
};

/// The limit on every wait. It is generous, since only a failing test reaches it.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(90);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// Waits until a condition holds, and panics with `description` at the timeout.
#[track_caller]
pub fn eventually(description: &str, mut condition: impl FnMut() -> bool) {
    assert!(poll(|| condition().then_some(())).is_some(), "gave up waiting until {description}");
}

/// Repeats `attempt` until it returns a value, or returns `None` at the timeout.
pub(crate) fn poll<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let outcome = attempt();
        if outcome.is_some() || start.elapsed() >= TIMEOUT {
            return outcome;
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// The current time, as Kubernetes writes timestamps.
pub(crate) fn now() -> String {
    jiff::Timestamp::now().strftime("%FT%TZ").to_string()
}
