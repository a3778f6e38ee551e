"""Puts the components, the licences and, on request, the command into the wheel.

`VIEW_IMAGE_COMPONENTS` names components that are built already. `VIEW_IMAGE_COMMAND` names the
executable, and so makes a platform wheel.
"""

import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging import tags

CHECKOUT = Path(__file__).parents[2]
PARTS = ("conversation", "files", "images", "images-full")
LICENCE_NAME = re.compile("licen[cs]e|copying|copyright|notice", re.IGNORECASE)


class Hook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        components = os.environ.get("VIEW_IMAGE_COMPONENTS")
        if not components:
            subprocess.run(["make", "components"], cwd=CHECKOUT, check=True)
        built = CHECKOUT / (components or "target/components")
        for part in PARTS:
            wasm = f"{part}.wasm"
            build_data["force_include"][str(built / wasm)] = f"view_image/components/{wasm}"
        licences = [CHECKOUT / "LICENSE", built / "THIRD-PARTY-LICENSES.txt"]

        if command := os.environ.get("VIEW_IMAGE_COMMAND"):
            build_data["shared_scripts"][str(CHECKOUT / command)] = Path(command).name
            build_data["pure_python"] = False
            # This machine's own tag. On Linux, auditwheel then finds the widest that is true.
            build_data["tag"] = f"py3-none-{next(iter(tags.platform_tags()))}"
            licences.append(CHECKOUT / "target/COMMAND-LICENSES.txt")
            licences[-1].write_text(command_licences(), encoding="utf-8")

        for licence in licences:
            build_data["extra_metadata"][str(licence)] = licence.name


def command_licences() -> str:
    """The crates that are linked into the command, then each distinct text that they ship."""
    tree = cargo("tree", "--package=view-image", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    catalogue = json.loads(cargo("metadata", "--format-version=1", "--filter-platform=host-tuple"))
    sections, covered = ["The view-image command holds code from these crates.\n"], defaultdict(set)
    for crate in catalogue["packages"]:
        name, version = crate["name"], crate["version"]
        if crate["source"] and (name, f"v{version}") in linked:
            sections.append(f"{name} {version} {crate['repository'] or ''}: {crate['license']}")
            for file in sorted(Path(crate["manifest_path"]).parent.iterdir()):
                if file.is_file() and LICENCE_NAME.match(file.name):
                    covered[file.read_text("utf-8", "replace")].add(name)
    rule = "=" * 80
    for text, names in covered.items():
        sections.append(f"\n{rule}\n{', '.join(sorted(names))}\n{rule}\n\n{text}")
    return "\n".join(sections)


def cargo(*arguments: str) -> str:
    return subprocess.check_output(
        ["cargo", *arguments, "--locked"], cwd=CHECKOUT, encoding="utf-8"
    )
