"""A real ConnectOnion agent, and the requests that its model receives."""

import base64
import json
from pathlib import Path
from unittest.mock import Mock

import pytest
from connectonion import Agent
from connectonion.core.llm import AnthropicLLM, OpenAICompatibleLLM
from connectonion.useful_plugins.auto_compact import _format_messages_for_summary

from drawings import colours_in, data_url, plain, seen, seen_in
from scripted_model import Call, ScriptedModel
from view_image import Limits, Sandbox
from view_image.connectonion import image_result_formatter, make_image_result_formatter

RESULTS = {
    "two": {"before": data_url(plain("red")), "after": data_url(plain("green")), "status": "kept"},
    "bare": base64.b64encode(plain("blue", (5000, 2500))).decode(),
    "saved": "Screenshot saved to: red.png",
    "missing": "Screenshot saved to: missing.png",
    "outside": "Screenshot saved to: ../secret.png",
    "listing": "red.png\nblue.jpg",
    "empty": "",
}


def browse(what: str) -> object:
    """Stands for any tool that may return images."""
    return RESULTS[what]


def calls(*names: str) -> list[Call]:
    return [(f"call_{index}", "browse", {"what": name}) for index, name in enumerate(names)]


@pytest.fixture(autouse=True)
def surroundings(root: Path, model: ScriptedModel, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(root)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)


def agent_for(model: ScriptedModel, name: str, plugin: list = image_result_formatter) -> Agent:
    client, _, name = name.partition(":")
    if client == "anthropic":
        llm = AnthropicLLM("none", name)
    else:
        llm = OpenAICompatibleLLM(name, model.url)
    return Agent("agent", llm, [browse], plugins=[plugin], quiet=True, log=False)


def test_parallel_calls_a_bad_path_and_a_second_turn(model: ScriptedModel) -> None:
    names = ["two", "missing", "bare", "outside", "listing", "empty"]
    model.turns = [calls(*names), [], calls("saved")]
    agent = agent_for(model, "openai:gpt-5.4")
    assert agent.input("Look.") == agent.input("Again.") == "done"
    _, second, _, fourth = (request["messages"] for request in model.requests)

    assert [message["role"] for message in second[2:]] == ["assistant", *["tool"] * 6, "user"]
    assert seen_in(second[-1]) == [("red", 64, 48), ("green", 64, 48), ("blue", 2048, 1024)]
    texts = dict(zip(names, (message["content"] for message in second[3:9]), strict=True))
    assert "'status': 'kept'" in texts["two"]
    assert "iVBOR" not in json.dumps([texts, agent.current_session["trace"]])
    for name in ("missing", "outside", "listing", "empty"):
        assert texts[name] == RESULTS[name]

    assert fourth[: len(second)] == second
    assert colours_in(fourth[len(second) :]) == ["red"]


@pytest.mark.parametrize("name", ["claude-sonnet-4-5", "a-compatible-server"])
def test_the_anthropic_client_gets_pictures_in_the_results(model: ScriptedModel, name: str) -> None:
    model.turns = [calls("two", "missing", "bare"), [], calls("saved")]
    agent = agent_for(model, f"anthropic:{name}")
    agent.input("Look.")
    agent.input("Again.")
    _, second, _, fourth = (request["messages"] for request in model.requests)

    assert [message["role"] for message in second] == ["user", "assistant", "user"]
    assert [(it["tool_use_id"], colours_in(it)) for it in second[-1]["content"]] == [
        ("call_0", ["red", "green"]),
        ("call_1", []),
        ("call_2", ["blue"]),
    ]
    assert second[-1]["content"][1]["content"] == RESULTS["missing"]
    assert fourth[:3] == second
    assert colours_in(fourth[3:]) == ["red"]


@pytest.mark.parametrize("client", ["openai", "anthropic"])
def test_a_long_run_stays_within_the_limit_on_images(model: ScriptedModel, client: str) -> None:
    model.turns = [*[calls("two", "two")] * 7, calls("bare")]
    agent_for(model, f"{client}:unknown-model").input("Look.")
    assert max(len(seen_in(request)) for request in model.requests) == 20
    assert colours_in(model.requests[-1])[-3:] == ["red", "green", "blue"]


def test_a_model_that_cannot_see_gets_no_base64(model: ScriptedModel) -> None:
    model.turns = [calls("two")]
    agent_for(model, "openai:any", make_image_result_formatter(profile="text-only")).input("Look.")
    assert "iVBOR" not in json.dumps(model.requests[1])
    assert "'status': 'kept'" in model.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize("client", ["openai", "anthropic"])
def test_a_summary_of_the_history_holds_no_base64(model: ScriptedModel, client: str) -> None:
    model.turns = [calls("two")]
    agent = agent_for(model, f"{client}:any")
    agent.input("Look.")
    assert colours_in(agent.current_session["messages"]) == ["red", "green"]
    assert "iVBOR" not in _format_messages_for_summary(agent.current_session["messages"])


def test_a_result_that_cannot_be_formatted_does_not_end_the_run(
    model: ScriptedModel, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setitem(RESULTS, "huge", data_url(plain("red")) + " word" * (1 << 20))
    model.turns = [calls("huge")]
    cramped = Sandbox(limits=Limits(memory_bytes=4 << 20))
    agent = agent_for(model, "openai:gpt-5.4", make_image_result_formatter(cramped))
    agent.logger.print = Mock()
    assert agent.input("Look.") == "done"
    assert "Images were not formatted" in str(agent.logger.print.mock_calls)


def test_the_front_end_sees_each_picture_once(model: ScriptedModel) -> None:
    model.turns = [calls("two"), calls("listing")]
    agent = agent_for(model, "openai:gpt-5.4")
    agent.io = Mock(spec=["send", "send_image", "receive_all"], **{"receive_all.return_value": []})
    agent.input("Look.")
    agent.execute_tool("browse", {"what": "listing"})
    assert [seen(it.args[0])[0] for it in agent.io.send_image.mock_calls] == ["red", "green"]
