//! Lists one kind, then watches it, for ever.
//!
//! A watch that breaks resumes where it was, and nothing is lost. When the server no longer has that history the kind
//! is listed again: updates in between merge, an object that came and went is never seen, and the checker tells the
//! policies of the gap.

use std::{
    collections::BTreeMap,
    convert::Infallible,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use http::{Method, StatusCode};
use http_body_util::BodyExt;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::{
    sync::{mpsc, watch},
    time::{sleep, timeout},
};

use super::{
    client::{Cluster, Fault, encoded},
    discovery::Served,
    read::{listing, unknown},
};
use crate::{
    common::json,
    model::{EventKind, GroupKind, Object},
    policy::WatchSpec,
};

/// The server ends each watch after this long, so one that stays silent much longer is dead.
const WATCH_SECONDS: u64 = 60;
const SILENCE: Duration = Duration::from_secs(WATCH_SECONDS + 10);
/// An API server restarts well within this. After it, the objects at hand no longer answer lookups.
const STALE_AFTER: Duration = Duration::from_secs(120);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Also how soon a CRD that is installed later, or a permission granted later, is noticed.
const MAX_PAUSE: Duration = Duration::from_secs(5);

/// Events that belong together: one from a watch, or a whole list.
pub(super) struct Update {
    pub kind: GroupKind,
    /// Which reflector of that kind sent it.
    pub serial: u64,
    pub received: Timestamp,
    pub events: Vec<EventKind>,
}

/// For each watched kind, since when its watch has been down, if it is.
#[derive(Clone, Default)]
pub(crate) struct CacheAges(Arc<Mutex<BTreeMap<GroupKind, Option<Instant>>>>);

impl CacheAges {
    pub fn read(&self) -> Vec<(String, Duration)> {
        let age = |since: &Option<Instant>| since.map(|since| since.elapsed()).unwrap_or_default();
        self.lock().iter().map(|(kind, since)| (kind.to_string(), age(since))).collect()
    }

    pub(super) fn lock(&self) -> std::sync::MutexGuard<'_, BTreeMap<GroupKind, Option<Instant>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Reflector {
    pub cluster: Cluster,
    pub wanted: WatchSpec,
    pub serial: u64,
    /// A recording takes whole objects, so that other policies can judge it later.
    pub keeps_whole: bool,
    pub updates: mpsc::Sender<Update>,
    /// Turns true once every kind has been listed. No change is judged against half a cluster.
    pub started: watch::Receiver<bool>,
    pub ages: CacheAges,
}

#[derive(Deserialize)]
struct WatchEvent<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

impl Reflector {
    pub async fn run(mut self) -> Infallible {
        let (mut pause, mut holds_objects, mut last_said) = (FIRST_PAUSE, false, None);
        loop {
            let began = Instant::now();
            let (verb, fault) = match self.list().await {
                Ok(position) => {
                    holds_objects = true;
                    ("watch", self.follow(position, &mut last_said).await)
                }
                Err(fault) => ("list", self.cluster.doubt(fault)),
            };
            let scope = self.cluster.scope(&self.wanted);
            let why = unknown(&self.wanted.api, scope.namespace.as_deref(), verb, &fault);
            let lasting = matches!(fault, Fault::NotServed | Fault::Unusable(_)) || fault.is(StatusCode::FORBIDDEN);
            let passing = matches!(fault, Fault::Unreachable(_)) || fault.is(StatusCode::UNAUTHORIZED) || holds_objects;
            if last_said.as_ref() != Some(&why.message) {
                match fault {
                    Fault::NotServed => tracing::debug!("{}", why.message),
                    _ if fault.is(StatusCode::GONE) => {
                        tracing::info!(kind = %scope.kind, "the watch expired; listing again")
                    }
                    _ => tracing::warn!("{}", why.message),
                }
                last_said = Some(why.message.clone());
            }
            if lasting || !passing || self.is_stale() {
                if lasting {
                    holds_objects = false;
                    self.ages.lock().remove(&scope.kind);
                }
                self.send(vec![EventKind::Unavailable(scope.kind, why)]).await;
            }
            // Without the permission to watch, each list would be followed at once by another.
            pause = match (verb, lasting) {
                ("watch", true) => MAX_PAUSE * 6,
                _ if began.elapsed() > MAX_PAUSE => FIRST_PAUSE,
                _ => MAX_PAUSE.min(pause * 2),
            };
            sleep(pause).await;
        }
    }

    /// Gives the version under which the kind is served, and the list's resourceVersion.
    async fn list(&self) -> Result<(Arc<str>, String), Fault> {
        let (served, scope) = (self.cluster.discover(&self.wanted.api).await?, self.cluster.scope(&self.wanted));
        let list =
            self.cluster.list(&served, scope.namespace.as_deref(), &self.wanted.labels, |it| self.keep(it)).await?;
        self.send(listing(&scope, list.objects).collect()).await;
        self.ages.lock().insert(scope.kind, Some(Instant::now()));
        Ok((served.api_version, list.resource_version))
    }

    /// Watches until only a new list will do.
    async fn follow(
        &mut self,
        (api_version, mut position): (Arc<str>, String),
        last_said: &mut Option<String>,
    ) -> Fault {
        drop(self.started.wait_for(|started| *started).await);
        let (served, kind) = (Served { api: &self.wanted.api, api_version }, &self.wanted.api.kind);
        let mut pause = FIRST_PAUSE;
        loop {
            let began = Instant::now();
            let result = self.watch(&served, &mut position, last_said).await;
            self.ages.lock().entry(kind.clone()).or_default().get_or_insert_with(Instant::now);
            match result.map_err(|fault| self.cluster.doubt(fault)) {
                Ok(()) => {}
                Err(fault) if self.is_stale() => return fault,
                Err(fault) if matches!(fault, Fault::Unreachable(_)) || fault.is(StatusCode::UNAUTHORIZED) => {
                    if last_said.replace(fault.to_string()).is_none() {
                        tracing::warn!(%kind, "the watch broke, and will resume: {fault}");
                    }
                }
                Err(fault) => return fault,
            }
            pause = if began.elapsed() > MAX_PAUSE {
                Duration::ZERO
            } else {
                (pause * 2).clamp(FIRST_PAUSE, MAX_PAUSE / 2)
            };
            sleep(pause).await;
        }
    }

    /// One request. `position` moves only past events that were handed on.
    async fn watch(
        &self,
        served: &Served<'_>,
        position: &mut String,
        last_said: &mut Option<String>,
    ) -> Result<(), Fault> {
        let path = format!(
            "{}?watch=true&allowWatchBookmarks=true&timeoutSeconds={WATCH_SECONDS}&resourceVersion={}&labelSelector={}",
            served.collection(self.cluster.scope(&self.wanted).namespace.as_deref()),
            encoded(position),
            encoded(&self.wanted.labels.to_string()),
        );
        let mut body = self.cluster.open(Method::GET, &path, None).await?;
        self.ages.lock().insert(self.wanted.api.kind.clone(), None);
        *last_said = None;
        let mut pending = Vec::new();
        while let Some(frame) = timeout(SILENCE, body.frame()).await.map_err(|late| Fault::unreachable(&late))? {
            let Ok(data) = frame.map_err(|error| Fault::unreachable(&error))?.into_data() else { continue };
            for piece in data.split_inclusive(|byte| *byte == b'\n') {
                pending.extend_from_slice(piece);
                if piece.ends_with(b"\n") {
                    self.take_event(served, &std::mem::take(&mut pending), position).await?;
                }
            }
        }
        Ok(())
    }

    async fn take_event(&self, served: &Served<'_>, line: &[u8], position: &mut String) -> Result<(), Fault> {
        let malformed = |error| Fault::Unusable(format!("it sent a malformed event: {}", json::error_message(&error)));
        let WatchEvent { r#type, object } = serde_json::from_slice(line).map_err(malformed)?;
        let text = json::compact(object.get());
        let event = match r#type {
            "ADDED" => Some(EventKind::Added as fn(Object) -> EventKind),
            "MODIFIED" => Some(EventKind::Modified as _),
            "DELETED" => Some(EventKind::Deleted as _),
            "ERROR" => return Err(Fault::of_status(None, text.as_bytes())),
            _ => None,
        };
        if let Some(event) = event {
            self.send(vec![event(self.keep(served.parse(&text)?))]).await;
        }
        if let Some(reached) = json::pointer(&text, "/metadata/resourceVersion") {
            *position = json::text(reached).into_owned();
        }
        Ok(())
    }

    fn is_stale(&self) -> bool {
        self.ages.lock().get(&self.wanted.api.kind).copied().flatten().is_some_and(|down| down.elapsed() > STALE_AFTER)
    }

    fn keep(&self, object: Object) -> Object {
        if self.keeps_whole { object } else { self.wanted.trim(object) }
    }

    /// The session ends this task before it stops receiving.
    async fn send(&self, events: Vec<EventKind>) {
        let update =
            Update { kind: self.wanted.api.kind.clone(), serial: self.serial, received: Timestamp::now(), events };
        drop(self.updates.send(update).await);
    }
}
