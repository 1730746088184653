"""A tree with more folders than can be watched: the answers, their age, and what they cost."""

import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from bench import limits, oracle, timing
from bench.everfind import Everfind, Server, await_quiet, cpu_seconds
from bench.limits import Watches
from bench.oracle import FOUR, TOML
from bench.report import duration
from bench.stage import LIVE_OR_RECENT, Stage

# The limits of an 8 GiB laptop under Ubuntu.
LAPTOP = Watches(inotify=65_536, fanotify=70_000)
FEW_WATCHES = 30_000
PROJECT_FOLDERS = 6_000


def laptop(stage: Stage) -> None:
    """The queries under a small laptop's kernel limits, and what is left for other programs."""
    walk = "walk", stage.walk_seconds
    stage.everfind.stop()
    with (
        limits.limited(LAPTOP) as enter,
        stage.newcomer([*enter, stage.programs.everfind]) as everfind,
    ):
        index(stage, everfind, "laptop")
        with everfind.serving(stage.root) as server:
            times = stage.mix(server, [None], allowed=LIVE_OR_RECENT)
            for query in stage.queries:
                marks = stage.marks[query.text]
                if "size:" not in query.text and "dm:" not in query.text:
                    stage.check(f"the freshness of `{query.text}` on a laptop", marks, {"live"})
                work = f"laptop: `{query.text}`, {spelled(marks)}"
                stage.faster(work, median(times[query.text, None]), walk, 25)
            for scope in list(stage.census.big_folders)[:20]:
                server.search(TOML.text, scope)
        used, instances = limits.held(everfind.daemon_pid())
    stage.amount("laptop: inotify watches taken", 100 * used.inotify / LAPTOP.inotify, "%", 50)
    stage.amount("laptop: fanotify marks taken", 100 * used.fanotify / LAPTOP.fanotify, "%", 80)
    stage.note("laptop: kernel instances, after 20 scopes", str(instances), "5", instances <= 5)


def few_watches(stage: Stage) -> None:
    """With 30,000 watches: one project, the whole tree, an empty answer and a restart."""
    walk, project = ("walk", stage.walk_seconds), find_project(stage)
    totals = oracle.take_census(project, stage.queries).totals
    with stage.scratch() as folder:
        (folder / "written-today").touch()
        whole = {query.text: stage.census.totals[query.text] for query in FOUR[:3]}
        with stage.warm().serving(stage.root) as server:
            watched = stage.mix(server, [None], project, totals)
            for text in ("size:>100mb", "dm:today project:"):
                whole[text] = server.search(text, stage.root).total
        stage.everfind.stop()

        with short_of_watches(stage) as (everfind, server):
            server.search(TOML.text, project)
            ours = stage.mix(server, [None], project, totals)
            worst = max(ours, key=lambda call: median(ours[call]) / median(watched[call]))
            work = f"few watches: a project, the worst query: `{worst[0]}`"
            stage.within(work, median(ours[worst]), ("all watched", median(watched[worst])), 2)

            stage.marks.clear()
            for text, total in whole.items():
                ask = partial(checked_seconds, stage, server, text, total)
                (seconds,) = timing.medians(ask, seconds=1)
                stage.faster(
                    f"few watches: `{text}`, {spelled(stage.marks[text])}", seconds, walk, 100
                )
            ask = partial(checked_seconds, stage, server, "pyprojcet.toml", 0)
            stage.faster("few watches: no match", timing.medians(ask, seconds=2)[0], walk, 3)

            write_in_project(stage, server, project)
            restart(stage, everfind, project, totals[TOML.text])


def write_in_project(stage: Stage, server: Server, project: Path) -> None:
    rng, folders, misses = random.Random(0), folders_of(project), 0
    for step in range(2000):
        with created(rng.choice(folders) / f"just-written-{step}") as file:
            # The other term always matches, as an empty answer is checked first.
            answer = server.search(f"wfn:{file.name}|<depth:1 !just-written->", project)
        misses += (answer.total, answer.freshness) != (len(os.listdir(project)) + 1, "live")
    stage.check("writes missing from the next answer in a project", misses, 0)
    stage.note("few watches: writes in the project", f"{misses} missed in 2,000", "0", misses == 0)


def restart(stage: Stage, everfind: Everfind, project: Path, total: int) -> None:
    entries = stage.census.big_folders[project]

    def first_answer() -> float:
        everfind.stop()
        with everfind.serving(stage.root) as server:
            answer = server.search(TOML.text, project)
        stage.check_answer(TOML.text, answer, total)
        everfind.stop()
        return answer.seconds

    ours, theirs = timing.medians(
        first_answer, lambda: stage.walk_with_stats(project, entries), seconds=3
    )
    stage.within(
        "after a restart, the first answer in a project", ours, ("fd with stats", theirs), 1
    )


def background(stage: Stage) -> None:
    """With 30,000 watches: how soon unwatched changes show, and the cost. Takes half an hour."""
    chosen = random.Random(0).sample(folders_of(stage.root), 40)
    files = [file for folder in chosen[20:] for file in folder.iterdir() if file.is_file()][::7]
    with short_of_watches(stage) as (everfind, server), ExitStack() as undo:
        pid = everfind.daemon_pid()

        def shows(term: str, more: int) -> Callable[[], bool]:
            # `*.toml` keeps the answer from being empty, which would have it checked first.
            query = f"{TOML.text}|<{term} !{TOML.text}>"
            wanted = stage.census.totals[TOML.text] + more
            return lambda: server.search(query, stage.root).total == wanted

        with cpu_share(stage, "few watches: background checks while in use", [pid], 2):
            for folder in chosen[:20]:
                undo.enter_context(created(folder / "new-and-unwatched"))
            await_shown(stage, "20 new files", shows("wfn:new-and-unwatched", 20), 30)
            files = [file for file in files if file.suffix != ".toml"]
            for file in files:
                undo.enter_context(resized(file, 77_777_777))
            await_shown(stage, "new sizes", shows("file: size:77777777", len(files)), 300)

        work = "few watches: an untouched picker"
        with everfind.picking(stage.root) as (view, _), cpu_share(stage, work, [pid, view], 2):
            time.sleep(60)
        churn(stage, everfind)
        time.sleep(630)
        with cpu_share(stage, "few watches: after ten quiet minutes", [pid], 0.01):
            time.sleep(60)


def churn(stage: Stage, everfind: Everfind) -> None:
    def written() -> int:
        lines = Path(f"/proc/{everfind.daemon_pid()}/io").read_text().splitlines()
        return int(dict(line.split(": ") for line in lines)["write_bytes"])

    before = written()
    with stage.scratch() as folder:
        for second in range(600):
            for number in range(40):
                (folder / str((second * 40 + number) % 2500)).write_text(str(second))
            time.sleep(1)
    size = sum(path.stat().st_size for path in everfind.saved_files())
    hourly = 6 * (written() - before) / size
    stage.amount("written in ten minutes of 40 changes a second, times six", hourly, "indexes", 2)


def await_shown(stage: Stage, what: str, is_shown: Callable[[], bool], most: int) -> None:
    started = time.monotonic()
    while not is_shown() and time.monotonic() < started + 2 * most:
        time.sleep(1)
    stage.check(f"whether {what} showed", is_shown(), True)
    stage.amount(f"few watches: until {what} show", time.monotonic() - started, "s", most)


def checked_seconds(stage: Stage, server: Server, query: str, total: int) -> float:
    answer = server.search(query, stage.root)
    stage.check_answer(query, answer, total, LIVE_OR_RECENT)
    return answer.seconds


def index(stage: Stage, everfind: Everfind, label: str) -> None:
    seconds = everfind.run("index", "add", stage.root).seconds
    await_quiet(everfind.daemon_pid())
    root = everfind.status()["roots"][0]
    share = 1 - root["unwatchedFolders"] / root["folders"]
    stage.note(f"{label}: first index, {share:.0%} of the folders watched", duration(seconds))


@contextmanager
def short_of_watches(stage: Stage) -> Iterator[tuple[Everfind, Server]]:
    with stage.newcomer() as everfind:
        everfind.environment["EVERFIND_MAX_WATCHES"] = str(FEW_WATCHES)
        index(stage, everfind, "few watches")
        with everfind.serving(stage.root) as server:
            yield everfind, server


def find_project(stage: Stage) -> Path:
    large = [folder for folder, entries in stage.census.big_folders.items() if entries > 10_000]
    return min(large, key=lambda folder: abs(len(folders_of(folder)) - PROJECT_FOLDERS))


def folders_of(top: Path) -> list[Path]:
    return sorted(Path(folder) for folder, _, _ in os.walk(top))


def spelled(marks: set[str]) -> str:
    return " or ".join(f"`{mark}`" for mark in sorted(marks))


@contextmanager
def created(file: Path) -> Iterator[Path]:
    folder = file.parent.stat()
    file.touch()
    try:
        yield file
    finally:
        file.unlink()
        os.utime(file.parent, ns=(folder.st_atime_ns, folder.st_mtime_ns))


@contextmanager
def resized(file: Path, size: int) -> Iterator[None]:
    before = file.stat()
    os.truncate(file, size)
    try:
        yield
    finally:
        os.truncate(file, before.st_size)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@contextmanager
def cpu_share(stage: Stage, work: str, pids: list[int], most: float) -> Iterator[None]:
    started, before = time.monotonic(), sum(map(cpu_seconds, pids))
    yield
    share = (sum(map(cpu_seconds, pids)) - before) / (time.monotonic() - started)
    stage.amount(work, 100 * share, "% of a core", most)
