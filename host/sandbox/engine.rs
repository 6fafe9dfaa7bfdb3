//! Configures wasmtime.

use std::{thread, time::Duration};

use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig, Result};

use super::budget::{MAX_INSTANCES, MAX_MEMORIES, MAX_TABLE_ELEMENTS, MAX_TABLES};
use crate::model::Limits;

/// How often a running guest is interrupted to have its time checked.
const TICK: Duration = Duration::from_millis(10);
/// Instances beyond two for each core, of which the checker uses one and the server the other. They serve the slow calls
/// that admission has moved to blocking threads.
const SPARE_CALLS: u32 = 32;

/// An engine with pooled instances or, where address space is limited, one that reserves only what is used.
pub(super) fn start(limits: &Limits) -> Result<Engine> {
    let engine = Engine::new(config().allocation_strategy(pool(limits))).or_else(|_| {
        Engine::new(config().memory_reservation(0).memory_reservation_for_growth(1 << 20).memory_guard_size(64 << 10))
    })?;
    let weak = engine.weak();
    // A plain thread, because a busy async runtime would tick late, and let a looping guest overrun.
    thread::Builder::new().name("plimsoll-clock".into()).stack_size(64 << 10).spawn(move || {
        while let Some(engine) = weak.upgrade() {
            engine.increment_epoch();
            drop(engine);
            thread::sleep(TICK);
        }
    })?;
    Ok(engine)
}

fn config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).wasm_backtrace_max_frames(None).generate_address_map(false);
    // A verdict must not depend on the processor.
    config.cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true).wasm_memory64(false);
    config
}

fn pool(limits: &Limits) -> PoolingAllocationConfig {
    let cores = thread::available_parallelism().map_or(1, |cores| cores.get().try_into().unwrap_or(1));
    let calls = 2 * cores + SPARE_CALLS;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(calls)
        .total_core_instances(calls * MAX_INSTANCES)
        .max_core_instances_per_component(MAX_INSTANCES)
        .total_memories(calls * MAX_MEMORIES)
        .max_memories_per_component(MAX_MEMORIES)
        .max_memories_per_module(MAX_MEMORIES)
        .max_memory_size(limits.evaluation_memory.bytes())
        .total_tables(calls * MAX_TABLES)
        .max_tables_per_component(MAX_TABLES)
        .max_tables_per_module(MAX_TABLES)
        .table_elements(MAX_TABLE_ELEMENTS)
        // Clearing a small instance's pages is cheaper than giving them back and faulting them in again.
        .linear_memory_keep_resident(1 << 20)
        .table_keep_resident(16 << 10)
        .pagemap_scan(Enabled::Auto);
    pool
}
