//! Tells a state that is stuck from one that is still in progress.

use std::time::Duration;

use plimsoll_sdk::{Context, Parameter, Result, Time};

/// Whether the input shows that a state has lasted for the duration in the parameter `timeout`. If not, and the input
/// has a clock, this asks for a recheck at the moment when it will have.
pub fn has_lasted(since: Option<Time>, timeout: &Parameter, cx: &mut Context) -> Result<bool> {
    let timeout = cx.duration(timeout)?;
    let (Some(now), Some(since)) = (cx.time_reached(), since) else {
        return Ok(timeout == Duration::ZERO);
    };
    let age = now.since(since);
    if age < timeout && cx.time().is_some() {
        cx.recheck_after(timeout - age);
    }
    Ok(age >= timeout)
}
