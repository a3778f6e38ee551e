"""Answers each line of JSON on stdin with a line of JSON on stdout."""

import json
import sys
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def serve(answer: Callable[[Json], Json]) -> None:
    for line in sys.stdin:
        try:
            reply = answer(json.loads(line))
        except Exception as error:  # noqa: BLE001 - one bad file must not end the run
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), flush=True)
