"""Why an image was not shown, and why a conversation could not be processed."""

import json
from typing import Literal

_MAX_NAME_CHARS = 1024


class ViewError(Exception):
    """An image was not shown. `str` gives one line for the model, with the next step."""

    kind: str
    """A case of the WIT's `fault`, such as `not-found`, or `timeout`, `crashed` or `stalled`."""
    facts: object
    """What that case holds, such as the close matches of `not-found`."""

    def __init__(self, message: str, kind: str, facts: object = None) -> None:
        super().__init__(message, kind, facts)
        self.kind = kind
        self.facts = facts

    def __str__(self) -> str:
        return str(self.args[0])


class ConversationError(Exception):
    """A setting or a request is not valid, or the work passed a limit. It is for the operator.

    What a model gets wrong is a `Reply`, never this.
    """


class StoppedError(Exception):
    """The host ended a call, or does not believe its answer."""

    def __init__(
        self,
        kind: Literal["timeout", "out-of-memory", "crashed", "stalled"],
        details: str,
        advice: str = "Save a smaller copy and view that.",
    ) -> None:
        super().__init__(details)
        self.kind = kind
        self._advice = advice

    def about(self, name: str | None) -> ViewError:
        problem = str(self)
        # wasmtime-py does not tell a denied allocation from any other trap.
        if self.kind == "crashed":
            problem = "the decoder failed on it, so it may be damaged or too large"
        label = "Image"
        if name is not None:
            label = json.dumps(name[:_MAX_NAME_CHARS], ensure_ascii=not name.isprintable())
        return ViewError(f"{label}: {problem}. {self._advice}", self.kind, str(self))
