import asyncio
import base64
import json
import re
from pathlib import Path
from typing import get_args

import pytest
from anthropic.types import TextBlock

from drawings import colours_in, data_url, plain, seen, seen_in
from view_image import ConversationError, Dialect, Sandbox, ToolCall, ToolOutput

CHECKOUT = Path(__file__).parents[3]


@pytest.mark.parametrize("dialect", get_args(Dialect))
def test_a_round_is_answered_in_each_dialect(root: Path, dialect: Dialect) -> None:
    tool = Sandbox(root).tool(dialect)
    calls = [
        ToolCall("a", {"paths": ["red.png", "missing.png", "blue.jpg"]}),
        ToolCall("b", "{not json"),
        ToolOutput("c", "browser", f"é {data_url(plain('green'))} ü"),
    ]
    answer = tool.answer(calls)
    assert answer == asyncio.run(tool.aanswer(calls))
    counts = [(reply.is_error, reply.shown, reply.failed) for reply in answer.replies]
    assert counts == [(False, 2, 1), (True, 0, 0), (False, 1, 0)]
    pictures = [picture.data for reply in answer.replies for picture in reply.pictures]
    assert [seen(data)[0] for data in pictures] == ["red", "blue", "green"]
    sent = json.dumps(answer.messages, default=lambda blob: base64.b64encode(blob).decode())
    assert all(data in sent for data in pictures)
    assert "view_image" in json.dumps(tool.definition)


def test_prepare_fits_images_and_takes_the_objects_of_an_sdk() -> None:
    data = data_url(plain("blue", (9000, 300))).partition(",")[2]
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": data}}
    said = {"role": "assistant", "content": [TextBlock(type="text", text="cut \ud83d")]}
    request = {
        "model": "claude-sonnet-4-5",
        "messages": [{"role": "user", "content": [image]}, said],
    }
    tool = Sandbox().tool("anthropic")
    prepared = tool.prepare(request)
    assert prepared == asyncio.run(tool.aprepare(request))
    assert seen_in(prepared.request) == [("blue", 1568, 52)]
    assert [change.action for change in prepared.report.changes] == ["converted"]
    assert prepared.request["messages"][1]["content"] == [{"type": "text", "text": "cut \ud83d"}]


def test_bedrock_takes_and_gives_bytes_as_boto3_does(root: Path) -> None:
    tool = Sandbox(root, profile="claude-opus-4-7").tool("bedrock")
    image = {"image": {"format": "png", "source": {"bytes": plain("green")}}}
    use = {"toolUseId": "a", "name": tool.name, "input": {"source": {"bytes": "text"}}}
    messages = [
        {"role": "user", "content": [image]},
        {"role": "assistant", "content": [{"toolUse": use}]},
        *tool.answer([ToolCall("a", {"path": "red.png"})]).messages,
    ]
    shown = messages[2]["content"][0]["toolResult"]["content"][1]
    assert shown["image"]["source"]["bytes"].startswith(b"\x89PNG")
    assert tool.prepare({"messages": messages}).request == {"messages": messages}


def test_a_reference_shows_its_file_until_that_changes(root: Path) -> None:
    tool = Sandbox(root).tool("openai-chat", retention="last:2")
    function = {"name": "view_image", "arguments": '{"path": "red.png"}'}
    call = {"role": "assistant", "tool_calls": [{"id": "a", "function": function}]}
    request = {"messages": [call, *tool.answer([ToolCall("a", function["arguments"])]).messages]}
    assert colours_in(request) == []
    assert colours_in(tool.prepare(request).request) == ["red"]
    (root / "red.png").write_bytes(plain("green"))
    assert colours_in(tool.prepare(request).request) == []


def test_fit_gives_the_size_that_a_view_has(root: Path) -> None:
    sandbox = Sandbox(root, profile="claude")
    [picture] = sandbox.view("blue.jpg").pictures
    assert sandbox.tool("anthropic").fit(4000, 3000).canvas == (picture.width, picture.height)


@pytest.mark.parametrize("request_body", ["", "[1", b"\xff{}"])
def test_a_request_that_is_no_json_is_an_error(request_body: str | bytes) -> None:
    with pytest.raises(ConversationError, match=r"JSON|UTF-8"):
        Sandbox().tool("anthropic").prepare(request_body)


def test_the_examples_in_the_manual_run(root: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(root)
    (root / "chart.png").write_bytes(plain("green"))
    manual = (CHECKOUT / "docs/bindings.md").read_text()
    names: dict[str, object] = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert colours_in(names["request"]) == ["green"]
