//! Feeds a checker with the updates of one watcher for each kind, and with the passing of time.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    sync::Arc,
    time::SystemTime,
};

use jiff::Timestamp;
use tokio::{
    sync::{Semaphore, mpsc, watch},
    task::AbortHandle,
};

use super::{
    cache_ages::CacheAges,
    coalesce::coalesce,
    watcher::{Update, Watcher, WatcherContext},
};
use crate::{
    checker::{Checker, admission::AdmissionCache},
    cluster::api::Cluster,
    input::recording::Recorder,
    model::{Change, EventKind, GroupKind, Problem, ProblemKind, Report, Unknown},
    policy::{PolicySet, WatchSpec},
};

/// When the checker falls this many updates behind, the watchers wait for it. Those that feed admission must not wait, so
/// there the checker skips to each object's last state instead.
const MAX_BACKLOG: usize = 1024;

/// Call [`wait`](Self::wait) and [`process`](Self::process) in a loop. Dropping it stops the watchers.
pub(crate) struct Session {
    checker: Checker,
    recorder: Option<Recorder>,
    context: WatcherContext,
    watchers: BTreeMap<GroupKind, RunningWatcher>,
    last_watcher_id: u64,
    updates: mpsc::Receiver<Update>,
    /// The kinds whose first list is awaited.
    unlisted: BTreeSet<GroupKind>,
    synced: watch::Sender<bool>,
}

struct RunningWatcher {
    spec: WatchSpec,
    id: u64,
    task: AbortHandle,
    /// It has sent a list, or why it cannot.
    has_reported: bool,
}

impl Drop for RunningWatcher {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// What [`Session::wait`] found to do: an update or, with `None`, whatever has fallen due.
pub(crate) struct Work(Option<Update>);

impl Session {
    /// A session whose watchers also feed the checker's reviewers, however far its evaluations fall behind.
    pub fn for_gate(mut checker: Checker, cluster: Cluster) -> Result<Self, Problem> {
        let admission_cache = checker.split_admission_cache();
        Self::start(checker, cluster, None, Some(admission_cache))
    }

    pub fn start(
        mut checker: Checker,
        cluster: Cluster,
        recorder: Option<Recorder>,
        admission_cache: Option<AdmissionCache>,
    ) -> Result<Self, Problem> {
        checker.mark_live();
        let (sender, updates) =
            mpsc::channel(if admission_cache.is_some() { Semaphore::MAX_PERMITS } else { MAX_BACKLOG });
        let synced = watch::Sender::new(false);
        let context = WatcherContext {
            cluster,
            keeps_whole_objects: recorder.is_some(),
            updates: sender,
            synced: synced.subscribe(),
            cache_ages: CacheAges::default(),
            admission_cache,
        };
        let mut session = Self {
            checker,
            recorder,
            context,
            watchers: BTreeMap::new(),
            last_watcher_id: 0,
            updates,
            unlisted: BTreeSet::new(),
            synced,
        };
        session.dispatch(EventKind::OrderGuessed)?;
        // Until its first list a kind must not count as empty, nor in a replay as what an earlier run recorded.
        for kind in session.checker.policies().clone().requirements.kinds.keys() {
            session.dispatch(EventKind::Unavailable(kind.clone(), Unknown::not_synced(kind)))?;
        }
        // The first call starts the checker's feed of changes.
        session.checker.take_changes();
        session.reconcile_watchers();
        session.unlisted = session.watchers.keys().cloned().collect();
        Ok(session)
    }

    #[cfg(feature = "cli")]
    pub fn checker(&self) -> &Checker {
        &self.checker
    }

    pub fn cache_ages(&self) -> CacheAges {
        self.context.cache_ages.clone()
    }

    /// Whether the first lists have been judged.
    pub fn is_synced(&self) -> bool {
        *self.synced.borrow()
    }

    /// Whether every kind has been listed or refused, those of swapped-in policies too.
    pub fn has_every_list(&self) -> bool {
        self.is_synced() && self.watchers.values().all(|watcher| watcher.has_reported)
    }

    /// How many updates wait to be judged.
    pub fn backlog(&self) -> usize {
        self.updates.len()
    }

    /// See [`Checker::audit_report`].
    pub fn audit_report(&mut self) -> Report {
        self.checker.audit_report()
    }

    /// Waits for work. It is cancel-safe.
    pub async fn wait(&mut self) -> Work {
        let has_nothing_to_list = self.unlisted.is_empty() && !self.is_synced();
        let wakeup = if has_nothing_to_list { Some(SystemTime::now()) } else { self.checker.next_wakeup() };
        let delay = wakeup.map(|wakeup| wakeup.duration_since(SystemTime::now()).unwrap_or_default());
        tokio::select! {
            // A recheck must not overtake the events that came before it.
            biased;
            update = self.updates.recv() => Work(update),
            () = tokio::time::sleep(delay.unwrap_or_default()), if delay.is_some() => Work(None),
        }
    }

    /// Does the work, and gives what changed. By then the recording on disk holds the events that caused it.
    pub async fn process(&mut self, Work(update): Work) -> Result<Vec<Change>, Problem> {
        let mut updates = Vec::from_iter(update);
        let is_behind = self.backlog() > MAX_BACKLOG;
        if is_behind {
            let backlog = self.backlog();
            self.updates.recv_many(&mut updates, backlog).await;
        }
        updates.retain(|update| self.is_from_running_watcher(update));
        let now = updates.last().map_or_else(Timestamp::now, |update| update.received);
        self.dispatch_with_reads(EventKind::Time(now)).await?;

        let mut needs_flush = !self.is_synced() || is_behind;
        let mut events = Vec::new();
        for mut update in updates {
            self.unlisted.remove(&update.kind);
            self.watchers.entry(update.kind).and_modify(|watcher| watcher.has_reported = true);
            needs_flush |=
                matches!(update.events.last(), Some(EventKind::ListFinished(_) | EventKind::Unavailable(..)));
            events.append(&mut update.events);
        }
        if is_behind {
            tracing::warn!(events = events.len(), "the audit has fallen behind, and skips to each object's last state");
            events = coalesce(events);
        }
        for event in events {
            self.dispatch_with_reads(event).await?;
        }
        if needs_flush && self.unlisted.is_empty() {
            self.dispatch_with_reads(EventKind::Flush).await?;
            self.synced.send_replace(true);
        }
        self.take_changes()
    }

    /// Swaps the policies as [`Checker::swap`] does, and starts and stops watchers to suit them. They judge at the next
    /// [`flush`](Self::flush).
    pub fn swap(&mut self, policies: Arc<PolicySet>) {
        self.checker.swap_to(policies);
        self.reconcile_watchers();
        self.unlisted.retain(|kind| self.watchers.contains_key(kind));
    }

    pub async fn flush(&mut self) -> Result<Vec<Change>, Problem> {
        if self.is_synced() {
            self.dispatch_with_reads(EventKind::Flush).await?;
        }
        self.take_changes()
    }

    fn is_from_running_watcher(&self, update: &Update) -> bool {
        self.watchers.get(&update.kind).is_some_and(|watcher| watcher.id == update.watcher_id)
    }

    fn reconcile_watchers(&mut self) {
        let specs = self.checker.watches();
        self.watchers.retain(|_, watcher| specs.contains(&watcher.spec));
        self.context.cache_ages.retain(|kind| self.watchers.contains_key(kind));
        for spec in specs {
            if !self.watchers.contains_key(&spec.api.kind) {
                self.last_watcher_id += 1;
                let id = self.last_watcher_id;
                let task = tokio::spawn(Watcher::new(self.context.clone(), id, spec.clone()).run()).abort_handle();
                self.watchers.insert(spec.api.kind.clone(), RunningWatcher { spec, id, task, has_reported: false });
            }
        }
    }

    /// Dispatches an event, and the answers to the uncached reads that it leads to.
    async fn dispatch_with_reads(&mut self, event: EventKind) -> Result<(), Problem> {
        self.dispatch(event)?;
        while let reads = self.checker.pending_reads()
            && !reads.is_empty()
        {
            for answer in self.context.cluster.read_all(reads).await {
                self.dispatch(answer)?;
            }
        }
        Ok(())
    }

    fn dispatch(&mut self, event: EventKind) -> Result<(), Problem> {
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&event).map_err(cannot_record)?;
        }
        self.checker.handle(event);
        Ok(())
    }

    fn take_changes(&mut self) -> Result<Vec<Change>, Problem> {
        let changes = self.checker.take_changes();
        if let Some(recorder) = &mut self.recorder {
            let written = if changes.is_empty() { recorder.flush() } else { recorder.sync() };
            written.map_err(cannot_record)?;
        }
        Ok(changes)
    }
}

#[cfg(feature = "cli")]
impl Session {
    pub fn cluster(&self) -> &Cluster {
        &self.context.cluster
    }

    /// See [`Checker::report`].
    pub fn report(&mut self) -> Report {
        self.checker.report()
    }

    /// Judges an object again, with new uncached reads.
    pub async fn reevaluate(&mut self, key: crate::model::ObjectKey) -> Result<Vec<Change>, Problem> {
        self.dispatch_with_reads(EventKind::Reevaluate(key)).await?;
        self.take_changes()
    }
}

fn cannot_record(error: io::Error) -> Problem {
    Problem::new(ProblemKind::System, format!("cannot write the recording: {error}"))
}
