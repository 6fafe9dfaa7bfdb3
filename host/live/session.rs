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
    read::fresh_answers,
    reflector::{CacheAges, Reflector, Update},
};
use crate::{
    checker::{Change, Checker},
    config::Config,
    manifest::WantedKind,
    model::{Cause, Happening, Key, Kind, Unknown},
    recording::Recorder,
    sandbox::Policy,
};

/// When the checker falls this far behind, the watches wait for it.
const BACKLOG: usize = 1024;

pub(crate) struct Session {
    pub checker: Checker,
    pub cluster: Cluster,
    pub ages: CacheAges,
    recorder: Option<Recorder>,
    reflectors: BTreeMap<Kind, Running>,
    serial: u64,
    sender: mpsc::Sender<Update>,
    updates: mpsc::Receiver<Update>,
    /// The kinds whose first list is awaited.
    unsynced: BTreeSet<Kind>,
    started: watch::Sender<bool>,
}

struct Running {
    wanted: WantedKind,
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
        session.tell(Happening::OrderGuessed)?;
        // Until a kind has been listed nobody may take it for empty, nor a replay for what an earlier run saw.
        for kind in session.checker.lineup().clone().wanted.kinds.keys() {
            let message = format!("the list of {kind} objects has not arrived yet");
            session.tell(Happening::Unavailable(kind.clone(), Unknown { cause: Cause::NotSynced, message }))?;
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
            .or(self.checker.next_recheck())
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
        self.step(Happening::Time(update.as_ref().map_or_else(Timestamp::now, |update| update.received))).await?;
        let mut settles = !self.is_synced();
        if let Some(Update { kind, happenings, .. }) = update {
            self.unsynced.remove(&kind);
            settles |= matches!(happenings.last(), Some(Happening::Listed(_) | Happening::Unavailable(..)));
            for happening in happenings {
                self.step(happening).await?;
            }
        }
        if settles && self.unsynced.is_empty() {
            self.step(Happening::Settle).await?;
            self.started.send_replace(true);
        }
        self.changes()
    }

    /// Judges an object again, with new fresh reads.
    pub async fn reconsider(&mut self, key: Key) -> io::Result<Vec<Change>> {
        self.step(Happening::Reconsider(key)).await?;
        self.changes()
    }

    /// Changes the policies, and starts and stops watches to suit. `publish` runs before anything is judged anew.
    pub async fn swap(
        &mut self,
        policies: Vec<Policy>,
        config: Config,
        publish: impl FnOnce(&Checker),
    ) -> io::Result<Vec<Change>> {
        self.checker.swap(policies, config);
        publish(&self.checker);
        self.align_reflectors();
        self.unsynced.retain(|kind| self.reflectors.contains_key(kind));
        if self.is_synced() {
            self.step(Happening::Settle).await?;
        }
        self.changes()
    }

    fn align_reflectors(&mut self) {
        let lineup = self.checker.lineup().clone();
        self.reflectors.retain(|kind, running| lineup.wanted.kinds.get(kind) == Some(&running.wanted));
        self.ages.lock().retain(|kind, _| self.reflectors.contains_key(kind));
        for (kind, wanted) in lineup.wanted.kinds.iter().filter(|(_, wanted)| wanted.listed) {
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
    async fn step(&mut self, happening: Happening) -> io::Result<()> {
        self.tell(happening)?;
        while !self.checker.fresh_reads().is_empty() {
            for answer in fresh_answers(&self.cluster, &self.checker).await {
                self.tell(answer)?;
            }
        }
        Ok(())
    }

    fn tell(&mut self, happening: Happening) -> io::Result<()> {
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&happening)?;
        }
        self.checker.happen(happening);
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
