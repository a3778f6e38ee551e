"""The binding and the Rust host give the same bytes and the same words."""

import dataclasses
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest
from PIL import Image

from drawings import colours_in, data_url, detailed, encoded, plain
from view_image import Sandbox, ToolCall, ViewError

CHECKOUT = Path(__file__).parents[3]
SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" width="300" height="100">
<circle cx="50" cy="50" r="40" fill="teal"/><text x="100" y="60" font-size="30">Hello</text>
</svg>"""


def command(*arguments: object, input: bytes = b"") -> bytes:
    line = [CHECKOUT / "target/release/view-image", *map(str, arguments)]
    return subprocess.run(line, input=input, stdout=subprocess.PIPE, check=False).stdout


def from_the_command(root: Path, path: str, *flags: str) -> dict[str, Any]:
    [view] = json.loads(command("view", "--json", "--root", root, *flags, "--", path))
    return view


def assert_same_view(root: Path, path: str, *flags: str, **options: object) -> None:
    expected = from_the_command(root, path, *flags)
    view = Sandbox(root).view(path, **options)
    assert view.text == expected["text"]
    assert dataclasses.asdict(view.source) == expected["source"]
    assert view.pictures
    assert [(it.mime, it.tokens, it.region._asdict(), it.data) for it in view.pictures] == [
        (it["mime"], it["tokens"], it["region"], it["data"]) for it in expected["pictures"]
    ]


@pytest.fixture(scope="module")
def gallery(tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("gallery")
    large, small = detailed(2600, 1700), detailed(320, 200)
    turned = Image.Exif()
    turned[0x112] = 6
    translucent = small.copy()
    translucent.putalpha(small.getchannel("G"))
    frames = [small.rotate(angle) for angle in (30, 60, 90)]
    for name, file in {
        "turned.jpg": encoded(large, "JPEG", exif=turned),
        "large.png": encoded(large, compress_level=1),
        "tall.png": encoded(small.resize((900, 7000)), compress_level=1),
        "translucent.webp": encoded(translucent, "WEBP"),
        "animation.gif": encoded(small, "GIF", save_all=True, append_images=frames),
        "pages.tiff": encoded(small, "TIFF", save_all=True, append_images=frames),
        "document.pdf": encoded(small, "PDF"),
        "drawing.svg": SVG,
    }.items():
        (root / name).write_bytes(file)
    for name in ("grid.heic", "plain.avif", "lossy.jxl", "rgb.psd"):
        shutil.copy(CHECKOUT / "tests/src/fixtures/quarters" / name, root)
    return root


@pytest.mark.parametrize(
    "name",
    [
        *("turned.jpg", "large.png", "tall.png", "translucent.webp", "animation.gif", "pages.tiff"),
        *("document.pdf", "drawing.svg", "grid.heic", "plain.avif", "lossy.jxl", "rgb.psd"),
    ],
)
def test_each_format(gallery: Path, name: str) -> None:
    assert_same_view(gallery, name)


def test_each_option(gallery: Path) -> None:
    assert_same_view(gallery, "large.png", "--region=10,20,300,200", region=(10, 20, 300, 200))
    assert_same_view(gallery, "pages.tiff", "--page=3", page=3)
    assert_same_view(gallery, "turned.jpg", "--profile=claude", profile="claude")
    assert_same_view(gallery, "turned.jpg", "--max-side=500", max_side=500)
    assert_same_view(gallery, "turned.jpg", "--scale-percent=30", scale_percent=30)


@pytest.fixture
def tree(root: Path) -> Path:
    (root / "sub").mkdir()
    (root / "sub/Shot at 9.41\u202fAM.png").write_bytes(plain("blue"))
    (root / "notes.txt").write_text("a password")
    (root / "empty.png").touch()
    (root / "cut.png").write_bytes(plain("red")[:20])
    os.mkfifo(root / "pipe.png")
    for name, target in {
        "relative.png": "red.png",
        "absolute.png": root / "red.png",
        "sub/up.png": "../red.png",
        "linked": "sub",
        "out.png": "../secret.png",
        "absolute-out.png": root.parent / "secret.png",
        "parent": "..",
        "loop.png": "loop.png",
        "dangling.png": "nothing.png",
    }.items():
        (root / name).symlink_to(target)
    return root


@pytest.mark.parametrize(
    "path",
    [
        *("relative.png", "absolute.png", "sub/up.png", "linked/up.png", "sub/../red.png"),
        *("{root}/red.png", "file://{root}/red.png", "'red.png'", " red.png\n", "RED.PNG"),
        *("sub/Shot at 9.41 AM.png", "sub\\up.png"),
    ],
)
def test_each_spelling(tree: Path, path: str) -> None:
    assert_same_view(tree, path.format(root=tree))


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("rad.png", "not-found"),
        ("dangling.png", "not-found"),
        ("red.png/a.png", "not-found"),
        ("a" * 300, "not-found"),
        ("../secret.png", "outside-roots"),
        ("../nothing.png", "outside-roots"),
        ("{root}/../secret.png", "outside-roots"),
        ("out.png", "outside-roots"),
        ("absolute-out.png", "outside-roots"),
        ("parent/secret.png", "outside-roots"),
        ("sub", "is-directory"),
        ("pipe.png", "not-a-file"),
        ("loop.png", "invalid-path"),
        ("", "invalid-path"),
        ("empty.png", "empty"),
        ("notes.txt", "not-an-image"),
        ("cut.png", "corrupt"),
    ],
)
def test_each_refusal(tree: Path, path: str, kind: str) -> None:
    path = path.format(root=tree)
    with pytest.raises(ViewError) as refusal:
        Sandbox(tree).view(path)
    assert refusal.value.kind == kind
    assert from_the_command(tree, path)["error"] == {"kind": kind, "message": str(refusal.value)}


def test_a_root_that_is_given_through_a_link(tree: Path) -> None:
    link = tree.parent / "link"
    link.symlink_to(tree)
    assert_same_view(link, f"{link}/red.png")
    assert_same_view(link, f"{tree}/red.png")


def test_the_command_resolves_a_reference_from_here(root: Path) -> None:
    function = {"name": "view_image", "arguments": '{"path": "red.png"}'}
    tool = Sandbox(root).tool("openai-chat", retention="next-call")
    messages = [
        {"role": "assistant", "tool_calls": [{"id": "a", "function": function}]},
        *tool.answer([ToolCall("a", function["arguments"])]).messages,
    ]
    flags = "--dialect=openai-chat", "--retention=next-call", "--root", root
    prepared = command("prepare", *flags, input=json.dumps({"messages": messages}).encode())
    assert (colours_in(messages), colours_in(json.loads(prepared))) == ([], ["red"])


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_prepare(gallery: Path, start: bytes) -> None:
    files = [(gallery / name).read_bytes() for name in ("turned.jpg", "grid.heic")]
    images = [
        {"type": "image_url", "image_url": {"url": data_url(file)}}
        for file in (*files, plain("red"), b"no image")
    ]
    request = {"messages": [{"role": "user", "content": [{"type": "text", "text": "é"}, *images]}]}
    body = start + json.dumps(request, ensure_ascii=False, indent=1).replace("\n", "\r\n").encode()
    prepared = Sandbox().tool("openai-chat").prepare(body)
    assert prepared.report.images == 3
    assert prepared.body.encode() == command("prepare", "--dialect=openai-chat", input=body)
