"""Scores pictures against their source file, as decoders other than ours read it.

Pillow and Little CMS do the work. Pillow drops the low bits of deep samples and forgives damage, so
libpng reads still PNGs, and libtiff and libjpeg-turbo read what Pillow cannot.
"""

import base64
import io
import math
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from worker import Json, serve

Image.MAX_IMAGE_PIXELS = None

SRGB = ImageCms.createProfile("sRGB")
ORIENTATION = 0x0112
BLOCK = 8

Pixels = NDArray[np.floating[Any]]


def from_samples(samples: NDArray[Any], white: float | None = None) -> Image.Image:
    """Scales samples of any depth to 8 bits. Floats outside 0 to 1 widen the range."""
    if samples.dtype == np.uint8:
        return Image.fromarray(samples)
    black = 0.0
    if samples.dtype.kind == "f":
        black, white = min(0.0, float(samples.min())), max(1.0, float(samples.max()))
    white = white or float(np.iinfo(samples.dtype).max)
    return Image.fromarray(np.rint((samples - black) / (white - black) * 255).astype(np.uint8))


def decode(file: bytes, page: int) -> tuple[Image.Image, int]:
    """A page at 8 bits, with its profile and orientation in `info`, and the number of pages."""
    try:
        opened = Image.open(io.BytesIO(file))
    except UnidentifiedImageError:
        if file.startswith(b"\xff\xd8"):
            return from_samples(imagecodecs.jpeg8_decode(file), white=4095), 1
        return from_samples(imagecodecs.tiff_decode(file, index=page - 1)), 1
    # The later images of an MPO file are previews and gain maps, or the other eye's view.
    pages = 1 if opened.format == "MPO" else getattr(opened, "n_frames", 1)
    # An APNG's default image may be outside the animation.
    outside = int(opened.info.get("default_image", False))
    opened.seek(page - 1 + outside)
    opened.load()
    image: Image.Image = opened
    if opened.format == "PNG" and pages == 1:
        image = from_samples(imagecodecs.png_decode(file))
        opened.info.pop("transparency", None)
    elif opened.mode == "F":
        image = from_samples(np.asarray(opened))
    elif opened.mode.startswith("I"):
        image = from_samples(np.asarray(opened), white=65535)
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


def layers(image: Image.Image, size: tuple[int, int]) -> tuple[Pixels, Pixels | None]:
    """The premultiplied colour at `size`, and the share of the background that shows through."""
    enlarges = size[0] > image.width
    resample = Image.Resampling.NEAREST if enlarges else Image.Resampling.LANCZOS
    if image.mode == "RGB":
        return np.asarray(image.resize(size, resample), np.float32), None
    pixels = np.asarray(image.convert("RGBa").resize(size, resample), np.float32)
    return pixels[..., :3], 1 - pixels[..., 3:] / 255


def score(source: Image.Image, picture: Image.Image, scaled: dict[Any, Any]) -> Json:
    key = (id(source), picture.size)
    if key not in scaled:
        scaled[key] = layers(source, picture.size)
    expected, clear = scaled[key]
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
    blocks = [Image.fromarray(error[..., band]).reduce(BLOCK) for band in range(3)]
    return {
        "psnr": 10 * math.log10(255**2 / max(mean_square, 1e-5)),
        "worst_block": max(float(np.abs(np.asarray(block)).max()) for block in blocks),
    }


def answer(request: Json) -> Json:
    image, pages = decode(Path(request["path"]).read_bytes(), request["page"])
    stored, upright = to_srgb(image), None
    if image.getexif().get(ORIENTATION, 1) != 1:
        upright = to_srgb(ImageOps.exif_transpose(image))
    upright = upright or stored
    scaled: dict[Any, Any] = {}
    scores = []
    for shown in request["pictures"]:
        picture = to_srgb(decode(base64.b64decode(shown["data"]), 1)[0])
        if shown["content"]:
            width, height = shown["content"]
            picture = picture.crop((0, 0, width, height))
        scores.append(score(upright if shown["is_upright"] else stored, picture, scaled))
    return {"width": upright.width, "height": upright.height, "pages": pages, "scores": scores}


serve(answer)
