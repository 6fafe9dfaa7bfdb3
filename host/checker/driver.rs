//! The public face of the checker: it takes events, and decides when evaluations run.

use std::{fmt, mem, sync::Arc, time::SystemTime};

use jiff::Timestamp;

use super::{
    environment::{Environment, SharedEnvironment},
    evaluation::{EvalContext, Unanswered},
    identity::identify,
    refusals::Refusals,
    report::{ReportBuilder, undecided_by_wildcards},
    results::ResultStore,
    router::{Arrival, Router},
    runner::Runner,
    scheduler::Scheduler,
    swap,
    trace::{Trace, Tracer},
};
use crate::{
    model::{Change, Event, EventKind, InputSummary, Object, Problem, Query, Report, UncachedRead, Unknown},
    policy::{Config, Policy, PolicySet, WatchSpec, call::Occasion, config::today},
};

/// Judges a sequence of events with a set of policies. Every command drives this one type, so they cannot disagree.
///
/// Call it on a thread with at least 1 MiB of stack, since a policy may use half of that.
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
    environment: Environment,
    shared: SharedEnvironment,
    scheduler: Scheduler,
    results: ResultStore,
    context: EvalContext,
    input: InputSummary,
    refusals: Refusals,
    tracer: Option<Tracer>,
    /// Its objects come from a cluster, of which only the declared kinds are listed.
    is_live: bool,
    /// Nobody sees the findings until the input has ended, so a stateless survey need not run before.
    is_replaying: bool,
}

impl Checker {
    /// A checker that knows nothing yet. Of policies with one name, the last counts.
    pub fn new(policies: impl IntoIterator<Item = Policy>, config: Config) -> Self {
        Self::of(PolicySet::new(policies, config).into())
    }

    pub(crate) fn of(policies: Arc<PolicySet>) -> Self {
        let environment = Environment::new(policies);
        Self {
            shared: SharedEnvironment::new(environment.clone()),
            environment,
            scheduler: Scheduler::default(),
            results: ResultStore::default(),
            context: EvalContext::default(),
            input: InputSummary::default(),
            refusals: Refusals::default(),
            tracer: None,
            is_live: false,
            is_replaying: false,
        }
    }

    /// Takes in the next event.
    pub fn observe(&mut self, event: Event) {
        self.handle(event.0);
    }

    /// The verdict so far. More events may follow.
    pub fn report(&mut self) -> Report {
        self.run(Unanswered::UseStore);
        let Self { environment, results, input, .. } = self;
        let builder = ReportBuilder { environment, results, dependencies: self.scheduler.dependencies(), input };
        let mut report = builder.build(identify(environment, &self.context));
        if self.is_live {
            report.undecided.extend(undecided_by_wildcards(&environment.policies));
            report.sum_up();
        }
        Report { missing_permissions: self.refusals.missing_permissions(), ..report }
    }

    /// Ends the input, which settles whatever was waiting for a late event, and gives the verdict.
    pub fn finish(mut self) -> Report {
        self.end_input();
        self.report()
    }

    /// As [`finish`](Self::finish), but the checker remains, to be given its pending reads and asked for its report.
    pub fn end_input(&mut self) {
        self.handle(EventKind::EndOfInput);
    }

    /// What must be listed and watched for the policies to work.
    pub fn watches(&self) -> Vec<WatchSpec> {
        self.policies().requirements.watches().cloned().collect()
    }

    /// The uncached reads that evaluations are waiting for. Answer each with [`Event::read_answered`], until there are
    /// none. After any other event, or a report, the stored copies answer instead.
    pub fn pending_reads(&self) -> Vec<UncachedRead> {
        let queries = self.scheduler.pending_reads().iter().cloned();
        queries.filter_map(|query| self.policies().requirements.uncached_read(query)).collect()
    }

    /// When an [`Event::time`] next has work to do: a recheck is due, or a waiver expires.
    pub fn next_wakeup(&self) -> Option<SystemTime> {
        let next_expiry = self.policies().config.waivers.next_expiry(today());
        self.scheduler.next_timer().into_iter().chain(next_expiry).min().map(Into::into)
    }

    /// What has changed since the last call. The first call gives all that holds by then, and starts the recording.
    pub fn take_changes(&mut self) -> Vec<Change> {
        self.results.follow();
        self.publish_changes();
        self.results.take_changes()
    }

    /// Changes the policies and the configuration. If a policy does not compile, or refuses its settings, nothing
    /// changes.
    ///
    /// Objects and memory carry over, and every [`Reviewer`](crate::Reviewer) of this checker uses the new policies from
    /// its next request. Changed policies judge again at the next [`Event::flush`]. One that needs more than was being
    /// watched waits until that kind is relisted, so compare [`watches`](Self::watches) afterwards.
    pub fn swap(&mut self, policies: impl IntoIterator<Item = Policy>, config: Config) -> Result<(), Problem> {
        let policies = PolicySet::new(policies, config);
        policies.compile()?;
        self.swap_to(policies.into());
        Ok(())
    }

    /// As [`Self::swap`], for policies that have compiled.
    pub(crate) fn swap_to(&mut self, policies: Arc<PolicySet>) {
        self.run(Unanswered::UseStore);
        let new = self.environment.carry_over(policies);
        let old = mem::replace(&mut self.environment, new.clone());
        self.shared.replace(|shared| {
            let has_own_store = !Arc::ptr_eq(&shared.store, &old.store);
            if has_own_store { shared.carry_over(new.policies) } else { new }
        });
        swap::reconcile(&mut self.router(), &old.policies);
    }

    /// Says that the objects come from lists of a cluster.
    #[cfg(feature = "live")]
    pub(crate) fn mark_live(&mut self) {
        self.is_live = true;
    }

    /// Takes in the events that `read` gives. A survey of the whole cluster after each would take quadratic time.
    #[cfg(feature = "input")]
    pub(crate) fn replay<T>(&mut self, read: impl FnOnce(&mut dyn FnMut(EventKind)) -> T) -> T {
        self.is_replaying = !self.results.is_followed();
        let result = read(&mut |event| self.handle_uncounted(event));
        self.is_replaying = false;
        self.scheduler.resume_deferred();
        result
    }

    /// Has each evaluation from now on described to a function, for debugging a policy.
    pub fn trace(&mut self, tracer: impl Fn(Trace) + Send + Sync + 'static) {
        self.tracer = Some(Box::new(tracer));
    }

    pub(crate) fn policies(&self) -> &Arc<PolicySet> {
        &self.environment.policies
    }

    /// Adds what loading or reading had to say to every later report.
    pub(crate) fn add_input_summary(&mut self, summary: InputSummary) {
        for kind in &summary.complete_kinds {
            self.router().mark_complete(kind);
        }
        self.input.merge(summary);
    }

    pub(super) fn shared_environment(&self) -> &SharedEnvironment {
        &self.shared
    }

    pub(crate) fn handle(&mut self, event: EventKind) {
        use EventKind::*;
        if matches!(event, Snapshot(_) | Proposed(_) | Added(_) | Modified(_) | Deleted(_) | Log(_) | Audit(_)) {
            self.input.read += 1;
        }
        self.handle_uncounted(event);
    }

    /// As [`Self::handle`], for a reader that gives its own count in an [`InputSummary`].
    pub(crate) fn handle_uncounted(&mut self, event: EventKind) {
        use EventKind::*;
        // Snapshots wait to be judged together. An event in a history comes after them, and is judged at once.
        let is_history = matches!(event, Added(_) | Modified(_) | Deleted(_) | Reevaluate(_) | Log(_) | Audit(_));
        if !matches!(event, ReadAnswered(..)) {
            if is_history || !self.scheduler.pending_reads().is_empty() {
                self.run(Unanswered::UseStore);
            }
            if !self.context.answers.is_empty() {
                self.context.answers = Arc::default();
            }
        }

        let mut runs_now = is_history;
        match event {
            Snapshot(object) => self.upsert(object, Arrival::Snapshot),
            Proposed(object) => self.upsert(object, Arrival::Proposed),
            Added(object) => self.upsert(object, Arrival::Added),
            Modified(object) => self.upsert(object, Arrival::Modified),
            Deleted(object) => {
                if let Some(last) = self.policies().requirements.trim(object) {
                    self.router().delete(&last.into(), false);
                }
            }
            ListStarted(scope) => self.environment.store.start_list(&scope),
            ListFinished(scope) => {
                self.refusals.clear(&scope.kind);
                self.router().finish_list(scope);
            }
            Unavailable(kind, why) => {
                self.refusals.note(&Query::list(kind.clone(), None), &why, &self.environment.policies);
                self.router().mark_unavailable(&kind, why);
            }
            Gap(kind) => self.router().mark_gap(kind.as_ref()),
            OrderGuessed => self.context.order_guessed = true,
            Log(line) => self.router().log_line(&line),
            Audit(entry) => self.router().audit_entry(entry),
            Line(line) => self.router().collect_line(line),
            Reevaluate(key) => {
                if let Some(object) = self.environment.store.get(&key) {
                    self.router().requeue_object(&object, Occasion::Recheck);
                }
            }
            Time(time) => runs_now = self.advance_clock(time),
            ReadAnswered(query, answer) => runs_now = self.accept_answer(query, answer),
            Flush => runs_now = true,
            EndOfInput => {
                self.scheduler.end_input();
                runs_now = true;
            }
        }
        if runs_now {
            self.run(Unanswered::Suspend);
        }
    }

    fn upsert(&mut self, object: Object, arrival: Arrival) {
        let Some(spec) = self.environment.policies.requirements.spec(&object.key.kind) else {
            if arrival != Arrival::Modified {
                *self.input.unjudged.entry(object.key.kind).or_default() += 1;
            }
            return;
        };
        let object = spec.trim(object);
        self.context.latest_status_time = self.context.latest_status_time.max(object.latest_status_time);
        self.router().upsert(object, arrival);
    }

    /// Returns whether anything became due.
    fn advance_clock(&mut self, time: Timestamp) -> bool {
        if self.context.time.is_none() {
            self.environment.store.forget_times_before(None, time);
        }
        let now = self.context.time.map_or(time, |earlier| earlier.max(time));
        self.context.time = Some(now);
        self.scheduler.advance_to(now)
    }

    /// Returns whether that was the last answer that evaluations were waiting for.
    fn accept_answer(&mut self, query: Query, answer: Result<Vec<Object>, Unknown>) -> bool {
        // A recorded answer may be for a deferred survey, and holds only now.
        if self.is_replaying && !self.scheduler.pending_reads().contains(&query) {
            self.scheduler.resume_deferred();
            self.run_due(Unanswered::Suspend);
        }
        if !self.scheduler.complete_read(&query) {
            return false;
        }
        if let Err(why) = &answer {
            self.refusals.note(&query, why, &self.environment.policies);
        }
        let requirements = &self.environment.policies.requirements;
        let trim = |objects: Vec<Object>| objects.into_iter().filter_map(|object| requirements.trim(object));
        let answer = answer.map(|objects| trim(objects).map(Arc::new).collect());
        Arc::make_mut(&mut self.context.answers).insert(query, answer);
        self.scheduler.pending_reads().is_empty()
    }

    fn run(&mut self, unanswered: Unanswered) {
        if self.is_replaying && self.context.answers.is_empty() {
            let policies = &self.environment.policies;
            let is_stateless =
                |name: &str| policies.get(name).is_some_and(|policy| policy.manifest.has_stateless_survey);
            self.scheduler.defer(|key| key.object.is_none() && is_stateless(&key.policy));
        }
        self.run_due(unanswered);
    }

    fn run_due(&mut self, unanswered: Unanswered) {
        let context = EvalContext { unanswered, ..self.context.clone() };
        let Self { environment, scheduler, results, tracer, .. } = self;
        Runner { environment, scheduler, results, context, tracer: tracer.as_ref() }.run();
        // A finding that comes and goes between two calls of `take_changes` is still told.
        self.publish_changes();
    }

    fn publish_changes(&mut self) {
        if self.results.is_followed() {
            self.results.publish(&self.environment.policies.config.waivers, today());
        }
    }

    fn router(&mut self) -> Router<'_> {
        let Self { environment, scheduler, results, context, .. } = self;
        Router { environment, scheduler, results, now: context.time }
    }
}

#[cfg(feature = "report")]
impl Checker {
    /// Each judged object as its operator sees it, and a report of what could not be normalised or read.
    pub(crate) fn normalize(&mut self) -> (Vec<crate::model::NormalForm>, Report) {
        self.run(Unanswered::UseStore);
        super::normalize::normalize(&self.environment, &self.results, &self.context, &self.input)
    }
}

#[cfg(feature = "service")]
impl Checker {
    /// A report for an audit, which outlives any failure: it has no errors, and what is failing now is undecided.
    pub(crate) fn audit_report(&mut self) -> Report {
        let mut report = self.report();
        report.errors.clear();
        report.undecided.extend(super::report::undecided_by_failures(&self.results));
        report
    }

    /// Makes another checker's reviewers use this one from their next request.
    pub(crate) fn take_over_from(&mut self, other: Self) {
        self.shared = other.shared;
        self.shared.replace(|_| self.environment.clone());
    }

    /// Gives the reviewers an empty store of their own, for the caller to fill.
    pub(crate) fn split_admission_cache(&mut self) -> super::admission::AdmissionCache {
        let Environment { policies, store } = &self.environment;
        let store = store.carry_over(&Default::default(), &policies.requirements).into();
        self.shared.replace(|_| Environment { policies: policies.clone(), store });
        super::admission::AdmissionCache(self.shared.clone())
    }
}

#[cfg(feature = "cli")]
impl Checker {
    /// A finding as it is now, if it still holds and its evaluation is not failing.
    pub(crate) fn current_finding(&self, earlier: &crate::model::Finding) -> Option<crate::model::Finding> {
        self.results.findings(|key, finding| finding.is_same_as(earlier) && !self.results.is_failing(key)).pop()
    }

    pub(crate) fn stored(&self, key: &crate::model::ObjectKey) -> Option<Arc<Object>> {
        self.environment.store.get(key)
    }

    /// The stored objects that match, whether or not there could be others.
    pub(crate) fn all_stored(&self, query: &Query) -> Vec<Arc<Object>> {
        self.environment.store.matching(query)
    }

    /// Judges the cluster as it would be without an object.
    pub(crate) fn propose_deletion(&mut self, key: &crate::model::ObjectKey) {
        self.router().propose_deletion(key);
    }

    /// The evaluations that judge an object, or whose lookups find any of these trimmed states of it. Each is given as
    /// its policy and its subject, which a survey lacks.
    pub(crate) fn readers_of(&self, states: &[&Object]) -> Vec<(Arc<str>, Option<crate::model::ObjectKey>)> {
        let Self { environment, results, input, .. } = self;
        let report = ReportBuilder { environment, results, dependencies: self.scheduler.dependencies(), input };
        states.iter().flat_map(|state| report.readers_of(state)).map(|key| (key.policy, key.object)).collect()
    }

    /// When the next recheck is due by the input's clock.
    pub(crate) fn next_recheck(&self) -> Option<Timestamp> {
        self.scheduler.next_timer()
    }

    /// Collects a trace of each evaluation from now on.
    pub(crate) fn collect_traces(&mut self) -> std::sync::mpsc::Receiver<Trace> {
        let (sender, traces) = std::sync::mpsc::channel();
        self.trace(move |trace| drop(sender.send(trace)));
        traces
    }
}

impl fmt::Debug for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let policies: Vec<_> = self.policies().enabled.iter().map(|configured| &configured.policy).collect();
        f.debug_struct("Checker").field("policies", &policies).finish_non_exhaustive()
    }
}
