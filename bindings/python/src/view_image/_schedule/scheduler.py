"""Lets a few calls run at once, and stops those that are late or no longer wanted."""

import asyncio
import weakref
from collections.abc import Callable
from typing import TypeVar

from .._errors import StoppedError
from .._types import Limits
from .._wasm.program import Ticket
from .threads import in_thread

T = TypeVar("T")

_NUDGE_SECONDS = 0.01
# A thread that ignores this many nudges is waiting in the kernel.
_NUDGES = 100
_MAX_STALLED = 4


class _Lane:
    """One sandbox's calls. Only a few of them queue for the engine, so sandboxes take turns."""

    def __init__(self, concurrency: int) -> None:
        self.slots = asyncio.Semaphore(concurrency)
        self.stalled = 0


class Scheduler:
    def __init__(self, concurrency: int, interrupt: Callable[[], None]) -> None:
        self._concurrency = concurrency
        self._interrupt = interrupt
        self._slots = asyncio.Semaphore(concurrency)
        self._lanes: weakref.WeakKeyDictionary[object, _Lane] = weakref.WeakKeyDictionary()
        self._stopping: set[asyncio.Task[None]] = set()

    async def run(self, owner: object, limits: Limits, work: Callable[[Ticket], T]) -> T:
        """Runs `work` on a thread. Its time starts when its turn comes."""
        if owner not in self._lanes:
            self._lanes[owner] = _Lane(self._concurrency)
        lane = self._lanes[owner]
        async with lane.slots:
            if lane.stalled >= _MAX_STALLED:
                raise StoppedError(
                    "stalled", "the file system is not answering", "Try again later."
                )
            await self._slots.acquire()
            return await self._run_in_slot(lane, limits, work)

    async def _run_in_slot(self, lane: _Lane, limits: Limits, work: Callable[[Ticket], T]) -> T:
        loop = asyncio.get_running_loop()
        ticket = Ticket(limits.memory_bytes)
        vacated: asyncio.Future[None] = loop.create_future()
        vacated.add_done_callback(lambda _: self._slots.release())
        finished = asyncio.Event()

        def vacate() -> None:
            if not vacated.done():
                vacated.set_result(None)

        def finish() -> None:
            ticket.release()
            loop.call_soon_threadsafe(finished.set)
            loop.call_soon_threadsafe(vacate)

        try:
            answer = in_thread(lambda: work(ticket), then=finish)
        except RuntimeError:
            vacate()
            raise
        try:
            await asyncio.wait([answer], timeout=limits.timeout)
        finally:
            if answer.cancel():
                ticket.is_stopped = True
                stopping = loop.create_task(self._stop(lane, finished, vacate))
                self._stopping.add(stopping)
                stopping.add_done_callback(self._stopping.discard)
        if ticket.is_stopped:
            raise StoppedError("timeout", f"it took longer than the limit of {limits.timeout:g}s")
        return answer.result()

    async def _stop(self, lane: _Lane, finished: asyncio.Event, vacate: Callable[[], None]) -> None:
        # A guest that is just answering another call's interrupt can miss one.
        for _ in range(_NUDGES):
            if finished.is_set():
                return
            self._interrupt()
            await asyncio.sleep(_NUDGE_SECONDS)
        lane.stalled += 1
        vacate()
        await finished.wait()
        lane.stalled -= 1
