//! Configures wasmtime.

use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

/// How much of a finished instance's memory is zeroed and kept. The next call then takes no page
/// faults in it, which cost more than the zeroing.
const RESIDENT_BYTES: usize = 128 << 20;
/// A call has one instance of `files` and one of a decoder.
const COMPONENTS_PER_CALL: u32 = 2;
/// A component with imports has two small modules beside its main one, and two tables.
const PIECES_PER_COMPONENT: u32 = 4;

/// An engine with room for `calls` at once.
pub(super) fn new(calls: usize) -> wasmtime::Result<Engine> {
    // The pool reserves 4 GiB of addresses for each memory, which `ulimit -v` and some kernels deny.
    pooled(calls).or_else(|_| compact())
}

fn common() -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(1 << 20)
        // The guests are stripped, so traces would say nothing, and these tables take time to load.
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false);
    #[cfg(not(windows))]
    config.native_unwind_info(false);
    config
}

fn pooled(calls: usize) -> wasmtime::Result<Engine> {
    let components = u32::try_from(calls)?.saturating_mul(COMPONENTS_PER_CALL);
    let pieces = components.saturating_mul(PIECES_PER_COMPONENT);
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(components)
        .total_memories(components)
        .total_core_instances(pieces)
        .total_tables(pieces)
        .total_stacks(0)
        .max_memory_size(usize::try_from(4_u64 << 30)?)
        .linear_memory_keep_resident(RESIDENT_BYTES)
        .table_keep_resident(64 << 10)
        .pagemap_scan(Enabled::Auto);
    Engine::new(common().allocation_strategy(pool))
}

/// Reserves little more than is used, at the price of a bounds check on each access.
fn compact() -> wasmtime::Result<Engine> {
    Engine::new(
        common()
            .memory_reservation(0)
            .memory_reservation_for_growth(64 << 20)
            .memory_guard_size(64 << 10),
    )
}
