"""What a tool is given, and what it answers."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import pybase64

from ._types import Fitting, Picture, Size

Json = dict[str, Any]
Dialect = Literal[
    "openai-chat", "openai-responses", "anthropic", "gemini", "bedrock", "ollama", "mcp"
]
# Bedrock's own members on the way to one. A tool's input and JSON result may have any keys.
_HOLDERS_OF_BLOBS = {
    *("messages", "system", "content", "toolResult", "guardContent", "reasoningContent"),
    *("image", "document", "video", "audio", "source"),
}


class ToolSettings(Fitting, total=False):
    """The keyword arguments of `Sandbox.tool`. The budgets are for a whole call."""

    name: str | None
    """Default: `view_image`."""
    description: str | None
    """Replaces the description that the model reads."""
    max_paths: int | None
    """The most paths shown by one call. Default: 8."""
    retention: str | None
    """How long images from tools stay in requests: `keep` (default), `last:N` or `next-call`."""
    lifting: bool | None
    """Whether images in other tools' text become pictures. Default: True."""
    lifting_exempt: Sequence[str] | None
    """The tools whose text is left as it is."""


@dataclass(frozen=True)
class ToolCall:
    """A call of this tool."""

    id: str
    arguments: str | Mapping[str, Any]
    """The JSON that the model wrote, parsed or not."""


@dataclass(frozen=True)
class ToolOutput:
    """What another tool returned. Images in its text become pictures."""

    id: str
    name: str
    text: str
    is_error: bool = False


@dataclass(frozen=True)
class Reply:
    """The result of one tool call, in no dialect."""

    is_error: bool
    """Nothing that was asked for could be shown, or the other tool failed."""
    parts: tuple[str | Picture, ...]
    """In reading order. The text before a picture labels it."""
    shown: int
    """How many images were shown."""
    failed: int
    """How many were asked for and not shown."""

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return tuple(part for part in self.parts if isinstance(part, Picture))


@dataclass(frozen=True)
class Answer:
    """The results of a round of tool calls."""

    messages: list[Json] = field(repr=False)
    """What to append to the history, in the tool's dialect. For MCP, a result for each call."""
    replies: tuple[Reply, ...]
    """The same in no dialect: one for each call."""


@dataclass(frozen=True)
class Change:
    """One thing that the guard did."""

    place: str
    """Such as `messages[3]`."""
    action: str
    """A case of the WIT's `action`, such as `converted`."""
    reason: str


@dataclass(frozen=True)
class Report:
    """What the guard changed, and what the request now holds."""

    profile: str
    changes: tuple[Change, ...]
    images: int
    image_tokens: int


@dataclass(frozen=True)
class Prepared:
    """A request that the provider accepts."""

    body: str = field(repr=False)
    """Its JSON."""
    report: Report
    dialect: Dialect

    @cached_property
    def request(self) -> Json:
        """The body, parsed, as the keyword arguments of a provider's SDK."""
        request: Json = parsed(self.body, self.dialect)
        return request


@dataclass(frozen=True)
class Fitted:
    """The size at which a whole image is shown as one picture."""

    canvas: Size
    """The picture's size, padding included."""
    content: Size
    """The size at which the source is drawn, from the top left corner."""
    tokens: int


def parsed(text: str, dialect: Dialect) -> Any:  # noqa: ANN401
    """A request or its messages, as the provider's SDK takes them."""
    value = json.loads(text)
    if dialect == "bedrock":
        _decode_blobs(value)
    return value


def _decode_blobs(value: object) -> None:
    """boto3 takes bytes where the wire has base64, and would encode a string again."""
    if isinstance(value, list):
        for item in value:
            _decode_blobs(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in ("bytes", "redactedContent") and isinstance(item, str):
                value[key] = pybase64.b64decode(item)
            elif key in _HOLDERS_OF_BLOBS:
                _decode_blobs(item)
