"""The benchmark's job on a heavy format: its native library decodes, and Pillow does the rest.

It converts no colour and maps light with a bare square root, so it does less than we do.
"""

import base64
import io
import os
import time
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import OpenEXR
import pillow_heif
import pypdfium2
from numpy.typing import NDArray
from PIL import Image
from psd_tools import PSDImage

from worker import Json, serve


def from_samples(samples: NDArray[Any]) -> Image.Image:
    if samples.dtype.kind == "f":
        samples = np.sqrt(samples.astype(np.float32).clip(0, 1)) * 255
    elif samples.dtype == np.uint16:
        samples = samples >> 8
    return Image.fromarray(samples.astype(np.uint8, copy=False))


def decode(path: Path, width: int) -> Any:  # noqa: ANN401 - most of these libraries have no types
    match path.suffix.lower():
        case ".heic":
            return pillow_heif.open_heif(path).to_pillow()
        case ".jxl":
            file = path.read_bytes()
            return from_samples(imagecodecs.jpegxl_decode(file, index=0, numthreads=os.cpu_count()))
        case ".hdr":
            return from_samples(imagecodecs.rgbe_decode(path.read_bytes()))
        case ".exr":
            channels = OpenEXR.File(str(path)).channels()
            return from_samples((channels.get("RGBA") or channels["RGB"]).pixels)
        case ".pdf":
            page = pypdfium2.PdfDocument(path)[0]
            # It rounds the size up, and one pixel too many would cost it a scaling.
            return page.render(scale=(width - 0.5) / page.get_width()).to_pil()
        case ".psd" if path.read_bytes()[22:24] != b"\0\x08":
            # Pillow reads only 8 bits.
            return PSDImage.open(path).topil()
        case _:
            return Image.open(path)


def answer(job: Json) -> Json:
    start, size, output = time.perf_counter(), (job["width"], job["height"]), io.BytesIO()
    image = decode(Path(job["path"]), size[0])
    if abs(image.width - size[0]) > 1:
        image = image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2.0)
    if job["output"] == "jpeg":
        (image if image.mode == "RGB" else image.convert("RGB")).save(output, "JPEG", quality=85)
    else:
        image.save(output, "PNG")
    data = base64.b64encode(output.getvalue()).decode()
    return {"ms": (time.perf_counter() - start) * 1000, "data": data}


serve(answer)
