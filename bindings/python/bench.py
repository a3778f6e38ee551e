"""Times the binding beside Pillow, and beside the time that it spends inside the components.

Its argument is the script of the Pillow peer. The files are those of the main benchmark, in
VIEW_IMAGE_CORPUS.
"""

import base64
import io
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple
from unittest.mock import patch

from PIL import Image, ImageDraw
from wasmtime import _ffi as ffi

from view_image import Engine, Sandbox

ROUNDS = 5
MAX_SIDE = 1568
# As in the main benchmark, it only caps the sides.
PROFILE = json.dumps(
    {
        "max_side": MAX_SIDE,
        "min_side": 1,
        "max_aspect": MAX_SIDE,
        "max_bytes": 2**32 - 1,
        "high": {},
    }
)
ORIENTATION = 0x112
# What any host of the components spends in wasmtime. All else counts against the binding.
COMPONENT_TIME = ("wasmtime_component_linker_instantiate", "wasmtime_component_func_call")
# One call at a time, so that their times add up. Each input is hashed as usual, and none is kept.
ENGINE = Engine(concurrency=1, result_cache_bytes=1)


class Row(NamedTuple):
    """In milliseconds."""

    total: float
    components: float
    pillow: float

    @property
    def added(self) -> float:
        return self.total - self.components

    @property
    def is_within_budget(self) -> bool:
        return self.added <= self.components / 10 + 2


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def with_time_in_components(work: Callable[[], object]) -> tuple[float, float]:
    spent = []

    def timed(function: Callable[..., object], *arguments: object) -> object:
        start = time.perf_counter()
        error = function(*arguments)
        spent.append((time.perf_counter() - start) * 1000)
        return error

    with patch.dict(vars(ffi), {it: partial(timed, getattr(ffi, it)) for it in COMPONENT_TIME}):
        return milliseconds(work), sum(spent)


def compare(name: str, ours: Callable[[], object], pillow: Callable[[], float]) -> Row:
    # They take turns, and the first round warms up.
    runs = [(with_time_in_components(ours), pillow()) for _ in range(ROUNDS + 1)][1:]
    row = Row(*min(it for it, _ in runs), min(it for _, it in runs))
    print(
        f"| {name} | {row.total:.1f} | {row.components:.1f} | {row.added:.2f} "
        f"| {'yes' if row.is_within_budget else '**no**'} | {row.pillow:.1f} |"
    )
    return row


def job_for_pillow(path: Path) -> dict[str, Any]:
    with Image.open(path) as image:
        orientation = image.getexif().get(ORIENTATION, 1)
        scale = min(1, MAX_SIDE / max(image.size))
        width, height = (max(1, round(side * scale)) for side in image.size)
        is_lossy = image.format in ("JPEG", "MPO", "WEBP") and not image.has_transparency_data
    output = "unchanged" if scale == orientation == 1 else "jpeg" if is_lossy else "png"
    size = {"width": width, "height": height}
    return {"path": str(path), "output": output, "orientation": orientation, **size}


def compare_files(directory: Path, peer: "subprocess.Popen[str]") -> list[Row]:
    def pillow(job: dict[str, Any]) -> float:
        assert peer.stdin and peer.stdout
        print(json.dumps(job), file=peer.stdin, flush=True)
        return float(json.loads(peer.stdout.readline())["ms"])

    view = partial(Sandbox(directory, profile=PROFILE, engine=ENGINE).view, page=1, max_pictures=1)
    return [
        compare(path.name, partial(view, path), partial(pillow, job_for_pillow(path)))
        for path in sorted(directory.iterdir())
        if path.suffix.lower() in (".gif", ".jpeg", ".jpg", ".png", ".webp")
    ]


def screenshot(width: int, height: int, number: int = 0) -> bytes:
    image = Image.new("RGB", (width, height), "white")
    line = Image.new("RGB", (width, 20), "white")
    ImageDraw.Draw(line).text((8, 2), f"Page {number} has small words on it. " * 20, "black")
    for top in range(0, height, 30):
        image.paste(line, ((top + 40 * number) % 170, top))
    return png(image)


def png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def data_url(file: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(file).decode()}"


def compare_zoom() -> None:
    file, (x, y, width, height) = screenshot(3840, 2160), (1440, 810, 960, 540)
    sandbox = Sandbox(profile=PROFILE, engine=ENGINE)
    zoom = partial(sandbox.view_bytes, file, region=(x, y, width, height))
    size = zoom().pictures[0].content

    def with_pillow() -> str:
        part = Image.open(io.BytesIO(file)).crop((x, y, x + width, y + height))
        return data_url(png(part.resize(size, Image.Resampling.BICUBIC)))

    compare("A zoom to 960x540 of a 4K PNG", zoom, partial(milliseconds, with_pillow))


def compare_prepare() -> None:
    urls = [data_url(screenshot(2560, 1440, number)) for number in range(10)]
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    body = json.dumps({"messages": [{"role": "user", "content": [image]} for image in images]})

    def with_pillow() -> str:
        request = json.loads(body)
        for message in request["messages"]:
            place = message["content"][0]["image_url"]
            image = Image.open(io.BytesIO(base64.b64decode(place["url"].partition(",")[2])))
            image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.BICUBIC)
            place["url"] = data_url(png(image))
        return json.dumps(request)

    def prepare_on(engine: Engine) -> Callable[[], object]:
        return partial(Sandbox(profile=PROFILE, engine=engine).tool("openai-chat").prepare, body)

    name = "`prepare`, 10 PNGs of 2560x1440"
    compare(name, prepare_on(ENGINE), partial(milliseconds, with_pillow))
    # No decoder runs, so there is no time to set this against.
    again = prepare_on(Engine(concurrency=1))
    best = min(milliseconds(again) for _ in range(ROUNDS + 1))
    print(f"| The same, from the result cache | {best:.1f} | | | | |")


def main() -> None:
    print("| | Python, ms | In the components | Added | Within 10% + 2 ms | Pillow |")
    print("|---|--:|--:|--:|---|--:|")
    compare_zoom()
    compare_prepare()
    if not (corpus := os.environ.get("VIEW_IMAGE_CORPUS")):
        return print("\nSet VIEW_IMAGE_CORPUS to a directory of images to time views of files.")
    work, pipe = Path(corpus, "work"), subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, sys.argv[1]], stdin=pipe, stdout=pipe, text=True
    ) as peer:
        rows = compare_files((work if work.is_dir() else Path(corpus)).resolve(), peer)
    ratios = [row.pillow / row.total for row in rows if row.pillow > 2]
    print(f"\nWithin the budget: {sum(row.is_within_budget for row in rows)} of {len(rows)} files.")
    if ratios:
        print(
            f"Pillow's time over ours: {geometric_mean(ratios):.2f}, as a geometric mean of the "
            f"{len(ratios)} files on which it takes over 2 ms."
        )


if __name__ == "__main__":
    main()
