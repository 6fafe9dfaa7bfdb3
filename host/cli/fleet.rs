//! Judges several clusters at once, and makes one report of them.

use std::{
    collections::{BTreeMap, HashSet},
    num::NonZeroUsize,
    sync::{Mutex, PoisonError, mpsc},
    thread,
};

use anyhow::Result;

use super::{input::InputArgs, output};
use crate::{Checker, Report, ReportWriter};

/// A policy may use half of this, as on the main thread.
const STACK_SIZE: usize = 8 << 20;

/// A cluster that cannot be read costs only its own verdict. The report has the clusters in the order given.
pub(super) fn check(
    inputs: &[InputArgs],
    max_clusters: NonZeroUsize,
    writer: &mut ReportWriter,
    check_one: impl Fn(&InputArgs) -> Result<(Report, Checker)> + Sync,
) -> Report {
    let mut named = HashSet::new();
    let clusters: Vec<_> =
        inputs.iter().map(|it| (it.source(), it)).filter(|(it, _)| named.insert(it.clone())).collect();
    let waiting = Mutex::new(clusters.iter().enumerate());
    let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
    // With no room in the channel, a worker holds on to its cluster's objects only until they are taken.
    let (sender, results) = mpsc::sync_channel(0);

    let mut reports = BTreeMap::new();
    thread::scope(|scope| {
        for _ in 0..max_clusters.get().min(clusters.len()) {
            let (sender, next, check_one) = (sender.clone(), &next, &check_one);
            let work = move || {
                while let Some((index, (_, input))) = next() {
                    drop(sender.send((index, check_one(input))));
                }
            };
            // The other workers take on the clusters of one that cannot start.
            drop(thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work));
        }
        drop(sender);
        for (index, result) in results {
            reports.insert(index, take_report(result, writer));
        }
    });

    let mut merged = Report::default();
    for (index, (source, input)) in clusters.iter().enumerate() {
        let report = reports.remove(&index).unwrap_or_else(|| take_report(check_one(input), writer));
        merged.merge(source, report);
    }
    merged
}

fn take_report(result: Result<(Report, Checker)>, writer: &mut ReportWriter) -> Report {
    match result {
        Ok((report, mut checker)) => {
            writer.add_details(&mut checker);
            report
        }
        Err(error) => Report::of_failure(output::problem_of(error)),
    }
}
