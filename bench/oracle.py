"""The queries, and their true totals by a walk of `find` that shares no code with everfind."""

import os
import re
import subprocess
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from bench.trees import CHINESE_WORD, KOREAN_WORD


class Entry(NamedTuple):
    """`name` and `path` (below the scope) are folded; a folder's size is that of all below it."""

    name: str
    path: str
    is_folder: bool
    size: int
    modified: float


@dataclass(frozen=True)
class Query:
    text: str
    matches: Callable[[Entry], object]
    # Everything 1.5's milliseconds on the large tree, under Wine, where the walk took 6,958.
    everything_ms: float | None = None
    # plocate knows only names, so it can answer only these.
    is_name_only: bool = False


EVERYTHING_WALK_MS = 6958
SEPTEMBER = datetime(2026, 9, 1, tzinfo=UTC).timestamp()
LIBRARY = re.compile(r"lib.*\.so\.\d+")

TOML = Query("*.toml", lambda e: e.name.endswith(".toml"), 53, is_name_only=True)
RECENT_PYTHON = Query(
    "ext:py dm:>=2026-09-01",
    lambda e: e.modified >= SEPTEMBER and e.name.endswith(".py") and not e.is_folder,
    45,
)
FOUR = (
    TOML,
    Query("pyproject.toml", lambda e: "pyproject.toml" in e.name, 95, is_name_only=True),
    Query("lite", lambda e: "lite" in e.name, 136, is_name_only=True),
    RECENT_PYTHON,
)
NINE = (
    *FOUR,
    Query("size:>100mb", lambda e: e.size > 100 << 20, 42),
    Query("path:python test", lambda e: "test" in e.name and "python" in e.path, 184),
    Query("e", lambda e: "e" in e.name, 119, is_name_only=True),
    Query("xq", lambda e: "xq" in e.name, 159, is_name_only=True),
    Query(r"regex:^lib.*\.so\.\d+$", lambda e: ".so." in e.name and LIBRARY.fullmatch(e.name), 454),
)
CJK = (
    Query(KOREAN_WORD, lambda e: KOREAN_WORD in e.name),
    Query(CHINESE_WORD, lambda e: CHINESE_WORD in e.name),
    Query(KOREAN_WORD[0], lambda e: KOREAN_WORD[0] in e.name),
    Query(f"*{KOREAN_WORD}.hwp", lambda e: e.name.endswith(f"{KOREAN_WORD}.hwp")),
)


@dataclass
class Census:
    entries: int = 0
    totals: dict[str, int] = field(default_factory=dict)
    # The entries below each folder that holds over a thousand.
    big_folders: dict[Path, int] = field(default_factory=dict)


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = (c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f")
    return unicodedata.normalize("NFC", "".join(letters)).casefold()


def records(command: list[str]) -> Iterator[str]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as find:
        assert find.stdout
        rest = b""
        while chunk := find.stdout.read(1 << 20):
            whole, _, rest = (rest + chunk).rpartition(b"\0")
            if whole:
                yield from os.fsdecode(whole).split("\0")
    if find.returncode:
        raise subprocess.CalledProcessError(find.returncode, command)


def take_census(
    root: Path, queries: Sequence[Query], path_list: Path | None = None, with_root: bool = False
) -> Census:
    """Counts what lies below the root, and writes every path to `path_list`."""
    command = ["find", str(root), "-mindepth", "0" if with_root else "1", "-depth"]
    command += ["-printf", r"%y %d %s %Ts %p\0"]
    command += ["-fprint", str(path_list)] if path_list else []
    census = Census(totals={query.text: 0 for query in queries})
    # A folder comes after what it holds, so these sums by depth are complete when it does.
    sizes, counts = [0] * 4096, [0] * 4096
    for record in records(command):
        kind, depth_text, size_text, modified, path = record.split(" ", 4)
        depth, size, below = int(depth_text), int(size_text), 0
        if kind == "d":
            size, below = sizes[depth + 1], counts[depth + 1]
            sizes[depth + 1] = counts[depth + 1] = 0
            if below > 1000:
                census.big_folders[Path(path)] = below
        sizes[depth] += size
        counts[depth] += below + 1
        name, path = fold(path[path.rindex("/") + 1 :]), fold(path[len(str(root)) :])
        entry = Entry(name, path, kind == "d", size, int(modified))
        for query in queries:
            if query.matches(entry):
                census.totals[query.text] += 1
    census.entries = counts[1]
    return census
