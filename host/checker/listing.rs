//! What is known of a whole kind: that it is being listed, is complete, cannot be read, or has a gap.

use std::collections::HashSet;

use super::{Checker, Subject, ledger::Change};
use crate::{
    model::{Cause, Kind, Scope, Undecided, Unknown},
    sandbox::Occasion,
};

impl Checker {
    pub(super) fn begin_list(&mut self, scope: &Scope) {
        let within = self.judge.store.all(&scope.kind).into_iter().map(|object| object.key.clone());
        let within = within.filter(|key| scope.namespace.is_none() || key.namespace == scope.namespace).collect();
        if let Some(mut shelf) = self.judge.store.write(&scope.kind) {
            shelf.unconfirmed = Some(within);
        }
    }

    pub(super) fn end_list(&mut self, scope: Scope) {
        let judge = self.judge.clone();
        let Some(wanted) = judge.lineup.wanted.kinds.get(&scope.kind) else { return };
        let namespace = scope.namespace.filter(|_| wanted.api.namespaced);
        let before = self.announced_unreadable(&scope.kind);
        let Some(mut shelf) = judge.store.write(&scope.kind) else { return };
        let unconfirmed = shelf.unconfirmed.take();
        let widened = unconfirmed.is_some() && !std::mem::take(&mut shelf.cut_for).is_empty();
        let newly_listed = shelf.listed.insert(namespace.clone()) | shelf.unavailable.take().is_some();
        drop(shelf);
        for undecided in before {
            self.ledger.note(Change::Decided(undecided));
        }
        for gone in unconfirmed.iter().flatten().filter_map(|key| judge.store.get(key)) {
            self.delete(gone, true);
        }
        if widened {
            for object in &judge.store.all(&scope.kind) {
                self.judge_anew(object, Occasion::Seen);
            }
        }
        if newly_listed || widened {
            self.wake_readers(&scope.kind, namespace.as_deref());
        }
    }

    pub(super) fn lose(&mut self, kind: &Kind, why: Unknown) {
        let (judge, before) = (self.judge.clone(), self.announced_unreadable(kind));
        let Some(mut shelf) = judge.store.write(kind).filter(|shelf| shelf.unavailable.as_ref() != Some(&why)) else {
            return;
        };
        // An outage says nothing of the objects, so their verdicts stand until the next list. Only new lookups fail.
        let outage = why.cause == Cause::Failed && shelf.is_listed(&None);
        if !outage {
            *shelf = Default::default();
        }
        shelf.unavailable = Some(why);
        drop(shelf);
        for undecided in before {
            self.ledger.note(Change::Decided(undecided));
        }
        for undecided in self.announced_unreadable(kind) {
            self.ledger.note(Change::Undecided(undecided));
        }
        if outage {
            return;
        }
        let of_kind = |subject: &&Subject| subject.key.as_ref().is_some_and(|key| key.kind == *kind);
        let subjects: Vec<_> = self.ledger.verdicts.keys().chain(self.queue.keys()).filter(of_kind).cloned().collect();
        for subject in &subjects {
            self.retire(subject);
        }
        self.wake_readers(kind, None);
    }

    /// A list that is merely on its way is not news to a watcher.
    fn announced_unreadable(&self, kind: &Kind) -> Vec<Undecided> {
        let cause = self.judge.store.read(kind).and_then(|shelf| Some(shelf.unavailable.as_ref()?.cause));
        if cause == Some(Cause::NotSynced) { Vec::new() } else { self.unreadable(kind) }
    }

    pub(super) fn mark_gap(&mut self, kind: Option<&Kind>) {
        let readers = kind.map(|kind| self.agenda.readers_in(kind, None)).unwrap_or_default();
        let readers: HashSet<_> = readers.into_iter().collect();
        for (subject, verdict) in &mut self.ledger.verdicts {
            let own = kind.is_none_or(|kind| subject.key.as_ref().is_some_and(|key| key.kind == *kind));
            verdict.gap |= own || readers.contains(subject);
        }
    }
}
