"""For Stirrup: import `ViewImageToolProvider` from here in place of `stirrup.tools`."""

import asyncio
import contextlib
import copy
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

import pybase64
from pydantic import BaseModel
from stirrup import tools
from stirrup.core.agent import _SESSION_STATE
from stirrup.core.models import ImageContentBlock, Tool, ToolResult, ToolUseCountMetadata
from stirrup.tools.code_backends.base import CodeExecToolProvider

from ._conversation import Reply, ToolCall
from ._engine import Engine
from ._errors import ConversationError
from ._files.directories import Directories
from ._files.remote import Entry, LeadsToError
from ._sandbox import Sandbox
from ._tool import Tool as ImageTool
from ._types import Limits

__all__ = ["ViewImageParams", "ViewImageToolProvider"]


class ViewImageParams(BaseModel, extra="allow"):
    """Takes anything, since the tool reads arguments as models really send them."""

    path: Any = None
    paths: Any = None
    region: Any = None
    page: Any = None
    detail: Any = None


class ViewImageToolProvider(tools.ViewImageToolProvider):
    """Gives an agent a tool that shows the images in its execution environment.

    Args:
        exec_env: Default: the agent's, wherever that is in its list of tools.
        name: The name by which the model calls the tool.
        description: Replaces the description that the model reads.
        profile: A profile name or the model's id. Default: `portable`.
        limits: Bounds on each image.
        engine: Default: the shared one.
    """

    def __init__(
        self,
        exec_env: CodeExecToolProvider | None = None,
        *,
        name: str = "view_image",
        description: str | None = None,
        profile: str | None = None,
        limits: Limits | None = None,
        engine: Engine | None = None,
    ) -> None:
        super().__init__(exec_env, name=name, description=description)
        self._profile = profile
        self._limits = limits
        self._engine = engine

    async def __aenter__(self) -> Tool[Any, ToolUseCountMetadata]:
        # Stirrup raises its own errors for no environment, or for another than the agent's.
        await super().__aenter__()
        environment = self._exec_env or _SESSION_STATE.get().exec_env
        assert environment is not None

        async def open_tool() -> ImageTool:
            files = _Files(environment)
            sandbox = Sandbox(*files.roots, remote=files, limits=self._limits, engine=self._engine)
            return await sandbox.atool(
                "openai-chat",
                name=self._name,
                description=self._description or None,
                profile=self._profile,
            )

        described = await open_tool()

        class Params(ViewImageParams):
            @classmethod
            def model_json_schema(cls, *_: object, **__: object) -> dict[str, Any]:
                return copy.deepcopy(described.schema)

        async def execute(params: BaseModel) -> ToolResult[ToolUseCountMetadata]:
            # An environment may be started, or started again, after this provider.
            try:
                tool = await open_tool()
                answer = await tool.aanswer([ToolCall("call", params.model_dump_json())])
            except ConversationError as error:
                # The settings were checked above, so a limit was passed. Raising would end the run.
                return _result(Reply(is_error=True, parts=(str(error),), shown=0, failed=0))
            return _result(answer.replies[0])

        return Tool[Any, ToolUseCountMetadata](
            name=described.name,
            description=described.description,
            parameters=Params,
            executor=execute,
        )


class _Picture(ImageContentBlock, frozen=True):
    """Goes to the model as it is. The base class would decode it, and send a PNG of 1 megapixel."""

    def _probe(self) -> None:
        pass

    def to_base64_url(self, max_pixels: int | None = None) -> str:
        return f"data:{self.mime_type};base64,{pybase64.b64encode_as_string(self.data)}"


def _result(reply: Reply) -> ToolResult[ToolUseCountMetadata]:
    parts = [it if isinstance(it, str) else _Picture(data=it.to_bytes()) for it in reply.parts]
    return ToolResult(
        content=[*parts] if reply.pictures else reply.text,
        success=not reply.is_error,
        metadata=ToolUseCountMetadata(),
    )


class _Files:
    """An execution environment as a `Remote`. Only it hands over bytes, and it confines itself."""

    def __init__(self, environment: CodeExecToolProvider) -> None:
        self._environment = environment
        self._on_host: Directories | None = None
        names = [root.path for root in environment.output_source_roots()]
        if (directory := environment.temp_dir) is None:
            self.roots = [*(names or ["."]), "/"]
        else:
            names += [str(directory.absolute()), str(directory.resolve())]
            self.roots = [name for name in dict.fromkeys(names) if name.startswith("/")]
            self._on_host = Directories((), dict.fromkeys(self.roots, directory))

    async def read(self, path: str, max_bytes: int) -> bytes:
        if self._on_host:
            # The environment would wait on a FIFO for ever, and read a file of any size.
            with contextlib.suppress(FileNotFoundError):
                await asyncio.to_thread(self._on_host.check, path, max_bytes)
        place = PurePosixPath(path)
        if place.is_relative_to(self.roots[0]):
            path = str(place.relative_to(self.roots[0]))
        if "\0" in path:
            # It is above a working directory whose name the environment does not give.
            raise FileNotFoundError(path)
        try:
            return await self._environment.read_file_bytes(path)
        except ValueError:
            # It is out of bounds. With `/` as a root, that can only be told as "nothing there".
            raise (LeadsToError("/") if self._on_host else FileNotFoundError(path)) from None
        except OSError:
            raise
        except Exception:
            if await self._environment.is_directory(path):
                raise IsADirectoryError(path) from None
            raise

    def list(self, path: str) -> Iterable[Entry]:
        # `list_files` walks a whole tree, and on E2B it puts the path in a shell command unquoted.
        if self._on_host is None:
            raise NotImplementedError
        return self._on_host.list(path)
