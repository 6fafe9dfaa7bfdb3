//! Gets each policy's opinion of a request in time.
//!
//! An evaluation takes microseconds, so it runs on the connection's own task. One that has not finished in a few
//! milliseconds is abandoned and started again on a blocking thread, in a short queue of that policy's own. Policies
//! are pure, so starting again changes nothing; and a policy that hangs uses up only its own queue.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use tokio::{
    sync::Semaphore,
    task::{JoinSet, spawn_blocking},
    time::timeout_at,
};

use super::Gate;
use crate::{
    checker::{Decision, FreshAnswers, Member, Opinion, Request, Reviewer},
    model::{Cause, Query, Unknown},
    sandbox::Halt,
};

const QUICK: Duration = Duration::from_millis(10);
const SLOW_QUEUED_PER_POLICY: usize = 32;
const SLOW_RUNNING_PER_POLICY: usize = 2;
/// The sandbox's pool has room for these.
const SLOW_RUNNING_IN_ALL: usize = 16;
const FRESH_READS_AT_ONCE: usize = 256;
/// Left for the policy to say what it makes of a read that timed out.
const AFTER_READING: Duration = Duration::from_millis(100);

/// One version of the policies.
pub(super) struct Bench {
    pub reviewer: Reviewer,
    lanes: HashMap<Arc<str>, Lane>,
}

struct Lane {
    queued: Semaphore,
    running: Arc<Semaphore>,
}

/// What all versions share.
pub(super) struct Capacity {
    slow: Arc<Semaphore>,
    reads: Semaphore,
}

/// A request on its way through the policies.
struct Case {
    gate: Gate,
    bench: Arc<Bench>,
    request: Arc<Request>,
    deadline: Instant,
}

/// Why a policy was given no chance to answer.
struct Shed;

impl Bench {
    pub fn new(reviewer: Reviewer) -> Self {
        let lane = || Lane {
            queued: Semaphore::new(SLOW_QUEUED_PER_POLICY),
            running: Semaphore::new(SLOW_RUNNING_PER_POLICY).into(),
        };
        Self { lanes: reviewer.lineup().members.iter().map(|member| (member.name.clone(), lane())).collect(), reviewer }
    }
}

impl Default for Capacity {
    fn default() -> Self {
        Self { slow: Semaphore::new(SLOW_RUNNING_IN_ALL).into(), reads: Semaphore::new(FRESH_READS_AT_ONCE) }
    }
}

impl Gate {
    /// The decision, and whether load was shed to reach it.
    pub(super) async fn deliberate(
        &self,
        bench: Arc<Bench>,
        request: Arc<Request>,
        deadline: Instant,
    ) -> (Decision, bool) {
        let case = Arc::new(Case { gate: self.clone(), bench, request, deadline });
        let panel: Vec<_> = case.bench.reviewer.panel(&case.request).collect();
        let (mut answers, mut unfinished) = (BTreeMap::new(), JoinSet::new());
        let no_answers = self.0.fresh.is_some().then(Arc::default);
        for (seat, &member) in panel.iter().enumerate() {
            match case.ask_quickly(member, no_answers.as_ref()) {
                Some(Ok(opinion)) => {
                    answers.insert(seat, Ok(opinion));
                }
                halted => {
                    let (case, member, halt) = (case.clone(), member.clone(), halted.and_then(Result::err));
                    unfinished.spawn(async move { (seat, case.persist(member, halt).await) });
                }
            }
        }
        while !unfinished.is_empty() {
            let Ok(Some(finished)) = timeout_at(deadline.into(), unfinished.join_next()).await else { break };
            answers.extend(finished.ok());
        }
        let shed = answers.values().any(Result::is_err);
        let opinions = panel.into_iter().enumerate().map(|(seat, member)| {
            let opinion = match answers.remove(&seat) {
                Some(Ok(opinion)) => opinion,
                Some(Err(Shed)) => Opinion::failed("too many requests are waiting for it".into()),
                None => Opinion::failed(Halt::Deadline.to_string()),
            };
            if let Some(cause) = &opinion.failure {
                self.0.metrics.count_failure(&member.name);
                if let Some(repeats) = self.0.log.admits(("failure", &member.name)) {
                    tracing::error!(policy = &*member.name, object = %case.request.object().reference(), repeats, "the policy failed: {cause}");
                }
            }
            (&**member, opinion)
        });
        (case.bench.reviewer.decide(&case.request, opinions), shed)
    }
}

impl Case {
    /// `None` if the policy has slow calls under way, when another is likely to be slow too.
    fn ask_quickly(&self, member: &Arc<Member>, fresh: Option<&Arc<FreshAnswers>>) -> Option<Result<Opinion, Halt>> {
        let lane = self.bench.lanes.get(&member.name)?;
        (lane.running.available_permits() > 0).then(|| self.ask(member, fresh, Instant::now() + QUICK))
    }

    fn ask(&self, member: &Arc<Member>, fresh: Option<&Arc<FreshAnswers>>, until: Instant) -> Result<Opinion, Halt> {
        self.bench.reviewer.ask(member, &self.request, Timestamp::now(), fresh, Some(until.min(self.deadline)))
    }

    /// Carries on with a policy that did not answer at once. `halt` says why not, if it was asked.
    async fn persist(self: Arc<Self>, member: Arc<Member>, mut halt: Option<Halt>) -> Result<Opinion, Shed> {
        let mut fresh: Option<Arc<FreshAnswers>> = self.gate.0.fresh.is_some().then(Arc::default);
        loop {
            let answer = match halt {
                Some(Halt::Wants(query)) => {
                    let answer = self.read(query.clone()).await.map(|found| found.into_iter().map(Arc::new).collect());
                    Arc::make_mut(fresh.get_or_insert_default()).insert(query, answer);
                    self.ask_quickly(&member, fresh.as_ref())
                }
                // The lane is busy. A quick try off the connection's task still lets sound requests by.
                None => Some(self.clone().ask_aside(&member, fresh.clone(), true).await?),
                Some(halt) if Instant::now() >= self.deadline => return Ok(Opinion::failed(halt.to_string())),
                Some(_) => Some(self.clone().ask_aside(&member, fresh.clone(), false).await?),
            };
            match answer {
                Some(Ok(opinion)) => return Ok(opinion),
                halted => halt = halted.and_then(Result::err),
            }
        }
    }

    async fn ask_aside(
        self: Arc<Self>,
        member: &Arc<Member>,
        fresh: Option<Arc<FreshAnswers>>,
        quickly: bool,
    ) -> Result<Result<Opinion, Halt>, Shed> {
        let lane = self.bench.lanes.get(&member.name).ok_or(Shed)?;
        let _place = lane.queued.try_acquire().map_err(|_| Shed)?;
        let turn = if quickly { None } else { Some(lane.running.clone().acquire_owned().await.map_err(|_| Shed)?) };
        let thread = self.gate.0.capacity.slow.clone().acquire_owned().await.map_err(|_| Shed)?;
        let (case, member) = (self.clone(), member.clone());
        let asked = spawn_blocking(move || {
            let _held_until_it_stops = (turn, thread);
            case.ask(&member, fresh.as_ref(), if quickly { Instant::now() + QUICK } else { case.deadline })
        });
        asked.await.map_err(|_| Shed)
    }

    async fn read(&self, query: Query) -> Result<Vec<crate::model::Object>, Unknown> {
        let failed = |why: &str| Unknown { cause: Cause::Failed, message: format!("cannot read {query}: {why}") };
        let read = self.gate.0.fresh.as_ref().ok_or_else(|| failed("there is no cluster"))?;
        let _reading = self.gate.0.capacity.reads.try_acquire().map_err(|_| failed("too many reads are under way"))?;
        let until = self.deadline.checked_sub(AFTER_READING).unwrap_or(self.deadline);
        let answer = timeout_at(until.into(), read(self.bench.reviewer.lineup().clone(), query.clone())).await;
        answer.map_err(|_| failed("the API server did not answer in time"))?
    }
}
