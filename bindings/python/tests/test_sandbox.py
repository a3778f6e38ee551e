import asyncio
import base64
from pathlib import Path

import pytest

from drawings import plain, seen
from view_image import Engine, Entry, LeadsToError, Limits, Sandbox, ViewError
from view_image._files import directories


def refusal(sandbox: Sandbox, path: str) -> ViewError:
    with pytest.raises(ViewError) as raised:
        sandbox.view(path)
    return raised.value


def test_sync_and_async_views_of_paths_and_bytes_agree(root: Path) -> None:
    sandbox, content = Sandbox(root), (root / "blue.jpg").read_bytes()
    view = sandbox.view("blue.jpg", max_side=400)
    assert seen(view.pictures[0].data_url) == ("blue", 400, 300)
    assert view.pictures[0].to_bytes() == base64.b64decode(view.pictures[0].data)
    assert view == sandbox.view_bytes(content, "blue.jpg", max_side=400)
    assert view == asyncio.run(sandbox.aview(Path("blue.jpg"), max_side=400))
    assert view == asyncio.run(sandbox.aview_bytes(content, "blue.jpg", max_side=400))


def test_points_map_between_a_zoom_and_its_source(root: Path) -> None:
    [zoom] = Sandbox(root).view("blue.jpg", region=(1000, 500, 2000, 1000), max_side=500).pictures
    assert zoom.to_source(250, 125) == (2000, 1000)
    assert zoom.to_shown(2000, 1000) == (250, 125)
    assert zoom.to_shown(0, 0) is None


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"max_sides": 1}, TypeError, "max_sides"),
        ({"page": "2"}, TypeError, "page must be an integer"),
        ({"page": -1}, ValueError, "page must be from 0"),
        ({"region": (1, 2)}, ValueError, "region must be"),
        ({"detail": "huge"}, ValueError, "detail must be one of"),
        ({"profile": 3}, TypeError, "profile must be a string"),
        ({"scale_percent": 101}, ViewError, "100"),
    ],
)
def test_a_wrong_option_is_named(root: Path, options: dict, error: type, words: str) -> None:
    with pytest.raises(error, match=words):
        Sandbox(root).view("red.png", **options)


def test_odd_text_is_refused_as_a_path(root: Path) -> None:
    assert refusal(Sandbox(root), "red\0.png").kind == "invalid-path"
    assert refusal(Sandbox(root), "\udcff.png").kind == "not-found"


def test_no_roots_means_no_files(root: Path) -> None:
    assert refusal(Sandbox(), str(root / "red.png")).kind == "outside-roots"


def test_an_empty_root_grants_nothing() -> None:
    with pytest.raises(ValueError, match="empty"):
        Sandbox("")
    with pytest.raises(ValueError, match="empty"):
        Sandbox(mounts={"/w": ""})


def test_a_mount_hides_the_host_path(root: Path) -> None:
    (root / "by-host.png").symlink_to(root / "red.png")
    (root / "by-mount.png").symlink_to("/workspace/red.png")
    (root / "out.png").symlink_to(root.parent / "secret.png")
    sandbox = Sandbox(mounts={"/workspace": root})
    for path in ("/workspace/red.png", "by-host.png", "by-mount.png"):
        assert seen(sandbox.view(path).pictures[0].data)[0] == "red"
    error = refusal(sandbox, "out.png")
    assert (error.kind, error.facts) == ("outside-roots", ["/workspace"])
    assert str(root.parent) not in str(error)


def test_links_are_confined_where_there_are_no_directory_handles(
    root: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(directories, "_HAS_HANDLES", False)
    (root / "in.png").symlink_to("red.png")
    (root / "out.png").symlink_to("../secret.png")
    assert seen(Sandbox(root).view("in.png").pictures[0].data)[0] == "red"
    assert refusal(Sandbox(root), "out.png").kind == "outside-roots"


def test_the_result_cache_goes_by_content_and_keeps_to_its_size(root: Path) -> None:
    sandbox = Sandbox(root, engine=Engine(result_cache_bytes=10_000))

    def data(path: str) -> str:
        return sandbox.view(path).pictures[0].data

    first = data("red.png")
    assert data("red.png") is first
    for width in range(40, 50):
        (root / "changing.png").write_bytes(plain("blue", (width, 40)))
        assert seen(data("changing.png")) == ("blue", width, 40)
    assert data("red.png") == first
    assert data("red.png") is not first


class Container:
    def __init__(self) -> None:
        self.files = {"/work/chart.png": plain("red"), "/etc/secret.png": plain("green")}
        self.asked: list[str] = []

    def read(self, path: str, _max_bytes: int) -> bytes:
        self.asked.append(path)
        if path == "/work/link.png":
            raise LeadsToError("/etc/secret.png")
        if path == "/work/broken.png":
            raise ConnectionError("token=1234")
        if path not in self.files:
            raise FileNotFoundError
        return self.files[path]

    async def list(self, _path: str) -> list[Entry]:
        return [Entry("chart.png", "file")]


def test_a_remote_is_asked_only_about_its_roots() -> None:
    container = Container()
    sandbox = Sandbox("/work", remote=container)
    assert seen(sandbox.view("chart.png").pictures[0].data)[0] == "red"
    assert container.asked == ["/work/chart.png"]
    assert refusal(sandbox, "chard.png").facts == ["chart.png"]
    assert refusal(sandbox, "link.png").kind == "outside-roots"
    assert refusal(sandbox, "../etc/secret.png").kind == "outside-roots"
    assert "1234" not in str(refusal(sandbox, "broken.png"))
    assert all(path.startswith("/work/") for path in container.asked)


def test_a_remote_that_never_answers_is_given_up_and_cancelled() -> None:
    async def run() -> None:
        cancelled = asyncio.Event()

        class Silent:
            async def read(self, _path: str, _max_bytes: int) -> None:
                try:
                    await asyncio.Event().wait()
                finally:
                    cancelled.set()

        with pytest.raises(ViewError, match="did not hand it over within 1s") as raised:
            await Sandbox("/work", remote=Silent(), limits=Limits(timeout=1)).aview("a.png")
        assert raised.value.kind == "timeout"
        await asyncio.wait_for(cancelled.wait(), 60)

    asyncio.run(run())


def test_the_limit_on_files_holds_locally_and_remotely(root: Path) -> None:
    limits = Limits(file_bytes=50)
    assert refusal(Sandbox(root, limits=limits), "red.png").kind == "too-many-bytes"
    remote = Sandbox("/work", remote=Container(), limits=limits)
    assert refusal(remote, "chart.png").kind == "too-many-bytes"
