"""The compiled components, and what the sandboxes that run them share."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs

from ._result_cache import ResultCache
from ._schedule import threads
from ._schedule.scheduler import Scheduler
from ._wasm import compile_cache, runtime
from ._wasm.program import Program

# Each running call may take its whole memory cap, so many cores alone do not raise this further.
_MAX_DEFAULT_CONCURRENCY = 8
# Room for calls that were stopped and have yet to notice.
_SPARE_CALLS = 2

_log = logging.getLogger("view_image")


class Engine:
    """Compiles the components when they are first needed, and runs the calls of any number of
    sandboxes. Threads may share it, and a forked child may go on using it.

    Sandboxes that are given no engine share a default one.

    Args:
        concurrency: How many calls run at once. Default: the number of cores, up to 8.
        result_cache_bytes: How much memory may hold finished views. With 0 nothing is kept.
        cache_dir: Where compiled code is kept. It runs outside the sandbox, so choose a place that
            the agent cannot write. Default: `$VIEW_IMAGE_CACHE_DIR`, else `view-image` in the
            user's cache directory. It is no longer used once a sandbox has it in a root.
        compile_cache: With False, the components are compiled afresh and nothing is written.
    """

    def __init__(
        self,
        *,
        concurrency: int | None = None,
        result_cache_bytes: int = 256 << 20,
        cache_dir: str | os.PathLike[str] | None = None,
        compile_cache: bool = True,
    ) -> None:
        if concurrency is None:
            concurrency = min(os.cpu_count() or 1, _MAX_DEFAULT_CONCURRENCY)
        if concurrency < 1:
            raise ValueError(f"concurrency must be at least 1, not {concurrency}")
        self._concurrency = concurrency
        self._result_cache_bytes = result_cache_bytes
        self._cache_dir = Path(cache_dir).absolute() if cache_dir else None
        self._has_compile_cache = compile_cache
        # A child keeps its parent's, since a thread that it lacks may hold their locks.
        self._cores: dict[int, Core] = {}

    def _core(self) -> "Core":
        """Only for the scheduling thread."""
        generation = threads.generation()
        if generation not in self._cores:
            self._cores[generation] = Core(self._concurrency, self._result_cache_bytes, self._cache)
        return self._cores[generation]

    def _cache(self) -> Path | None:
        """Where compiled code is kept, if anywhere. The environment is read once, at first need."""
        if not self._has_compile_cache:
            return None
        self._cache_dir = (
            self._cache_dir
            or Path(
                os.environ.get("VIEW_IMAGE_CACHE_DIR")
                or platformdirs.user_cache_dir("view-image", appauthor=False)
            ).absolute()
        )
        return self._cache_dir / "compiled-python"

    def _grant(self, roots: Iterable[Path]) -> None:
        """Takes note of a sandbox's directories, by their real paths, before it makes any call."""
        for root in roots:
            if (cache := self._cache()) and compile_cache.is_exposed_by(cache, root):
                _log.warning("not using the compile cache, which is in the root %r", str(root))
                self._has_compile_cache = False


class Core:
    """An engine, as it runs in one process."""

    def __init__(
        self, concurrency: int, result_cache_bytes: int, cache: Callable[[], Path | None]
    ) -> None:
        self._runtime, self._settings = runtime.new(concurrency + _SPARE_CALLS)
        self._cache = cache
        self._programs: dict[str, asyncio.Future[Program]] = {}
        self.scheduler = Scheduler(concurrency, self._runtime.increment_epoch)
        self.results = ResultCache(result_cache_bytes)

    async def program(self, name: str) -> Program:
        """Loads a component once, however many callers wait for it or give up."""
        loading = self._programs.get(name)
        if loading is None or (loading.done() and loading.exception()):
            loading = self._programs[name] = threads.in_thread(lambda: self._load(name))
        return await asyncio.shield(loading)

    def _load(self, name: str) -> Program:
        component = compile_cache.load(self._runtime, self._settings, name, self._cache())
        return Program(self._runtime, component)


DEFAULT_ENGINE = Engine()
