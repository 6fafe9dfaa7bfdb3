//! Telling what is stuck from what is merely under way.

use plimsoll_sdk::{Context, Parameter, Result, Time};

/// Whether the input shows that a state has lasted as long as a parameter allows. If it has not, and there is a
/// clock, this asks for a recheck at the moment when it will have.
pub fn has_lasted(since: Option<Time>, limit: &Parameter, cx: &mut Context) -> Result<bool> {
    let limit = cx.duration(limit)?;
    let age = cx.time_reached().zip(since).map(|(now, since)| now.since(since));
    if let Some(age) = age.filter(|age| *age < limit && cx.time().is_some()) {
        cx.recheck_after(limit - age);
    }
    Ok(age.unwrap_or_default() >= limit)
}
