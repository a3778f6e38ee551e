"""Lets an agent look at images, with decoders that run in WebAssembly and hold no capability."""

from ._conversation import (
    Answer,
    Change,
    Dialect,
    Fitted,
    Prepared,
    Reply,
    Report,
    ToolCall,
    ToolOutput,
    ToolSettings,
)
from ._engine import Engine
from ._errors import ConversationError, ViewError
from ._files.remote import Entry, LeadsToError, ListingRemote, NotAFileError, Remote, TooLargeError
from ._sandbox import Sandbox
from ._tool import Tool
from ._types import Detail, Limits, Options, Picture, Region, Size, Source, View

__all__ = [
    "Answer",
    "Change",
    "ConversationError",
    "Detail",
    "Dialect",
    "Engine",
    "Entry",
    "Fitted",
    "LeadsToError",
    "Limits",
    "ListingRemote",
    "NotAFileError",
    "Options",
    "Picture",
    "Prepared",
    "Region",
    "Remote",
    "Reply",
    "Report",
    "Sandbox",
    "Size",
    "Source",
    "TooLargeError",
    "Tool",
    "ToolCall",
    "ToolOutput",
    "ToolSettings",
    "View",
    "ViewError",
]
