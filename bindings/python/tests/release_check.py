"""Each way to install views a file, outside the checkout. `make release-check` runs these."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from drawings import plain, seen

CHECKOUT = Path(__file__).parents[3]
# The heavy decoders too.
VIEW = """
import importlib.util, view_image
assert not importlib.util.find_spec("PIL")
sandbox = view_image.Sandbox(".")
svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
assert sandbox.view_bytes(svg).pictures
answer = sandbox.tool("mcp").answer([view_image.ToolCall("a", {"path": "red.png"})])
print(answer.replies[0].pictures[0].data, end="")
"""


@pytest.fixture(autouse=True)
def outside(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("red.png").write_bytes(plain("red"))


def assert_views_once_installed(*requirement: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
    subprocess.run(["venv/bin/pip", "install", "--quiet", *requirement], check=True)
    picture = subprocess.check_output(["venv/bin/python", "-c", VIEW], text=True)
    assert seen(picture) == ("red", 64, 48)


def test_the_pure_wheel_needs_no_compiler() -> None:
    [wheel] = CHECKOUT.glob("dist/view_image-*-any.whl")
    assert_views_once_installed("--only-binary=:all:", wheel)


def test_uvx_starts_the_mcp_server_with_no_rust() -> None:
    [wheel] = (it for it in CHECKOUT.glob("dist/view_image-*.whl") if "-any" not in it.name)
    uvx = CHECKOUT / "target/python/uv/bin/uvx"
    line = [uvx, "--quiet", "--no-cache", "--python", sys.executable, "--from", wheel]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    without_rust = ["env", "PATH=/usr/bin:/bin"]
    with subprocess.Popen([*without_rust, *line, "view-image", "mcp"], **pipes) as server:

        def send(method: str, **message: object) -> None:
            message |= {"jsonrpc": "2.0", "method": method}
            print(json.dumps(message), file=server.stdin, flush=True)

        hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
        send("initialize", id=1, params={**hello, "clientInfo": {"name": "test", "version": "1"}})
        assert "result" in json.loads(server.stdout.readline())
        send("notifications/initialized")
        send("tools/call", id=2, params={"name": "view_image", "arguments": {"path": "red.png"}})
        content = json.loads(server.stdout.readline())["result"]["content"]
    assert [seen(it["data"]) for it in content if it["type"] == "image"] == [("red", 64, 48)]


def test_pip_installs_from_git() -> None:
    assert_views_once_installed(f"git+{CHECKOUT.as_uri()}#subdirectory=bindings/python")
