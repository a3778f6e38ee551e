"""Reads the formats of images-full with libheif, libjxl, psd-tools and OpenEXR.

Pillow itself reads AVIF, with libavif.
"""

import ctypes
import importlib
import io
import tempfile
from typing import Any

import imagecodecs
import numpy as np
import OpenEXR
import pillow_heif
from numpy.typing import NDArray
from PIL import Image
from psd_tools import PSDImage

KNEE = 0.6


def decode(file: bytes, page: int) -> tuple[Image.Image, int] | None:
    """An upright page at 8 bits and the number of pages, if the format is one of these."""
    if file[4:8] == b"ftyp" and b"avi" not in file[8:32]:
        return heic(file, page)
    if file.startswith((b"\xff\x0a", b"\0\0\0\x0cJXL ")):
        return jxl(file, page)
    if file.startswith(b"8BPS") and (composite := PSDImage.open(io.BytesIO(file)).topil()):
        return composite, 1
    if file.startswith(b"#?R"):
        return tone_mapped(imagecodecs.rgbe_decode(file)), 1
    if file.startswith(b"v/1\x01"):
        with tempfile.NamedTemporaryFile(buffering=0) as copy:
            copy.write(file)
            channels = OpenEXR.File(copy.name).channels()
            return tone_mapped((channels.get("RGBA") or channels["RGB"]).pixels), 1
    return None


def heic(file: bytes, page: int) -> tuple[Image.Image, int]:
    opened = pillow_heif.open_heif(io.BytesIO(file))
    images = sorted(opened, key=lambda image: not image.info["primary"])
    image = images[page - 1].to_pillow()
    image.info = {"icc_profile": image.info.get("icc_profile")}
    return image, len(images)


def jxl(file: bytes, page: int) -> tuple[Image.Image, int]:
    samples: NDArray[Any] = imagecodecs.jpegxl_decode(file)
    frames = samples if samples.ndim == 4 else samples[None]
    frame = frames[page - 1]
    bits, profile = jxl_header(file)
    if frame.dtype != np.uint8:
        white = 2**bits - 1 if frame.dtype == np.uint16 else 1
        frame = np.rint(frame.clip(0, white) / white * 255).astype(np.uint8)
    image = Image.fromarray(frame)
    image.info["icc_profile"] = profile
    return image, len(frames)


def jxl_header(file: bytes) -> tuple[int, bytes]:
    """The depth and the profile of libjxl's pixels, which imagecodecs does not pass on."""
    colour_encoding, of_the_pixels = 0x100, 1
    library = ctypes.CDLL(importlib.import_module("imagecodecs._jpegxl").__file__)
    library.JxlDecoderCreate.restype = ctypes.c_void_p
    decoder, size = ctypes.c_void_p(library.JxlDecoderCreate(None)), ctypes.c_size_t()
    library.JxlDecoderSubscribeEvents(decoder, colour_encoding)
    library.JxlDecoderSetInput(decoder, file, ctypes.c_size_t(len(file)))
    library.JxlDecoderProcessInput(decoder)
    library.JxlDecoderGetICCProfileSize(decoder, of_the_pixels, ctypes.byref(size))
    profile = ctypes.create_string_buffer(size.value)
    library.JxlDecoderGetColorAsICCProfile(decoder, of_the_pixels, profile, size)
    basic_info = (ctypes.c_uint32 * 64)()
    library.JxlDecoderGetBasicInfo(decoder, basic_info)
    library.JxlDecoderDestroy(decoder)
    return basic_info[3], profile.raw


def tone_mapped(samples: NDArray[Any]) -> Image.Image:
    """By the curve in docs/formats.md, for a file whose exposure needs no change."""
    samples = samples.astype(np.float64).clip(0)
    light, alpha = samples[..., :3], samples[..., 3:].clip(0, 1)
    if alpha.size:
        light = light / np.where(alpha > 0, alpha, 1)
    brightest = light.max(2, keepdims=True).clip(KNEE)
    excess = (brightest - KNEE) / (1 - KNEE)
    white = max(excess.max(), 1)
    light = (
        light * (KNEE + (1 - KNEE) * excess * (1 + excess / white**2) / (1 + excess)) / brightest
    )
    signal = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray(np.rint(np.dstack([signal, alpha]) * 255).astype(np.uint8))
