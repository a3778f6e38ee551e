"""The tests run on the installed wheel, with a home of their own and no network but loopback."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import platformdirs
import pytest

import drawings
from scripted_model import ScriptedModel

# The command's compiled code is there already, after the Rust tests.
os.environ.setdefault("VIEW_IMAGE_CACHE_DIR", platformdirs.user_cache_dir("view-image"))
# Before the frameworks are imported, since they then read keys and settings from these.
os.environ["HOME"] = os.environ["AGENT_CONFIG_PATH"] = tempfile.mkdtemp()
atexit.register(shutil.rmtree, os.environ["HOME"])
os.environ["no_proxy"] = "*"

_contacted: set[tuple[object, ...]] = set()


def _allow_only_loopback(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        address = arguments[:2] if event == "socket.getaddrinfo" else arguments[1]
        host, port = address if isinstance(address, tuple) else (address, 0)
        host = host.decode() if isinstance(host, bytes) else host
        _contacted.add((host, port))
        if host != "127.0.0.1":
            raise PermissionError(f"a test tried to reach {host}")


sys.addaudithook(_allow_only_loopback)


@pytest.fixture
def model() -> Iterator[ScriptedModel]:
    _contacted.clear()
    with ScriptedModel() as model:
        yield model
    assert _contacted == {model.server_address}


@pytest.fixture
def root(tmp_path: Path) -> Path:
    """A directory with a red PNG and a blue JPEG, beside a green PNG that is out of bounds."""
    root = tmp_path / "root"
    root.mkdir()
    (root / "red.png").write_bytes(drawings.plain("red"))
    (root / "blue.jpg").write_bytes(drawings.plain("blue", (4000, 3000), "JPEG"))
    (tmp_path / "secret.png").write_bytes(drawings.plain("green"))
    return root
