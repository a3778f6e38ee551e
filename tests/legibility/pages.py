"""Web pages whose every word is known and occurs once, and their screenshots."""

import os
import random
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

Words = Callable[[int], str]


def prose(words: Words) -> str:
    return f"<h2>{words(4)}</h2><p>{words(55)}</p><p><small>{words(18)}</small></p>"


def code(words: Words) -> str:
    body = "".join(f"    <b>{words(1)}</b> {words(1)} = {words(3)} ;\n" for _ in range(6))
    return f"<pre><i># {words(6)}</i>\n<b>{words(1)}</b> {words(2)} {{\n{body}}}</pre>"


def table(words: Words) -> str:
    rows = ("".join(f"<td>{words(1)}</td>" for _ in range(5)) for _ in range(8))
    return f"<h2>{words(3)}</h2><table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


STYLE = """
body { margin: 24px; font: 16px/1.6 sans-serif; color: var(--ink); background: var(--paper) }
p { max-width: 70em } small { font-size: 13px } pre { font: 14px/1.5 monospace }
b { font-weight: normal; color: var(--key) } i { font-style: normal; opacity: .8 }
table { width: 100%; border-collapse: collapse; font-size: 14px }
td { padding: 8px; border-bottom: 1px solid #8884 }
"""
LIGHT = "--ink: #1f2328; --paper: #fff; --key: #0550ae"
DARK = "--ink: #e6edf3; --paper: #0d1117; --key: #79c0ff"


@dataclass(frozen=True)
class Page:
    name: str
    # In CSS pixels.
    width: int
    height: int
    pixel_ratio: int
    sections: tuple[Callable[[Words], str], ...]
    theme: str = LIGHT

    def render(self, directory: Path) -> tuple[Path, set[str]]:
        """Returns the screenshot, and the words of the page, which runs on past it."""
        vocabulary = unique_words(random.Random(self.name))
        known: set[str] = set()

        def words(count: int) -> str:
            taken = [next(vocabulary) for _ in range(count)]
            known.update(taken)
            return " ".join(taken)

        count = self.height // 120 + 1
        body = "".join(self.sections[at % len(self.sections)](words) for at in range(count))
        html = directory / f"{self.name}.html"
        html.write_text(f'<!doctype html><style>{STYLE}</style><body style="{self.theme}">{body}')
        screenshot = html.with_suffix(".png")
        subprocess.run(
            [
                chromium(),
                *("--headless", "--disable-gpu", "--hide-scrollbars", "--no-first-run"),
                *("--disable-background-networking", "--disable-component-update"),
                *("--disable-sync", "--disable-quic"),
                # Chromium will not start its sandbox as root.
                *(["--no-sandbox"] if os.geteuid() == 0 else []),
                f"--user-data-dir={directory / 'chromium' / self.name}",
                f"--window-size={self.width},{self.height}",
                f"--force-device-scale-factor={self.pixel_ratio}",
                f"--screenshot={screenshot}",
                html.as_uri(),
            ],
            check=True,
            capture_output=True,
        )
        return screenshot, known


def chromium() -> str:
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if found is None:
        raise SystemExit("Chromium is not on PATH.")
    return found


def unique_words(choose: random.Random) -> Iterator[str]:
    """Made-up words, so that neither a dictionary nor a repeat can stand in for reading."""
    seen = set()
    while True:
        syllables = range(choose.randint(3, 4))
        word = "".join(choose.choice("bdfghkmnprstvz") + choose.choice("aeiou") for _ in syllables)
        if word not in seen:
            seen.add(word)
            yield word


MIXED = (prose, code, table)
UNSCALED_4K = Page("4k-unscaled", 3840, 2160, 1, MIXED)
PAGES = (
    Page("1080p", 1920, 1080, 1, MIXED),
    Page("1080p-dark", 1920, 1080, 1, MIXED, DARK),
    Page("retina", 1440, 900, 2, MIXED),
    Page("4k", 1920, 1080, 2, MIXED, DARK),
    Page("phone", 390, 844, 3, (prose,)),
    Page("page-2500", 1280, 2500, 1, MIXED),
    Page("page-2500-wide", 1920, 2500, 1, MIXED),
    Page("page-3000", 1280, 3000, 1, MIXED),
    Page("page-3000-wide", 1920, 3000, 1, MIXED, DARK),
    Page("page-5000-tables", 1440, 5000, 1, (table,)),
    Page("page-7000-code", 1280, 7000, 1, (code,), DARK),
    Page("page-10000", 1920, 10000, 1, MIXED),
    Page("page-10000-retina", 1280, 5000, 2, MIXED),
    Page("page-20000", 1920, 20000, 1, MIXED, DARK),
)
