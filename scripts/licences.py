"""Writes the licence notices of the crates that are compiled into this platform's everfind.

    python scripts/licences.py FILE

Their licences ask that a binary be passed on with these texts.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
NOTICE = re.compile(
    r"(\w+_)?(licen[cs]e|unlicense|copying|copyright|notice)(?!.*\.rs$)", re.IGNORECASE
)
# Published without the licence file of the repository that it shares with the other crate.
SHARES_LICENCE = {"alloc-stdlib": "alloc-no-stdlib"}
RULE = "=" * 100

INTRODUCTION = """\
everfind contains the crates below, and Rust's standard library (MIT OR Apache-2.0). Where a crate
offers a choice of licences, the texts of all are given. One that carries no text is used under
Apache-2.0, whose text is in LICENSE-APACHE.
"""


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--quiet"]
    return subprocess.check_output(command, cwd=REPOSITORY, encoding="utf-8")


def linked_crates() -> Iterator[dict[str, Any]]:
    """`cargo metadata` alone would also count what only tests and macros use."""
    tree = cargo(
        "tree", "--package=everfind", "--edges=normal,no-proc-macro", "--prefix=none"
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(
        cargo("metadata", "--format-version=1", "--filter-platform=host-tuple")
    )
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            yield crate


def notices(crate: dict[str, Any]) -> list[str]:
    """Those in `src/` and `assets/` are for data or code that the crate took from elsewhere."""
    folder = Path(crate["manifest_path"]).parent
    files = sorted(
        [*folder.iterdir(), *folder.glob("src/**/*"), *folder.glob("assets/*")]
    )
    found = [file for file in files if NOTICE.match(file.name) and file.is_file()]
    if not found and "Apache-2.0" not in crate["license"]:
        sys.exit(
            f"{crate['name']} carries no licence text; give this script one, or drop the crate"
        )
    return [
        file.read_text(encoding="utf-8", errors="replace").strip("\n") for file in found
    ]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    parts = [INTRODUCTION]
    holders = defaultdict(list)
    crates = list(linked_crates())
    by_name = {crate["name"]: crate for crate in crates}
    for crate in crates:
        parts.append(f"{crate['name']} {crate['version']}: {crate['license']}")
        source = by_name.get(SHARES_LICENCE.get(crate["name"], ""), crate)
        for text in notices(source):
            holders[text].append(crate["name"])
    for text, names in holders.items():
        parts.append(f"\n{RULE}\n{', '.join(names)}\n{RULE}\n\n{text}")
    Path(sys.argv[1]).write_text("\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
