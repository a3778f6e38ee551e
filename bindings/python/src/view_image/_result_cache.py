"""Remembers what the decoders answered, up to a number of bytes.

A key holds all that the decoders are given, so an entry cannot go stale, and a sandbox finds only
answers that it would have got anyway.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable

from ._wasm.program import Ticket
from ._wasm.values import Case

# Roughly what an entry, or a picture, takes beside its strings.
_ENTRY_BYTES = 2048
# How often a call that waits for its twin looks whether it should stop.
_PATIENCE_SECONDS = 0.02


class ResultCache:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._changed = threading.Condition()
        self._entries: OrderedDict[bytes, Case] = OrderedDict()
        self._decoding: set[bytes] = set()
        self._bytes = 0

    def answer(self, key: bytes, ticket: Ticket, decode: Callable[[], Case]) -> Case:
        """The stored answer, else that of a call that is decoding the same, else `decode`'s."""
        with self._changed:
            while key in self._decoding:
                ticket.check()
                self._changed.wait(_PATIENCE_SECONDS)
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key]
            self._decoding.add(key)
        try:
            side, value = answer = decode()
            # The other refusals are quick, and one of them sends the call on to other decoders.
            if side == "ok" or value["kind"][0] == "corrupt":
                self._store(key, answer)
            return answer
        finally:
            with self._changed:
                self._decoding.remove(key)
                self._changed.notify_all()

    def _store(self, key: bytes, answer: Case) -> None:
        if _weight(answer) > self.capacity:
            return
        with self._changed:
            self._entries[key] = answer
            self._bytes += _weight(answer)
            while self._bytes > self.capacity:
                self._bytes -= _weight(self._entries.popitem(last=False)[1])


def _weight(answer: Case) -> int:
    side, value = answer
    if side == "err":
        return _ENTRY_BYTES + len(value["message"])
    pictures = (_ENTRY_BYTES + len(it["label"]) + len(it["data"]) for it in value["pictures"])
    return _ENTRY_BYTES + len(value["text"]) + sum(pictures)
