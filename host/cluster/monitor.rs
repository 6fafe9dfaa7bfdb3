//! The loop behind `plimsoll watch`: a session, with its recording and its repairs.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    pin::pin,
};

use tokio::time::{Instant, sleep_until};

use super::{api::Cluster, repair::RepairQueue, watch::Session};
use crate::{
    checker::Checker,
    input::recording::Recorder,
    model::{Change, Presence, Problem, ProblemKind},
    policy::config::today,
};

pub(crate) struct Monitor {
    checker: Checker,
    repairs: RepairQueue,
    recording: Option<PathBuf>,
}

impl Monitor {
    /// `repair` holds patterns for the rules whose fixes are written to the cluster.
    pub fn new(checker: Checker, repair: Vec<String>, recording: Option<PathBuf>) -> Result<Self, Problem> {
        for notice in checker.policies().notices(today()) {
            tracing::warn!("{notice}");
        }
        let repairs = RepairQueue::new(repair, checker.policies())?;
        // Compiling at the first event would delay its finding.
        checker.policies().compile()?;
        Ok(Self { checker, repairs, recording })
    }

    /// Gives each batch of changes to `on_changes`, until that breaks or `stop` resolves.
    pub async fn run<E: From<Problem>>(
        self,
        cluster: Cluster,
        stop: impl Future<Output = ()>,
        mut on_changes: impl FnMut(&[Change]) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        let Self { checker, mut repairs, recording } = self;
        let recorder = recording.as_deref().map(open_recording).transpose()?;
        let mut session = Session::start(checker, cluster, recorder, None)?;
        let mut stop = pin!(stop);
        loop {
            let was_synced = session.is_synced();
            let repair_due = repairs.next_due();
            let changes = tokio::select! {
                () = &mut stop => return Ok(()),
                work = session.wait() => session.process(work).await?,
                () = sleep_until(repair_due.unwrap_or_else(Instant::now)), if repair_due.is_some() => {
                    repairs.repair_next(&mut session).await?
                }
            };
            for change in &changes {
                repairs.observe(change);
            }
            if !changes.is_empty() && on_changes(&changes)?.is_break() {
                return Ok(());
            }
            if session.is_synced() && !was_synced {
                log_synced(&mut session);
            }
        }
    }
}

fn open_recording(path: &Path) -> Result<Recorder, Problem> {
    Recorder::open(path)
        .map_err(|error| Problem::new(ProblemKind::System, format!("cannot record to `{}`: {error}", path.display())))
}

fn log_synced(session: &mut Session) {
    let summary = session.report().summary;
    let not_served = summary.kinds.iter().filter(|coverage| coverage.presence == Presence::NotServed);
    let not_served: Vec<_> = not_served.map(|coverage| coverage.kind.as_str()).collect();
    tracing::info!(objects = summary.checked, not_served = not_served.join(","), "watching");
}
