"""Encodes one drawing, four coloured quarters, into tests/src/fixtures/quarters.

The files are checked in. To make them again, install avifenc, cjxl and ImageMagick, and run this
with the peers' Python. Once upright, every file shows the same drawing.
"""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import OpenEXR
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageOps

OUT = Path(__file__).parents[1] / "src" / "fixtures" / "quarters"
COLOURS = np.array([[[190, 60, 40], [50, 170, 80]], [[40, 80, 190], [180, 160, 60]]], np.uint8)
ALPHA = np.array([[[255], [128]], [[255], [0]]], np.uint8)
SRGB_TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
SRGB_TO_2020 = np.array(
    [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
)
ORIENTATION = 0x0112

Samples = NDArray[Any]


def drawn(quarters: Samples) -> Samples:
    return quarters.repeat(66, 0).repeat(80, 1)


RGB = drawn(COLOURS)
RGBA = drawn(np.dstack([COLOURS, ALPHA]))
LIGHT = ((RGB / 255 + 0.055) / 1.055) ** 2.4
FRAMES = [RGB, RGB[::-1].copy(), RGB[:, ::-1].copy()]


def deep(signal: Samples) -> Samples:
    return np.asarray(np.rint(signal * 65535), np.uint16)


def display_p3() -> Samples:
    return deep(1.055 * (LIGHT @ SRGB_TO_P3.T) ** (1 / 2.4) - 0.055)


def pq() -> Samples:
    power = (LIGHT @ SRGB_TO_2020.T * 203 / 10000) ** 0.1593017578125
    return deep(((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375)


def hlg() -> Samples:
    display = LIGHT @ SRGB_TO_2020.T * 203 / 1000
    scene = display * (display @ [0.2627, 0.678, 0.0593])[..., None] ** (-0.2 / 1.2)
    high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return deep(np.where(scene <= 1 / 12, np.sqrt(3 * scene), high))


def run(command: str, name: str, *images: Samples) -> None:
    """Fills in `{}` with the images as PNG files."""
    with tempfile.TemporaryDirectory() as directory:
        files = [Path(directory, f"{index}.png") for index in range(len(images))]
        for file, image in zip(files, images, strict=True):
            file.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(image)))
        words = command.format(" ".join(map(str, files))).split()
        subprocess.run([*words, OUT / name], check=True, capture_output=True)


def heic() -> None:
    def save(name: str, image: Samples, **settings: Any) -> None:  # noqa: ANN401
        mode = {1: "L", 3: "RGB", 4: "RGBA"}[image.shape[2]] + (";16" * (image.itemsize - 1))
        size = image.shape[1::-1]
        pillow_heif.from_bytes(mode, size, image.tobytes()).save(OUT / name, quality=70, **settings)

    save("grid.heic", RGB, tile_size=64)
    save("alpha.heic", RGBA)
    save("grey.heic", RGB[..., 1:2])
    save("limited-709.heic", RGB, matrix_coefficients=1, full_range_flag=0, chroma=422)
    wide = {"color_primaries": 9, "matrix_coefficients": 9, "full_range_flag": 1}
    save("hlg.heic", hlg(), transfer_characteristics=18, **wide)
    save("p3.heic", display_p3(), color_primaries=12, transfer_characteristics=13)
    pillow_heif.register_heif_opener()
    first, *rest = map(Image.fromarray, FRAMES)
    first.save(OUT / "three.heic", save_all=True, append_images=rest, thumbnails=[32])
    for tag, inverse in {2: 2, 5: 5, 6: 8, 7: 7, 8: 6}.items():
        image = Image.fromarray(RGB)
        image.getexif()[ORIENTATION] = inverse
        stored = ImageOps.exif_transpose(image)
        exif = Image.Exif()
        exif[ORIENTATION] = tag
        stored.save(OUT / f"turned-{tag}.heic", exif=exif.tobytes())


def avif() -> None:
    encode = "avifenc --speed 8 --min 8 --max 12 "
    run(encode + "--yuv 420 {}", "plain.avif", RGB)
    run(encode + "--yuv 420 --grid 2x2 {}", "grid-alpha.avif", RGBA)
    run(encode + "--premultiply {}", "premultiplied.avif", RGBA)
    run(encode + "--depth 12 --yuv 422 --range limited --cicp 1/13/1 {}", "deep.avif", RGB)
    run("avifenc --speed 8 --lossless {}", "lossless.avif", RGB)
    run(encode + "--depth 10 --cicp 9/16/9 {}", "pq.avif", pq())
    framed = np.pad(np.rot90(RGB, -1), [(40, 2), (60, 4), (0, 0)])
    run(encode + "--crop 60,40,132,160 --irot 1 {}", "cropped.avif", framed)
    run(encode + "--fps 2 {}", "three.avif", *(np.dstack([it, RGBA[..., 3]]) for it in FRAMES))


def jxl() -> None:
    run("cjxl -d 1 {}", "lossy.jxl", RGB)
    run("cjxl -d 0 --container=1 {}", "alpha.jxl", RGBA)
    for name, space, image in [("pq", "202_Rel_PeQ", pq()), ("p3", "DCI_Rel_SRG", display_p3())]:
        with tempfile.NamedTemporaryFile(suffix=".ppm") as file:
            Path(file.name).write_bytes(b"P6 160 132 65535\n" + image.astype(">u2").tobytes())
            run(f"cjxl -d 0 -x color_space=RGB_D65_{space} {file.name}", f"{name}.jxl")
    (OUT / "linear.jxl").write_bytes(imagecodecs.jpegxl_encode(LIGHT.astype(np.float32)))
    (OUT / "three.jxl").write_bytes(imagecodecs.jpegxl_encode(np.stack(FRAMES), lossless=True))


def psd() -> None:
    encode = "convert {} -strip -compress RLE "
    run(encode + "-type TrueColor", "rgb.psd", RGB)
    run(encode + "-type TrueColor", "rgb.psb", RGB)
    run(encode + "-type Palette", "indexed.psd", RGB)
    run(encode + "-colorspace CMYK", "cmyk.psd", RGB)


def floats() -> None:
    def save(name: str, channels: dict[str, Samples], compression: object) -> None:
        planes = {key: np.ascontiguousarray(value) for key, value in channels.items()}
        OpenEXR.File({"compression": compression}, planes).write(str(OUT / name))

    alpha = RGBA[..., 3:] / 255
    premultiplied = np.dstack([LIGHT * alpha, alpha]).astype(np.float16)
    save("alpha.exr", {"RGBA": premultiplied}, OpenEXR.PIZ_COMPRESSION)
    save("lossy.exr", {"RGB": LIGHT.astype(np.float16)}, OpenEXR.DWAA_COMPRESSION)
    save("bright.exr", {"RGB": (LIGHT * 4096).astype(np.float32)}, OpenEXR.ZIP_COMPRESSION)
    passes = {f"View.Combined.{name}": LIGHT[..., at] for at, name in enumerate("RGB")}
    passes |= {f"View.AO.{name}": LIGHT[..., 0] for name in "RGB"}
    passes["View.Depth.Z"] = RGB[..., 0] * 10.0
    singles = {name: plane.astype(np.float32) for name, plane in passes.items()}
    save("passes.exr", singles, OpenEXR.ZIP_COMPRESSION)
    (OUT / "plain.hdr").write_bytes(imagecodecs.rgbe_encode(LIGHT.astype(np.float32)))


OUT.mkdir(exist_ok=True)
for encode_all in (heic, avif, jxl, psd, floats):
    encode_all()
