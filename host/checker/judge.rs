//! One evaluation: builds the call, and answers the policy's lookups.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Instant,
};

use jiff::Timestamp;

use super::{
    lineup::{Lineup, Member, View},
    store::Store,
};
use crate::{
    model::{Cause, Key, Object, Origin, Query, Reference, Unknown},
    sandbox::{Answer, Call, Caller, Cluster, Halt, Occasion, Seen},
};

/// The answers to uncached reads, which hold for one event.
pub(crate) type FreshAnswers = HashMap<Query, Result<Vec<Arc<Object>>, Unknown>>;

#[derive(Clone)]
pub(super) struct Judge {
    pub lineup: Arc<Lineup>,
    pub store: Arc<Store>,
}

/// What is asked of a policy about one subject.
#[derive(Clone)]
pub(super) struct Job {
    pub occasion: Occasion,
    pub object: Option<Arc<Object>>,
    pub old: Option<Arc<Object>>,
    pub caller: Option<Arc<Caller>>,
    pub entry: Option<Entry>,
    pub memory: Option<Arc<[u8]>>,
    pub creation: bool,
    pub gap: bool,
}

/// A log line or an audit entry.
#[derive(Clone)]
pub(super) struct Entry {
    pub json: Arc<str>,
    pub time: Option<Timestamp>,
    pub origin: Option<Arc<dyn Origin>>,
}

/// What holds for every evaluation of the moment.
#[derive(Clone, Default)]
pub(super) struct Circumstances {
    pub time: Option<Timestamp>,
    /// The newest status time in the input, in microseconds since the epoch.
    pub written: Option<i64>,
    pub order_guessed: bool,
    pub fresh: Arc<FreshAnswers>,
    /// A fresh read that has no answer yet ends the call, instead of taking the stored copy.
    pub can_fetch: bool,
    /// Objects as a fix would leave them.
    pub patched: Arc<BTreeMap<Key, Arc<Object>>>,
    pub deadline: Option<Instant>,
}

impl Job {
    pub fn new(occasion: Occasion) -> Self {
        Self { occasion, object: None, old: None, caller: None, entry: None, memory: None, creation: false, gap: false }
    }

    pub fn about(occasion: Occasion, object: &Arc<Object>) -> Self {
        Self { object: Some(object.clone()), ..Self::new(occasion) }
    }
}

impl Judge {
    /// Calls a policy. The findings that come back have had its mode applied.
    pub fn evaluate(&self, member: &Arc<Member>, key: Option<&Key>, job: &Job, now: &Circumstances) -> Answer {
        let view = key.and_then(|key| member.view(&key.kind));
        let object = key.and_then(|key| now.patched.get(key)).or(job.object.as_ref());
        let time = job.entry.as_ref().map_or(now.time, |entry| entry.time);
        let scene = Scene { judge: self.clone(), member: member.clone(), object: object.cloned(), now: now.clone() };
        let mut answer = member.policy.call(Call {
            occasion: job.occasion,
            subject: key.and_then(|key| reference(member, key, object)),
            object: view.zip(object).map(|(view, object)| view.see(object)),
            old: view.zip(job.old.as_ref()).map(|(view, old)| view.see(old)),
            caller: job.caller.clone(),
            entry: job.entry.as_ref().map(|entry| entry.json.clone()),
            memory: job.memory.clone(),
            parameters: member.parameters.clone(),
            time,
            time_reached: time.map(Timestamp::as_microsecond).or(now.written),
            creation: job.creation,
            gap: job.gap,
            order_guessed: now.order_guessed,
            cluster: Box::new(scene),
            deadline: now.deadline,
        });
        if let Ok(outcome) = &mut answer.outcome {
            outcome.findings.retain_mut(|draft| member.keeps(&mut draft.finding));
            outcome.undecided.retain(|(rule, _)| rule.as_ref().is_none_or(|rule| member.granted.rule(rule).is_some()));
        }
        answer
    }
}

pub(super) fn reference(member: &Member, key: &Key, object: Option<&Arc<Object>>) -> Option<Reference> {
    let assumed = || Some(Reference::new(&member.view(&key.kind)?.usage.api.assumed_version(), key));
    object.map(|object| object.reference()).or_else(assumed)
}

/// The cluster as one call sees it.
struct Scene {
    judge: Judge,
    member: Arc<Member>,
    object: Option<Arc<Object>>,
    now: Circumstances,
}

impl Scene {
    fn stored(&self, view: &View, query: &Query) -> Result<Vec<Arc<Object>>, Unknown> {
        let shelf = self.judge.store.read(&query.kind).ok_or_else(|| not_collected(view, query))?;
        if !shelf.can_show(&view.scope) {
            let message = format!("the list of {} objects has not arrived yet", query.kind);
            return Err(Unknown { cause: Cause::NotSynced, message });
        }
        if let Some(outage) = shelf.unavailable.as_ref().filter(|_| shelf.is_listed(&None)) {
            return Err(outage.clone());
        }
        let found = shelf.matching(query);
        if query.name.is_some() && !found.is_empty() || shelf.is_listed(&query.namespace) {
            Ok(found)
        } else {
            Err(shelf.unavailable.clone().unwrap_or_else(|| not_collected(view, query)))
        }
    }
}

impl Cluster for Scene {
    fn resolve(&self, mut query: Query) -> Query {
        if let Some(View { scope, .. }) = self.member.view(&query.kind) {
            let written = query.namespace.take();
            let any = query.name.is_none() && written.is_none() && scope.namespace.is_none();
            query.namespace = if any { None } else { scope.place(written) };
        }
        query
    }

    fn look_up(&self, query: &Query, fresh: bool) -> Result<Result<Vec<Seen>, Unknown>, Halt> {
        let Some(view) = self.member.view(&query.kind) else {
            let message = format!("the configuration does not let `{}` read {} objects", self.member.name, query.kind);
            return Ok(Err(Unknown { cause: Cause::Forbidden, message }));
        };
        if view.scope.namespace.is_some() && view.scope.namespace != query.namespace {
            let message = format!("`{}` sees {} objects in one namespace only", self.member.name, query.kind);
            return Ok(Err(Unknown { cause: Cause::Forbidden, message }));
        }
        // What the user proposes stands in for what the cluster holds, however recent that is.
        let proposed = |object: &Arc<Object>| object.proposal && query.matches(object);
        let fresh =
            fresh && !self.judge.store.read(&query.kind).is_some_and(|it| it.matching(query).iter().any(proposed));
        let (found, fresh) = match self.now.fresh.get(query).filter(|_| fresh) {
            Some(answer) => (answer.clone(), true),
            None if fresh && self.now.can_fetch => return Err(Halt::Wants(query.clone())),
            None => (self.stored(view, query), false),
        };
        Ok(found.map(|found| {
            let current = found.iter().map(|object| self.now.patched.get(&object.key).unwrap_or(object));
            // What was found matches already, unless a fix has changed it.
            let selected = current
                .filter(|object| view.scope.selects(object) && (self.now.patched.is_empty() || query.matches(object)));
            selected.map(|object| Seen { fresh, ..view.see(object) }).collect()
        }))
    }

    fn is_covered(&self, rule: &str) -> bool {
        let Some(object) = &self.object else { return false };
        let judges = |other: &Member| other.view(&object.key.kind).is_some_and(|view| view.judges(object));
        let others = self.judge.lineup.members.iter().filter(|other| other.name != self.member.name);
        others.into_iter().any(|other| other.policy.manifest().rule(rule).is_some() && judges(other))
    }
}

fn not_collected(view: &View, query: &Query) -> Unknown {
    let api = &view.usage.api;
    let (place, flag) = match query.namespace.as_deref() {
        Some(namespace) => (format!(" in `{namespace}`"), format!(" -n {}", shell_word(namespace))),
        None => (String::new(), if api.namespaced { " -A" } else { "" }.into()),
    };
    let message =
        format!("the input holds no {}{place}; add it with `oc get {}{flag} -o yaml`", api.kind, api.resource());
    Unknown { cause: Cause::NotCollected, message }
}

/// A namespace comes from the input, and must stay one word in a command that somebody will paste.
fn shell_word(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
