"""Keeps compiled components on disk.

An entry is native code that runs unchecked, so it is loaded only from a file and a directory that
nobody else can write. The file is judged by its open handle, which no rename can swap. An entry
ends in a checksum, against damage.
"""

import contextlib
import logging
import os
import sys
import tempfile
from importlib import metadata, resources
from pathlib import Path

from blake3 import blake3
from wasmtime import Engine, WasmtimeError
from wasmtime.component import Component

# For each component. Several versions may share a home directory.
_ENTRIES_KEPT = 6
_CHECKSUM_BYTES = 32
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)

_log = logging.getLogger("view_image")


def load(engine: Engine, settings: str, name: str, cache: Path | None) -> Component:
    """The component `name`, compiled. `settings` tells apart engines whose code differs."""
    wasm = (resources.files("view_image") / "components" / f"{name}.wasm").read_bytes()
    if cache is None:
        return Component(engine, wasm)
    digest = blake3(wasm).hexdigest(16)
    entry = cache / f"{name}.{digest}.{metadata.version('wasmtime')}.{settings}"
    with contextlib.suppress(OSError, WasmtimeError):
        return Component.deserialize(engine, _read(entry))
    component = Component(engine, wasm)
    try:
        _write(entry, component.serialize())
        _prune(entry.parent, name)
    except OSError as error:
        _log.warning("not caching compiled code in %r: %s", str(cache), error)
    return component


def is_exposed_by(cache: Path, root: Path) -> bool:
    """Whether an agent that writes under the real path `root` would gain a way to run code."""
    # It could write the cache, make it, or turn a link on the way to it.
    places = [cache, *(it.parent for it in (cache, *cache.parents) if os.path.islink(it))]
    if not any(Path(os.path.realpath(place)).is_relative_to(root) for place in places):
        return False
    # One that can edit this very package gains nothing.
    package = Path(__file__).resolve().parent
    return not (package.is_relative_to(root) and os.access(package, os.W_OK))


def _check_private(status: os.stat_result) -> None:
    # On Windows the user's cache directory is private through the access list that it inherits.
    if sys.platform != "win32" and (status.st_uid != os.geteuid() or status.st_mode & 0o022):
        raise PermissionError("another user can write there")


def _checksum(entry: Path, code: bytes | bytearray) -> bytes:
    """Starts from the name, so that one entry copied over another does not pass."""
    return blake3(code, derive_key_context=entry.name).digest(_CHECKSUM_BYTES)


def _read(entry: Path) -> bytes:
    _check_private(entry.parent.stat())
    with open(entry, "rb", opener=lambda path, flags: os.open(path, flags | _NO_FOLLOW)) as file:
        status = os.fstat(file.fileno())
        _check_private(status)
        code = file.read(max(status.st_size - _CHECKSUM_BYTES, 0))
        if file.read() != _checksum(entry, code):
            raise OSError("the entry is damaged")
    return code


def _write(entry: Path, code: bytearray) -> None:
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _check_private(entry.parent.stat())
    handle, draft = tempfile.mkstemp(prefix=f"{entry.name}.", dir=entry.parent)
    try:
        with open(handle, "wb") as file:
            file.writelines([code, _checksum(entry, code)])
        os.replace(draft, entry)
    finally:
        Path(draft).unlink(missing_ok=True)


def _prune(directory: Path, name: str) -> None:
    """Removes all but the newest entries, and so in time the drafts of killed processes."""
    # Another process may be pruning too.
    with contextlib.suppress(FileNotFoundError):
        entries = sorted(directory.glob(f"{name}.*"), key=lambda entry: entry.stat().st_mtime)
        for entry in entries[:-_ENTRIES_KEPT]:
            entry.unlink()
