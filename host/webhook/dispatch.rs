//! Gets each policy's result for a request before its deadline.
//!
//! An evaluation takes microseconds, so it runs on the connection's own task. One that has not finished in a few
//! milliseconds is abandoned and started again on a blocking thread, in a short queue of that policy's own. Policies
//! are pure, so starting again changes nothing; and a policy that hangs fills only its own queue.

use std::{
    collections::HashMap,
    pin::Pin,
    sync::{Arc, PoisonError, RwLock},
    time::{Duration, Instant},
};

use jiff::Timestamp;
use tokio::{
    sync::Semaphore,
    task::{JoinSet, spawn_blocking},
    time::timeout_at,
};

use crate::{
    checker::admission::{CallOptions, Interruption, PolicyResult, ReadAnswers, Review},
    model::{Cause, Object, ObjectReader, Query, UncachedRead, Unknown},
    policy::{
        ConfiguredPolicy, PolicySet,
        call::{CallError, Deadline},
    },
};

/// The processor time after which a call counts as slow. By the wall clock, a loaded machine would queue sound calls
/// behind those that hang.
const FAST_CALL_TIME: Duration = Duration::from_millis(5);
const MAX_QUEUED_PER_POLICY: usize = 32;
const MAX_SLOW_CALLS_PER_POLICY: usize = 2;
/// The sandbox's pool of instances has room for these.
const MAX_BLOCKING_CALLS: usize = 16;
const MAX_CONCURRENT_READS: usize = 256;
/// Reads end this long before the deadline, so that the policy can still say what it makes of the timeout.
const TIME_AFTER_READ: Duration = Duration::from_millis(100);

type ReadFuture = Pin<Box<dyn Future<Output = Result<Vec<Object>, Unknown>> + Send>>;

/// An [`ObjectReader`] of any type.
pub(super) struct BoxedReader(Box<dyn Fn(UncachedRead) -> ReadFuture + Send + Sync>);

impl BoxedReader {
    pub fn new(reader: impl ObjectReader + 'static) -> Self {
        let reader = Arc::new(reader);
        Self(Box::new(move |read| {
            let reader = reader.clone();
            Box::pin(async move { reader.read(&read).await })
        }))
    }
}

impl ObjectReader for BoxedReader {
    fn read(&self, read: &UncachedRead) -> impl Future<Output = Result<Vec<Object>, Unknown>> + Send {
        self.0(read.clone())
    }
}

pub(super) struct Dispatcher {
    capacity: Arc<Capacity>,
    /// For the latest policies. A swap gets new queues, so that a version that hangs does not hold up its successor.
    queues: RwLock<Option<Arc<PolicyQueues>>>,
}

/// What all requests share, whichever version of the policies they have.
struct Capacity {
    reader: Option<BoxedReader>,
    blocking_calls: Arc<Semaphore>,
    reads: Semaphore,
}

struct PolicyQueues {
    policies: Arc<PolicySet>,
    by_policy: HashMap<Arc<str>, PolicyQueue>,
}

struct PolicyQueue {
    queued: Semaphore,
    slow_calls: Arc<Semaphore>,
}

/// A policy's queue was full, so it was not called.
pub(super) struct Shed;

pub(super) type DispatchResult = Result<PolicyResult, Shed>;

impl Dispatcher {
    pub fn new(reader: Option<BoxedReader>) -> Self {
        let blocking_calls = Semaphore::new(MAX_BLOCKING_CALLS).into();
        let capacity = Capacity { reader, blocking_calls, reads: Semaphore::new(MAX_CONCURRENT_READS) };
        Self { capacity: capacity.into(), queues: RwLock::default() }
    }

    /// The result of each matching policy, in order.
    pub async fn dispatch(
        &self,
        review: &Arc<Review>,
        deadline: Instant,
    ) -> Vec<(Arc<ConfiguredPolicy>, DispatchResult)> {
        let queues = self.queues_for(review.policies());
        let mut results = Vec::new();
        let mut unfinished = JoinSet::new();
        for (index, policy) in review.matching_policies().enumerate() {
            let call = PolicyCall {
                review: review.clone(),
                policy: policy.clone(),
                queues: queues.clone(),
                capacity: self.capacity.clone(),
                answers: self.capacity.reader.is_some().then(Arc::default),
                deadline,
            };
            let result = match call.try_inline() {
                Progress::Done(result) => result,
                progress => {
                    unfinished.spawn(async move { (index, call.finish(progress).await) });
                    // This stands unless the task ends in time.
                    PolicyResult::failed(CallError::DeadlineExceeded)
                }
            };
            results.push((policy.clone(), Ok(result)));
        }
        while !unfinished.is_empty()
            && let Ok(Some(joined)) = timeout_at(deadline.into(), unfinished.join_next()).await
        {
            if let Ok((index, result)) = joined
                && let Some((_, slot)) = results.get_mut(index)
            {
                *slot = result;
            }
        }
        results
    }

    fn queues_for(&self, policies: &Arc<PolicySet>) -> Arc<PolicyQueues> {
        if let Some(queues) = &*self.queues.read().unwrap_or_else(PoisonError::into_inner)
            && Arc::ptr_eq(&queues.policies, policies)
        {
            return queues.clone();
        }
        let new_queue = || PolicyQueue {
            queued: Semaphore::new(MAX_QUEUED_PER_POLICY),
            slow_calls: Semaphore::new(MAX_SLOW_CALLS_PER_POLICY).into(),
        };
        let by_policy = policies.enabled.iter().map(|policy| (policy.name.clone(), new_queue())).collect();
        let queues = Arc::new(PolicyQueues { policies: policies.clone(), by_policy });
        *self.queues.write().unwrap_or_else(PoisonError::into_inner) = Some(queues.clone());
        queues
    }
}

/// One policy's part in one request.
#[derive(Clone)]
struct PolicyCall {
    review: Arc<Review>,
    policy: Arc<ConfiguredPolicy>,
    queues: Arc<PolicyQueues>,
    capacity: Arc<Capacity>,
    answers: Option<Arc<ReadAnswers>>,
    deadline: Instant,
}

/// How far a call has come.
enum Progress {
    Done(PolicyResult),
    NeedsRead(Query),
    /// It ran out of the time that it was given.
    TooSlow,
    /// It was not tried, since the policy has slow calls under way and this one is likely to be slow too.
    PolicyBusy,
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Fast,
    Slow,
}

impl PolicyCall {
    fn queue(&self) -> Option<&PolicyQueue> {
        self.queues.by_policy.get(&self.policy.name)
    }

    fn try_inline(&self) -> Progress {
        match self.queue() {
            Some(queue) if queue.slow_calls.available_permits() > 0 => self.run(Pace::Fast),
            _ => Progress::PolicyBusy,
        }
    }

    fn run(&self, pace: Pace) -> Progress {
        let processor_time = match pace {
            Pace::Fast => FAST_CALL_TIME,
            Pace::Slow => Duration::MAX,
        };
        let deadline = Deadline { at: self.deadline, processor_time };
        let options = CallOptions { time: Timestamp::now(), answers: self.answers.clone(), deadline: Some(deadline) };
        match self.review.call(&self.policy, options) {
            Ok(result) => Progress::Done(result),
            Err(Interruption::NeedsUncachedRead(query)) => Progress::NeedsRead(query),
            Err(Interruption::DeadlineExceeded) => Progress::TooSlow,
        }
    }

    async fn finish(mut self, mut progress: Progress) -> DispatchResult {
        loop {
            progress = match progress {
                Progress::Done(result) => return Ok(result),
                Progress::NeedsRead(query) => {
                    let answer = self.read(&query).await;
                    Arc::make_mut(self.answers.get_or_insert_default()).insert(query, answer);
                    self.try_inline()
                }
                // A fast try on another thread lets sound requests past a policy that hangs on others.
                Progress::PolicyBusy => self.run_blocking(Pace::Fast).await?,
                Progress::TooSlow if Instant::now() < self.deadline => self.run_blocking(Pace::Slow).await?,
                Progress::TooSlow => return Ok(PolicyResult::failed(CallError::DeadlineExceeded)),
            };
        }
    }

    async fn run_blocking(&self, pace: Pace) -> Result<Progress, Shed> {
        let queue = self.queue().ok_or(Shed)?;
        let _queued = queue.queued.try_acquire().map_err(|_| Shed)?;
        let slow_permit = match pace {
            Pace::Fast => None,
            Pace::Slow => Some(queue.slow_calls.clone().acquire_owned().await.map_err(|_| Shed)?),
        };
        let thread_permit = self.capacity.blocking_calls.clone().acquire_owned().await.map_err(|_| Shed)?;
        let call = self.clone();
        let running = spawn_blocking(move || {
            // The thread runs on if the request gives up, so it is the thread that holds the permits.
            let _permits = (slow_permit, thread_permit);
            call.run(pace)
        });
        running.await.map_err(|_| Shed)
    }

    async fn read(&self, query: &Query) -> Result<Vec<Arc<Object>>, Unknown> {
        let failed = |why: &str| Unknown::new(Cause::Failed, format!("cannot read {query}: {why}"));
        let reader = self.capacity.reader.as_ref().ok_or_else(|| failed("there is no cluster"))?;
        let _permit = self.capacity.reads.try_acquire().map_err(|_| failed("too many reads are under way"))?;
        let deadline = self.deadline.checked_sub(TIME_AFTER_READ).unwrap_or(self.deadline);
        let answer = timeout_at(deadline.into(), self.review.read(query, reader)).await;
        answer.map_err(|_| failed("the API server did not answer in time"))?
    }
}
