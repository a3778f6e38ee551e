"""What hands over files: the contract for a container or another machine, and for local roots."""

from collections.abc import Awaitable, Iterable
from typing import Literal, NamedTuple, Protocol, runtime_checkable


class Entry(NamedTuple):
    """One name in a directory. `link` also stands for a kind that is not known."""

    name: str
    kind: Literal["file", "directory", "link", "other"]


class Remote(Protocol):
    """Hands over the files of a container or another machine.

    Its methods may be plain or `async`, and are waited for as long as the sandbox's timeout. They
    are given only paths inside the roots, free of `..`. The rest of a path is the model's text, so
    never put one in a shell command unquoted.
    """

    def read(self, path: str, max_bytes: int, /) -> bytes | Awaitable[bytes]:
        """The contents of a file. The reading may stop one byte after `max_bytes`.

        The model is told of `FileNotFoundError`, `IsADirectoryError`, `PermissionError` and this
        package's `LeadsToError`, `NotAFileError` and `TooLargeError`. Of any other exception it
        learns only that there was one, and the details are logged.
        """


@runtime_checkable
class ListingRemote(Remote, Protocol):
    """A `Remote` that also gets look-alike names, close matches and a directory's images."""

    def list(self, path: str, /) -> Iterable[Entry] | Awaitable[Iterable[Entry]]:
        """The entries of a directory."""


class LeadsToError(Exception):
    """The path goes through a symbolic link, and stands for the absolute path `target`.

    That is checked against the roots in turn. A source that follows links without saying so must
    confine them itself.
    """

    def __init__(self, target: str) -> None:
        super().__init__(target)
        self.target = target


class TooLargeError(Exception):
    """The file has `size` bytes, which is too many."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.size = size


class NotAFileError(Exception):
    """The path is a FIFO, a socket or a device."""
