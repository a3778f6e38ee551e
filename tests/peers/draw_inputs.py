"""Draws the benchmark's inputs, and saves them with the encoders that real files come from.

A name says what to make: SUBJECT-WIDTHxHEIGHT[-VARIANT].EXTENSION. For a recording, the variant is
the number of frames. The same name always gives the same drawing.
"""

import functools
import random
import string
from pathlib import Path

import imagecodecs
import numpy as np
import OpenEXR
import pillow_heif
from PIL import Image, ImageChops, ImageDraw, ImageFont
from psd_tools import PSDImage

from worker import Json, serve

Image.MAX_IMAGE_PIXELS = None
Size = tuple[int, int]
COLOURS = ["#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd"]


def tiled(tile: Image.Image, size: Size) -> Image.Image:
    image = Image.new(tile.mode, size)
    for top in range(0, size[1], tile.height):
        for left in range(0, size[0], tile.width):
            image.paste(tile, (left, top))
    return image


@functools.cache
def texture() -> Image.Image:
    """Detail at every scale, weaker as it gets finer, mostly in brightness. It tiles seamlessly."""
    side, generator = 1500, np.random.default_rng(1)
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)).clip(0.004)
    spectra = np.fft.rfft2(generator.normal(size=(4, side, side))) / frequency**1.1
    fields = np.fft.irfft2(spectra)
    levels = 128 + (20 * fields[:1] + 4 * fields[1:]) / fields.std()
    return Image.fromarray(np.dstack(list(levels)).clip(0, 255).astype(np.uint8))


def photo(size: Size) -> Image.Image:
    colours = Image.frombytes("RGB", (9, 7), random.Random(2).randbytes(9 * 7 * 3))
    wash = colours.resize(size, Image.Resampling.BILINEAR)
    return ImageChops.add(wash, tiled(texture(), size), offset=-128)


def words(chance: random.Random, most: int) -> str:
    lengths = [chance.randint(2, 9) for _ in range(chance.randint(1, most))]
    return " ".join("".join(chance.choices(string.ascii_lowercase, k=n)) for n in lengths)


def screen(size: Size, dark: bool = False) -> Image.Image:
    """Panes of smoothed text, with buttons and thumbnails."""
    scale, chance = 1 if size[0] < 2500 else 2, random.Random(3)
    paper, panel, ink = ("#1e1e1e", "#333340", "#d4d4d4") if dark else ("white", "#eef", "#222")
    image = Image.new("RGB", size, paper)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(14 * scale)
    thumbnail = photo((120 * scale, 60 * scale))
    pane, line = 640 * scale, 24 * scale
    for left in range(0, size[0], pane):
        draw.rectangle((left, 0, left + pane // 5, size[1]), panel)
        for top in range(line, size[1], line):
            start, kind = left + pane // 4, chance.random()
            if kind < 0.03:
                image.paste(thumbnail, (left, top))
            elif kind < 0.1:
                box = (start, top, start + 4 * line, top + line - 4)
                draw.rounded_rectangle(box, 5 * scale, chance.choice(COLOURS))
            elif kind < 0.8:
                draw.text((start, top), words(chance, 9), chance.choice([ink, COLOURS[0]]), font)
    return image


def chart(size: Size) -> Image.Image:
    """Lines over a grid on a clear background, drawn large and reduced to smooth them."""
    (width, height), chance = (2 * size[0], 2 * size[1]), random.Random(4)
    image = Image.new("RGBA", (width, height))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(height // 45)
    for top in range(height // 12, height, height // 8):
        draw.line((width // 12, top, width, top), "#ccc", 2)
        draw.text((8, top), f"{chance.random():.3f}", "#222", font, anchor="lm")
    for colour in COLOURS:
        level, points = height * chance.uniform(0.3, 0.7), []
        for left in range(width // 12, width, width // 200):
            level += chance.gauss(0, height / 70)
            points.append((left, level))
        draw.line(points, colour, height // 300, "curve")
    return image.reduce(2)


def icon(size: Size) -> Image.Image:
    image = photo(size)
    image.putalpha(Image.radial_gradient("L").resize(size).point(lambda level: 1400 - 8 * level))
    return image


def recording(size: Size, count: int) -> list[Image.Image]:
    """A page that scrolls, in one palette."""
    page = screen((size[0], size[1] + 3 * count)).quantize(64)
    return [page.crop((0, 3 * step, size[0], 3 * step + size[1])) for step in range(count)]


def still(subject: str, size: Size) -> Image.Image:
    if subject == "editor":
        return screen(size, dark=True)
    return {"photo": photo, "screen": screen, "chart": chart, "icon": icon}[subject](size)


def save(image: Image.Image, path: Path, variant: str) -> None:
    match path.suffix:
        case ".jpg":
            sampling = "4:4:4" if variant == "444" else "4:2:0"
            image.save(path, quality=90, subsampling=sampling, progressive=variant == "progressive")
        case ".webp":
            image.save(path, quality=80, lossless=variant == "lossless")
        case ".avif":
            image.save(path, quality=60, speed=8)
        case ".heic":
            pillow_heif.from_pillow(image).save(path, quality=50, enc_params={"preset": "fast"})
        case ".jxl":
            path.write_bytes(imagecodecs.jpegxl_encode(np.asarray(image), distance=1.5))
        case ".psd":
            PSDImage.frompil(image).save(path)
        case ".hdr" | ".exr":
            light = 2 * (np.asarray(image, np.float32) / 255) ** 2
            if path.suffix == ".hdr":
                path.write_bytes(imagecodecs.rgbe_encode(light))
            else:
                header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
                OpenEXR.File(header, {"RGB": light.astype(np.float16)}).write(str(path))
        case _:
            image.save(path)


def answer(request: Json) -> Json:
    path = Path(request["path"])
    subject, sides, variant, *_ = [*path.stem.split("-"), ""]
    width, height = map(int, sides.split("x"))
    if subject == "recording":
        first, *rest = recording((width, height), int(variant))
        first.save(path, save_all=True, append_images=rest, duration=80, optimize=False)
    else:
        save(still(subject, (width, height)), path, variant)
    return {}


serve(answer)
