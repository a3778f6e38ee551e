"""Converts between Python's values and those of wasmtime's C API.

wasmtime-py's own conversion reflects on the types again for every value, which takes longer than
viewing a small image, and tells a variant's cases apart with a set that all threads share.

A record is a dict with snake_case keys, a variant or a result is `(case, payload)`, an option is
its value or None, and an enum is its name.
"""

import ctypes
import struct
from collections.abc import Callable
from typing import Any

from wasmtime import _ffi as ffi
from wasmtime import component

Record = dict[str, Any]
Case = tuple[str, Any]
# Makes one `wasmtime_component_val_t`, and adds what that points at to the list.
Lower = Callable[[Any, list[bytes]], bytes]

# A kind, then a union of up to three words.
_VALUE = struct.Struct("B7xQQQ")
_FIELD = struct.Struct("QQB7xQQQ")
_NAME = struct.Struct("QQ")
VALUE_BYTES = _VALUE.size

_BOOL, _U32, _U64, _STRING, _LIST, _RECORD, _VARIANT, _ENUM, _OPTION, _RESULT = (
    getattr(ffi, f"WASMTIME_COMPONENT_{kind}").value
    for kind in (
        *("BOOL", "U32", "U64", "STRING", "LIST"),
        *("RECORD", "VARIANT", "ENUM", "OPTION", "RESULT"),
    )
)
_NONE = _VALUE.pack(_OPTION, 0, 0, 0)


class Utf8:
    """A string that is already encoded. wasmtime aborts the process if it is not valid."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @classmethod
    def of(cls, text: str) -> "Utf8":
        """Lone surrogates become replacement characters."""
        try:
            return cls(text.encode())
        except UnicodeEncodeError:
            return cls(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode())


def address(data: bytes, kept: list[bytes]) -> int:
    """Where `data` is, for as long as `kept` lives."""
    kept.append(data)
    return ctypes.c_void_p.from_buffer(ctypes.c_char_p(data)).value or 0


def lowerer(kind: object, name: str) -> Lower:
    """The conversion to the type `kind`. Errors call the value `name`."""
    match kind:
        case None:
            return lambda _value, _kept: b""
        case component.Bool():
            return lambda value, _: _VALUE.pack(_BOOL, bool(value), 0, 0)
        case component.U32():
            return _integer(_U32, 32, name)
        case component.U64():
            return _integer(_U64, 64, name)
        case component.String():
            return _string(name)
        case component.EnumType():
            return _enum(kind.names, name)
        case component.OptionType():
            some = lowerer(kind.payload, name)
            return lambda value, kept: (
                _NONE
                if value is None
                else _VALUE.pack(_OPTION, address(some(value, kept), kept), 0, 0)
            )
        case component.ListType():
            item = lowerer(kind.element, name)
            return lambda values, kept: _VALUE.pack(
                _LIST, len(values), address(b"".join([item(it, kept) for it in values]), kept), 0
            )
        case component.RecordType():
            return _record(kind)
        case component.VariantType():
            return _variant(kind)
        case component.ResultType():
            sides = {"ok": lowerer(kind.ok, name), "err": lowerer(kind.err, name)}
            return lambda case, kept: _VALUE.pack(
                _RESULT, case[0] == "ok", address(sides[case[0]](case[1], kept), kept), 0
            )

    def refuse(_value: object, _kept: list[bytes]) -> bytes:
        raise TypeError(f"{name} has a type that this binding never passes")

    return refuse


def _integer(kind: int, bits: int, name: str) -> Lower:
    def lower(value: int, _: list[bytes]) -> bytes:
        if not hasattr(value, "__index__"):
            raise TypeError(f"{name} must be an integer, not {value!r}")
        if not 0 <= value < 1 << bits:
            raise ValueError(f"{name} must be from 0 to {(1 << bits) - 1}, not {value}")
        return _VALUE.pack(kind, value, 0, 0)

    return lower


def _string(name: str) -> Lower:
    def lower(value: object, kept: list[bytes]) -> bytes:
        text = Utf8.of(value) if isinstance(value, str) else value
        if not isinstance(text, Utf8):
            raise TypeError(f"{name} must be a string, not {type(value).__name__}")
        return _VALUE.pack(_STRING, len(text.data), address(text.data, kept), 0)

    return lower


def _enum(cases: list[str], name: str) -> Lower:
    def lower(value: str, kept: list[bytes]) -> bytes:
        if value not in cases:
            raise ValueError(f"{name} must be one of {', '.join(cases)}, not {value!r}")
        return _VALUE.pack(_ENUM, len(value), address(value.encode(), kept), 0)

    return lower


def _record(kind: component.RecordType) -> Lower:
    names: list[bytes] = []
    fields = []
    for name, field in kind.fields:
        key = name.replace("-", "_")
        head = _NAME.pack(len(name), address(name.encode(), names))
        fields.append((key, head, lowerer(field, key)))

    def lower(value: Record, kept: list[bytes]) -> bytes:
        entries = [head + field(value.get(key), kept) for key, head, field in fields]
        return _VALUE.pack(_RECORD, len(names), address(b"".join(entries), kept), 0)

    return lower


def _variant(kind: component.VariantType) -> Lower:
    cases = {name: lowerer(payload, name) for name, payload in kind.cases}

    def lower(case: Case, kept: list[bytes]) -> bytes:
        name, payload = case[0], cases[case[0]](case[1], kept)
        return _VALUE.pack(
            _VARIANT,
            len(name),
            address(name.encode(), kept),
            address(payload, kept) if payload else 0,
        )

    return lower


def lift(at: int) -> Any:  # noqa: ANN401 - only the WIT knows the type
    """A copy of the value at that address, or None for a null one."""
    return _lift(*_VALUE.unpack(_memory(at, VALUE_BYTES))) if at else None


def _lift(kind: int, first: int, second: int, third: int) -> object:
    # The bytes of a word that a narrow value does not use hold anything.
    if kind == _U32:
        return first & 0xFFFF_FFFF
    if kind in (_STRING, _ENUM):
        return str(_memory(second, first), "utf-8")
    if kind == _OPTION:
        return lift(first)
    if kind == _RECORD:
        fields = _FIELD.iter_unpack(_memory(second, first * _FIELD.size))
        return {
            str(_memory(name, length), "utf-8").replace("-", "_"): _lift(*value)
            for length, name, *value in fields
        }
    if kind == _LIST:
        return [_lift(*item) for item in _VALUE.iter_unpack(_memory(second, first * VALUE_BYTES))]
    if kind == _VARIANT:
        return str(_memory(second, first), "utf-8"), lift(third)
    if kind == _RESULT:
        return "ok" if first & 0xFF else "err", lift(second)
    if kind == _BOOL:
        return bool(first & 0xFF)
    if kind == _U64:
        return first
    raise TypeError(f"a component returned a value of the unknown kind {kind}")


_memory_at = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)
_READ_ONLY = 0x100


def _memory(at: int, length: int) -> memoryview:
    view: memoryview = _memory_at(at, length, _READ_ONLY) if length else memoryview(b"")
    return view
