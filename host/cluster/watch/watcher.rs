//! Lists one kind, then watches it, for ever.
//!
//! A watch that breaks resumes where it was, and nothing is lost. When the API server no longer has that history, or its
//! revision has gone backwards, the kind is relisted: updates in between merge, an object that came and went is never seen, and the checker tells the
//! policies of the gap.
//!
//! kube-runtime's watcher is not used, because it merges ADDED and MODIFIED into one event, and policies must be able
//! to tell a creation from a change.

use std::{convert::Infallible, time::Duration};

use http::StatusCode;
use jiff::Timestamp;
use kube::api::ListParams;
use tokio::{
    sync::{mpsc, watch},
    time::sleep,
};

use super::{backoff::Backoff, cache_ages::CacheAges, cursor::Cursor};
use crate::{
    checker::admission::AdmissionCache,
    cluster::api::{ApiError, Cluster, list_events},
    model::{EventKind, GroupKind, Object, Scope},
    policy::WatchSpec,
};

/// An API server restarts well within this. After it, the stored objects no longer answer lookups.
const STALE_AFTER: Duration = Duration::from_secs(120);
/// Also how soon a CRD that is installed later, or a permission that is granted later, is noticed.
const MAX_RELIST_DELAY: Duration = Duration::from_secs(5);
const MAX_RESUME_DELAY: Duration = Duration::from_millis(2500);
/// With the permission to list but not to watch, each list would otherwise be followed at once by another.
const RELIST_DELAY_WITHOUT_WATCH: Duration = Duration::from_secs(30);

/// Events that belong together: one from a watch, or a whole list.
pub(super) struct Update {
    pub kind: GroupKind,
    pub watcher_id: u64,
    pub received: Timestamp,
    pub events: Vec<EventKind>,
}

/// What the watchers of one session share.
#[derive(Clone)]
pub(super) struct WatcherContext {
    pub cluster: Cluster,
    /// A recording takes whole objects, so that other policies can judge it later.
    pub keeps_whole_objects: bool,
    pub updates: mpsc::Sender<Update>,
    /// Turns true once every kind has been listed. Watches wait for it, so no change is judged against half a cluster.
    pub synced: watch::Receiver<bool>,
    pub cache_ages: CacheAges,
    /// It gets each update at once, ahead of the queue.
    pub admission_cache: Option<AdmissionCache>,
}

enum State {
    /// Reads the whole kind.
    Listing,
    /// Passes changes on until the watch request ends.
    Watching(Cursor),
    /// The watch ended or broke, and continues from the cursor after a delay.
    Resuming(Cursor),
    /// Only a new list will do. The error is reported, and the list follows after a delay.
    Failed(Verb, ApiError),
}

/// The request that failed.
#[derive(Clone, Copy, PartialEq)]
enum Verb {
    List,
    Watch,
}

impl Verb {
    fn as_str(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Watch => "watch",
        }
    }
}

pub(super) struct Watcher {
    context: WatcherContext,
    /// Tells this watcher's updates from those that an earlier one of the same kind left in the queue.
    id: u64,
    spec: WatchSpec,
    scope: Scope,
    /// The checker holds objects from this watcher, which go on answering lookups during a short outage.
    has_listed: bool,
    /// Each error is logged once, however long it lasts.
    last_logged: Option<String>,
    relist_backoff: Backoff,
    resume_backoff: Backoff,
}

impl Watcher {
    pub fn new(context: WatcherContext, id: u64, spec: WatchSpec) -> Self {
        Self {
            scope: context.cluster.scope(&spec),
            context,
            id,
            spec,
            has_listed: false,
            last_logged: None,
            relist_backoff: Backoff::up_to(MAX_RELIST_DELAY),
            resume_backoff: Backoff::up_to(MAX_RESUME_DELAY),
        }
    }

    pub async fn run(mut self) -> Infallible {
        let mut state = State::Listing;
        loop {
            state = match state {
                State::Listing => match self.list().await {
                    Ok(cursor) => State::Watching(cursor),
                    Err(error) => State::Failed(Verb::List, self.context.cluster.mask_during_warm_up(error)),
                },
                State::Watching(mut cursor) => {
                    let result = self.watch(&mut cursor).await;
                    self.context.cache_ages.watch_closed(&self.scope.kind);
                    match result {
                        Ok(()) => State::Resuming(cursor),
                        Err(error) => self.after_watch_error(cursor, error),
                    }
                }
                State::Resuming(cursor) => {
                    self.resume_backoff.wait().await;
                    self.resume(cursor).await
                }
                State::Failed(verb, error) => {
                    self.report_failure(verb, &error).await;
                    if verb == Verb::Watch && is_permanent(&error) {
                        sleep(RELIST_DELAY_WITHOUT_WATCH).await;
                    }
                    self.relist_backoff.wait().await;
                    State::Listing
                }
            };
        }
    }

    async fn list(&mut self) -> Result<Cursor, ApiError> {
        let cluster = &self.context.cluster;
        let served = cluster.discover(&self.spec.api).await?;
        let namespace = self.scope.namespace.clone();
        let label_selector = self.spec.label_selector();
        let params = ListParams::default().labels(&label_selector);
        let list = cluster.list(&served, namespace.as_deref(), params, |object| self.trim(object)).await?;
        let cursor = Cursor { served, namespace, label_selector, resource_version: list.resource_version };
        self.send(list_events(&self.scope, list.items).collect()).await;
        self.context.cache_ages.listed(&self.scope.kind);
        self.has_listed = true;
        Ok(cursor)
    }

    /// Follows one watch request to its end.
    async fn watch(&mut self, cursor: &mut Cursor) -> Result<(), ApiError> {
        drop(self.context.synced.wait_for(|synced| *synced).await);
        let mut stream = cursor.open(&self.context.cluster).await?;
        self.context.cache_ages.watch_opened(&self.scope.kind);
        self.last_logged = None;
        while let Some(change) = cursor.next_change(&mut stream, |object| self.trim(object)).await? {
            self.send(vec![change]).await;
        }
        Ok(())
    }

    async fn resume(&mut self, cursor: Cursor) -> State {
        match cursor.is_ahead_of_store(&self.context.cluster).await {
            Ok(false) => State::Watching(cursor),
            Ok(true) => {
                tracing::warn!(kind = %self.scope.kind, "the revision went backwards, as after an etcd restore; relisting");
                State::Listing
            }
            Err(error) => self.after_watch_error(cursor, error),
        }
    }

    fn after_watch_error(&mut self, cursor: Cursor, error: ApiError) -> State {
        let error = self.context.cluster.mask_during_warm_up(error);
        if !is_transient(&error) || self.is_stale() {
            return State::Failed(Verb::Watch, error);
        }
        if self.last_logged.is_none() {
            tracing::warn!(kind = %self.scope.kind, "the watch broke, and will resume: {error}");
            self.last_logged = Some(error.to_string());
        }
        State::Resuming(cursor)
    }

    /// Logs the error, and tells the checker that the kind is unavailable unless the next list may well mend it.
    async fn report_failure(&mut self, verb: Verb, error: &ApiError) {
        let kind = &self.scope.kind;
        let why = error.to_unknown(verb.as_str(), &self.spec.api, self.scope.namespace.as_deref());
        if self.last_logged.as_ref() != Some(&why.message) {
            if matches!(error, ApiError::NotServed) {
                tracing::debug!("{}", why.message);
            } else if error.has_status(StatusCode::GONE) {
                tracing::info!(%kind, "the watch expired; relisting");
            } else {
                tracing::warn!("{}", why.message);
            }
            self.last_logged = Some(why.message.clone());
        }
        if is_permanent(error) {
            self.has_listed = false;
            self.context.cache_ages.retain(|other| other != kind);
        }
        let can_wait = (self.has_listed || is_transient(error)) && !self.is_stale();
        if !can_wait {
            self.send(vec![EventKind::Unavailable(kind.clone(), why)]).await;
        }
    }

    fn is_stale(&self) -> bool {
        self.context.cache_ages.age(&self.scope.kind) > STALE_AFTER
    }

    fn trim(&self, object: Object) -> Object {
        if self.context.keeps_whole_objects { object } else { self.spec.trim(object) }
    }

    async fn send(&self, events: Vec<EventKind>) {
        if let Some(cache) = &self.context.admission_cache {
            cache.apply(&self.spec, &events);
        }
        let update = Update { kind: self.scope.kind.clone(), watcher_id: self.id, received: Timestamp::now(), events };
        // This fails only when the session has been dropped, which also aborts this task.
        drop(self.context.updates.send(update).await);
    }
}

/// An outage, or a token that is being rotated.
fn is_transient(error: &ApiError) -> bool {
    matches!(error, ApiError::Unreachable(_)) || error.has_status(StatusCode::UNAUTHORIZED)
}

/// An error that lasts until the cluster's CRDs or RBAC change.
fn is_permanent(error: &ApiError) -> bool {
    matches!(error, ApiError::NotServed | ApiError::Invalid(_)) || error.has_status(StatusCode::FORBIDDEN)
}
