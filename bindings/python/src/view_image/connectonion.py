"""For ConnectOnion: import `image_result_formatter` from here in place of its `useful_plugins`."""

import json
from collections.abc import Callable
from typing import Any

from connectonion.core.agent import Agent
from connectonion.core.events import after_tools
from connectonion.core.llm import AnthropicLLM
from rich.markup import escape

from ._conversation import Dialect, Json, Reply, ToolOutput
from ._errors import ConversationError
from ._sandbox import Sandbox
from ._tool import Tool

__all__ = ["image_result_formatter", "make_image_result_formatter"]

Plugin = list[Callable[[Agent], None]]


def make_image_result_formatter(
    sandbox: Sandbox | None = None, *, profile: str | None = None
) -> Plugin:
    """A plugin that turns the images in tools' results into pictures that the model sees.

    Args:
        sandbox: Where the file in a `saved to: PATH` result may be. Default: the working directory.
        profile: Default: the sandbox's, else that of the agent's model.
    """

    def format_image_results(agent: Agent) -> None:
        files = sandbox or Sandbox(".")
        try:
            _format(agent, files, profile or files.profile or agent.llm.model)
        except ConversationError as error:
            # Raising would end the run.
            agent.logger.print(f"[yellow]Images were not formatted: {escape(str(error))}[/yellow]")

    return [after_tools(format_image_results)]


image_result_formatter = make_image_result_formatter()


def _format(agent: Any, sandbox: Sandbox, profile: str) -> None:  # noqa: ANN401 - it is untyped
    messages: list[Json] = agent.current_session["messages"]
    end, results = _last_round(messages, agent.current_session["trace"])
    is_anthropic = isinstance(agent.llm, AnthropicLLM)
    dialect: Dialect = "anthropic" if is_anthropic else "openai-chat"
    if is_anthropic:
        profile = _with_pictures_in_results(sandbox, profile)
    # The results of the tool's namesake are never lifted, and an agent may have a `view_image`.
    answer = sandbox.tool(dialect, name="image_result_formatter", profile=profile).answer(
        ToolOutput(message["tool_call_id"], entry["name"], message["content"])
        for message, entry in results
    )
    written = answer.messages
    if is_anthropic:
        written = [block for message in written for block in message["content"]]
    for (message, entry), reply, result in zip(results, answer.replies, written, strict=False):
        if reply.text != message["content"] and message["content"].strip():
            message["content"] = result["content"]
            _announce(agent, entry, reply)
    if any(reply.pictures for reply in answer.replies):
        messages[end:end] = written[len(results) :]
        guard = sandbox.tool(dialect, profile=profile, lifting=False)
        _keep_within_limits(guard, agent.llm, messages)
        _abridge_reprs(messages)


def _with_pictures_in_results(sandbox: Sandbox, profile: str) -> str:
    """`AnthropicLLM` drops the images in a user's message, and passes a result's content on."""
    if profile.lstrip().startswith("{"):
        fields = json.loads(profile)
    else:
        empty = sandbox.tool("anthropic", profile=profile).prepare({"messages": []})
        fields = {"extends": empty.report.profile}
    return json.dumps({**fields, "nests_in": ["anthropic"]})


def _last_round(messages: list[Json], trace: list[Json]) -> tuple[int, list[tuple[Json, Json]]]:
    """Where the last tool results end, and those that succeeded, each with its trace entry."""
    end = len(messages)
    # Another plugin may already have added a message.
    while end and messages[end - 1].get("role") != "tool":
        end -= 1
    # Some models use the same ids in every turn, or for every call, so both go from the end.
    entries = (entry for entry in reversed(trace) if entry.get("type") == "tool_result")
    results = []
    for message in reversed(messages[:end]):
        if message.get("role") != "tool":
            break
        entry = next((it for it in entries if it.get("tool_id") == message["tool_call_id"]), {})
        if entry.get("status") == "success" and isinstance(message["content"], str):
            results.append((message, entry))
    return end, results[::-1]


def _keep_within_limits(guard: Tool, llm: Any, messages: list[Json]) -> None:  # noqa: ANN401
    """Turns the oldest pictures into notes once a request would hold too many."""
    is_anthropic = isinstance(llm, AnthropicLLM)
    sent = llm._convert_messages(messages)[0] if is_anthropic else messages
    prepared = guard.prepare({"model": llm.model, "messages": sent})
    if not any(change.action == "removed" for change in prepared.report.changes):
        return
    if not is_anthropic:
        messages[:] = prepared.request["messages"]
        return
    blocks = (
        block
        for message in prepared.request["messages"]
        if isinstance(message["content"], list)
        for block in message["content"]
        if block["type"] == "tool_result"
    )
    results = (message for message in messages if message["role"] == "tool")
    for message, block in zip(results, blocks, strict=True):
        message["content"] = block["content"]


def _announce(agent: Any, entry: Json, reply: Reply) -> None:  # noqa: ANN401
    entry["result"] = reply.text
    if agent.io:
        for picture in reply.pictures:
            agent.io.send_image(picture.data_url)
    agent.logger.print(f"[dim]Formatted the images from {escape(entry['name'])}[/dim]")


class _Payload(str):
    """`auto_compact` puts the repr of a message in a prompt, which base64 would overflow."""

    def __repr__(self) -> str:
        return "'<image>'"


def _abridge_reprs(messages: list[Json]) -> None:
    for message in messages:
        for block in message["content"] if isinstance(message.get("content"), list) else ():
            for holder, key in (("image_url", "url"), ("source", "data")):
                if isinstance(block.get(holder), dict) and type(block[holder].get(key)) is str:
                    block[holder][key] = _Payload(block[holder][key])
