"""Checks what the decoders answer, since one may have been taken over by its input."""

import re
import struct

import pybase64

from ._errors import StoppedError
from ._wasm.values import Case, Record

# Far above a message that lists twenty long paths.
_MAX_TEXT_CHARS = 1 << 20
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_SHORT_WORD = re.compile(r"[A-Za-z0-9-]{0,16}")
_UNCHANGED_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")
_PATH_FAULTS = (
    *("not-found", "outside-roots", "is-directory"),
    *("not-a-file", "invalid-path", "unreadable"),
)
_JPEG_FRAME_MARKERS = (0xC0, 0xC1, 0xC2)


def check(answer: Case, options: Record) -> None:
    side, value = answer
    if side == "err":
        kind, facts = value["kind"]
        _ensure(kind not in _PATH_FAULTS, "the decoders speak of paths, which they never see")
        _text(facts if isinstance(facts, str) else "")
        return _text(value["message"])
    _text(value["text"])
    _ensure(_SHORT_WORD.fullmatch(value["source"]["format"]), "the format is not a short word")
    is_guarded = options.get("purpose") == "guard"
    _ensure(is_guarded or not value["unchanged"], "a view has no picture data")
    allowed = (options.get("budget") or {}).get("pictures")
    _ensure(allowed is None or len(value["pictures"]) <= allowed, "there are too many pictures")
    for picture in value["pictures"]:
        _text(picture["label"])
        page = 1 if picture["page"] is None else picture["page"]
        _ensure(1 <= page <= value["source"]["pages"], "a picture's page is not in the source")
        if value["unchanged"]:
            is_alone = len(value["pictures"]) == 1
            _ensure(
                picture["mime"] in _UNCHANGED_TYPES and not picture["data"] and is_alone,
                "an unchanged image has a false media type, or data",
            )
        else:
            _picture(picture, value)


def _ensure(holds: object, complaint: str) -> None:
    if not holds:
        raise StoppedError("crashed", complaint)


def _text(text: str) -> None:
    _ensure(len(text) <= _MAX_TEXT_CHARS, "the text is too long")
    _ensure(not _CONTROL.search(text), "the text holds a control character")


def _picture(picture: Record, view: Record) -> None:
    try:
        mime, *size = _header(pybase64.b64decode(picture["data"], validate=True))
    except (ValueError, struct.error):
        raise StoppedError("crashed", "a picture is not a PNG or JPEG in base64") from None
    _ensure(picture["mime"] == mime, "a picture's media type is false")
    _ensure([picture["width"], picture["height"]] == size, "a picture's size is false")
    _ensure(_is_inside(picture["content"], picture), "a picture's content is not inside it")
    # The pages of a range may differ in size, and `source` describes the first.
    _ensure(
        picture["page"] != view["pictures"][0]["page"]
        or _is_inside(picture["region"], view["source"]),
        "a picture's region is not inside the source",
    )


def _is_inside(part: Record, whole: Record) -> bool:
    axes = (("x", "width"), ("y", "height"))
    return all(0 < part[side] <= whole[side] - part.get(start, 0) for start, side in axes)


def _header(image: bytes) -> tuple[str, int, int]:
    if image.startswith(b"\x89PNG\r\n\x1a\n"):
        width, height = struct.unpack_from(">II", image, 16)
        return "image/png", width, height
    at = 2
    while image.startswith(b"\xff\xd8") and image.startswith(b"\xff", at):
        marker, length, height, width = struct.unpack_from(">xBHxHH", image, at)
        if marker in _JPEG_FRAME_MARKERS:
            return "image/jpeg", width, height
        at += 2 + length
    raise ValueError
