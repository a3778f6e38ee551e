"""Calls one function of a component, in a fresh instance that holds no capability."""

import atexit
import ctypes
import os
import sys
import threading
import time
from typing import Any

from wasmtime import Engine, Store, WasmtimeError
from wasmtime import _ffi as ffi
from wasmtime.component import Component, ExportIndex, Func, Instance, Linker

from .._errors import StoppedError
from . import values

# Far above what the guests hold, and small in memory.
_MAX_TABLE_ELEMENTS = 100_000
_EXIT_SECONDS = 2.0


class Ticket:
    """What one piece of work may use, and whether it should stop."""

    def __init__(self, memory_bytes: int) -> None:
        self.memory_bytes = memory_bytes
        self.is_stopped = False
        self.is_abandoned = False
        self.store: Store | None = None

    def check(self) -> None:
        if self.is_stopped:
            raise StoppedError("crashed", "the call was stopped")

    def release(self) -> None:
        """Wipes the last instance, which is best done once the caller has its answer."""
        if self.store is not None:
            self.store.close()
            self.store = None


class Program:
    """A compiled component. Threads may share it."""

    def __init__(self, engine: Engine, component: Component) -> None:
        self._engine = engine
        self._component = component
        # WASI is left out: its threads do not survive a fork, and its `open` can wait for ever.
        self._linker = Linker(engine)
        self._linker.define_unknown_imports_as_traps(component)
        self._exports: dict[str, ExportIndex | None] = {}
        self._parameters: dict[str, list[values.Lower]] = {}

    def call(self, ticket: Ticket, interface: str, name: str, *arguments: object) -> values.Case:
        """The result of the function `name`."""
        ticket.release()
        store = ticket.store = Store(self._engine)
        store.set_limits(memory_size=ticket.memory_bytes, table_elements=_MAX_TABLE_ELEMENTS)
        # The epoch moves only when some call must stop, and each store then asks if it is the one.
        store.set_epoch_deadline(1)
        ffi.wasmtime_store_epoch_deadline_callback(store.ptr(), _on_epoch, None, _NO_FINALIZER)
        _running[threading.get_ident()] = ticket, self._engine
        try:
            ticket.check()
            instance = self._linker.instantiate(store, self._component)
            function = self._function(store, instance, interface, name)
            kept: list[bytes] = []
            parameters = zip(self._parameters[name], arguments, strict=True)
            lowered = b"".join([lower(argument, kept) for lower, argument in parameters])
            if sum(map(len, kept)) > ticket.memory_bytes:
                raise StoppedError("out-of-memory", f"it needs over {ticket.memory_bytes} bytes")
            return _invoke(store, function, values.address(lowered, kept), len(arguments))
        except WasmtimeError as error:
            raise StoppedError("crashed", str(error)) from None
        finally:
            del _running[threading.get_ident()]
            if ticket.is_abandoned:
                # The process is ending. An error would only be printed by the caller's thread.
                threading.Event().wait()

    def _function(self, store: Store, instance: Instance, interface: str, name: str) -> Func:
        if name not in self._exports:
            exports = self._component.get_export_index(f"view-image:tool/{interface}@0.1.0")
            self._exports[name] = self._component.get_export_index(name, exports)
        index = self._exports[name]
        function = instance.get_func(store, index) if index else None
        if function is None:
            raise WasmtimeError(f"the component does not export {name}")
        if name not in self._parameters:
            parameters = function.type(store).params
            self._parameters[name] = [values.lowerer(kind, label) for label, kind in parameters]
        return function


def _invoke(store: Store, function: Func, arguments: int, count: int) -> values.Case:
    """ctypes lets go of the GIL for the length of the call."""
    result = ffi.wasmtime_component_val_t()
    error = ffi.wasmtime_component_func_call(
        ctypes.byref(function._func),
        store._context(),
        ctypes.cast(arguments, ctypes.POINTER(ffi.wasmtime_component_val_t)),
        count,
        ctypes.byref(result),
        1,
    )
    if error:
        raise WasmtimeError._from_ptr(error)
    try:
        case: values.Case = values.lift(ctypes.addressof(result))
        return case
    finally:
        ffi.wasmtime_component_val_delete(ctypes.byref(result))


# By thread.
_running: dict[int, tuple[Ticket, Engine]] = {}


def _continue_or_stop(_context: object, _data: object, ticks: Any, _kind: object) -> int:  # noqa: ANN401
    if _running[threading.get_ident()][0].is_stopped:
        return ctypes.cast(ffi.wasmtime_error_new(b"stopped"), ctypes.c_void_p).value or 0
    ticks[0] = 1
    return 0


_on_epoch = ctypes.CFUNCTYPE(
    ctypes.c_size_t,
    ctypes.POINTER(ffi.wasmtime_context_t),
    ctypes.c_void_p,
    ctypes.POINTER(ctypes.c_uint64),
    ctypes.POINTER(ffi.wasmtime_update_deadline_kind_t),
)(_continue_or_stop)
_NO_FINALIZER = ctypes.cast(0, ctypes.CFUNCTYPE(None, ctypes.c_void_p))


@atexit.register
def _stop_all() -> None:
    """A guest that called back into an interpreter that is shutting down would abort it."""
    deadline = time.monotonic() + _EXIT_SECONDS
    while _running and time.monotonic() < deadline:
        for ticket, engine in _running.copy().values():
            ticket.is_stopped = ticket.is_abandoned = True
            engine.increment_epoch()
        time.sleep(0.001)


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_running.clear)
