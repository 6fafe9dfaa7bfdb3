//! Keeps a checker in step with a cluster.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
};

use jiff::Timestamp;
use tokio::{
    sync::{mpsc, watch},
    task::AbortHandle,
};

use super::{
    client::Cluster,
    reflector::{CacheAges, Reflector, Update},
};
use crate::{
    checker::Checker,
    input::recording::Recorder,
    model::{Cause, Change, EventKind, GroupKind, ObjectKey, Unknown},
    policy::WatchSpec,
};

/// When the checker falls this far behind, the watches wait for it.
const BACKLOG: usize = 1024;

pub(crate) struct Session {
    pub checker: Checker,
    pub cluster: Cluster,
    pub ages: CacheAges,
    recorder: Option<Recorder>,
    reflectors: BTreeMap<GroupKind, Running>,
    serial: u64,
    sender: mpsc::Sender<Update>,
    updates: mpsc::Receiver<Update>,
    /// The kinds whose first list is awaited.
    unsynced: BTreeSet<GroupKind>,
    started: watch::Sender<bool>,
}

struct Running {
    wanted: WatchSpec,
    serial: u64,
    task: AbortHandle,
}

/// Something for [`Session::take`] to do: an update, or with none, whatever has fallen due.
pub(crate) struct Work(Option<Update>);

impl Session {
    pub fn start(checker: Checker, cluster: Cluster, recorder: Option<Recorder>) -> io::Result<Self> {
        let (sender, updates) = mpsc::channel(BACKLOG);
        let (ages, reflectors, unsynced, started) = Default::default();
        let mut session =
            Self { checker, cluster, ages, recorder, reflectors, serial: 0, sender, updates, unsynced, started };
        session.tell(EventKind::OrderGuessed)?;
        // Until a kind has been listed nobody may take it for empty, nor a replay for what an earlier run saw.
        for kind in session.checker.policies().clone().requirements.kinds.keys() {
            let message = format!("the list of {kind} objects has not arrived yet");
            session.tell(EventKind::Unavailable(kind.clone(), Unknown { cause: Cause::NotSynced, message }))?;
        }
        session.checker.take_changes();
        session.align_reflectors();
        session.unsynced = session.reflectors.keys().cloned().collect();
        Ok(session)
    }

    /// Whether the first lists have been judged.
    pub fn is_synced(&self) -> bool {
        *self.started.borrow()
    }

    /// Waits for work. It is safe to drop the wait.
    pub async fn wait(&mut self) -> Work {
        let at_once = (self.unsynced.is_empty() && !self.is_synced()).then(Timestamp::now);
        let delay = at_once
            .or(self.checker.next_wakeup().and_then(|at| at.try_into().ok()))
            .map(|at| Timestamp::now().duration_until(at).try_into().unwrap_or_default());
        tokio::select! {
            // A recheck must not overtake the events that came before it.
            biased;
            update = self.updates.recv() => Work(update),
            () = tokio::time::sleep(delay.unwrap_or_default()), if delay.is_some() => Work(None),
        }
    }

    /// Does the work, and gives what changed. What caused it is on disk by then.
    pub async fn take(&mut self, Work(update): Work) -> io::Result<Vec<Change>> {
        let update =
            update.filter(|it| self.reflectors.get(&it.kind).is_some_and(|running| running.serial == it.serial));
        self.step(EventKind::Time(update.as_ref().map_or_else(Timestamp::now, |update| update.received))).await?;
        let mut settles = !self.is_synced();
        if let Some(Update { kind, events, .. }) = update {
            self.unsynced.remove(&kind);
            settles |= matches!(events.last(), Some(EventKind::ListFinished(_) | EventKind::Unavailable(..)));
            for event in events {
                self.step(event).await?;
            }
        }
        if settles && self.unsynced.is_empty() {
            self.step(EventKind::Flush).await?;
            self.started.send_replace(true);
        }
        self.changes()
    }

    /// Judges an object again, with new fresh reads.
    pub async fn reconsider(&mut self, key: ObjectKey) -> io::Result<Vec<Change>> {
        self.step(EventKind::Reevaluate(key)).await?;
        self.changes()
    }

    /// Starts and stops watches to suit the checker's new policies, and has them judge.
    pub async fn follow_swap(&mut self) -> io::Result<Vec<Change>> {
        self.align_reflectors();
        self.unsynced.retain(|kind| self.reflectors.contains_key(kind));
        if self.is_synced() {
            self.step(EventKind::Flush).await?;
        }
        self.changes()
    }

    fn align_reflectors(&mut self) {
        let policies = self.checker.policies().clone();
        self.reflectors.retain(|kind, running| policies.requirements.kinds.get(kind) == Some(&running.wanted));
        self.ages.lock().retain(|kind, _| self.reflectors.contains_key(kind));
        for (kind, wanted) in policies.requirements.kinds.iter().filter(|(_, wanted)| wanted.needs_list) {
            self.reflectors.entry(kind.clone()).or_insert_with(|| {
                self.serial += 1;
                let reflector = Reflector {
                    cluster: self.cluster.clone(),
                    wanted: wanted.clone(),
                    serial: self.serial,
                    keeps_whole: self.recorder.is_some(),
                    updates: self.sender.clone(),
                    started: self.started.subscribe(),
                    ages: self.ages.clone(),
                };
                Running {
                    wanted: wanted.clone(),
                    serial: self.serial,
                    task: tokio::spawn(reflector.run()).abort_handle(),
                }
            });
        }
    }

    /// One event, and the fresh reads that it leads to.
    async fn step(&mut self, event: EventKind) -> io::Result<()> {
        self.tell(event)?;
        while !self.checker.pending_reads().is_empty() {
            for answer in self.cluster.read_all(self.checker.pending_reads()).await {
                self.tell(answer)?;
            }
        }
        Ok(())
    }

    fn tell(&mut self, event: EventKind) -> io::Result<()> {
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&event)?;
        }
        self.checker.handle(event);
        Ok(())
    }

    fn changes(&mut self) -> io::Result<Vec<Change>> {
        let changes = self.checker.take_changes();
        if let Some(recorder) = &mut self.recorder {
            if changes.is_empty() { recorder.flush()? } else { recorder.sync()? }
        }
        Ok(changes)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.task.abort();
    }
}
