"""Scores pictures against their source file, as decoders other than ours read it.

Pillow and Little CMS do the work. Pillow drops the low bits of deep samples and forgives damage, so
libpng reads still PNGs, and libtiff and libjpeg-turbo read what Pillow cannot.
"""

import base64
import functools
import io
import logging
import math
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.MpoImagePlugin import MpoImageFile

import heavy
from worker import Json, serve

Image.MAX_IMAGE_PIXELS = None
logging.getLogger("imagecodecs").setLevel(logging.ERROR)

SRGB = ImageCms.createProfile("sRGB")
ORIENTATION = 0x0112
MP_ENTRIES = 0xB002
BLOCK = 8

Box = tuple[int, int, int, int]
Pixels = NDArray[np.floating[Any]]
Layers = tuple[Pixels, Pixels | None]


def to_8_bits(samples: NDArray[Any], stretch: bool, white: float | None = None) -> Image.Image:
    """Scales deep samples from their nominal range, or from the range that they use."""
    if samples.dtype == np.uint8:
        return Image.fromarray(samples)
    black, white = 0.0, white or (1.0 if samples.dtype.kind == "f" else 65535.0)
    if stretch:
        low, white = float(samples.min()), float(samples.max())
        # Colours keep their hue only if zero stays black.
        black = low if samples.ndim == 2 else min(low, 0.0)
    levels = np.rint((samples - black) / (white - black) * 255)
    if levels.min() < 0 or levels.max() > 255:
        raise ValueError("the samples leave their nominal range, so they must be stretched")
    return Image.fromarray(levels.astype(np.uint8))


def decode(file: bytes, page: int = 1, stretch: bool = False) -> tuple[Image.Image, int]:
    """A page at 8 bits, with its profile and orientation in `info`, and the number of pages."""
    if decoded := heavy.decode(file, page):
        return decoded
    try:
        opened = Image.open(io.BytesIO(file))
    except UnidentifiedImageError:
        if file.startswith(b"\xff\xd8"):
            return to_8_bits(imagecodecs.jpeg8_decode(file), stretch, white=4095), 1
        return to_8_bits(imagecodecs.tiff_decode(file, index=page - 1), stretch), 1
    pages = getattr(opened, "n_frames", 1)
    if isinstance(opened, MpoImageFile) and opened.mpinfo:
        # Its other images are previews and gain maps.
        kinds = [entry["Attribute"]["MPType"] for entry in opened.mpinfo[MP_ENTRIES][1:]]
        pages = 1 + sum(kind.startswith("Multi-Frame") for kind in kinds)
    # An APNG's default image may be outside the animation.
    outside = int(opened.info.get("default_image", False))
    opened.seek(page - 1 + outside)
    opened.load()
    image: Image.Image = opened
    if opened.format == "PNG" and pages == 1:
        image = to_8_bits(imagecodecs.png_decode(file), stretch)
        opened.info.pop("transparency", None)
    elif opened.mode.startswith(("F", "I")):
        image = to_8_bits(np.asarray(opened), stretch)
    image.info = opened.info
    return image, pages - outside


def to_srgb(image: Image.Image) -> Image.Image:
    """RGB, or RGBA if the image has transparency."""
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    colour = image.convert(
        Image.getmodebase(image.mode) if image.mode in ("1", "L", "LA") else "RGB"
    )
    if icc := image.info.get("icc_profile"):
        profile = ImageCms.ImageCmsProfile(io.BytesIO(icc))
        device = image if image.mode == "CMYK" else colour
        colour = ImageCms.profileToProfile(device, profile, SRGB, outputMode="RGB") or colour
    colour = colour.convert("RGB")
    if alpha and alpha.getextrema() != (255, 255):
        colour.putalpha(alpha)
    return colour


def layers(image: Image.Image, size: tuple[int, int]) -> Layers:
    """The premultiplied colour at `size`, and the share of the background that shows through."""
    enlarges = size[0] > image.width
    resample = Image.Resampling.NEAREST if enlarges else Image.Resampling.LANCZOS
    if image.mode == "RGB":
        return np.asarray(image.resize(size, resample), np.float32), None
    pixels = np.asarray(image.convert("RGBa").resize(size, resample), np.float32)
    return pixels[..., :3], 1 - pixels[..., 3:] / 255


def score(picture: Image.Image, expected: Pixels, clear: Pixels | None) -> Json:
    actual, actual_clear = layers(picture, picture.size)
    if actual_clear is not None:
        actual = actual + actual_clear * 255
    if clear is not None and clear.any():
        # The one background colour that best explains the picture.
        background = (clear * (actual - expected)).sum((0, 1), np.float64) / np.square(clear).sum(
            dtype=np.float64
        )
        expected = expected + clear * background.clip(0, 255).astype(np.float32)
    error = actual - expected
    mean_square = float(np.square(error).mean())
    # Mirrored out to whole blocks, since a sliver of a block would not average the noise away.
    error = np.pad(error, [(0, -side % BLOCK) for side in error.shape[:2]] + [(0, 0)], "reflect")
    blocks = [Image.fromarray(error[..., band]).reduce(BLOCK) for band in range(3)]
    return {
        "psnr": 10 * math.log10(255**2 / max(mean_square, 1e-5)),
        "worst_block": max(float(np.abs(np.asarray(block)).max()) for block in blocks),
    }


def answer(request: Json) -> Json:
    stretch = any(shown["is_stretched"] for shown in request["pictures"])
    image, pages = decode(Path(request["path"]).read_bytes(), request["page"], stretch)
    stored = upright = to_srgb(image)
    if image.getexif().get(ORIENTATION, 1) != 1:
        upright = to_srgb(ImageOps.exif_transpose(image))

    @functools.cache
    def expected(is_upright: bool, box: Box | None, size: tuple[int, int]) -> Layers:
        return layers((upright if is_upright else stored).crop(box), size)

    scores = []
    for shown in request["pictures"]:
        picture, box = to_srgb(decode(base64.b64decode(shown["data"]))[0]), None
        if shown["place"]:
            edges, (width, height) = shown["place"]
            picture, box = picture.crop((0, 0, width, height)), tuple(edges)
        scores.append(score(picture, *expected(shown["is_upright"], box, picture.size)))
    return {
        "width": upright.width,
        "height": upright.height,
        "pages": pages,
        "has_inks": image.mode == "CMYK",
        "scores": scores,
    }


serve(answer)
