"""The picker beside fzf: how soon it answers, and how often the wanted file is near the top."""

import os
import random
import re
import select
import shutil
import string
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench import timing
from bench.everfind import Everfind
from bench.stage import Stage, run_peer

QUERIES_PER_RULE = 50
TIMED_PER_RULE = 3
SCREEN = (40, 160)
# A sixtieth of a second, where the walk takes 700 ms.
KEYSTROKES_PER_WALK = 42
# The picker draws at least every 100 ms until it has its answer.
SILENCE = 0.15
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


class Case(NamedTuple):
    rule: str
    query: str
    wanted: str


def words(path: str) -> list[str]:
    return [word.lower() for word in WORD.findall(Path(path).stem)]


def dropped_letters(path: str, rng: random.Random) -> str | None:
    """Each word keeps its first letter, and each other one with a chance of three in five."""
    kept = (w[0] + "".join(c for c in w[1:] if rng.random() < 0.6) for w in words(path))
    return "".join(kept)


def initials(path: str, _: random.Random) -> str | None:
    return "".join(word[0] for word in words(path)) if len(words(path)) >= 4 else None


def typo(path: str, rng: random.Random) -> str | None:
    """The words, with a letter of the longest swapped, replaced, dropped or added."""
    typed = words(path)
    word = max(typed, key=len)
    if len(word) < 5 or not word.isalpha():
        return None
    at, letter = rng.randrange(1, len(word) - 1), rng.choice(string.ascii_lowercase)
    edits = word[at + 1] + word[at], letter + word[at + 1], word[at + 1], letter + word[at : at + 2]
    typed[typed.index(word)] = word[:at] + rng.choice(edits) + word[at + 2 :]
    return " ".join(typed)


def folder_and_name(path: str, _: random.Random) -> str | None:
    """The longest word of the folder, and the starts of the name's words."""
    above = words(os.path.dirname(path) + ".folder")
    return " ".join([max(above, key=len), *(w[:4] for w in words(path))]) if above else None


RULES: dict[str, Callable[[str, random.Random], str | None]] = {
    "dropped letters": dropped_letters,
    "initials": initials,
    "a typo": typo,
    "folder and name": folder_and_name,
}


def cases(files: list[str]) -> Iterator[Case]:
    """From files drawn evenly among those whose name is theirs alone, and of two to six words."""
    rng, names = random.Random(0), Counter(map(os.path.basename, files))
    for rule, make in RULES.items():
        drawn = (p for p in rng.sample(files, 20_000) if names[os.path.basename(p)] == 1)
        made = ((make(p, rng), p) for p in drawn if p.isascii() and 2 <= len(words(p)) <= 6)
        valid = [Case(rule, query, path) for query, path in made if query and len(query) >= 4]
        yield from valid[:QUERIES_PER_RULE]


def picker(stage: Stage) -> None:
    """`fuzzy:` beside `fzf --filter`, in time and in rank, and the picker's keystrokes."""
    fzf = shutil.which("fzf") or sys.exit("fzf is not on PATH; bench/README.md says how to get it")
    everfind, listing = stage.warm(), stage.work / "relative-paths"
    find = [str(stage.programs.fd), "-u", "--strip-cwd-prefix", f"--base-directory={stage.root}"]
    paths = sorted(os.fsdecode(run_peer(find).output).splitlines())
    listing.write_bytes(os.fsencode("\n".join(paths)))
    all_cases = list(cases([path for path in paths if not path.endswith("/")]))

    def ours(query: str) -> timing.Ran:
        page = f"--limit={SCREEN[0]}"
        return everfind.run("search", f'fuzzy:"{query}"', page, f"--in={stage.root}")

    def theirs(query: str) -> timing.Ran:
        return run_peer(["/bin/sh", "-c", 'exec "$0" --filter "$1" <"$2"', fzf, query, listing])

    def seconds(run: Callable[[str], timing.Ran], query: str) -> float:
        return run(query).seconds

    timed = [
        case.query for at, case in enumerate(all_cases) if at % QUERIES_PER_RULE < TIMED_PER_RULE
    ]
    races = {
        query: timing.medians(
            partial(seconds, ours, query), partial(seconds, theirs, query), seconds=1
        )
        for query in timed
    }
    by_ratio = sorted(races, key=lambda query: races[query][1] / races[query][0])
    for which, query in (("median", by_ratio[len(timed) // 2]), ("worst", by_ratio[0])):
        work = f"`fuzzy:`, the first screen, the {which} of {len(timed)}: `{query}`"
        stage.faster(work, races[query][0], ("fzf --filter", races[query][1]), 10)

    times, walk = list(keystrokes(everfind, stage.root, timed)), ("walk", stage.walk_seconds)
    work = f"a keystroke until its results and preview are drawn, of {len(times)}"
    stage.faster(f"{work}: the median", median(times), walk, KEYSTROKES_PER_WALK)
    stage.faster(f"{work}: 95 in 100", timing.percentile(times, 0.95), walk, KEYSTROKES_PER_WALK)

    def is_near_top(ran: timing.Ran, wanted: str) -> bool:
        first = (os.fsdecode(line) for line in ran.output.split(b"\n", 3)[:3])
        return any(line.removeprefix(f"{stage.root}/") == wanted for line in first)

    hits = {c: [is_near_top(run(c.query), c.wanted) for run in (ours, theirs)] for c in all_cases}
    for rule in (*RULES, "all"):
        judged = [hit for case, hit in hits.items() if rule in (case.rule, "all")]
        us, them = map(sum, zip(*judged, strict=True))
        target = ("more than fzf", us > them) if rule == "all" else ("", None)
        work = f"the wanted file in the first three: {rule}"
        stage.note(work, f"{us} of {len(judged)}; fzf {them}", *target)


def keystrokes(everfind: Everfind, scope: Path, queries: list[str]) -> Iterator[float]:
    """Types each query, and times each letter until the last byte that it makes the picker draw."""
    with everfind.picking(scope, SCREEN) as (_, terminal):

        def press(key: str) -> float:
            started = time.perf_counter()
            os.write(terminal, key.encode())
            os.read(terminal, 1 << 16)
            drawn = time.perf_counter()
            while select.select([terminal], [], [], SILENCE)[0]:
                os.read(terminal, 1 << 16)
                drawn = time.perf_counter()
            return drawn - started

        for query in queries:
            press("\x15")
            yield from map(press, query)
