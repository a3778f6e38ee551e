"""A real Stirrup agent, and the requests that its model receives."""

import asyncio
import json
import os
import shutil
from pathlib import Path
from typing import Any

import pytest
from stirrup import Agent, aggregate_metadata
from stirrup.clients.chat_completions_client import ChatCompletionsClient
from stirrup.tools.code_backends.base import CodeExecToolProvider, OutputSourceRoot
from stirrup.tools.code_backends.local import LocalCodeExecToolProvider

from drawings import colours_in, detailed, encoded, plain, seen_in
from scripted_model import Call, Json, ScriptedModel
from view_image import Limits, Sandbox
from view_image.stirrup import ViewImageToolProvider


class Local(LocalCodeExecToolProvider):
    """Stirrup's own, with some files in it from the start."""

    def __init__(self, files: Path) -> None:
        super().__init__()
        self._files = files

    async def __aenter__(self) -> object:
        tool = await super().__aenter__()
        shutil.copytree(self._files, self.temp_dir, symlinks=True, dirs_exist_ok=True)
        os.mkfifo(self.temp_dir / "pipe.png")
        return tool


class Mounted(Local):
    """Like Docker's, it knows its directory by a second name."""

    def output_source_roots(self) -> tuple[OutputSourceRoot, ...]:
        return OutputSourceRoot(path="/workspace"), *super().output_source_roots()


class BytesOnly(CodeExecToolProvider):
    """Like a remote sandbox, it has no directory on this machine."""

    def __init__(self, files: Path) -> None:
        super().__init__()
        self._files = {f"/home/user/{it.name}": it.read_bytes() for it in files.glob("*.*")}
        self._files["/tmp/elsewhere.png"] = self._files["/both.png"] = plain("green")
        self._files["/home/user/both.png"] = plain("red")

    async def __aenter__(self) -> object:
        return self.get_code_exec_tool()

    async def __aexit__(self, *_: object) -> None:
        pass

    async def read_file_bytes(self, path: str) -> bytes:
        if (content := self._files.get(os.path.join("/home/user", path))) is None:
            raise FileNotFoundError(path)
        return content

    async def _unsupported(self, *_: object) -> None:
        raise AssertionError("only bytes are handed over")

    run_command = write_file_bytes = file_exists = _unsupported
    is_directory = list_files = view_image = _unsupported


class BytesOnlyWithRoot(BytesOnly):
    """Like E2B's, it names its working directory."""

    def output_source_roots(self) -> tuple[OutputSourceRoot, ...]:
        return (OutputSourceRoot(path="/home/user"),)


def run(model: ScriptedModel, tools: list[Any], *turns: list[Call], **options: object) -> Json:
    """Returns the run's metadata."""
    model.turns = [*turns, [("end", "finish", {"reason": "done", "paths": []})]]
    client = ChatCompletionsClient(
        "gpt-5.4", base_url=f"{model.url}/v1", api_key="none", context_window_tokens=1_000_000
    )

    async def session() -> Json:
        async with Agent(client, "agent", tools=tools, **options).session() as agent:
            return (await agent.run("Look."))[2]

    return asyncio.run(session())


def results(request: Json) -> dict[str, str]:
    messages = (message for message in request["messages"] if message["role"] == "tool")
    return {it["tool_call_id"]: "\n".join(p["text"] for p in it["content"]) for it in messages}


def view(model: ScriptedModel, environment: CodeExecToolProvider, path: str) -> tuple[list, str]:
    run(model, [environment, ViewImageToolProvider()], [("a", "view_image", {"path": path})])
    return colours_in(model.requests[-1]), results(model.requests[-1])["a"]


@pytest.mark.parametrize("environment", [Local, BytesOnly, BytesOnlyWithRoot])
def test_parallel_calls_a_bad_path_and_a_second_turn(
    model: ScriptedModel, root: Path, environment: type
) -> None:
    frames = {"save_all": True, "append_images": [detailed(80, 50)]}
    (root / "pages.tiff").write_bytes(encoded(detailed(90, 60), "TIFF", **frames))
    zoom = {"path": "blue.jpg", "region": {"x": 0, "y": 0, "width": 1800, "height": 900}}
    metadata = run(
        model,
        [ViewImageToolProvider(), environment(root)],
        [
            ("a", "view_image", {"paths": ["red.png", "missing.png", "blue.jpg"]}),
            ("b", "view_image", {"path": "gone.png"}),
            ("c", "view_image", {"path": "red.png"}),
        ],
        [("d", "view_image", zoom), ("e", "view_image", {"path": "pages.tiff", "page": 2})],
    )
    first, second, third = model.requests

    sandbox = Sandbox(root)
    assert sandbox.tool("openai-chat").definition in first["tools"]

    roles = [message["role"] for message in second["messages"]]
    assert roles[2:] == ["assistant", "tool", "tool", "tool", "user", "user", "user"]
    assert colours_in(second) == ["red", "blue", "red"]
    blue = sandbox.view("blue.jpg")
    assert blue.pictures[0].data_url in json.dumps(second)
    assert blue.text in results(second)["a"]
    assert '"missing.png": no such file' in results(second)["a"]
    assert '"gone.png": no such file' in results(second)["b"]

    assert third["messages"][: len(second["messages"])] == second["messages"]
    assert [size for _, *size in seen_in(third)[3:]] == [[1800, 900], [80, 50]]
    assert aggregate_metadata(metadata)["view_image"]["num_uses"] == 5


def test_pictures_can_stay_in_the_result(model: ScriptedModel, root: Path) -> None:
    environment = Local(root)
    provider = ViewImageToolProvider(environment, name="look", description="Looks.")
    calls = [("a", "look", {"path": "red.png"})]
    run(model, [environment, provider], calls, text_only_tool_responses=False)
    described = {it["function"]["name"]: it["function"] for it in model.requests[0]["tools"]}
    assert described["look"]["description"] == "Looks."
    assert colours_in(model.requests[1]["messages"][-1]) == ["red"]
    assert model.requests[1]["messages"][-1]["role"] == "tool"


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("../secret.png", "outside"),
        ("{root}/red.png", "outside"),
        ("out.png", "outside"),
        ("pipe.png", "a pipe"),
        (".", "directory"),
        ("rad.png", '"red.png"'),
        ("notes.txt", "not an image"),
    ],
)
def test_a_bad_path_is_told_to_the_model(
    model: ScriptedModel, root: Path, path: str, words: str
) -> None:
    (root / "out.png").symlink_to(root.parent / "secret.png")
    (root / "notes.txt").write_text("a password")
    colours, text = view(model, Local(root), path.format(root=root))
    assert colours == []
    assert words in text
    assert "password" not in text


@pytest.mark.parametrize(
    ("environment", "path", "colours"),
    [
        (Mounted, "/workspace/red.png", ["red"]),
        *(
            (environment, path, colours)
            for environment in (BytesOnly, BytesOnlyWithRoot)
            for path, colours in {
                "/home/user/red.png": ["red"],
                "/tmp/elsewhere.png": ["green"],
                "both.png": ["red"],
                "../../etc/nothing.png": [],
            }.items()
        ),
    ],
)
def test_a_path_means_what_it_does_in_the_environment(
    model: ScriptedModel, root: Path, environment: type, path: str, colours: list[str]
) -> None:
    assert view(model, environment(root), path)[0] == colours


def test_a_limit_costs_its_call_and_not_the_run(model: ScriptedModel, root: Path) -> None:
    provider = ViewImageToolProvider(limits=Limits(memory_bytes=8 << 20))
    calls = [
        ("a", "view_image", {"path": "a" * (9 << 20)}),
        ("b", "view_image", {"path": "red.png"}),
    ]
    run(model, [Local(root), provider], calls)
    assert "could not be processed" in results(model.requests[1])["a"]
    assert colours_in(model.requests[1]) == ["red"]


def test_it_needs_the_agents_environment(root: Path) -> None:
    with pytest.raises(RuntimeError, match="requires a CodeExecToolProvider"):
        asyncio.run(ViewImageToolProvider().__aenter__())
    with ScriptedModel() as model, pytest.raises(ValueError, match="does not match"):
        run(model, [Local(root), ViewImageToolProvider(Local(root))])
