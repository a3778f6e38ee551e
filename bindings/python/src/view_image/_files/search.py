"""Finds the file that a path means. The component says what to look at, and this looks."""

import asyncio
import logging
import os
import posixpath
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any

from .._errors import StoppedError, ViewError
from .._schedule.threads import call_user
from .._wasm.program import Program, Ticket
from .._wasm.values import Case, Record
from .directories import Directories
from .remote import Entry, LeadsToError, ListingRemote, NotAFileError, Remote, TooLargeError

_log = logging.getLogger("view_image")


@dataclass(frozen=True)
class File:
    name: str | None
    content: bytes


def refusal(error: Record) -> ViewError:
    return ViewError(error["message"], *error["kind"])


class Search:
    def __init__(self, rules: Program, path: str, roots: Iterable[str], options: Record) -> None:
        self._rules = rules
        self._path = path
        self._roots = list(roots)
        self._options = options
        self._known: list[Record] = []

    def locally(self, directories: Directories, ticket: Ticket) -> File:
        while True:
            action, subject = self._next_step(ticket)
            # A thread that gets stuck in the kernel must not take an instance with it.
            ticket.release()
            if action == "read-file":
                try:
                    content = directories.read(subject["path"], subject["max_bytes"])
                    return _file(subject, content)
                except (OSError, LeadsToError, NotAFileError, TooLargeError) as error:
                    self._read_failed(subject["path"], error)
                    continue
            for path in subject:
                try:
                    self._listed(path, directories.list(path))
                except (OSError, LeadsToError) as error:
                    self._listing_failed(path, error)

    async def remotely(
        self,
        remote: Remote,
        schedule: Callable[[Callable[[Ticket], Case]], Awaitable[Case]],
        timeout: float,
    ) -> File:
        """`timeout` is for all the waits on `remote` together."""
        waited = 0.0
        while True:
            step = await schedule(self._next_step)
            start = time.monotonic()
            try:
                if file := await asyncio.wait_for(self._ask(remote, *step), timeout - waited):
                    return file
            except asyncio.TimeoutError:
                problem = f"the sandbox did not hand it over within {timeout:g}s"
                raise StoppedError("timeout", problem, "Try again later.") from None
            waited += time.monotonic() - start

    async def _ask(self, remote: Remote, action: str, subject: Any) -> File | None:  # noqa: ANN401
        if action == "read-file":
            return await self._read(remote, subject)
        await asyncio.gather(*(self._list(remote, path) for path in subject))
        return None

    async def _read(self, remote: Remote, candidate: Record) -> File | None:
        path = candidate["path"]
        try:
            content = await call_user(lambda: remote.read(path, candidate["max_bytes"]))
            return _file(candidate, content)
        except Exception as error:  # noqa: BLE001 - it costs this image only
            self._read_failed(path, error)
            return None

    async def _list(self, remote: Remote, path: str) -> None:
        if not isinstance(remote, ListingRemote):
            return self._learn(path, "unlisted")
        try:
            self._listed(path, await call_user(lambda: remote.list(path)))
        except Exception as error:  # noqa: BLE001 - it costs the close matches only
            self._listing_failed(path, error)

    def _next_step(self, ticket: Ticket) -> Case:
        side, value = self._rules.call(
            ticket, "remote", "next-step", self._path, self._roots, self._known, self._options
        )
        if side == "err":
            raise refusal(value)
        step: Case = value
        return step

    def _learn(self, path: str, finding: str, facts: object = None) -> None:
        self._known.append({"path": path, "finding": (finding, facts)})

    def _listed(self, path: str, entries: Iterable[Entry]) -> None:
        known = ("file", "directory", "other")
        found = [
            {"name": os.fsdecode(name), "kind": kind if kind in known else "link"}
            for name, kind in entries
        ]
        self._learn(path, "entries", found)

    def _listing_failed(self, path: str, error: Exception) -> None:
        if isinstance(error, FileNotFoundError | NotADirectoryError | LeadsToError):
            self._read_failed(path, error)
        else:
            self._learn(path, "unlisted")

    def _read_failed(self, path: str, error: Exception) -> None:
        match error:
            case FileNotFoundError() | NotADirectoryError():
                self._learn(path, "missing")
            case IsADirectoryError():
                self._learn(path, "directory")
            case PermissionError():
                self._learn(path, "denied")
            case LeadsToError():
                self._learn(path, "leads-to", error.target)
            case TooLargeError():
                self._learn(path, "too-large", error.size)
            case NotAFileError():
                # Only a listing can say so, and this one entry ends the search.
                directory, name = posixpath.split(path)
                self._listed(directory, [Entry(name, "other")])
            case _:
                _log.warning("cannot read %r: %r", path, error)
                self._learn(path, "failed")


def _file(candidate: Record, content: bytes) -> File:
    size = memoryview(content).nbytes
    if size > candidate["max_bytes"]:
        raise TooLargeError(size)
    return File(candidate["name"], content)
