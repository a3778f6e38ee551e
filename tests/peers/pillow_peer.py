"""The benchmark's job in Pillow: `draft` at the target size, then bicubic."""

import base64
import io
import time
from pathlib import Path

from PIL import Image

from worker import Json, serve

Image.MAX_IMAGE_PIXELS = None

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def convert(job: Json) -> bytes:
    file = Path(job["path"]).read_bytes()
    image: Image.Image = Image.open(io.BytesIO(file))
    if job["output"] == "unchanged":
        image.load()
        return file
    size = (job["width"], job["height"])
    drafted = image.draft(None, size)
    # Pillow would scale these two modes by dropping pixels, whatever the filter.
    if image.mode == "1":
        image = image.convert("L")
    elif image.mode in ("P", "CMYK"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    box = drafted[1] if drafted else None
    image = image.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=2.0)
    if job["orientation"] in TURNS:
        image = image.transpose(TURNS[job["orientation"]])
    output = io.BytesIO()
    if job["output"] == "jpeg":
        image.save(output, "JPEG", quality=85)
    else:
        image.save(output, "PNG")
    return output.getvalue()


def answer(job: Json) -> Json:
    start = time.perf_counter()
    data = base64.b64encode(convert(job)).decode()
    return {"ms": (time.perf_counter() - start) * 1000, "data": data}


serve(answer)
