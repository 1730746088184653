"""Eight clients change the disk at random. After each burst they compare names with `find`, lines
with `rg`, and the changes, replayed onto their last listing, with the new one.

Each has a folder of its own, which stands still while it compares; the other seven do not.
"""

import json
import os
import random
import shutil
import time
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from bench.everfind import Everfind, memory
from bench.report import number
from bench.stage import Stage, run_peer

CLIENTS = 8
FOLDER = 0x10
WORDS = [f"word{number:03}" for number in range(300)]
# Enough for a client's files to get a content index.
FILLER = b"some more text\n" * 2000
# Deletions take over past these, so that the tree does not grow and memory has no reason to.
MOST_FILES, MOST_FOLDERS = 600, 60


class Tally(NamedTuple):
    operations: int
    answers: int
    wrong: int
    not_live: int


Listing = dict[str, tuple[int, str] | None]


def find(folder: Path) -> Listing:
    """Each path below the folder, with its size and modified time if it is a file."""
    program = shutil.which("find") or "find"
    lines = run_peer([program, folder, "-mindepth", "1", "-printf", r"%y %s %T@ %p\n"]).output
    rows = (line.split(" ", 3) for line in lines.decode().splitlines())
    return {path: None if kind == "d" else (int(size), time) for kind, size, time, path in rows}


def replay(listing: Listing, items: list[dict[str, Any]], now: Listing) -> Listing:
    """Looks at `now` only for the paths that are said to be new or written."""
    for item in items:
        path = item["path"]
        if old := item.get("from"):
            for moved in [it for it in listing if it == old or it.startswith(old + "/")]:
                listing[path + moved[len(old) :]] = listing.pop(moved)
        if item["kind"] == "deleted":
            listing.pop(path, None)
        elif not old or item.get("modified"):
            listing[path] = now.get(path, (-1, "absent"))
    return listing


def text(rng: random.Random) -> bytes:
    return "\n".join(rng.choices(WORDS, k=rng.randrange(1, 30))).encode() + b"\n"


def change(rng: random.Random, files: list[str], folders: list[str]) -> None:
    """One operation. The lists are not kept exact, so it may fail with an OSError."""
    fresh = f"{rng.choice(folders)}/{rng.getrandbits(40):x}"
    roll = rng.random()
    if not files or (roll < 0.3 and len(files) < MOST_FILES):
        Path(fresh).write_bytes(text(rng) + FILLER * (rng.random() < 0.3))
        files.append(fresh)
    elif roll < 0.45:
        os.unlink(files.pop(rng.randrange(len(files))))
    elif roll < 0.7:
        with open(rng.choice(files), "r+b") as file:
            file.write(text(rng))
    elif roll < 0.88:
        index = rng.randrange(len(files))
        os.rename(files[index], target := rng.choice(files) if roll < 0.72 else fresh)
        files[index] = target
    elif roll < 0.95:
        os.chmod(rng.choice(files), rng.choice([0o600, 0o644, 0o755]))
    elif len(folders) == 1 or (roll < 0.98 and len(folders) < MOST_FOLDERS):
        os.mkdir(fresh)
        folders.append(fresh)
    else:
        folder = rng.choice(folders[1:])
        if roll < 0.995:
            os.rename(folder, fresh)
        else:
            shutil.rmtree(folder)
        for paths in (files, folders):
            moved = [fresh + p[len(folder) :] for p in paths if p.startswith(folder)]
            paths[:] = [p for p in paths if not p.startswith(folder)] + moved * (roll < 0.995)


def client(everfind: Everfind, rg: Path, folder: Path, seed: int, wanted: int) -> Tally:
    rng = random.Random(seed)
    files: list[str] = []
    folders = [str(folder)]
    operations = answers = wrong = not_live = 0
    earlier: Listing = {}
    with everfind.serving(folder) as server:
        cursor = server.call("everything_changes", {"since": "now"})[1]["cursor"]
        while operations < wanted:
            for _ in range(min(rng.choice([1, 10, 100, 1000]), wanted - operations)):
                with suppress(OSError):
                    change(rng, files, folders)
                    operations += 1
            # At once, before the walk gives the daemon time to catch up.
            grep = ["-n", "--sort", "path", rng.choice(WORDS), str(folder)]
            questions = [
                ["search", "--json", "-l", "--in", str(folder)],
                ["changes", "--json", "--since", cursor, "--in", str(folder)],
                ["grep", *grep],
            ]
            outputs = {it[0]: everfind.run(*it).output for it in rng.sample(questions, 3)}
            quick = server.search("file: size:>150", folder)
            full, changes = json.loads(outputs["search"]), json.loads(outputs["changes"])
            truth = find(folder)
            sizes = {path: entry and entry[0] for path, entry in truth.items()}
            listed = {
                item["path"]: None if int(item["attributes"], 16) & FOLDER else item["size"]
                for item in full["items"]
            }
            big = sum((size or 0) > 150 for size in sizes.values())
            replayed = replay(earlier, changes["items"], truth)
            earlier, cursor = dict(truth), changes["cursor"]
            for freshness, is_right in (
                (quick.freshness, quick.total == big),
                (full["freshness"], listed == sizes),
                ("reset" if changes["reset"] else changes["freshness"], replayed == truth),
                ("live", outputs["grep"] == run_peer([rg, *grep]).output),
            ):
                answers += 1
                not_live += freshness != "live"
                wrong += freshness == "live" and not is_right
    return Tally(operations, answers, wrong, not_live)


def soak(stage: Stage) -> None:
    """A million random operations by eight clients: wrong answers, and memory over time."""
    everfind = stage.warm()
    pid, samples, started = everfind.daemon_pid(), [], time.monotonic()
    with stage.scratch() as scratch, ProcessPoolExecutor(CLIENTS) as pool:
        clients = []
        for seed in range(CLIENTS):
            (folder := scratch / str(seed)).mkdir()
            share = -(-stage.soak_operations // CLIENTS)
            clients.append(pool.submit(client, everfind, stage.programs.rg, folder, seed, share))
        while wait(clients, timeout=0.1).not_done:
            samples.append(memory(pid) / 1e6)
        tally = Tally(*map(sum, zip(*(each.result() for each in clients), strict=True)))

    stage.check("wrong answers in the soak", tally.wrong, 0)
    stage.check("the daemon after the soak", everfind.daemon_pid(), pid)
    work = f"soak: {tally.operations:,} operations in {time.monotonic() - started:.0f} s"
    answers = f"{tally.wrong} wrong and {tally.not_live} not `live` in {tally.answers:,} answers"
    stage.note(work, answers, "0 wrong", tally.wrong == 0)
    if quarter := len(samples) // 4:
        sizes = [median(samples[i * quarter : (i + 1) * quarter]) for i in range(4)]
        course = ", ".join(map(number, sizes)) + " MB"
        target = "the last at most 1.1× the second"
        stage.note("soak: resident in each quarter", course, target, sizes[3] <= 1.1 * sizes[1])
