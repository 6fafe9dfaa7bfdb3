//! What each event does to the store, and which evaluations it makes due.

use std::{collections::btree_map, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use super::{
    Checker, Subject,
    agenda::{Wake, Why},
    judge::Job,
    ledger,
    run::Unanswered,
};
use crate::{
    json,
    model::{Happening, Kind, Object, Query, Unknown},
    sandbox::Occasion,
};

/// How an object's new state came.
#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    Snapshot,
    Overlay,
    Added,
    Modified,
}

impl Checker {
    pub(crate) fn happen(&mut self, happening: Happening) {
        use Happening::*;
        if let Fresh(query, answer) = happening {
            return self.take_fresh(query, answer);
        }
        // Snapshots wait to be judged together. Anything in the order of time comes after them.
        let loading = matches!(happening, Snapshot(_) | Overlay(_) | Listing(_) | Listed(_) | Unavailable(..));
        let quiet = loading || matches!(happening, Gap(_) | OrderGuessed | Time(_) | Settle);
        if !self.waiting.is_empty() || !(quiet || matches!(happening, End)) {
            self.run(Unanswered::UseStored);
        }
        if !self.now.fresh.is_empty() {
            self.now.fresh = Arc::default();
        }
        self.read += usize::from(matches!(
            happening,
            Snapshot(_) | Overlay(_) | Added(_) | Modified(_) | Deleted(_) | Log(_) | Audit(_)
        ));
        let runs = !quiet || matches!(happening, Settle) || matches!(happening, Time(time) if self.set_clock(time));
        match happening {
            Snapshot(object) => self.store(object, Arrival::Snapshot),
            Overlay(object) => self.store(object, Arrival::Overlay),
            Added(object) => self.store(object, Arrival::Added),
            Modified(object) => self.store(object, Arrival::Modified),
            Deleted(object) => {
                if let Some(last) = self.wanted().trim(object) {
                    self.delete(last.into(), false);
                }
            }
            Listing(scope) => self.begin_list(&scope),
            Listed(scope) => self.end_list(scope),
            Unavailable(kind, why) => self.lose(&kind, why),
            Gap(kind) => self.mark_gap(kind.as_ref()),
            OrderGuessed => self.now.order_guessed = true,
            Log(line) => self.read_log(line),
            Audit(entry) => self.read_audit(entry),
            Reconsider(key) => {
                if let Some(object) = self.judge.store.get(&key) {
                    self.judge_anew(&object, Occasion::Recheck);
                }
            }
            // A verdict that is settled in the first round may ask for a recheck, which the second settles.
            End => self.rounds_left = 2,
            Time(_) | Settle | Fresh(..) => {}
        }
        if runs {
            self.run(Unanswered::Wait);
        }
    }

    fn take_fresh(&mut self, query: Query, answer: Result<Vec<Object>, Unknown>) {
        let Some(at) = self.waiting.iter().position(|wanted| *wanted == query) else { return };
        self.waiting.swap_remove(at);
        let trimmed =
            |objects: Vec<Object>| objects.into_iter().filter_map(|it| self.wanted().trim(it)).map(Arc::new).collect();
        let answer = answer.map(trimmed);
        Arc::make_mut(&mut self.now.fresh).insert(query, answer);
        if self.waiting.is_empty() {
            self.run(Unanswered::Wait);
        }
    }

    /// Whether anything fell due.
    fn set_clock(&mut self, time: Timestamp) -> bool {
        let time = *self.now.time.insert(self.now.time.map_or(time, |earlier| earlier.max(time)));
        let due = self.agenda.take_due(time);
        for (subject, wake) in &due {
            self.enqueue(
                subject.clone(),
                Job::new(if wake.why == Why::Recheck { Occasion::Recheck } else { Occasion::DependencyChanged }),
            );
        }
        !due.is_empty()
    }

    fn store(&mut self, object: Object, arrival: Arrival) {
        let judge = self.judge.clone();
        let Some(mut object) = judge.lineup.wanted.trim(object) else { return };
        if let Some(stored) = (arrival == Arrival::Overlay).then(|| judge.store.get(&object.key)).flatten() {
            lay_over(&mut object, &stored);
        }
        self.now.written = self.now.written.max(object.written);
        let object = Arc::new(object);
        let Some(mut shelf) = judge.store.write(&object.key.kind) else { return };
        let relisting = shelf.unconfirmed.is_some();
        let old = shelf.insert(object.clone());
        // Files that hold one object of a kind in a namespace are taken to hold them all.
        let newly_listed = !relisting
            && shelf.unavailable.is_none()
            && !shelf.is_listed(&object.key.namespace)
            && shelf.listed.insert(object.key.namespace.clone());
        let was_listed = shelf.is_listed(&object.key.namespace);
        drop(shelf);
        if newly_listed {
            self.wake_readers(&object.key.kind, object.key.namespace.as_deref());
        }
        let gap = relisting && old.as_ref().map_or(was_listed, |old| old.resource_version != object.resource_version);
        self.route(old.as_ref(), &object, arrival, gap);
    }

    fn route(&mut self, old: Option<&Arc<Object>>, new: &Arc<Object>, arrival: Arrival, gap: bool) {
        let judge = self.judge.clone();
        let states: Vec<&Object> = old.into_iter().chain([new]).map(Arc::as_ref).collect();
        let readers = self.agenda.readers_of(&new.key, &states);
        for member in &judge.lineup.members {
            let Some(view) = member.view(&new.key.kind) else { continue };
            let mut own_readers = readers.iter().filter(|reader| reader.policy == member.name).peekable();
            if !view.usage.is_checked() && own_readers.peek().is_none()
                || !judge.store.read(&new.key.kind).is_some_and(|shelf| shelf.can_show(&view.scope))
            {
                continue;
            }
            let differs = gap || old.is_none_or(|old| view.tells_apart(old, new));
            let judged_before = old.filter(|old| view.judges(old));
            match (view.judges(new), judged_before) {
                (true, Some(_)) if !differs => {}
                (true, before) => {
                    // A proposal is no part of the object's history.
                    let (old, changed) = (before.cloned(), before.is_some() && arrival != Arrival::Overlay);
                    let occasion = if changed { Occasion::Changed } else { Occasion::Seen };
                    let creation = arrival == Arrival::Added && old.as_ref().is_none_or(|old| old.uid != new.uid);
                    self.enqueue(
                        member.subject(Some(&new.key)),
                        Job { old, creation, gap, ..Job::about(occasion, new) },
                    );
                }
                (false, Some(_)) => self.retire(&member.subject(Some(&new.key))),
                (false, None) => {}
            }
            for reader in own_readers {
                // A selection goes by labels, whether or not they are among the policy's fields.
                if differs || old.is_some_and(|old| self.agenda.moves(reader, old, new)) {
                    self.make_stale(reader, gap);
                }
            }
            if view.usage.survey && view.scope.selects(new) && !self.ledger.verdicts.contains_key(&member.subject(None))
            {
                self.enqueue(member.subject(None), Job::new(Occasion::Seen));
            }
        }
    }

    pub(super) fn delete(&mut self, last: Arc<Object>, gap: bool) {
        let judge = self.judge.clone();
        let Some(mut shelf) = judge.store.write(&last.key.kind) else { return };
        let stored = shelf.remove(&last.key);
        let newly_listed = shelf.unavailable.is_none()
            && !shelf.is_listed(&last.key.namespace)
            && shelf.listed.insert(last.key.namespace.clone());
        drop(shelf);
        if newly_listed {
            self.wake_readers(&last.key.kind, last.key.namespace.as_deref());
        }
        let states: Vec<&Object> = stored.iter().chain([&last]).map(Arc::as_ref).collect();
        for member in &judge.lineup.members {
            if member.view(&last.key.kind).is_some_and(|view| states.iter().any(|state| view.judges(state))) {
                let job = Job { old: stored.clone(), gap, ..Job::about(Occasion::Deleted, &last) };
                self.queue.insert(member.subject(Some(&last.key)), job);
            }
        }
        for reader in &self.agenda.readers_of(&last.key, &states) {
            self.make_stale(reader, gap);
        }
    }

    /// Queues an unchanged object for every policy that judges it, and the surveys over it that have never run.
    pub(super) fn judge_anew(&mut self, object: &Arc<Object>, occasion: Occasion) {
        let judge = self.judge.clone();
        for member in &judge.lineup.members {
            let Some(view) = member.view(&object.key.kind) else { continue };
            if !judge.store.read(&object.key.kind).is_some_and(|shelf| shelf.can_show(&view.scope)) {
                continue;
            }
            if view.judges(object) {
                self.enqueue(member.subject(Some(&object.key)), Job::new(occasion));
            }
            if view.usage.survey
                && view.scope.selects(object)
                && !self.ledger.verdicts.contains_key(&member.subject(None))
            {
                self.enqueue(member.subject(None), Job::new(Occasion::Seen));
            }
        }
    }

    /// A change to the subject itself outranks any other reason to call.
    pub(super) fn enqueue(&mut self, subject: Subject, job: Job) {
        match self.queue.entry(subject) {
            btree_map::Entry::Vacant(free) => {
                free.insert(job);
            }
            btree_map::Entry::Occupied(mut queued) => {
                let queued = queued.get_mut();
                queued.gap |= job.gap;
                if queued.object.is_some() && queued.occasion != Occasion::Deleted {
                    if job.object.as_ref().is_some_and(|object| object.proposal) {
                        queued.old = queued.old.take().or(job.old);
                    }
                    queued.object = job.object.or(queued.object.take());
                } else if job.object.is_some() {
                    *queued = Job { gap: queued.gap, ..job };
                }
            }
        }
    }

    /// Something that a verdict read has changed.
    fn make_stale(&mut self, subject: &Subject, gap: bool) {
        if let Some(verdict) = self.ledger.verdicts.get_mut(subject) {
            verdict.gap |= gap;
        }
        match self.judge.lineup.member(&subject.policy).and_then(|member| member.granted.coalesce_milliseconds) {
            Some(window) => {
                let at = self.now.time.and_then(|now| now.checked_add(SignedDuration::from_millis(window.into())).ok());
                self.agenda.put_off(subject, Wake { at, why: Why::Stale });
            }
            None => self.enqueue(subject.clone(), Job::new(Occasion::DependencyChanged)),
        }
    }

    pub(super) fn wake_readers(&mut self, kind: &Kind, namespace: Option<&str>) {
        for reader in &self.agenda.readers_in(kind, namespace) {
            self.make_stale(reader, false);
        }
    }

    /// The policy no longer sees the subject, which may well still exist.
    pub(super) fn retire(&mut self, subject: &Subject) {
        self.queue.remove(subject);
        self.agenda.forget(subject);
        if self.ledger.verdicts.contains_key(subject) {
            self.ledger.enter(subject, ledger::Entry::default());
            self.bury(subject);
            if let Some(verdict) = self.ledger.verdicts.get_mut(subject) {
                verdict.gap = true;
            }
        }
    }
}

/// Makes an object what it would be once applied: the API server keeps the stored status.
fn lay_over(object: &mut Object, stored: &Object) {
    let has_status = |object: &Object| json::at(&object.json, "/status").is_some_and(|it| !matches!(it, "null" | "{}"));
    if !has_status(object) && has_status(stored) {
        let own = json::members(&object.json).filter(|(key, _)| *key != "\"status\"");
        let kept = json::members(&stored.json).filter(|(key, _)| *key == "\"status\"");
        let members: Vec<_> = own.chain(kept).map(|(key, value)| format!("{key}:{value}")).collect();
        object.json = format!("{{{}}}", members.join(",")).into();
    }
    object.proposal = !object.excerpt && (stored.proposal || !json::equal(&object.json, &stored.json));
}
