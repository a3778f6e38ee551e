"""The one way by which work reaches the components, under a sandbox's limits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import pybase64
from blake3 import blake3

from . import _validate
from ._engine import Engine
from ._errors import ConversationError, StoppedError, ViewError
from ._files.directories import Directories
from ._files.remote import Remote
from ._files.search import File, Search, refusal
from ._result_cache import ResultCache
from ._types import Limits, Options, Region
from ._wasm.program import Program, Ticket
from ._wasm.values import Case, Record, Utf8

T = TypeVar("T")


class Base64(NamedTuple):
    """An image as a request holds it. The text is whole UTF-8."""

    text: memoryview


class Viewed(NamedTuple):
    view: Record
    digest: str | None


@dataclass(frozen=True, eq=False)
class Jobs:
    engine: Engine
    files: Directories | Remote
    roots: tuple[str, ...]
    bearings: Record
    profile: str | None
    limits: Limits

    def guest_options(self, options: Options) -> Record:
        region = options.get("region")
        if region is not None and len(region) != len(Region._fields):
            raise ValueError(f"region must be (x, y, width, height), not {region!r}")
        return {
            **options,
            "profile": options.get("profile") or self.profile,
            "region": region if region is None else Region(*region)._asdict(),
            "budget": {key: options.get(f"max_{key}") for key in ("pictures", "tokens", "bytes")},
            # In wasmtime-py a denied allocation looks like a crash, so the decoders refuse first.
            "limits": vars(self.limits),
        }

    async def schedule(self, work: Callable[[Ticket], T]) -> T:
        return await self.engine._core().scheduler.run(self, self.limits, work)

    async def converse(self, function: str, *arguments: object) -> Any:  # noqa: ANN401
        program = await self.engine._core().program("conversation")
        try:
            side, value = await self.schedule(
                lambda ticket: program.call(ticket, "conversation", function, *arguments)
            )
        except StoppedError as error:
            raise ConversationError(f"the conversation could not be processed: {error}") from None
        if side == "err":
            raise ConversationError(value)
        return value

    async def view(
        self, origin: str | File | Base64, options: Record, wants_digest: bool = False
    ) -> Viewed:
        """Shows the image that a path names, or that is given."""
        try:
            return await self._view(origin, options, wants_digest)
        except StoppedError as error:
            name = origin if isinstance(origin, str) else getattr(origin, "name", None)
            raise error.about(name) from None

    async def _view(
        self, origin: str | File | Base64, options: Record, wants_digest: bool
    ) -> Viewed:
        core = self.engine._core()
        search = None
        if isinstance(origin, str):
            rules = await core.program("files")
            search = Search(rules, origin, self.roots, {**options, **self.bearings})
            if not isinstance(self.files, Directories):
                origin = await search.remotely(self.files, self.schedule, self.limits.timeout)

        def show(decoders: Program, ticket: Ticket) -> Viewed:
            # A local file is read only when its turn has come, so waiting calls hold no bytes.
            image = origin
            if isinstance(image, str):
                assert search and isinstance(self.files, Directories)
                image = search.locally(self.files, ticket)
            return _show(decoders, core.results, ticket, image, options, wants_digest)

        common = await core.program("images")
        try:
            return await self.schedule(lambda ticket: show(common, ticket))
        except ViewError as error:
            if error.kind != "needs-full-decoders":
                raise
        full = await core.program("images-full")
        return await self.schedule(lambda ticket: show(full, ticket))


def _show(
    decoders: Program,
    cache: ResultCache,
    ticket: Ticket,
    image: File | Base64,
    options: Record,
    wants_digest: bool,
) -> Viewed:
    is_file = isinstance(image, File)
    name, content = (image.name, image.content) if isinstance(image, File) else (None, image.text)

    def decode() -> Case:
        # wasmtime's C API takes a list one element at a time, and a string whole.
        text = Utf8(pybase64.b64encode(content) if is_file else bytes(content))
        answer = decoders.call(ticket, "images", "render", name, ("base64", text), options)
        _validate.check(answer, options)
        return answer

    # As in the Rust host, so that either one resolves the other's references.
    digest = blake3(content).hexdigest() if cache.capacity or wants_digest else None
    if cache.capacity:
        key = blake3(ascii((is_file, digest, name, options)).encode()).digest()
        side, value = cache.answer(key, ticket, decode)
    else:
        side, value = decode()
    if side == "err":
        raise refusal(value)
    return Viewed(value, digest if wants_digest else None)
