//! Who must be called again, and when: the lookups of each verdict, and its timer.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::Subject;
use crate::model::{Key, Kind, Object, Query, Scope};

/// A call that loops over its lookups fails with thousands.
const MOST_READS_OF_A_FAILURE: usize = 256;

#[derive(Default)]
pub(super) struct Agenda {
    reads: HashMap<Subject, Vec<Query>>,
    by_name: HashMap<Key, BTreeSet<Subject>>,
    by_scope: HashMap<Scope, BTreeSet<Subject>>,
    wakes: HashMap<Subject, Wake>,
    timers: BTreeSet<(Timestamp, Subject)>,
}

/// A call that has been put off.
#[derive(Clone, Copy)]
pub(super) struct Wake {
    /// `None` where the input has no clock: it waits for the end.
    pub at: Option<Timestamp>,
    pub why: Why,
}

/// Of several reasons to call, the last in this list speaks for all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Why {
    /// The last call failed.
    Retry,
    /// A dependency changed.
    Stale,
    /// The policy asked for it.
    Recheck,
}

impl Agenda {
    /// Replaces what a verdict is known to have read.
    pub fn record(&mut self, subject: &Subject, reads: Vec<Query>) {
        if self.reads.get(subject).map_or(reads.is_empty(), |earlier| *earlier == reads) {
            return;
        }
        for query in self.reads.remove(subject).unwrap_or_default() {
            match name_of(&query) {
                Some(key) => unlist(&mut self.by_name, &key, subject),
                None => unlist(&mut self.by_scope, &scope_of(&query), subject),
            }
        }
        for query in &reads {
            match name_of(query) {
                Some(key) => self.by_name.entry(key).or_default().insert(subject.clone()),
                None => self.by_scope.entry(scope_of(query)).or_default().insert(subject.clone()),
            };
        }
        if !reads.is_empty() {
            self.reads.insert(subject.clone(), reads);
        }
    }

    /// Adds to what a verdict is known to have read.
    pub fn record_more(&mut self, subject: &Subject, mut reads: Vec<Query>) {
        let earlier = self.reads.get(subject).cloned().unwrap_or_default();
        let known: HashSet<_> = earlier.iter().collect();
        reads.retain(|query| !known.contains(query));
        reads.truncate(MOST_READS_OF_A_FAILURE.saturating_sub(earlier.len()));
        self.record(subject, [earlier, reads].concat());
    }

    /// The verdicts with a lookup that one of these states of an object answers.
    pub fn readers_of(&self, key: &Key, states: &[&Object]) -> Vec<Subject> {
        if self.reads.is_empty() {
            return Vec::new();
        }
        let namespaces: BTreeSet<_> = [None, key.namespace.clone()].into();
        let scopes = namespaces.into_iter().map(|namespace| Scope { kind: key.kind.clone(), namespace });
        let selecting = scopes.filter_map(|scope| self.by_scope.get(&scope)).flatten().filter(|subject| {
            let reads = self.reads.get(subject).into_iter().flatten();
            reads.into_iter().any(|query| states.iter().any(|state| query.matches(state)))
        });
        self.by_name.get(key).into_iter().flatten().chain(selecting).cloned().collect()
    }

    /// Whether a change moves an object into or out of one of a verdict's selections.
    pub fn moves(&self, subject: &Subject, old: &Object, new: &Object) -> bool {
        self.reads.get(subject).into_iter().flatten().any(|query| query.matches(old) != query.matches(new))
    }

    /// The verdicts that looked a kind up in a namespace or, with none, in any.
    pub fn readers_in(&self, kind: &Kind, namespace: Option<&str>) -> Vec<Subject> {
        let within = |query: &Query| {
            query.kind == *kind && namespace.zip(query.namespace.as_deref()).is_none_or(|(one, other)| one == other)
        };
        self.reads.iter().filter(|(_, reads)| reads.iter().any(within)).map(|(subject, _)| subject.clone()).collect()
    }

    /// Of two calls that are put off, the earlier serves for both.
    pub fn put_off(&mut self, subject: &Subject, mut wake: Wake) {
        if let Some(earlier) = self.cancel(subject) {
            wake = Wake { at: earlier.at.into_iter().chain(wake.at).min(), why: earlier.why.max(wake.why) };
        }
        self.timers.extend(wake.at.map(|at| (at, subject.clone())));
        self.wakes.insert(subject.clone(), wake);
    }

    pub fn cancel(&mut self, subject: &Subject) -> Option<Wake> {
        let wake = self.wakes.remove(subject)?;
        wake.at.map(|at| self.timers.remove(&(at, subject.clone())));
        Some(wake)
    }

    pub fn forget(&mut self, subject: &Subject) {
        self.record(subject, Vec::new());
        self.cancel(subject);
    }

    pub fn next(&self) -> Option<Timestamp> {
        self.timers.first().map(|(at, _)| *at)
    }

    pub fn take_due(&mut self, now: Timestamp) -> Vec<(Subject, Wake)> {
        let due: Vec<_> = self.timers.iter().take_while(|(at, _)| *at <= now).map(|(_, it)| it.clone()).collect();
        due.into_iter().filter_map(|subject| self.cancel(&subject).map(|wake| (subject, wake))).collect()
    }

    /// At the end of the input. No time has passed, so there is no point in a retry.
    pub fn take_all(&mut self) -> Vec<(Subject, Wake)> {
        self.timers.clear();
        self.wakes.drain().filter(|(_, wake)| wake.why != Why::Retry).collect()
    }
}

fn name_of(query: &Query) -> Option<Key> {
    Some(Key { kind: query.kind.clone(), namespace: query.namespace.clone(), name: query.name.clone()? })
}

fn scope_of(query: &Query) -> Scope {
    Scope { kind: query.kind.clone(), namespace: query.namespace.clone() }
}

fn unlist<K: std::hash::Hash + Eq>(index: &mut HashMap<K, BTreeSet<Subject>>, key: &K, subject: &Subject) {
    if index.get_mut(key).is_some_and(|subjects| subjects.remove(subject) && subjects.is_empty()) {
        index.remove(key);
    }
}
