"""An entry is native code, so only a sound and private one may be loaded."""

import os
import stat
from collections.abc import Callable
from pathlib import Path

import pytest
from wasmtime.component import Component

from view_image import Engine, Sandbox, ViewError


def is_loaded(cache: Path, *roots: Path) -> bool:
    """Runs the smallest component on a new engine, and says whether it came from the cache."""
    loads, deserialize = [], Component.deserialize
    engine = Engine(cache_dir=cache)
    Sandbox(*roots, engine=engine)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Component, "deserialize", lambda *it: loads.append(it) or deserialize(*it))
        with pytest.raises(ViewError, match="outside"):
            Sandbox("/work", remote=object(), engine=engine).view("/a.png")
    return bool(loads)


def damage(entry: Path) -> None:
    code = bytearray(entry.read_bytes())
    code[len(code) // 2] ^= 1
    entry.write_bytes(code)


def replace_with_link(entry: Path) -> None:
    entry.symlink_to(entry.rename(entry.parents[1] / "elsewhere"))


def give_away(entry: Path) -> None:
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    os.chown(entry, 12345, -1)


@pytest.mark.parametrize(
    "spoil",
    [
        damage,
        replace_with_link,
        give_away,
        lambda entry: entry.write_bytes(b""),
        lambda entry: entry.chmod(0o666),
    ],
)
def test_a_doubtful_entry_is_replaced(tmp_path: Path, spoil: Callable[[Path], object]) -> None:
    assert not is_loaded(tmp_path)
    [entry] = tmp_path.glob("*/*")
    assert [stat.S_IMODE(it.stat().st_mode) for it in (entry.parent, entry)] == [0o700, 0o600]
    spoil(entry)
    assert not is_loaded(tmp_path)
    assert is_loaded(tmp_path)


def test_a_shared_directory_is_not_used(tmp_path: Path, caplog: pytest.LogCaptureFixture) -> None:
    assert not is_loaded(tmp_path)
    next(tmp_path.iterdir()).chmod(0o777)
    assert not is_loaded(tmp_path)
    assert "another user can write there" in caplog.text


def test_a_cache_in_a_root_is_not_used(root: Path, caplog: pytest.LogCaptureFixture) -> None:
    cache = root.parent / "cache"
    (root / "link").symlink_to(cache)
    assert not is_loaded(cache, root)
    assert is_loaded(cache, root)
    assert not is_loaded(cache, root.parent)
    assert not is_loaded(root / "link", root)
    assert "which is in the root" in caplog.text


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path: Path) -> None:
    (tmp_path / "file").touch()
    assert not is_loaded(tmp_path / "file")
