//! Holds one call to its limits.

use std::time::{Duration, Instant};

use wasmtime::{ResourceLimiter, Result, UpdateDeadline};

use crate::{
    model::{Limit, Limits},
    policy::call::{CallError, Deadline},
};

pub(super) const MAX_INSTANCES: u32 = 128;
pub(super) const MAX_MEMORIES: u32 = 4;
pub(super) const MAX_TABLES: u32 = 8;
pub(super) const MAX_TABLE_ELEMENTS: usize = 100_000;
/// What the host's own bookkeeping is taken to cost for each handle or piece of output.
const OVERHEAD: usize = 64;

/// Ends the call, as the policy's failure, unless a condition holds.
pub(super) fn ensure(condition: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if condition { Ok(()) } else { Err(CallError::Failed(cause()).into()) }
}

/// What one call has spent.
pub(super) struct Budget {
    limits: Limits,
    memory: usize,
    output: usize,
    /// The thread's processor time at the first tick. Most calls end before that, and never read the clock.
    first_tick: Option<Duration>,
    deadline: Option<Deadline>,
}

impl Budget {
    pub fn new(limits: Limits, deadline: Option<Deadline>) -> Self {
        Self { limits, memory: 0, output: 0, first_tick: None, deadline }
    }

    pub fn memory(&self) -> usize {
        self.memory
    }

    /// Processor time is what counts, so that a loaded machine does not make a sound policy fail.
    pub fn tick(&mut self) -> Result<UpdateDeadline> {
        let now = processor_time();
        let used = now.saturating_sub(*self.first_tick.get_or_insert(now));
        let max_time = self.limits.evaluation_time;
        if used >= max_time {
            let name = self.limits.name(Limit::EvaluationTime);
            return Err(CallError::TimedOut(format!("it ran for more than {max_time:?} ({name})")).into());
        }
        if self.deadline.is_some_and(|deadline| used >= deadline.processor_time || Instant::now() >= deadline.at) {
            return Err(CallError::DeadlineExceeded.into());
        }
        Ok(UpdateDeadline::Continue(1))
    }

    /// Counts something that the host keeps on the guest's behalf.
    pub fn charge_memory(&mut self, bytes: usize) -> Result<()> {
        self.grow(bytes.saturating_add(OVERHEAD))
    }

    /// Counts text that the guest hands over.
    pub fn charge_output<S: AsRef<[u8]>>(&mut self, texts: impl IntoIterator<Item = S>) -> Result<()> {
        self.output += OVERHEAD + texts.into_iter().map(|text| text.as_ref().len() + size_of::<usize>()).sum::<usize>();
        let max = self.limits.evaluation_output;
        self.check(self.output <= max.bytes(), Limit::EvaluationOutput, || format!("it wrote more than {max}"))
    }

    pub fn check_kept_memory(&self, bytes: usize) -> Result<()> {
        let max = self.limits.kept_memory;
        self.check(bytes <= max.bytes(), Limit::KeptMemory, || {
            format!("it wanted to remember more than {max} of one object")
        })
    }

    fn grow(&mut self, bytes: usize) -> Result<()> {
        self.memory = self.memory.saturating_add(bytes);
        let max = self.limits.evaluation_memory;
        self.check(self.memory <= max.bytes(), Limit::EvaluationMemory, || {
            format!("it wanted more than {max} of memory")
        })
    }

    fn check(&self, is_within: bool, limit: Limit, cause: impl FnOnce() -> String) -> Result<()> {
        if is_within {
            return Ok(());
        }
        Err(CallError::OverLimit(format!("{} ({})", cause(), self.limits.name(limit))).into())
    }
}

impl ResourceLimiter for Budget {
    fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.grow(desired.saturating_sub(current)).map(|()| true)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.grow(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))?;
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        MAX_TABLES as usize
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES as usize
    }
}

#[cfg(unix)]
fn processor_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

#[cfg(not(unix))]
fn processor_time() -> Duration {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed()
}
