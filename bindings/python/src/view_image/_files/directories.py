"""Reads inside local directories, and translates the host's paths into a sandbox's names.

A path is opened one name at a time from its root's handle, and no link is ever followed here: it is
reported, and the component checks where it leads. So no rename or swap can lead out of a root.
"""

import contextlib
import errno
import itertools
import os
import stat
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath

from .._wasm.values import Record
from .remote import Entry, LeadsToError, NotAFileError, TooLargeError

StrPath = str | os.PathLike[str]

# The component considers no more.
_MAX_ENTRIES = 200_000
# Windows cannot open a name from a directory's handle.
_HAS_HANDLES = os.open in os.supports_dir_fd


def _flags(*names: str) -> int:
    return sum(getattr(os, name, 0) for name in names)


_PASS_THROUGH = _flags("O_PATH", "O_DIRECTORY", "O_NOFOLLOW")
_LIST = _flags("O_DIRECTORY", "O_NOFOLLOW")
# A file may be swapped for a FIFO after it was examined, and opening that must not wait.
_READ = _flags("O_NOFOLLOW", "O_NONBLOCK", "O_NOCTTY", "O_BINARY")


@dataclass(frozen=True)
class _Root:
    name: PurePosixPath
    given: Path
    real: Path
    is_mount: bool
    handle: int | None


class Directories:
    """A `ListingRemote` for this machine."""

    def __init__(self, roots: Iterable[StrPath], mounts: Mapping[str, StrPath]) -> None:
        self._roots: list[_Root] = []
        self._aliases: list[Record] = []
        for path in roots:
            self._add(path, None)
        for name, path in mounts.items():
            self._add(path, mount_name(name))
        self.names = tuple(str(root.name) for root in self._roots)
        self.real_paths = tuple(root.real for root in self._roots)

    def _add(self, directory: StrPath, mount: str | None) -> None:
        # An unset variable must not grant the working directory.
        if not os.fspath(directory):
            raise ValueError("a root must be a directory, not an empty string")
        path = Path(directory)
        real = path.resolve(strict=True)
        if not real.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(path))
        given = _as_the_user_knows_it(path)
        name = PurePosixPath(mount or self._expose(given))
        for root in self._roots:
            if root.name == name:
                if root.real == real:
                    return
                raise ValueError(f"two different directories are both called {str(name)!r}")
        handle = os.open(real, _PASS_THROUGH) if _HAS_HANDLES else None
        if handle is not None:
            weakref.finalize(self, os.close, handle).atexit = False
        self._roots.append(_Root(name, given, real, mount is not None, handle))

    def _expose(self, path: Path) -> str:
        """The name of a directory that goes by its host path. Links on the way become aliases."""
        for link in filter(os.path.islink, [path, *path.parents]):
            place = _guest_path(link.parent.resolve() / link.name)
            self._aliases.append({"path": place, "target": _guest_path(link.resolve())})
        return _guest_path(path.resolve())

    def bearings(self, home: StrPath | None, working_directory: StrPath | None) -> Record:
        """The options that say where `~` and relative paths lead."""
        shows_host_paths = not all(root.is_mount for root in self._roots)
        if home is None and shows_host_paths:
            home = os.path.expanduser("~")

        def name(path: StrPath | None) -> str | None:
            if path is None or not os.path.isdir(path):
                return None
            given = _as_the_user_knows_it(Path(path))
            mounted = self._mounted_name(given.resolve())
            return mounted or (self._expose(given) if shows_host_paths else None)

        places = {"home": name(home), "working_directory": name(working_directory)}
        return {**places, "aliases": self._aliases}

    def read(self, path: str, max_bytes: int, /) -> bytes:
        with self._reach(path) as (directory, name, status):
            _check_file(status, max_bytes)
            handle = os.open(name, _READ, dir_fd=directory)
        try:
            status = os.fstat(handle)
            _check_file(status, max_bytes)
            with open(handle, "rb", closefd=False) as file:
                content = file.read(status.st_size + 1)
                if len(content) > status.st_size:
                    content += file.read(max_bytes - status.st_size)
                return content
        finally:
            os.close(handle)

    def check(self, path: str, max_bytes: int) -> None:
        """Raises what `read` would, and opens nothing."""
        with self._reach(path) as (_, _, status):
            _check_file(status, max_bytes)

    def list(self, path: str, /) -> Iterable[Entry]:
        with self._reach(path) as (directory, name, _), contextlib.ExitStack() as stack:
            place: int | str = name
            if directory is not None:
                place = os.open(name, _LIST, dir_fd=directory)
                stack.callback(os.close, place)
            entries = itertools.islice(stack.enter_context(os.scandir(place)), _MAX_ENTRIES)
            return [_entry(entry) for entry in entries if _is_unicode(entry.name)]

    @contextlib.contextmanager
    def _reach(self, path: str) -> Iterator[tuple[int | None, str, os.stat_result]]:
        """The directory that holds `path`, its name there, and what it is, which is no link."""
        parts = PurePosixPath(path).parts
        holders = [it for it in self._roots if parts[: len(it.name.parts)] == it.name.parts]
        if not holders or ".." in parts:
            raise PermissionError(path)
        root = max(holders, key=lambda root: len(root.name.parts))
        names = parts[len(root.name.parts) :] or (".",)
        if root.handle is None:
            yield None, *self._reach_by_path(root.real.joinpath(*names))
            return
        with contextlib.ExitStack() as stack:
            directory = root.handle
            for index, name in enumerate(names):
                status = _examine(name, directory)
                if stat.S_ISLNK(status.st_mode):
                    target = Path(os.readlink(name, dir_fd=directory))
                    start = self._link_target(root, names[:index], target)
                    raise LeadsToError("/".join([start, *names[index + 1 :]]))
                if index + 1 < len(names):
                    directory = os.open(name, _PASS_THROUGH, dir_fd=directory)
                    stack.callback(os.close, directory)
            yield directory, name, status

    def _reach_by_path(self, path: Path) -> tuple[str, os.stat_result]:
        real = Path(os.path.realpath(path))
        if real != path:
            raise LeadsToError(self._mounted_name(real) or _guest_path(real))
        return str(path), _examine(str(path), None)

    def _link_target(self, root: _Root, directory: tuple[str, ...], target: Path) -> str:
        """Goes by the text alone, and looks at nothing outside the roots."""
        as_written = str(root.name.joinpath(*directory, target))
        on_host = Path(os.path.normpath(root.real.joinpath(*directory, target)))
        if not target.is_absolute() and on_host.is_relative_to(root.real):
            return as_written
        is_exposed = any(on_host.is_relative_to(it.real) for it in self._roots if not it.is_mount)
        # Else it may go through an alias, or have been made in a container with the same mounts.
        return self._mounted_name(on_host) or (str(on_host) if is_exposed else as_written)

    def _mounted_name(self, path: Path) -> str | None:
        names = [
            (len(prefix.parts), root.name / path.relative_to(prefix).as_posix())
            for root in self._roots
            for prefix in (root.real, root.given)
            if root.is_mount and path.is_relative_to(prefix)
        ]
        return str(max(names, key=lambda name: name[0])[1]) if names else None


def mount_name(name: str) -> str:
    if not name.startswith("/") or "\0" in name or ".." in name.split("/"):
        raise ValueError(f"{name!r} must be an absolute path without '..', such as '/workspace'")
    return str(PurePosixPath("/" + name.lstrip("/")))


def _as_the_user_knows_it(path: Path) -> Path:
    """A shell that entered the working directory through a link keeps that path in `$PWD`."""
    logical = Path(os.environ.get("PWD", ""), path).absolute()
    return logical if os.path.realpath(logical) == os.path.realpath(path) else path.absolute()


def _guest_path(path: PurePath) -> str:
    r"""On Windows `C:\a` becomes `/c/a`."""
    drive = path.drive.lower().strip(":\\").replace("\\", "/")
    return str(PurePosixPath("/", drive, *path.parts[1:]))


def _examine(name: str, directory: int | None) -> os.stat_result:
    try:
        return os.stat(name, dir_fd=directory, follow_symlinks=False)
    except ValueError:
        raise FileNotFoundError(name) from None
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ):
            raise FileNotFoundError(name) from None
        raise


def _check_file(status: os.stat_result, max_bytes: int) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError
    if not stat.S_ISREG(status.st_mode):
        raise NotAFileError
    if status.st_size > max_bytes:
        raise TooLargeError(status.st_size)


def _entry(entry: os.DirEntry[str]) -> Entry:
    if entry.is_symlink():
        return Entry(entry.name, "link")
    if entry.is_dir():
        return Entry(entry.name, "directory")
    return Entry(entry.name, "file" if entry.is_file() else "other")


def _is_unicode(name: str) -> bool:
    return name.encode(errors="replace").decode() == name
