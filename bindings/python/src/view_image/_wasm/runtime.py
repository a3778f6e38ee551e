"""Configures wasmtime."""

import mmap
import os
import sys

import wasmtime
from wasmtime import _ffi as ffi

# How much of a finished instance's memory is zeroed and kept. The next call then takes no page
# faults in it, which cost more than the zeroing.
_RESIDENT_BYTES = 128 << 20
_MEMORY_BYTES = 4 << 30
# A call holds one memory at a time. The other stays warm for another component.
_MEMORIES_PER_CALL = 2
_PIECES_PER_CALL = 16

_is_forked = False


def new(calls: int) -> tuple[wasmtime.Engine, str]:
    """An engine with room for `calls` at once, and a name for the code that it compiles."""
    config = wasmtime.Config()
    config.epoch_interruption = True
    config.max_wasm_stack = 1 << 20
    # Neither the compiler's threads nor a Mach port survive a fork.
    config.parallel_compilation = not _is_forked
    config.macos_use_mach_ports = False
    if _can_reserve((calls * _MEMORIES_PER_CALL + 2) * _MEMORY_BYTES):
        _pool(config, calls)
        return wasmtime.Engine(config), "pooled"
    # This reserves little more than is used, at the price of a bounds check on each access.
    config.memory_reservation = 0
    config.memory_reservation_for_growth = 64 << 20
    config.memory_guard_size = 64 << 10
    return wasmtime.Engine(config), "compact"


def _can_reserve(addresses: int) -> bool:
    """`ulimit -v` and some kernels deny a pool its addresses, and wasmtime would then abort."""
    if sys.platform == "win32":
        return True
    try:
        mmap.mmap(-1, addresses, flags=mmap.MAP_PRIVATE, prot=0).close()
    except OSError:
        return False
    return True


def _pool(config: wasmtime.Config, calls: int) -> None:
    pool = ffi.wasmtime_pooling_allocation_config_new()
    for setting, value in {
        "total_component_instances": calls,
        "total_memories": calls * _MEMORIES_PER_CALL,
        "total_core_instances": calls * _PIECES_PER_CALL,
        "total_tables": calls * _PIECES_PER_CALL,
        "total_stacks": 0,
        "max_memory_size": _MEMORY_BYTES,
        "linear_memory_keep_resident": _RESIDENT_BYTES,
        "table_keep_resident": 64 << 10,
    }.items():
        getattr(ffi, f"wasmtime_pooling_allocation_config_{setting}_set")(pool, value)
    ffi.wasmtime_pooling_allocation_strategy_set(config.ptr(), pool)
    ffi.wasmtime_pooling_allocation_config_delete(pool)


def _note_fork() -> None:
    global _is_forked
    _is_forked = True


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_note_fork)
