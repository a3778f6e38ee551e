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
from PIL import Image, ImageCms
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
    frames, profile = jxl_frames(file)
    frame = frames[page - 1].clip(0, 1)
    name = ImageCms.getProfileDescription(io.BytesIO(profile)).strip()
    # Eight bits of linear light would lose the shadows.
    is_linear = name in ("Gra_D65_Rel_Lin", "RGB_D65_SRG_Rel_Lin")
    if is_linear:
        colours = 1 if frame.shape[2] < 3 else 3
        frame[..., :colours] = srgb_signal(frame[..., :colours])
    samples = np.rint(frame * 255).astype(np.uint8)
    image = Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)
    image.info["icc_profile"] = None if is_linear else profile
    return image, len(frames)


def jxl_frames(file: bytes) -> tuple[list[NDArray[np.float32]], bytes]:
    """Calls the libjxl inside imagecodecs, which itself gives neither floats nor their profile."""
    colour_encoding, full_image, needs_buffer, of_the_pixels = 0x100, 0x1000, 5, 1
    library = ctypes.CDLL(importlib.import_module("imagecodecs._jpegxl").__file__)
    library.JxlDecoderCreate.restype = ctypes.c_void_p
    decoder, size = ctypes.c_void_p(library.JxlDecoderCreate(None)), ctypes.c_size_t()
    library.JxlDecoderSubscribeEvents(decoder, colour_encoding | full_image)
    library.JxlDecoderSetInput(decoder, file, ctypes.c_size_t(len(file)))
    if library.JxlDecoderProcessInput(decoder) != colour_encoding:
        raise ValueError("libjxl refuses the header")
    library.JxlDecoderGetICCProfileSize(decoder, of_the_pixels, ctypes.byref(size))
    profile = ctypes.create_string_buffer(size.value)
    library.JxlDecoderGetColorAsICCProfile(decoder, of_the_pixels, profile, size)
    info = (ctypes.c_uint32 * 64)()
    library.JxlDecoderGetBasicInfo(decoder, info)
    width, height, channels = info[1], info[2], info[13] + bool(info[15])
    floats = (ctypes.c_uint32 * 6)(channels)
    frames = []
    while (event := library.JxlDecoderProcessInput(decoder)) in (needs_buffer, full_image):
        if event == needs_buffer:
            frames.append(frame := np.empty((height, width, channels), np.float32))
            length = ctypes.c_size_t(frame.nbytes)
            library.JxlDecoderSetImageOutBuffer(decoder, floats, frame.ctypes, length)
    library.JxlDecoderDestroy(decoder)
    if event != 0:
        raise ValueError("libjxl refuses a frame")
    return frames, profile.raw


def srgb_signal(light: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(
        np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    )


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
    signal = srgb_signal(light)
    return Image.fromarray(np.rint(np.dstack([signal, alpha]) * 255).astype(np.uint8))
