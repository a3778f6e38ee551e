"""Makes images, and says what a picture shows, with Pillow as the independent judge."""

import base64
import io

from PIL import Image

# Takes minutes to draw.
SLOW_SVG = (
    b'<svg xmlns="http://www.w3.org/2000/svg" width="1500" height="1500">'
    b'<filter id="f"><feTurbulence baseFrequency="0.1" numOctaves="8"/></filter>'
    + b'<rect width="1500" height="1500" filter="url(#f)"/>' * 200
    + b"</svg>"
)
# Each group takes a layer of 9 MB, which the decoders do not foresee.
GREEDY_SVG = (
    b'<svg xmlns="http://www.w3.org/2000/svg" width="1500" height="1500">'
    + b'<g opacity="0.9"><rect width="1500" height="1500"/>' * 30
    + b"</g>" * 30
    + b"</svg>"
)


def encoded(image: Image.Image, format: str = "PNG", **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def plain(colour: str, size: tuple[int, int] = (64, 48), format: str = "PNG") -> bytes:
    return encoded(Image.new("RGB", size, colour), format)


def detailed(width: int, height: int) -> Image.Image:
    fractal = Image.effect_mandelbrot((width, height), (-2, -1.2, 0.8, 1.2), 24)
    ramp = Image.linear_gradient("L").resize((width, height))
    return Image.merge("RGB", [fractal, ramp, ramp.transpose(Image.Transpose.ROTATE_180)])


def data_url(file: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(file).decode()}"


def seen(data: str) -> tuple[str, int, int]:
    """The colour at the centre, and the size, of a picture in base64 or in a data URL."""
    image = Image.open(io.BytesIO(base64.b64decode(data.rpartition(",")[2], validate=True)))
    pixel = image.convert("RGB").getpixel((image.width // 2, image.height // 2))
    lit = [name for name, level in zip(("red", "green", "blue"), pixel, strict=True) if level > 99]
    return "+".join(lit), *image.size


def seen_in(value: object) -> list[tuple[str, int, int]]:
    """All the pictures in a request in OpenAI's or Anthropic's format, or in a part of one."""
    match value:
        case {"type": "image_url", "image_url": {"url": data}}:
            return [seen(data)]
        case {"type": "image", "source": {"data": data}}:
            return [seen(data)]
        case dict():
            return seen_in(list(value.values()))
        case list():
            return [picture for item in value for picture in seen_in(item)]
    return []


def colours_in(value: object) -> list[str]:
    return [colour for colour, _, _ in seen_in(value)]
