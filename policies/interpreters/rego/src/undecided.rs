//! Ends an evaluation without a verdict. regorus drops an error in one definition of a function if another succeeds, so
//! the reason is also kept here.

use std::cell::Cell;

thread_local! {
    static REASON: Cell<Option<String>> = const { Cell::new(None) };
}

/// The error for a function to return.
pub(crate) fn raise(reason: impl Into<String>) -> anyhow::Error {
    let reason = reason.into();
    REASON.set(REASON.take().or(Some(reason.clone())));
    anyhow::Error::msg(reason)
}

/// The first reason since the last call.
pub(crate) fn take() -> Option<String> {
    REASON.take()
}
