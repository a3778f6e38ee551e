"""Counts the words that OCR recovers from what we send, and from one fitted picture.

Usage: measure.py VIEW_IMAGE OUT_DIRECTORY [PAGE_NAME...]
Exits with 1 if a share is under its target.
"""

import base64
import io
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from pages import PAGES, UNSCALED_4K, Page
from PIL import Image

TARGET = 0.95
ZOOM_TARGET = 0.98
# Up to this height one call must do.
ONE_CALL_HEIGHT = 10_000
ZOOMS = ((0, 0, 960, 540), (0, 700, 1920, 1080), (0, 1500, 600, 400))
NAMED_CALL = re.compile(r"To see the rest, view (\{.*\})\.")


@dataclass
class Reading:
    words: set[str]
    pictures: int = 0
    tokens: int = 0
    calls: int = 0


def ocr(file: bytes) -> set[str]:
    result = subprocess.run(
        ["tesseract", "-", "-", "--psm", "6"],
        input=file,
        check=True,
        capture_output=True,
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},
    )
    return set(re.findall(r"[a-z]+", result.stdout.decode().lower()))


def read(command: str, screenshot: Path, *options: str) -> Reading:
    """Views the screenshot, and follows each call that the text names."""
    reading = Reading(set())
    while True:
        output = subprocess.check_output(
            [command, "view", "--json", "--root", screenshot.parent, *options, screenshot.name]
        )
        [view] = json.loads(output)
        reading.calls += 1
        for picture in view["pictures"]:
            reading.words |= ocr(base64.b64decode(picture["data"]))
            reading.pictures += 1
            reading.tokens += picture["tokens"]
        named = NAMED_CALL.search(view["text"])
        if named is None:
            return reading
        options = ("--region", "{x},{y},{width},{height}".format(**json.loads(named[1])["region"]))


def share(reading: Reading, legible: set[str]) -> float:
    return len(reading.words & legible) / len(legible)


def row(name: str, size: str, legible: set[str], ours: Reading, fitted: Reading) -> str:
    return (
        f"| {name} | {size} | {len(legible)} | {share(ours, legible):.1%} | {ours.pictures} "
        f"| {ours.calls} | {ours.tokens} | {share(fitted, legible):.1%} | {fitted.tokens} |"
    )


def measure_page(command: str, page: Page, directory: Path) -> list[tuple[str, bool]]:
    screenshot, known = page.render(directory)
    source = Image.open(screenshot)
    fitted = read(command, screenshot, "--max-pictures", "1")
    if page is not UNSCALED_4K:
        legible = ocr(screenshot.read_bytes()) & known
        ours = read(command, screenshot)
        is_met = share(ours, legible) >= TARGET
        is_met &= ours.calls == 1 or source.height > ONE_CALL_HEIGHT
        return [(row(page.name, f"{source.width}x{source.height}", legible, ours, fitted), is_met)]

    rows = []
    for x, y, width, height in ZOOMS:
        crop = io.BytesIO()
        source.crop((x, y, x + width, y + height)).save(crop, "PNG")
        legible = ocr(crop.getvalue()) & known
        ours = read(command, screenshot, "--region", f"{x},{y},{width},{height}")
        line = row(f"{page.name}, zoomed", f"{width}x{height}", legible, ours, fitted)
        rows.append((line, share(ours, legible) >= ZOOM_TARGET))
    return rows


def main(command: str, out: str, *names: str) -> int:
    directory = Path(out).resolve()
    directory.mkdir(parents=True, exist_ok=True)
    pages = [page for page in (*PAGES, UNSCALED_4K) if not names or page.name in names]
    print("| Page | Size | Words | Recovered | Pictures | Calls | Tokens | Fitted | Tokens |")
    print("|---|---|" + "--:|" * 7)
    all_met = True
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for rows in pool.map(lambda page: measure_page(command, page, directory), pages):
            for line, is_met in rows:
                print(line if is_met else f"{line} under its target", flush=True)
                all_met &= is_met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
