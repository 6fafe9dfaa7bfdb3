//! Routes events to policies, and keeps objects, memory and findings. No I/O, no async.
//!
//! Every command drives this one type, so they cannot disagree.

mod agenda;
mod entries;
mod fix;
mod judge;
mod ledger;
mod lineup;
mod listing;
mod observe;
mod review;
mod run;
mod store;
mod summary;
mod swap;

use std::{collections::BTreeMap, fmt, sync::Arc};

use agenda::Agenda;
pub(crate) use judge::FreshAnswers;
use judge::{Circumstances, Job, Judge};
pub(crate) use ledger::Change;
use ledger::Ledger;
pub(crate) use lineup::{Lineup, Member};
pub(crate) use review::{Decision, Opinion, Request, Reviewer};
pub(crate) use run::Trace;
use run::Unanswered;
use store::Store;

use crate::{
    config::Config,
    manifest::Wanted,
    model::{Event, Happening, Key, Query, Report},
    sandbox::Policy,
};

/// Judges a sequence of events with a set of policies.
///
/// ```
/// use plimsoll::{Checker, Config, Event, Object, Sandbox};
///
/// let mut checker = Checker::new(Sandbox::new()?.bundled()?, Config::default());
/// checker.observe(Event::snapshot(Object::from_json(
///     r#"{"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigNode",
///         "metadata": {"name": "worker-0", "generation": 1, "resourceVersion": "7"},
///         "spec": {"configVersion": {"desired": "rendered-a"}},
///         "status": {"configVersion": {"current": "rendered-a", "desired": "rendered-b"}}}"#,
/// )?));
/// assert_eq!(checker.finish().findings[0].rule, "mcn/status-ahead-of-spec");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Checker {
    judge: Judge,
    now: Circumstances,
    /// Evaluations that are due. They do not depend on one another.
    queue: BTreeMap<Subject, Job>,
    /// The fresh reads that queued evaluations wait for.
    waiting: Vec<Query>,
    /// The input is ending, and these rounds of settling are left.
    rounds_left: u8,
    agenda: Agenda,
    ledger: Ledger,
    traces: Option<Vec<Trace>>,
    read: usize,
}

/// What a verdict is about, and whose it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Subject {
    pub policy: Arc<str>,
    /// `None` for the policy's survey.
    pub key: Option<Key>,
}

impl Checker {
    /// A checker that knows nothing yet. Of policies with one name, the last counts.
    pub fn new(policies: impl IntoIterator<Item = Policy>, config: Config) -> Self {
        let lineup = Lineup::new(policies, config);
        let store = Store::new(&lineup.wanted);
        Self {
            judge: Judge { lineup: lineup.into(), store: store.into() },
            now: Circumstances::default(),
            queue: BTreeMap::new(),
            waiting: Vec::new(),
            rounds_left: 0,
            agenda: Agenda::default(),
            ledger: Ledger::default(),
            traces: None,
            read: 0,
        }
    }

    /// Takes in the next event.
    pub fn observe(&mut self, event: Event) {
        self.happen(event.0);
    }

    /// The verdict so far. More events may follow.
    pub fn report(&mut self) -> Report {
        self.run(Unanswered::UseStored);
        self.summarise()
    }

    /// Ends the input, which settles whatever was waiting for a late event, and gives the verdict.
    pub fn finish(mut self) -> Report {
        self.happen(Happening::End);
        self.report()
    }

    pub(crate) fn lineup(&self) -> &Arc<Lineup> {
        &self.judge.lineup
    }

    pub(crate) fn wanted(&self) -> &Wanted {
        &self.judge.lineup.wanted
    }

    /// The uncached reads that some verdicts wait for. Answer each with [`Happening::Fresh`]; after any other event
    /// the stored copies answer instead.
    pub(crate) fn fresh_reads(&self) -> &[Query] {
        &self.waiting
    }

    /// When the next [`Happening::Time`] has work to do.
    pub(crate) fn next_recheck(&self) -> Option<jiff::Timestamp> {
        self.agenda.next()
    }

    /// What has come and gone since the last call. Nothing is noted before the first.
    pub(crate) fn take_changes(&mut self) -> Vec<Change> {
        self.ledger.take_changes()
    }

    /// Every evaluation since the last call. Nothing is noted before the first.
    pub(crate) fn take_traces(&mut self) -> Vec<Trace> {
        self.traces.replace(Vec::new()).unwrap_or_default()
    }

    /// Reviews admission requests, on any thread, against this checker's objects as they change.
    pub(crate) fn reviewer(&self) -> Reviewer {
        Reviewer::new(self.judge.clone())
    }
}

impl fmt::Debug for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let policies: Vec<_> = self.judge.lineup.members.iter().map(|member| &member.policy).collect();
        f.debug_struct("Checker").field("policies", &policies).finish_non_exhaustive()
    }
}
