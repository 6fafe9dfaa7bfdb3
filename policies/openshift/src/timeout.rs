//! Tells a state that is stuck from one that is still in progress.

use std::time::Duration;

use plimsoll_sdk::{Context, Occasion, Parameter, Result, Rule, Time};

/// How long an operator that OLM manages may wait, and how long one of the platform's may be unhealthy.
pub const OPERATOR_STUCK_AFTER: Parameter =
    Parameter::new("operator-stuck-after", "How long an operator may wait, or be unhealthy, before it counts")
        .or("15m")
        .duration();

/// How long a state has lasted, beside how long it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Age {
    /// For longer than it may.
    Overdue,
    /// The input's clock shows that there is still time.
    Recent,
    /// It has no start, or the input has no clock, and no later time in it shows that it is overdue.
    Unknown,
}

impl Age {
    /// `reached` is a time at which the state still held, for an input with no clock. With a clock, this asks for a
    /// recheck at the moment when a recent state will be overdue.
    pub fn of(since: Option<Time>, limit: Duration, reached: Option<Time>, cx: &mut Context) -> Self {
        let elapsed = cx.time().or(reached).zip(since).map(|(now, since)| now.since(since));
        match elapsed {
            _ if elapsed.unwrap_or_default() >= limit => Self::Overdue,
            Some(elapsed) if cx.time().is_some() => {
                cx.recheck_after(limit - elapsed);
                Self::Recent
            }
            _ => Self::Unknown,
        }
    }
}

/// The [`Age`] of a state against the duration in a parameter, by the newest time in the input.
pub fn age(since: Option<Time>, timeout: &Parameter, cx: &mut Context) -> Result<Age> {
    Ok(Age::of(since, cx.duration(timeout)?, cx.time_reached(), cx))
}

/// Whether the input shows that a state has lasted for the duration in the parameter `timeout`.
pub fn has_lasted(since: Option<Time>, timeout: &Parameter, cx: &mut Context) -> Result<bool> {
    Ok(age(since, timeout, cx)? == Age::Overdue)
}

/// For a bad state that is often brief: whether it is overdue. If its age is unknown, the rule is undecided.
/// `state` is a clause, such as "node `a` is not ready".
pub fn is_overdue(age: Age, rule: &Rule, state: &str, cx: &mut Context) -> bool {
    if age == Age::Unknown {
        let reason = format!("{state}, and the input does not show for how long; check with `--live` or a must-gather");
        cx.undecided(rule, reason);
    }
    age == Age::Overdue
}

/// For a state that no healthy operator is in: whether it has lasted or, with nothing to time it by, true.
pub fn has_failed_for_long(since: Option<Time>, cx: &mut Context) -> Result<bool> {
    Ok(age(since, &OPERATOR_STUCK_AFTER, cx)? != Age::Recent)
}

/// When this policy first saw its subject in a bad state that gives no time itself. Call it on every evaluation, so
/// that a recovery is noticed. At the end of the input there is nothing left to wait for, and it is `None`.
pub fn first_seen(is_bad: bool, cx: &mut Context) -> Result<Option<Time>> {
    let remembered: Option<Time> = cx.recall().flatten();
    if !is_bad || cx.occasion() == Occasion::EndOfInput {
        cx.forget();
        return Ok(None);
    }
    let first_seen = remembered.or(cx.time());
    cx.remember(&first_seen)?;
    Ok(first_seen)
}
