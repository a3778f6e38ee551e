"""Draws the README's picture: one part of a long page, fitted whole and as we send it.

Usage: before_after.py VIEW_IMAGE WORK_DIRECTORY OUT_FILE
"""

import base64
import io
import json
import subprocess
import sys
from pathlib import Path

from pages import PAGES
from PIL import Image, ImageDraw, ImageFont

PAGE = "page-7000-code"
# In source pixels, from the top left corner.
WIDTH, HEIGHT = 440, 230
GAP, CAPTION = 16, 32


def corner(command: str, screenshot: Path, *options: str) -> Image.Image:
    """That part of the first picture, drawn at the source's size."""
    arguments = ["view", "--json", "--root", str(screenshot.parent), *options, screenshot.name]
    [view] = json.loads(subprocess.check_output([command, *arguments]))
    picture = view["pictures"][0]
    scale = picture["content"]["width"] / picture["region"]["width"]
    image = Image.open(io.BytesIO(base64.b64decode(picture["data"]))).convert("RGB")
    part = (0, 0, WIDTH * scale, HEIGHT * scale)
    return image.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC, part)


def main(command: str, work: str, out: str) -> None:
    directory = Path(work).resolve()
    directory.mkdir(parents=True, exist_ok=True)
    screenshot, _ = next(page for page in PAGES if page.name == PAGE).render(directory)
    panels = {
        "Before: the page fitted into one picture": corner(
            command, screenshot, "--max-pictures", "1"
        ),
        "After: the first of its slices": corner(command, screenshot),
    }
    sheet = Image.new("RGB", (2 * WIDTH + 3 * GAP, CAPTION + HEIGHT + GAP), "#e8ebef")
    for index, (caption, panel) in enumerate(panels.items()):
        left = GAP + index * (WIDTH + GAP)
        ImageDraw.Draw(sheet).text((left, 7), caption, "black", ImageFont.load_default(16))
        sheet.paste(panel, (left, CAPTION))
    sheet.save(out, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
