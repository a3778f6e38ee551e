"""What a caller can choose, and what a view holds.

Sizes and regions are in upright source pixels, from the top left corner.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict

import pybase64

Detail = Literal["low", "high", "original"]


class Size(NamedTuple):
    width: int
    height: int


class Region(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Fitting(TypedDict, total=False):
    """How images are shown. Every key has a default, which None also picks."""

    profile: str | None
    """A profile name, a model id, or the text of a JSON profile. Default: the sandbox's."""
    max_side: int | None
    """A cap on each side of a picture, on top of the profile's."""
    scale_percent: int | None
    """Shrinks each side of a picture to this share, from 1 to 100, of its fitted size."""
    detail: Detail | None
    """How many pixels to spend. Default: `high`."""
    max_pictures: int | None
    """With 1, a tall or wide image is never sliced. Default: 12."""
    max_tokens: int | None
    """The most that the pictures may cost together. Default: 26,000 for several."""
    max_bytes: int | None
    """The most that they may take together, before base64. Default: 8 MB for several."""


class Options(Fitting, total=False):
    """The keyword arguments of `Sandbox.view`."""

    region: tuple[int, int, int, int] | None
    """The part of the source to show, as x, y, width and height."""
    page: int | None
    """Counted from 1. Default: the first page, or a contact sheet of an animation's frames."""
    last_page: int | None
    """Shows the range from `page` through this one."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on each call of a sandbox."""

    memory_bytes: int = 2 << 30
    """The most that a component may hold, and that the pictures of one request may take."""
    timeout: float = 30.0
    """In seconds. Waiting for a turn, and compiling, do not count."""
    file_bytes: int | None = None
    """The largest file that is read. Default: 256 MiB."""
    pixels: int | None = None
    """The most pixels in one frame or page. Default: 300 million."""

    def __post_init__(self) -> None:
        for name in ("memory_bytes", "file_bytes", "pixels"):
            if not isinstance(getattr(self, name), int | None):
                raise TypeError(f"{name} must be a whole number")
        # wasmtime reads a negative cap as none.
        if not (0 < self.memory_bytes < 1 << 63 and self.timeout > 0):
            raise ValueError("memory_bytes and timeout must be positive")


@dataclass(frozen=True)
class Source:
    """What the file is. The size is that of the page or frame that was shown."""

    format: str
    width: int
    height: int
    pages: int


@dataclass(frozen=True)
class Picture:
    """A still, upright, opaque, 8-bit sRGB image without metadata that fits the profile."""

    label: str
    """A caption that names the image and, among several pictures, which this is."""
    mime: str
    width: int
    height: int
    tokens: int
    page: int | None
    """The page or frame that it shows. None for a contact sheet."""
    region: Region
    """The part of the source that it shows."""
    content: Size
    """The size at which `region` is drawn. The rest of the picture is padding."""
    data: str = field(repr=False)
    """The encoded image, as base64."""

    @property
    def data_url(self) -> str:
        return f"data:{self.mime};base64,{self.data}"

    def to_bytes(self) -> bytes:
        """The encoded image, as a file would hold it."""
        return pybase64.b64decode(self.data, validate=True)

    def to_source(self, x: float, y: float) -> tuple[float, float] | None:
        """Where a point of this picture, such as a click, lies in the source, if it does."""
        return None if self.page is None else _map(x, y, Region(0, 0, *self.content), self.region)

    def to_shown(self, x: float, y: float) -> tuple[float, float] | None:
        """Where a point of the source lies in this picture, if the picture shows it."""
        return None if self.page is None else _map(x, y, self.region, Region(0, 0, *self.content))


@dataclass(frozen=True)
class View:
    """What a model gets for one image."""

    text: str
    """One line: name, format, sizes, the factor for coordinates, and anything left out."""
    source: Source
    pictures: tuple[Picture, ...]
    """In reading order. Empty if the profile's model cannot see."""


def _map(x: float, y: float, old: Region, new: Region) -> tuple[float, float] | None:
    x, y = x - old.x, y - old.y
    if not (0 <= x <= old.width and 0 <= y <= old.height):
        return None
    return new.x + x * new.width / old.width, new.y + y * new.height / old.height


def picture_from(record: Mapping[str, Any], data: str) -> Picture:
    region, content = Region(**record["region"]), Size(**record["content"])
    fields: dict[str, Any] = {**record, "region": region, "content": content, "data": data}
    return Picture(**fields)


def view_from(record: Mapping[str, Any]) -> View:
    pictures = tuple(picture_from(picture, picture["data"]) for picture in record["pictures"])
    return View(record["text"], Source(**record["source"]), pictures)
