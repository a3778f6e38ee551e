"""One agent's view of the world: its directories, its profile and its limits."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ._conversation import Dialect, ToolSettings
from ._engine import DEFAULT_ENGINE, Engine
from ._files.directories import Directories, StrPath, mount_name
from ._files.remote import Remote
from ._files.search import File
from ._jobs import Jobs
from ._schedule.threads import block_on, wait_for
from ._tool import Tool
from ._types import Limits, Options, View, view_from

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Sandbox:
    """Some read-only directories, a profile and limits. It is cheap to make.

    Each method has an async twin whose name starts with `a`. Cancelling that stops its work.

    Args:
        roots: Directories that may be read, by their own absolute paths. A relative path is looked
            for in each in turn. With no roots and no mounts, no file can be read.
        mounts: More of them, by name, as in `{"/workspace": directory}`. The host's path then
            appears in no text.
        remote: Hands over files from elsewhere. `roots`, `home` and `working_directory` are then
            absolute paths on that side, where a root may also be `.`.
        profile: A profile name, a model id, or the text of a JSON profile.
        limits: Bounds on each call.
        home: Where `~` leads. It grants nothing. Default, with local roots: the user's home.
        working_directory: Where a relative path is looked for last. It grants nothing.
        engine: Default: one that all sandboxes share.

    Raises:
        OSError: A directory cannot be opened.
        ValueError: A name is not valid, or is taken.
    """

    def __init__(
        self,
        *roots: StrPath,
        mounts: Mapping[str, StrPath] | None = None,
        remote: Remote | None = None,
        profile: str | None = None,
        limits: Limits | None = None,
        home: StrPath | None = None,
        working_directory: StrPath | None = None,
        engine: Engine | None = None,
    ) -> None:
        engine = engine or DEFAULT_ENGINE
        files: Directories | Remote
        if remote is None:
            files = Directories(roots, mounts or {})
            names, bearings = files.names, files.bearings(home, working_directory)
            engine._grant(files.real_paths)
        elif mounts:
            raise ValueError("a sandbox is either local or remote: make one for each")
        else:
            files = remote
            names = tuple("." if root == "." else mount_name(os.fspath(root)) for root in roots)
            places = {"home": home, "working_directory": working_directory}
            bearings = {key: os.fspath(path) for key, path in places.items() if path}
        self._jobs = Jobs(engine, files, names, bearings, profile, limits or Limits())

    def __repr__(self) -> str:
        return f"<Sandbox roots={self.roots!r}>"

    @property
    def roots(self) -> tuple[str, ...]:
        """The names of the roots and mounts, as the model sees them."""
        return self._jobs.roots

    @property
    def profile(self) -> str | None:
        """As it was given."""
        return self._jobs.profile

    def view(self, path: StrPath, **options: Unpack[Options]) -> View:
        """Shows the image at `path`, which is relative to a root or absolute inside one.

        Raises:
            ViewError: It cannot be shown. The text is meant for the model.
        """
        return block_on(self._view(os.fsdecode(path), options))

    async def aview(self, path: StrPath, **options: Unpack[Options]) -> View:
        """`view`, without blocking."""
        return await wait_for(self._view(os.fsdecode(path), options))

    def view_bytes(
        self, content: bytes, name: str | None = None, **options: Unpack[Options]
    ) -> View:
        """Shows the image file that holds `content`. `name` only labels the text."""
        return block_on(self._view(_file(name, content), options))

    async def aview_bytes(
        self, content: bytes, name: str | None = None, **options: Unpack[Options]
    ) -> View:
        """`view_bytes`, without blocking."""
        return await wait_for(self._view(_file(name, content), options))

    def tool(self, dialect: Dialect, **settings: Unpack[ToolSettings]) -> Tool:
        """The `view_image` tool and the guard on requests, for one wire format.

        Raises:
            ConversationError: A setting or the profile is not valid.
        """
        return block_on(self._tool(dialect, settings))

    async def atool(self, dialect: Dialect, **settings: Unpack[ToolSettings]) -> Tool:
        """`tool`, without blocking."""
        return await wait_for(self._tool(dialect, settings))

    async def _view(self, origin: str | File, options: Options) -> View:
        _check_keywords(options, Options.__optional_keys__)
        viewed = await self._jobs.view(origin, self._jobs.guest_options(options))
        return view_from(viewed.view)

    async def _tool(self, dialect: Dialect, settings: ToolSettings) -> Tool:
        _check_keywords(settings, ToolSettings.__optional_keys__)
        return await Tool._define(self._jobs, dialect, settings)


def _file(name: str | None, content: bytes) -> File:
    # A buffer that changed between its hashing and its decoding would spoil the cache.
    return File(name, content if isinstance(content, bytes) else bytes(memoryview(content)))


def _check_keywords(given: Mapping[str, object], known: frozenset[str]) -> None:
    if unknown := sorted(given.keys() - known):
        choices = ", ".join(sorted(known))
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}: the choices are {choices}")
