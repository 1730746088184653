"""Searches that the content index serves, beside ripgrep, csearch and fff."""

import json
import os
import random
import select
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from bench import timing
from bench.everfind import Everfind, Server, await_quiet, cpu_seconds, memory
from bench.report import duration
from bench.stage import Stage, on_path, run_peer

RARE = (
    "fanotify_user_setup",
    "ext4_fill_super",
    "tcp_v4_syn_recv_sock",
    "btrfs_qgroup_rescan_resume",
    "frobnicate_widget",
    "useLayoutEffect",
)
# Each is in 10 to 500 files.
MIDDLING = (
    "copy_process",
    "pm_resume",
    "kmem_cache_zalloc",
    "register_netdevice_notifier",
    "vfs_read",
    "MAX_SKB_FRAGS",
    "schedule_timeout_interruptible",
    "kthread_should_park|cpuhp_setup_state_multi",
    "alloc_pages_node|free_pages_exact|vmalloc_user",
    r"static int \w+_fill_super\(",
    r"rcu_read_lock_(bh|sched)\(\)",
    r"dma_alloc_coherent.*GFP_ATOMIC",
    "(?i)use-after-free",
)
COMMON = ("mutex_lock", "kfree", "EXPORT_SYMBOL_GPL")
NOTHING_TO_LOOK_UP = (r"[A-Z]{5}\d{7}", r"\$\$")
IN_JAVASCRIPT = (
    "frobnicateWidget",
    "createRequire",
    r"new (Weak)?Map\(\[",
    "(?i)deprecationwarning",
)
FILES = {"output_mode": "files_with_matches", "limit": 1000}


class Truth(NamedTuple):
    files: set[str]
    seconds: float


def ask_ripgrep(stage: Stage, pattern: str, flags: Sequence[str] = ()) -> Truth:
    """With the tool's choice of files."""
    arguments = ["-l", "--hidden", "--glob=!.git", *flags, pattern]
    runs = [run_peer([stage.programs.rg, *arguments, stage.root]) for _ in range(3)]
    return Truth(set(runs[0].output.decode().splitlines()), median(run.seconds for run in runs))


def check_files(stage: Stage, pattern: str, found: Any, truth: Truth) -> None:
    got = found["totalCount"], found["totalIsExact"], set(found["items"]) - truth.files
    stage.check(f"total and stray files of `{pattern}`", got, (len(truth.files), True, set()))


def mix(
    stage: Stage, server: Server, truths: Mapping[str, Truth], **arguments: object
) -> dict[str, float]:
    """The median time of each complete answer, shuffled so that no call follows its like."""
    patterns, rng, times = list(truths), random.Random(0), defaultdict(list)
    for _ in range(15):
        rng.shuffle(patterns)
        for pattern in patterns:
            seconds, found = server.grep(pattern, **FILES, **arguments)
            check_files(stage, pattern, found, truths[pattern])
            times[pattern].append(seconds)
    return {pattern: median(series) for pattern, series in times.items()}


def shown(pattern: str, truth: Truth) -> str:
    return f"`{pattern.replace('|', chr(92) + '|')}`, in {len(truth.files):,} files"


def files_below(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def text_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in files_below(folder))


def build(everfind: Everfind, folder: Path) -> float:
    """The seconds that the content index takes, once the names are indexed."""
    everfind.run("index", "add", folder)
    await_quiet(everfind.daemon_pid())
    return everfind.run("index", "add", folder, "--contents").seconds


@contextmanager
def indexed(stage: Stage) -> Iterator[tuple[Everfind, Server]]:
    _ = stage.census
    with stage.newcomer() as everfind, everfind.serving(stage.root) as server:
        build(everfind, stage.root)
        server.grep(RARE[0])
        await_quiet(everfind.daemon_pid())
        yield everfind, server


def codesearch(stage: Stage, program: str, *arguments: str | Path) -> timing.Ran:
    return timing.run([on_path(program), *arguments], {"CSEARCHINDEX": f"{stage.work}/csearch"})


def cost(stage: Stage) -> None:
    """The content index's build beside `cindex`, its size, and its daemon at rest."""
    _ = stage.census
    with stage.newcomer() as everfind, everfind.serving(stage.root) as server:
        everfind.run("index", "add", stage.root)
        pid = everfind.daemon_pid()

        def name_query() -> float:
            await_quiet(pid)
            return median(server.search("*.rst", stage.root).seconds for _ in range(500))

        names_before, memory_before = name_query(), memory(pid, "RssAnon")
        seconds, peak = build(everfind, stage.root), memory(pid, "VmHWM")
        theirs = codesearch(stage, "cindex", "-reset", stage.root).seconds
        stage.within("building the content index", seconds, ("cindex", theirs), 0.5)
        stage.amount("the daemon's peak meanwhile", peak / 1e6, "MB", 200)
        size, text = everfind.status()["roots"][0]["contentIndexBytes"], text_bytes(stage.root)
        stage.amount("the content index on disk", size / text * 100, "% of the text", 12)

        for pattern in (*RARE, *MIDDLING, *COMMON):
            server.grep(pattern, **FILES)
        stage.within("a name query", name_query(), ("with no content index", names_before), 1.1)
        before = cpu_seconds(pid)
        time.sleep(5)
        stage.amount("the idle daemon's CPU", (cpu_seconds(pid) - before) * 20, "% of a core", 0.1)
        growth = memory(pid, "RssAnon") - memory_before
        stage.amount("its further memory, mapped pages aside", growth / 1e6, "MB", 30)

    growth_of_build(stage)


def growth_of_build(stage: Stage) -> None:
    """Each tree is read from the disk, since a machine need not keep the largest cached."""

    def uncached(folder: Path) -> tuple[float, float]:
        with stage.newcomer() as everfind:
            timing.evict(files_below(folder))
            return build(everfind, folder), memory(everfind.daemon_pid(), "VmHWM") / 1e6

    seconds_a_byte = uncached(stage.root)[0] / text_bytes(stage.root)

    def scaled(name: str, folder: Path) -> None:
        ours, peak = uncached(folder)
        work = f"the build from the disk at {name}, with {peak:.0f} MB at the peak"
        stage.within(work, ours, ("in proportion", seconds_a_byte * text_bytes(folder)), 1.25)

    with stage.scratch() as scratch:
        for number, path in enumerate(files_below(stage.root)[::10]):
            (folder := scratch / str(number // 20)).mkdir(exist_ok=True)
            shutil.copy(path, folder / f"{number}{path.suffix}")
        scaled("a tenth of the size", scratch)
    copies = stage.work / "copies"
    for name in "abc":
        shutil.copytree(stage.root, copies / name, symlinks=True)
    scaled("three times the size", copies)
    shutil.rmtree(copies)


def searches(stage: Stage) -> None:
    """`everything_grep` and `everfind grep -l` with a content index, beside their peers."""
    patterns = (*RARE, *MIDDLING, *COMMON)
    with indexed(stage) as (everfind, server):
        truths = {it: ask_ripgrep(stage, it) for it in (*patterns, *NOTHING_TO_LOOK_UP)}
        ours = mix(stage, server, truths)
        targets = {**dict.fromkeys(RARE, 200), **dict.fromkeys(COMMON[:1], 4)}
        targets |= dict.fromkeys(NOTHING_TO_LOOK_UP, 1)
        for pattern, truth in truths.items():
            peer = "rg -l", truth.seconds
            stage.faster(shown(pattern, truth), ours[pattern], peer, targets.get(pattern))
        middle = sorted(MIDDLING, key=lambda it: truths[it].seconds / ours[it])[len(MIDDLING) // 2]
        peer = "rg -l", truths[middle].seconds
        stage.faster("the median of those in 10 to 500 files", ours[middle], peer, 30)

        first_pages(stage, server, {pattern: truths[pattern] for pattern in COMMON})
        whole_processes(stage, everfind, patterns)
        beside_fff(stage, {pattern: ours[pattern] for pattern in patterns})
        eight_clients(stage, everfind, {it: truths[it] for it in (*RARE, *MIDDLING)}, ours)
        cold_cache(stage, everfind, MIDDLING[0], truths[MIDDLING[0]])


def first_pages(stage: Stage, server: Server, truths: Mapping[str, Truth]) -> None:
    def timer(pattern: str) -> float:
        seconds, found = server.grep(pattern)
        files = {item["path"] for item in found["items"]}
        is_right = found["truncated"] and bool(files) and files <= truths[pattern].files
        stage.check(f"whether the first page of `{pattern}` is right", is_right, True)
        return seconds

    times = timing.medians(*(lambda it=it: timer(it) for it in truths), seconds=2)
    for (pattern, truth), seconds in zip(truths.items(), times, strict=True):
        stage.faster(f"the first page of `{pattern}`", seconds, ("rg -l", truth.seconds), 200)


def closest(stage: Stage, work: str, peer: str, races: Mapping[str, Sequence[float]]) -> None:
    """Reports the pattern on which the peer does best."""
    pattern = min(races, key=lambda it: races[it][1] / races[it][0])
    won = sum(ours < theirs for ours, theirs in races.values())
    work = f"{work}, faster on {won} of {len(races)}; the closest is `{pattern.split('|')[0]}`"
    stage.faster(work, races[pattern][0], (peer, races[pattern][1]), 1)


def whole_processes(stage: Stage, everfind: Everfind, patterns: Sequence[str]) -> None:
    if not (stage.work / "csearch").exists():
        codesearch(stage, "cindex", stage.root)

    def race(pattern: str) -> list[float]:
        arguments = "-l", pattern, stage.root
        found, true = everfind.run("grep", *arguments), run_peer([stage.programs.rg, *arguments])
        differing = set(found.output.splitlines()) ^ set(true.output.splitlines())
        stage.check(f"the files that only one tool found `{pattern}` in", differing, set())
        return timing.medians(
            lambda: everfind.run("grep", *arguments).seconds,
            lambda: codesearch(stage, "csearch", "-l", pattern).seconds,
            seconds=0.3,
        )

    closest(stage, "`grep -l`, the whole process", "csearch", {it: race(it) for it in patterns})


def beside_fff(stage: Stage, ours: Mapping[str, float]) -> None:
    if "NODE_PATH" not in os.environ:
        stage.note("over MCP, beside fff", "not run: NODE_PATH is not set")
        return
    script = Path(__file__).parent.parent / "fff.cjs"
    theirs = json.loads(subprocess.check_output([on_path("node"), script, stage.root, *ours]))
    races = {it: (ours[it], seconds) for it, seconds in zip(ours, theirs, strict=True)}
    closest(stage, "over MCP", "fff, in its process", races)


def eight_clients(
    stage: Stage, everfind: Everfind, truths: Mapping[str, Truth], alone: Mapping[str, float]
) -> None:
    rng, times, asked = random.Random(0), [], {}
    with ExitStack() as stack:
        free = [stack.enter_context(everfind.serving(stage.root)) for _ in range(8)]
        started = time.monotonic()
        while free:
            for server in free if time.monotonic() < started + 3 else []:
                asked[server] = rng.choice(list(truths))
                server.start("everything_grep", {"pattern": asked[server], **FILES})
            ready = select.select([it.replies for it in asked], [], [])[0] if asked else []
            free = [server for server in asked if server.replies in ready]
            for server in free:
                (seconds, found), pattern = server.finish(), asked.pop(server)
                check_files(stage, pattern, found, truths[pattern])
                times.append(seconds)
        rate = len(times) / (time.monotonic() - started)
    p99 = duration(timing.percentile(times, 0.99))
    one = "one client", median(alone[pattern] for pattern in truths)
    stage.within(f"eight clients, {rate:,.0f} calls a second, p99 {p99}", median(times), one, None)


def cold_cache(stage: Stage, everfind: Everfind, pattern: str, truth: Truth) -> None:
    """The pages of the tree and of the indexes are dropped. Folders and inodes stay cached."""

    def evict() -> None:
        timing.evict((*files_below(stage.root), *everfind.saved_files()))

    everfind.stop()
    evict()
    with everfind.serving(stage.root) as server:
        first, found = server.grep(pattern, **FILES)
        check_files(stage, pattern, found, truth)
        second, _ = server.grep(MIDDLING[1], **FILES)
    evict()
    peer = "rg -l", run_peer([stage.programs.rg, "-l", pattern, stage.root]).seconds
    stage.faster(f"a cold cache: `{pattern}`, starting the daemon", first, peer, None)
    stage.faster(f"then `{MIDDLING[1]}`", second, peer, None)


def edits(stage: Stage) -> None:
    """A search of contents straight after one edit, and after 5,000."""
    sources = files_below(stage.root / "drivers/net")[:5000]
    with stage.scratch() as scratch:
        files = [scratch / f"{at // 50}/{at}{path.suffix}" for at, path in enumerate(sources)]
        for source, copy in zip(sources, files, strict=True):
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(source, copy)
        with indexed(stage) as (_, server):
            quiet, after, missed = [], [], 0
            for number in range(2000):
                quiet.append(server.grep(RARE[0], **FILES)[0])
                word, path = f"edit_number_{number}_here", files[number % 10]
                path.write_bytes(sources[number % 10].read_bytes() + word.encode())
                seconds, found = server.grep(word, **FILES)
                after.append(seconds)
                missed += found["items"] != [str(path)]
            stage.check("the edits that were missed", missed, 0)
            work = f"a search straight after an edit; {missed} of 2,000 missed it"
            stage.within(work, median(after), ("quiet", median(quiet)), 2)

            for path in files:
                with path.open("a") as file:
                    file.write("\nchanged_by_the_bench\n")
            times = [server.grep(RARE[0], **FILES)[0] for _ in range(50)]
            truth = ask_ripgrep(stage, "changed_by_the_bench")
            check_files(stage, "changed", server.grep("changed_by_the_bench", **FILES)[1], truth)
            work = "the slowest of 50 searches after 5,000 files changed"
            stage.faster(work, max(times), ("rg -l", truth.seconds), 1)


def node_modules(stage: Stage) -> None:
    """A JavaScript monorepo, searched with its `node_modules`."""
    with indexed(stage) as (everfind, server):
        size, text = everfind.status()["roots"][0]["contentIndexBytes"], text_bytes(stage.root)
        stage.amount(f"the content index of {text / 1e6:,.0f} MB", size / 1e6, "MB")
        truths = {it: ask_ripgrep(stage, it, ["--no-ignore"]) for it in IN_JAVASCRIPT}
        for pattern, seconds in mix(stage, server, truths, include="all").items():
            truth = truths[pattern]
            stage.faster(shown(pattern, truth), seconds, ("rg -l", truth.seconds), None)
