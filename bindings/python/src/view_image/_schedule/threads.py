"""The threads behind every call: one event loop that schedules, and workers that may block.

Each operation is written once, as a coroutine on that loop. So deadlines hold whatever the caller's
own thread is doing. All threads are daemons, and one that is stuck in the kernel delays no exit.
"""

import asyncio
import contextvars
import inspect
import os
import queue
import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

_IDLE_SECONDS = 30

_callers_loop: contextvars.ContextVar[asyncio.AbstractEventLoop | None] = contextvars.ContextVar(
    "callers_loop", default=None
)


class _Threads:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        # The last to finish goes first, since its caches are warm.
        self._idle: list[queue.SimpleQueue[Callable[[], None]]] = []

    def loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                _spawn(self._loop.run_forever)
            return self._loop

    def start(self, work: Callable[[], None]) -> None:
        with self._lock:
            if self._idle:
                inbox = self._idle.pop()
            else:
                inbox = queue.SimpleQueue()
                _spawn(lambda: self._serve(inbox))
            inbox.put(work)

    def _serve(self, inbox: "queue.SimpleQueue[Callable[[], None]]") -> None:
        while True:
            try:
                inbox.get(timeout=_IDLE_SECONDS)()
            except queue.Empty:
                with self._lock:
                    if inbox in self._idle:
                        return self._idle.remove(inbox)
            else:
                with self._lock:
                    self._idle.append(inbox)


def _spawn(target: Callable[[], None]) -> None:
    threading.Thread(target=target, name="view-image", daemon=True).start()


# A forked child starts anew. It keeps its parent's loop, since closing that would act on the
# descriptors that they share.
_generations = [_Threads()]
if sys.platform != "win32":
    os.register_at_fork(after_in_child=lambda: _generations.append(_Threads()))


def generation() -> int:
    """A number that changes when the process forks."""
    return len(_generations)


def block_on(operation: Coroutine[object, None, T]) -> T:
    """Runs an operation and waits for it. An interrupt stops it."""
    future = _submit(operation, None)
    try:
        return future.result()
    finally:
        future.cancel()


async def wait_for(operation: Coroutine[object, None, T]) -> T:
    """Runs an operation for a caller on another loop. Cancelling stops it."""
    return await asyncio.wrap_future(_submit(operation, asyncio.get_running_loop()))


def _submit(
    operation: Coroutine[object, None, T], caller: asyncio.AbstractEventLoop | None
) -> Future[T]:
    token = _callers_loop.set(caller)
    try:
        return asyncio.run_coroutine_threadsafe(operation, _generations[-1].loop())
    finally:
        _callers_loop.reset(token)


def in_thread(work: Callable[[], T], then: Callable[[], None] | None = None) -> asyncio.Future[T]:
    """Starts `work` on a worker. `then` runs there once the result is on its way."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    context = contextvars.copy_context()

    def run() -> None:
        try:
            future.set_result(context.run(work))
        except BaseException as error:  # noqa: BLE001 - it is raised where the result is awaited
            future.set_exception(error)
        if then:
            then()

    result = asyncio.wrap_future(future)
    _generations[-1].start(run)
    return result


async def call_user(function: Callable[[], T | Awaitable[T]]) -> T:
    """Calls the user's code, which may block, or may await things that belong to their loop."""
    result = await in_thread(function)
    if not inspect.isawaitable(result):
        return result

    async def finish() -> T:
        value: T = await result
        return value

    loop = _callers_loop.get() or asyncio.get_running_loop()
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(finish(), loop))
