"""Building an index, what it takes to keep, and starting from the saved one."""

import shutil
import time

from bench import timing
from bench.everfind import await_quiet, cpu_seconds, memory
from bench.oracle import TOML
from bench.stage import Stage

FD = "fd with stats"


def first_call(stage: Stage) -> None:
    """The very first MCP call, with no index and no daemon."""
    census = stage.census

    def call() -> float:
        with stage.newcomer() as everfind, everfind.serving(stage.root) as server:
            answer = server.search(TOML.text, stage.root)
        stage.check_answer(TOML.text, answer, census.totals[TOML.text])
        return answer.seconds

    def walk() -> float:
        return stage.walk_with_stats(stage.root, census.entries)

    ours, theirs = timing.medians(call, walk, seconds=4)
    stage.within("the very first call, `*.toml`", ours, (FD, theirs), 1.5)


def first_index(stage: Stage) -> None:
    """`index add` from nothing until it is saved, and its peak memory."""
    entries, is_large = stage.census.entries, stage.name == "large"
    peaks = []

    def index() -> float:
        stage.everfind.stop()
        shutil.rmtree(stage.everfind.home / "index", ignore_errors=True)
        seconds = stage.everfind.run("index", "add", stage.root).seconds
        await_quiet(pid := stage.everfind.daemon_pid())
        peaks.append(memory(pid, "VmHWM"))
        return seconds

    def walk() -> float:
        return stage.walk_with_stats(stage.root, entries)

    ours, theirs = timing.medians(index, walk, seconds=8, least=2 if is_large else 3)
    root = stage.everfind.status()["roots"][0]
    stage.check("the entries indexed", root["entries"], entries)
    work = f"first index of {entries:,} entries, watched by {root['watcher']}"
    stage.within(work, ours, (FD, theirs), None if stage.name == "cjk" else 1.25)
    rates = stage.report.indexing_rates
    rates[stage.name] = ours / entries
    if is_large and "home" in rates:
        stage.within("first index, an entry", rates["large"], ("home", rates["home"]), 1.25)
    peak = max(peaks) / entries
    stage.amount("peak memory of the first index", peak, "B an entry", 130 if is_large else None)


def size(stage: Stage) -> None:
    """The index on disk, and the daemon's memory after the queries."""
    everfind, entries = stage.warm(), stage.census.entries
    with everfind.serving(stage.root) as server:
        for query in stage.queries:
            for sort in ("name", "relevance", "size", "date_modified"):
                server.search(query.text, stage.root, sort)
    on_disk = sum(path.stat().st_size for path in everfind.saved_files()) / entries
    stage.amount("index on disk", on_disk, "B an entry", {"home": 64, "large": 64}.get(stage.name))
    resident = memory(everfind.daemon_pid()) / entries
    stage.amount("daemon, resident", resident, "B an entry", {"large": 64}.get(stage.name))


def idle(stage: Stage) -> None:
    """The CPU that a daemon takes while a client is connected and nothing happens."""
    everfind = stage.warm()
    pid = everfind.daemon_pid()
    with everfind.serving(stage.root) as server:
        server.search(stage.queries[0].text, stage.root)
        before = cpu_seconds(pid)
        time.sleep(10)
        share = (cpu_seconds(pid) - before) / 10 * 100
    target = ("under 0.1%", share < 0.1) if stage.is_watched else ("", None)
    stage.note("the daemon between two searches", f"{share:.4f}% of a core", *target)


def restart(stage: Stage) -> None:
    """A name query from the saved index: with no daemon, and starting one with a cold cache."""
    everfind, walk = stage.warm(), ("walk", stage.walk_seconds)
    everfind.stop()

    def count(**variables: str) -> float:
        ran = everfind.run("count", TOML.text, "--in", stage.root, **variables)
        stage.check("the total from a saved index", int(ran.output), stage.census.totals[TOML.text])
        return ran.seconds

    def cold_start() -> float:
        everfind.stop()
        timing.evict(everfind.saved_files())
        return count()

    (alone,) = timing.medians(lambda: count(EVERFIND_NO_DAEMON="1"), seconds=3)
    stage.faster("`count *.toml`, no daemon", alone, walk, 2 if stage.name == "home" else None)
    (cold,) = timing.medians(cold_start, seconds=3)
    stage.faster("`count *.toml`, starting the daemon from an uncached index", cold, walk, None)
