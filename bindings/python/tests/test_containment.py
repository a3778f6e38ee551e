"""Deadlines, the memory cap, traps, threads and forks, with the real components."""

import asyncio
import base64
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

from drawings import GREEDY_SVG, SLOW_SVG, data_url, encoded, plain, seen
from view_image import ConversationError, Engine, Limits, Sandbox, ToolCall, ViewError, _validate
from view_image._errors import StoppedError
from view_image._files.directories import Directories

# Against hangs only. The slow drawing takes longer than this.
PATIENCE = 60


@pytest.fixture(autouse=True)
def slow_drawing(root: Path) -> None:
    (root / "slow.svg").write_bytes(SLOW_SVG)
    # So that no test's patience goes into compiling.
    with pytest.raises(ViewError, match="page"):
        Sandbox(root).view("slow.svg", page=2)


def kind_of_refusal(sandbox: Sandbox, path: str) -> str:
    with pytest.raises(ViewError) as raised:
        sandbox.view(path)
    return raised.value.kind


def python(root: Path, code: str, *before: str) -> str:
    start = "import os, view_image\nsandbox = view_image.Sandbox('.')\n"
    line = [*before, sys.executable, "-W", "ignore", "-c", start + code]
    done = subprocess.run(line, cwd=root, capture_output=True, text=True, timeout=5 * PATIENCE)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_late_image_costs_the_others_in_its_call_nothing(root: Path) -> None:
    sandbox = Sandbox(root, limits=Limits(timeout=2), engine=Engine(concurrency=1))
    paths = {"paths": ["slow.svg", "red.png"]}
    [reply] = sandbox.tool("mcp").answer([ToolCall("a", paths)]).replies
    assert (reply.shown, reply.failed) == (1, 1)
    assert '"slow.svg": it took longer than the limit of 2s' in reply.text


def test_a_deadline_stops_its_own_guest_and_no_other(root: Path) -> None:
    engine = Engine(concurrency=2, result_cache_bytes=0)

    async def run() -> None:
        patient = Sandbox(root, limits=Limits(timeout=600), engine=engine)
        running = asyncio.create_task(patient.aview("slow.svg"))
        hasty = Sandbox(root, limits=Limits(timeout=0.3), engine=engine)
        # More than the engine has instances for, should the late ones go on.
        for _ in range(6):
            with pytest.raises(ViewError) as raised:
                await hasty.aview("slow.svg")
            assert raised.value.kind == "timeout"
        assert not running.done()

    asyncio.run(run())


def test_a_long_decode_leaves_the_loop_free_and_stops_when_cancelled(root: Path) -> None:
    sandbox = Sandbox(root, limits=Limits(timeout=600), engine=Engine(concurrency=1))

    async def run() -> None:
        for _ in range(4):
            decoding = asyncio.create_task(sandbox.aview("slow.svg"))
            for _ in range(30):
                await asyncio.sleep(0.01)
            assert decoding.cancel()
            await asyncio.wait_for(sandbox.aview("red.png"), PATIENCE)

    asyncio.run(run())


def test_an_image_past_the_memory_cap_is_refused(root: Path) -> None:
    (root / "long.png").write_bytes(plain("red") + bytes(9 << 20))
    sandbox = Sandbox(root, limits=Limits(memory_bytes=8 << 20))
    assert kind_of_refusal(sandbox, "blue.jpg") == "out-of-memory"
    assert kind_of_refusal(sandbox, "long.png") == "out-of-memory"
    assert seen(sandbox.view("red.png").pictures[0].data)[0] == "red"


def test_a_trap_costs_one_call(root: Path) -> None:
    (root / "greedy.svg").write_bytes(GREEDY_SVG)
    sandbox = Sandbox(root, limits=Limits(memory_bytes=128 << 20), engine=Engine(concurrency=1))
    # More often than the engine has instances for.
    for _ in range(5):
        assert kind_of_refusal(sandbox, "greedy.svg") == "crashed"
        assert seen(sandbox.view("red.png").pictures[0].data)[0] == "red"


def test_the_cap_holds_for_the_conversation_too() -> None:
    tool = Sandbox(limits=Limits(memory_bytes=4 << 20)).tool("openai-chat")
    with pytest.raises(ConversationError, match="could not be processed"):
        tool.prepare({"messages": [{"role": "user", "content": "a"}] * 100_000})
    assert tool.prepare({"messages": []}).request == {"messages": []}


def test_the_pictures_of_one_request_are_capped_together() -> None:
    noise = encoded(Image.effect_noise((400, 400), 90).convert("1"), "BMP")
    image = {"type": "image_url", "image_url": {"url": data_url(noise)}}
    request = {"messages": [{"role": "user", "content": [image] * 200}]}
    tool = Sandbox(limits=Limits(memory_bytes=8 << 20)).tool("openai-chat", profile="openai")
    with pytest.raises(ConversationError, match="the pictures take more than"):
        tool.prepare(request)


def test_a_file_system_that_hangs_holds_up_no_other_sandbox(
    root: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    engine, answering = Engine(concurrency=2), threading.Event()
    stuck = Sandbox(root, limits=Limits(timeout=0.2), engine=engine)
    with monkeypatch.context() as patch:
        patch.setattr(Directories, "read", lambda *_: answering.wait() and b"")
        kinds = [kind_of_refusal(stuck, "red.png")]
        while kinds[-1] == "timeout" and len(kinds) < 12:
            kinds.append(kind_of_refusal(stuck, "red.png"))
    assert kinds[-1] == "stalled"
    assert Sandbox(root, engine=engine).view("red.png").pictures
    answering.set()


def test_threads_share_a_sandbox() -> None:
    sandbox, widths = Sandbox(), range(40, 240)
    with ThreadPoolExecutor(16) as threads:
        views = threads.map(sandbox.view_bytes, [plain("red", (it, 40)) for it in widths])
    assert [seen(view.pictures[0].data)[1] for view in views] == list(widths)


def test_a_forked_child_goes_on_viewing(root: Path) -> None:
    code = """
sandbox.view('red.png')
if os.fork() == 0:
    print(sandbox.view('blue.jpg').source.width, flush=True)
    os._exit(0)
os.wait()
print(sandbox.view('red.png').source.width)
"""
    assert python(root, code) == "4000\n64\n"


def test_the_interpreter_exits_cleanly_during_a_decode(root: Path) -> None:
    code = """
import threading, time
threading.Thread(target=sandbox.view, args=['slow.svg'], daemon=True).start()
time.sleep(1)
"""
    assert python(root, code) == ""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_it_runs_with_few_addresses(root: Path) -> None:
    code = "print(sandbox.view('red.png').source.width)"
    assert python(root, code, "sh", "-c", 'ulimit -v 4000000 && exec "$@"', "-") == "64\n"


def test_viewing_needs_no_pillow(root: Path) -> None:
    code = "import sys; sandbox.view('red.png'); print('PIL' in sys.modules)"
    assert python(root, code) == "False\n"


@pytest.mark.parametrize(
    ("lie", "complaint"),
    [
        ({"label": "\x1b[2J"}, "control character"),
        ({"data": 'AAAA"'}, "base64"),
        ({"data": "AAAA" * 16}, "PNG or JPEG"),
        ({"mime": "text/html"}, "media type"),
        ({"height": 47}, "size"),
        ({"page": 2}, "page"),
        ({"content": {"width": 65, "height": 48}}, "content"),
        ({"region": {"x": 1, "y": 0, "width": 64, "height": 48}}, "region"),
    ],
)
def test_a_decoder_that_lies_is_not_believed(lie: dict[str, object], complaint: str) -> None:
    size, data = {"width": 64, "height": 48}, base64.b64encode(plain("red")).decode()
    picture = {"label": "", "mime": "image/png", "page": 1, "data": data, **size}
    picture |= {"content": size, "region": {"x": 0, "y": 0, **size}}
    view = {"text": "", "source": {"format": "png", "pages": 1, **size}, "unchanged": False}
    _validate.check(("ok", {**view, "pictures": [picture]}), {})
    with pytest.raises(StoppedError, match=complaint):
        _validate.check(("ok", {**view, "pictures": [picture | lie]}), {})


@pytest.mark.parametrize("name", ["memory_bytes", "file_bytes", "pixels"])
def test_a_limit_that_is_no_whole_number_is_refused_by_name(name: str) -> None:
    with pytest.raises(TypeError, match=name):
        Limits(**{name: 1e9})
