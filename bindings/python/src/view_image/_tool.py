"""The tool as an agent uses it: its definition, its answers, and the guard on requests."""

import asyncio
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pybase64

from ._conversation import (
    Answer,
    Change,
    Dialect,
    Fitted,
    Json,
    Prepared,
    Reply,
    Report,
    ToolCall,
    ToolOutput,
    ToolSettings,
    parsed,
)
from ._errors import ConversationError, ViewError
from ._jobs import Base64, Jobs
from ._schedule.threads import block_on, in_thread, wait_for
from ._types import Fitting, Size, picture_from
from ._wasm.values import Case, Record, Utf8

Request = Mapping[str, Any] | str | bytes

# A job that waits for its turn may already hold a remote file.
_MAX_STARTED = 8


class Tool:
    """The tool, for one sandbox and one dialect. `Sandbox.tool` makes it, and it keeps no state.

    Each method has an async twin whose name starts with `a`.
    """

    name: str
    description: str
    schema: Json
    """The JSON Schema of its arguments."""
    definition: Json
    """An element for the request's list of tools."""
    guidance: str
    """Advice for the system prompt."""

    def __init__(self, jobs: Jobs, settings: Record, described: Record) -> None:
        self._jobs = jobs
        self._settings = settings
        self.name = described["name"]
        self.description = described["description"]
        self.schema = json.loads(described["schema"])
        self.definition = json.loads(described["json"])
        self.guidance = described["guidance"]

    @classmethod
    async def _define(cls, jobs: Jobs, dialect: Dialect, settings: ToolSettings) -> "Tool":
        fitting: Any = {key: settings.get(key) for key in Fitting.__optional_keys__}
        exempt = settings.get("lifting_exempt") or ()
        for_guest = {
            **settings,
            "dialect": dialect,
            "options": jobs.guest_options(fitting),
            "retention": _retention(settings.get("retention") or "keep"),
            "lifting_exempt": [exempt] if isinstance(exempt, str) else list(exempt),
        }
        return cls(jobs, for_guest, await jobs.converse("define", for_guest))

    def answer(self, calls: Iterable[ToolCall | ToolOutput]) -> Answer:
        """Answers all the tool calls of one turn of the model. Their images are viewed in parallel.

        Pass the other tools' results too: most providers want a round's results side by side.
        Wrong arguments, and images that cannot be shown, are replies and not exceptions.
        """
        return block_on(self._answer([self._for_guest(call) for call in calls]))

    async def aanswer(self, calls: Iterable[ToolCall | ToolOutput]) -> Answer:
        """`answer`, without blocking."""
        return await wait_for(self._answer([self._for_guest(call) for call in calls]))

    def prepare(
        self, request: Request, *, repair: bool = False, image_tokens: int | None = None
    ) -> Prepared:
        """Makes a request's body, parsed or not, one that the provider accepts.

        Call it on every request, and keep the history as it was: then the output for earlier turns
        stays the same, and so prompt caches and signed reasoning hold.

        Args:
            request: In the tool's dialect. Pydantic models in it, as SDKs return them, are dumped.
            repair: The history was sent unguarded. Keep the result as the history from then on.
            image_tokens: The most that the request's images may cost together.

        Raises:
            ConversationError: It is not JSON in that dialect. A bad image is no error.
        """
        return block_on(self._prepare(request, repair, image_tokens))

    async def aprepare(
        self, request: Request, *, repair: bool = False, image_tokens: int | None = None
    ) -> Prepared:
        """`prepare`, without blocking."""
        return await wait_for(self._prepare(request, repair, image_tokens))

    def fit(self, width: int, height: int) -> Fitted:
        """The size at which such an image is shown, as for a computer-use tool's display."""
        return block_on(self._fit(Size(width, height)))

    async def afit(self, width: int, height: int) -> Fitted:
        """`fit`, without blocking."""
        return await wait_for(self._fit(Size(width, height)))

    def _for_guest(self, call: ToolCall | ToolOutput) -> Record:
        if isinstance(call, ToolOutput):
            state = "failed" if call.is_error else "output"
            return {"id": call.id or "", "name": call.name, "state": (state, call.text)}
        arguments = call.arguments if isinstance(call.arguments, str) else _dump(call.arguments)
        return {"id": call.id or "", "name": self.name, "state": ("arguments", arguments)}

    async def _fit(self, source: Size) -> Fitted:
        fitted = await self._jobs.converse("fit", self._settings, source._asdict())
        return Fitted(Size(**fitted["canvas"]), Size(**fitted["content"]), fitted["tokens"])

    async def _answer(self, calls: list[Record]) -> Answer:
        jobs = await self._jobs.converse("plan-round", self._settings, calls)
        wants_digests = self._settings["retention"][0] != "keep"
        outcomes, materials = await self._run(jobs, b"", wants_digests)
        answer = await self._jobs.converse("answer-round", self._settings, calls, outcomes)
        return await in_thread(
            lambda: Answer(
                parsed(materials.join(answer["messages"]), self._settings["dialect"]),
                tuple(materials.reply(reply) for reply in answer["replies"]),
            )
        )

    async def _prepare(self, request: Request, repair: bool, image_tokens: int | None) -> Prepared:
        guard = {"repair": repair, "image_tokens": image_tokens, "reads_files": self._jobs.roots}
        text = await in_thread(lambda: _encode(request))
        given = self._settings, guard, text
        jobs = await self._jobs.converse("plan-request", *given)
        outcomes, materials = await self._run(jobs, text.data, wants_digests=False)
        prepared = await self._jobs.converse("prepare-request", *given, outcomes)
        report = prepared["report"]
        report["changes"] = tuple(Change(**change) for change in report["changes"])
        body = await in_thread(lambda: materials.join(prepared["body"]))
        return Prepared(body, Report(**report), self._settings["dialect"])

    async def _run(
        self, jobs: list[Record], request: bytes, wants_digests: bool
    ) -> tuple[list[Case], "_Materials"]:
        materials = _Materials(memoryview(request), [[] for _ in jobs])
        started = asyncio.Semaphore(_MAX_STARTED)
        limit, held = self._jobs.limits.memory_bytes, 0

        async def run(job: Record, data: list[str]) -> Case:
            nonlocal held
            kind, origin = job["origin"]
            if kind != "path":
                origin = Base64(memoryview(materials.encoded(job["origin"])))
            wants_digest = wants_digests or job["digest"] is not None
            try:
                async with started:
                    view, digest = await self._jobs.view(origin, job["options"], wants_digest)
            except ViewError as error:
                return "err", {"kind": error.kind, "message": str(error)}
            data += (picture["data"] for picture in view["pictures"])
            # A small file can make a large picture, and a request can hold any number of them.
            held += sum(map(len, data))
            if held > limit:
                raise ConversationError(f"the pictures take more than the limit of {limit} bytes")
            view = {**view, "pictures": [{**picture, "data": ""} for picture in view["pictures"]]}
            return "ok", {"view": view, "lengths": list(map(len, data)), "digest": digest}

        tasks = [asyncio.create_task(it) for it in map(run, jobs, materials.data)]
        try:
            return await asyncio.gather(*tasks), materials
        finally:
            for task in tasks:
                task.cancel()


@dataclass(frozen=True)
class _Materials:
    """The request and the pictures stay here, and the component says how to join them."""

    request: memoryview
    data: list[list[str]]
    """By job, then by picture."""

    def encoded(self, piece: Case) -> bytes | memoryview:
        kind, value = piece
        if kind != "span":
            return self.text(piece).encode()
        for edge in value.values():
            if edge < len(self.request) and self.request[edge] & 0xC0 == 0x80:
                raise ConversationError("a span splits a character of the request")
        return self.request[value["start"] : value["end"]]

    def text(self, piece: Case) -> str:
        kind, value = piece
        if kind == "span":
            return str(self.encoded(piece), "utf-8")
        return self.data[value["job"]][value["picture"]] if kind == "data" else str(value)

    def join(self, pieces: list[Case]) -> str:
        return "".join(map(self.text, pieces))

    def reply(self, reply: Record) -> Reply:
        parts = tuple(
            part if kind == "text" else picture_from(part["picture"], self.text(part["data"]))
            for kind, part in reply["parts"]
        )
        return Reply(reply["is_error"], parts, reply["shown"], reply["failed"])


def _retention(text: str) -> Case:
    if text in ("keep", "next-call"):
        return text, None
    if last := re.fullmatch(r"last:([0-9]+)", text):
        return "last", int(last[1])
    raise ValueError(f"retention must be keep, last:N or next-call, not {text!r}")


def _encode(request: Request) -> Utf8:
    if isinstance(request, bytes | bytearray):
        try:
            request = request.decode()
        except UnicodeDecodeError as error:
            raise ConversationError(f"the request is not UTF-8: {error}") from None
    text = request if isinstance(request, str) else _dump(request)
    # A lone surrogate becomes the escape that JSON has for it.
    return Utf8(text.encode(errors="backslashreplace"))


def _dump(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    # As the SDKs of Bedrock and Ollama take an image.
    if isinstance(value, bytes | bytearray):
        return pybase64.b64encode_as_string(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True)
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")
