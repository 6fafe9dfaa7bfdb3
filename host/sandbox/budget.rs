use std::time::{Duration, Instant};

use wasmtime::{ResourceLimiter, Result, UpdateDeadline};

use super::Halt;
use crate::model::Limits;

pub(super) const MOST_INSTANCES: u32 = 128;
pub(super) const MOST_MEMORIES: u32 = 4;
pub(super) const MOST_TABLES: u32 = 8;
pub(super) const MOST_TABLE_ELEMENTS: usize = 100_000;
/// What the host's own bookkeeping is taken to cost for each handle or piece of output.
const OVERHEAD: usize = 64;

/// What one call has spent.
pub(super) struct Budget {
    pub limits: Limits,
    pub memory: usize,
    output: usize,
    /// The thread's processor time at the first tick. Most calls end before it, and never ask.
    first_tick: Option<Duration>,
    deadline: Option<Instant>,
}

impl Budget {
    pub fn new(limits: Limits, deadline: Option<Instant>) -> Self {
        Self { limits, memory: 0, output: 0, first_tick: None, deadline }
    }

    /// Processor time is what counts, so that a loaded machine does not make a sound policy fail.
    pub fn tick(&mut self) -> Result<UpdateDeadline> {
        let now = processor_time();
        if now.saturating_sub(*self.first_tick.get_or_insert(now)) >= self.limits.evaluation_time {
            return Err(Halt::TooSlow(self.limits.evaluation_time).into());
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Halt::Deadline.into());
        }
        Ok(UpdateDeadline::Continue(1))
    }

    /// Counts something that the host keeps on the guest's behalf.
    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        self.grow(bytes.saturating_add(OVERHEAD))
    }

    /// Counts text that the guest hands over.
    pub fn write<S: AsRef<[u8]>>(&mut self, texts: impl IntoIterator<Item = S>) -> Result<()> {
        self.output = texts.into_iter().fold(self.output + OVERHEAD, |sum, text| sum + text.as_ref().len() + 8);
        let limit = self.limits.evaluation_output;
        Halt::unless(self.output <= limit.bytes(), || format!("it wrote more than {limit} (`--max-evaluation-output`)"))
    }

    fn grow(&mut self, bytes: usize) -> Result<()> {
        self.memory = self.memory.saturating_add(bytes);
        let limit = self.limits.evaluation_memory;
        Halt::unless(self.memory <= limit.bytes(), || {
            format!("it wanted more than {limit} of memory (`--max-evaluation-memory`)")
        })
    }
}

impl ResourceLimiter for Budget {
    fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.grow(desired.saturating_sub(current)).map(|()| true)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.grow(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))?;
        Ok(desired <= MOST_TABLE_ELEMENTS)
    }

    fn instances(&self) -> usize {
        MOST_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        MOST_TABLES as usize
    }

    fn memories(&self) -> usize {
        MOST_MEMORIES as usize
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
