//! Runs the evaluations that are due, on every core, and enters their results in a fixed order.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use jiff::SignedDuration;
use rayon::prelude::*;

use super::{
    Checker, Member, Subject,
    agenda::{Wake, Why},
    judge::{self, Circumstances, Job},
    ledger::{Entry, REST},
};
use crate::{
    model::{Finding, Key, Problem, Query, Reference, Source, Undecided},
    sandbox::{Answer, Halt, Lookup, Occasion},
};

/// Fewer calls than this are quicker on one thread.
const WORTH_SPREADING: usize = 32;
/// Bounds the answers held at once, with all that they looked up.
const CALLS_AT_ONCE: usize = 1024;
/// A policy that asks for a recheck at once must not spin the watcher.
const SOONEST_RECHECK: Duration = Duration::from_millis(50);
/// An evaluation starts again after each fresh read, and each read is load on the API server.
pub(super) const MOST_FRESH_READS: usize = 16;

/// What to do about a fresh read that has no answer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unanswered {
    Wait,
    UseStored,
}

/// One evaluation, for a policy's author.
#[derive(Debug)]
pub(crate) struct Trace {
    pub policy: Arc<str>,
    pub subject: Option<Reference>,
    pub occasion: Occasion,
    pub time: Option<jiff::Timestamp>,
    pub lookups: Vec<Lookup>,
    pub recalled: Option<Arc<[u8]>>,
    pub remembered: Option<Arc<[u8]>>,
    pub findings: Vec<Finding>,
    pub undecided: Vec<Undecided>,
    pub failure: Option<String>,
    pub log: Vec<String>,
    pub elapsed: Duration,
    /// The instance's memory at its largest.
    pub bytes: usize,
}

pub(super) struct Task {
    pub subject: Subject,
    pub member: Arc<Member>,
    pub job: Job,
}

/// How many more timeouts each policy may have in a batch, shared between threads.
struct Patience(BTreeMap<Arc<str>, AtomicU32>);

impl Patience {
    fn allows(&self, member: &Member) -> Result<(), Halt> {
        if self.0.get(&member.name).is_some_and(|left| left.load(Ordering::Relaxed) == 0) {
            Err(Halt::Failed("it was not run, having run out of time again and again".into()))
        } else {
            Ok(())
        }
    }

    fn note(&self, member: &Member, halt: &Halt) {
        if let (Halt::TooSlow(_), Some(left)) = (halt, self.0.get(&member.name)) {
            left.update(Ordering::Relaxed, Ordering::Relaxed, |left| left.saturating_sub(1));
        }
    }
}

impl Checker {
    pub(super) fn run(&mut self, unanswered: Unanswered) {
        self.waiting.clear();
        loop {
            let mut due = std::mem::take(&mut self.queue).into_iter().peekable();
            while due.peek().is_some() {
                let tasks: Vec<_> =
                    due.by_ref().take(CALLS_AT_ONCE).filter_map(|(it, job)| self.prepare(it, job)).collect();
                self.run_tasks(tasks, unanswered);
            }
            if !self.waiting.is_empty() || self.rounds_left == 0 {
                return;
            }
            self.rounds_left -= 1;
            for (subject, Wake { why, .. }) in self.agenda.take_all() {
                self.enqueue(
                    subject,
                    Job::new(if why == Why::Recheck { Occasion::EndOfInput } else { Occasion::DependencyChanged }),
                );
            }
        }
    }

    pub(super) fn prepare(&self, subject: Subject, mut job: Job) -> Option<Task> {
        let member = self.judge.lineup.member(&subject.policy)?.clone();
        if let (Some(key), None, None) = (&subject.key, &job.object, &job.entry) {
            job.object = Some(self.judge.store.get(key)?);
        }
        job.memory = self.judge.store.recall(&subject);
        job.gap |= self.ledger.verdicts.get(&subject).is_some_and(|verdict| verdict.gap);
        Some(Task { subject, member, job })
    }

    fn run_tasks(&mut self, tasks: Vec<Task>, unanswered: Unanswered) {
        let now = Circumstances { can_fetch: unanswered == Unanswered::Wait, ..self.now.clone() };
        let patience = self.prepare_policies(&tasks);
        let mut answers = self.call(&tasks, &patience, &now);
        let mut finished = Vec::with_capacity(tasks.len());
        for (task, answer) in tasks.into_iter().zip(answers.drain(..)) {
            match &answer.outcome {
                Err(Halt::Wants(query)) => self.park(task, query),
                _ => {
                    self.note_reads(&task, &answer);
                    finished.push((task, answer));
                }
            }
        }
        // A fix is tried on every verdict that reads what it patches, so all the reads must be known first.
        let now = Circumstances { can_fetch: false, ..now };
        let polish = |(task, answer): &mut (Task, Answer)| self.polish(task, answer, &patience, &now);
        let has_findings =
            |(_, answer): &&mut (Task, Answer)| answer.outcome.as_ref().is_ok_and(|it| !it.findings.is_empty());
        let with_findings: Vec<_> = finished.iter_mut().filter(has_findings).collect();
        if with_findings.len() < WORTH_SPREADING {
            with_findings.into_iter().for_each(polish)
        } else {
            with_findings.into_par_iter().for_each(polish)
        }
        for (task, answer) in finished {
            self.enter(task, answer);
        }
    }

    fn prepare_policies(&self, tasks: &[Task]) -> Patience {
        let mut timeouts_left = BTreeMap::new();
        for Task { member, .. } in tasks {
            if !timeouts_left.contains_key(&member.name) {
                // Compiling uses every core by itself. A failure shows again in the call.
                drop(member.policy.compile());
                timeouts_left
                    .insert(member.name.clone(), self.ledger.timeouts_left(&member.name, self.now.time).into());
            }
        }
        Patience(timeouts_left)
    }

    fn call(&self, tasks: &[Task], patience: &Patience, now: &Circumstances) -> Vec<Answer> {
        let call = |Task { subject, member, job }: &Task| {
            if let Err(halt) = patience.allows(member) {
                return Answer::refused(halt);
            }
            let mut answer = self.judge.evaluate(member, subject.key.as_ref(), job, now);
            match &answer.outcome {
                Err(Halt::Wants(_)) if answer.lookups.iter().filter(|it| it.fresh).count() >= MOST_FRESH_READS => {
                    answer.outcome = Err(Halt::Failed(format!("it wanted more than {MOST_FRESH_READS} fresh reads")));
                }
                Err(halt) => patience.note(member, halt),
                Ok(_) => {}
            }
            answer
        };
        if tasks.len() < WORTH_SPREADING {
            tasks.iter().map(call).collect()
        } else {
            tasks.par_iter().map(call).collect()
        }
    }

    fn park(&mut self, task: Task, query: &Query) {
        if !self.waiting.contains(query) {
            self.waiting.push(query.clone());
        }
        self.queue.insert(task.subject, task.job);
    }

    fn note_reads(&mut self, task: &Task, answer: &Answer) {
        let reads = || answer.lookups.iter().map(|lookup| lookup.query.clone()).collect();
        match task.job.occasion {
            Occasion::Log | Occasion::Audit => {}
            Occasion::Deleted => self.agenda.forget(&task.subject),
            _ if answer.outcome.is_ok() => {
                self.agenda.cancel(&task.subject);
                self.agenda.record(&task.subject, reads());
            }
            // The earlier verdict stands, and so does all that would have called for another.
            _ => self.agenda.record_more(&task.subject, reads()),
        }
    }

    /// Gives findings their places in the input, and their verified fixes.
    fn polish(&self, task: &Task, answer: &mut Answer, patience: &Patience, now: &Circumstances) {
        let Ok(outcome) = &mut answer.outcome else { return };
        let fixes = match patience.allows(&task.member).and_then(|()| self.verified_fixes(task, outcome, now)) {
            Ok(fixes) => fixes,
            Err(halt) => {
                patience.note(&task.member, &halt);
                answer.outcome = Err(halt);
                return;
            }
        };
        for (draft, fix) in outcome.findings.iter_mut().zip(fixes) {
            let finding = &mut draft.finding;
            (finding.fix, finding.proposes_fix) = (fix, !draft.fixes.is_empty());
            finding.uid = self.judge.store.get(&finding.object.key()).and_then(|object| object.uid.clone());
            finding.source = self.locate(task, &finding.object.key(), finding.path.as_deref().unwrap_or_default());
            if task.job.entry.is_none() {
                for related in &mut finding.related {
                    related.source = self.locate(task, &related.object.key(), &related.path);
                }
            }
            self.judge.lineup.mention_expiry(finding);
        }
    }

    fn locate(&self, Task { job, .. }: &Task, key: &Key, path: &str) -> Option<Source> {
        let origin = match &job.entry {
            Some(entry) => entry.origin.clone(),
            None => {
                job.object.clone().filter(|own| own.key == *key).or_else(|| self.judge.store.get(key))?.origin.clone()
            }
        };
        Some(origin?.locate(path))
    }

    fn enter(&mut self, task: Task, answer: Answer) {
        let Task { subject, member, job } = &task;
        let about = subject.key.as_ref().and_then(|key| judge::reference(member, key, job.object.as_ref()));
        let (mut entry, mut remembered, mut failure) = (Entry::default(), None, None);
        match answer.outcome {
            Ok(outcome) => {
                entry.adds_only = job.entry.is_some();
                entry.withdrawn = outcome.withdrawn;
                entry.findings = outcome.findings.into_iter().map(|draft| draft.finding).collect();
                for finding in &mut entry.findings {
                    finding.happened |= entry.adds_only;
                    finding.denies = false;
                }
                entry.findings.retain(|finding| finding.happened || job.occasion != Occasion::Deleted);
                entry.undecided = (outcome.undecided.into_iter())
                    .map(|(rule, reason)| Undecided {
                        policy: member.name.to_string(),
                        rule,
                        object: about.clone(),
                        reason,
                    })
                    .collect();
                remembered = outcome.memory;
                let asked = outcome.recheck.filter(|_| job.occasion != Occasion::Deleted && job.entry.is_none());
                if let Some(delay) = asked.filter(|_| job.occasion != Occasion::EndOfInput) {
                    let delay = SignedDuration::try_from(delay.max(SOONEST_RECHECK)).unwrap_or(SignedDuration::MAX);
                    let at = self.now.time.and_then(|now| now.checked_add(delay).ok());
                    self.agenda.put_off(subject, Wake { at, why: Why::Recheck });
                }
            }
            Err(halt) => failure = Some(halt),
        }
        if let Some(traces) = &mut self.traces {
            traces.push(Trace {
                policy: member.name.clone(),
                subject: about.clone(),
                occasion: job.occasion,
                time: job.entry.as_ref().map_or(self.now.time, |entry| entry.time),
                lookups: answer.lookups,
                recalled: job.memory.clone(),
                remembered: remembered.clone(),
                findings: entry.findings.clone(),
                undecided: entry.undecided.clone(),
                failure: failure.as_ref().map(Halt::to_string),
                log: answer.log,
                elapsed: answer.elapsed,
                bytes: answer.bytes,
            });
        }
        if let Some(memory) = remembered {
            self.judge.store.remember(subject, memory);
        }
        match failure {
            None => self.ledger.enter(subject, entry),
            Some(halt) => {
                match job.occasion {
                    Occasion::Log | Occasion::Audit => {}
                    Occasion::Deleted => self.ledger.clear_present(subject),
                    _ => {
                        let at = self.now.time.and_then(|now| now.checked_add(REST).ok());
                        self.agenda.put_off(subject, Wake { at, why: Why::Retry });
                    }
                }
                if matches!(halt, Halt::TooSlow(_)) {
                    self.ledger.time_out(&member.name, self.now.time);
                }
                let on = about.map_or("its survey".into(), |object| object.to_string());
                let source = subject.key.as_ref().and_then(|key| self.locate(&task, key, ""));
                self.ledger
                    .fail(subject, Problem::new(source, format!("policy `{}` failed on {on}: {halt}", member.name)));
            }
        }
        if job.occasion == Occasion::Deleted {
            self.bury(subject);
        }
    }

    pub(super) fn bury(&mut self, subject: &Subject) {
        for forgotten in self.ledger.bury(subject, self.now.time) {
            self.judge.store.remember(&forgotten, Arc::default());
        }
    }
}
