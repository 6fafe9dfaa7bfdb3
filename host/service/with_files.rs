//! The service with no cluster: files answer lookups.

use std::path::PathBuf;

use tokio::sync::{mpsc, watch};

use super::reload::Reload;
use crate::{
    checker::Checker,
    input::Input,
    model::{Event, Limits, Problem},
    webhook::Gate,
};

/// Runs until it is dropped. New policies may need other kinds and fields, so the files are read again for each swap.
pub(super) async fn run(
    paths: &[PathBuf],
    limits: Limits,
    mut checker: Checker,
    gate: &Gate,
    mut reloads: mpsc::Receiver<Reload>,
    stopping: watch::Receiver<bool>,
) -> Result<(), Problem> {
    while let Some(reload) = reloads.recv().await {
        if let Some(policies) = &reload.policies {
            let mut next = Checker::of(policies.clone());
            if let Err(problem) = read_objects(paths, limits, &mut next) {
                tracing::error!("{problem}");
            }
            next.take_over_from(checker);
            checker = next;
        }
        let is_complete = !reload.health.is_incomplete;
        reload.record(gate);
        if is_complete && !*stopping.borrow() {
            gate.set_ready(true);
        }
    }
    std::future::pending().await
}

/// Returns the last file's error, and logs the others.
pub(super) fn read_objects(paths: &[PathBuf], limits: Limits, checker: &mut Checker) -> Result<(), Problem> {
    if paths.is_empty() {
        tracing::warn!("there is no cluster and no `--objects`, so every lookup is unknown");
    }
    let mut errors = Input::new(paths).limits(limits).read_into(checker);
    checker.observe(Event::flush());
    let Some(last) = errors.pop() else { return Ok(()) };
    for problem in errors {
        tracing::error!("{problem}");
    }
    Err(last)
}
