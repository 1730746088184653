"""One tree, and what its sections share: the truth about it, the peers' times and a warm index."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench import oracle, timing
from bench.everfind import Answer, Everfind, Server, await_quiet
from bench.oracle import Census, Query
from bench.report import Figure, Report, duration, number

# The only place in a tree that a section writes to.
SCRATCH = "bench-scratch"
PEER_ENVIRONMENT = {"LC_ALL": "C.UTF-8"}
LIVE_OR_RECENT = ("live", "recent")


def on_path(*names: str) -> Path:
    for name in names:
        if found := shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin"):
            return Path(found).absolute()
    sys.exit(f"{names[0]} is not on PATH; bench/README.md says how to get it")


@dataclass(frozen=True)
class Programs:
    everfind: Path
    baseline: Path | None
    rg: Path
    fd: Path
    plocate: Path
    plocate_build: Path

    @staticmethod
    def find(everfind: Path, baseline: Path | None) -> "Programs":
        peers = on_path("rg"), on_path("fd", "fdfind"), on_path("plocate"), on_path("plocate-build")
        if not everfind.is_file():
            sys.exit(f"there is no binary at {everfind}")
        return Programs(everfind.resolve(), baseline and baseline.resolve(), *peers)

    def peer_versions(self) -> list[str]:
        outputs = (
            run_peer([peer, "--version"]).output for peer in (self.rg, self.fd, self.plocate)
        )
        return [" ".join(output.decode().split()[:2]) for output in outputs]


class Stage(ExitStack):
    def __init__(
        self, name: str, root: Path, work: Path, programs: Programs, report: Report, soak: int
    ) -> None:
        super().__init__()
        self.name = name
        self.root = root
        self.work = work
        self.programs = programs
        self.report = report
        self.soak_operations = soak
        self.queries: Sequence[Query] = oracle.CJK if name == "cjk" else oracle.NINE
        self.path_list = work / "paths"
        # Only root can watch all of the large tree.
        self.is_watched = name != "large" or os.geteuid() == 0
        # By query, the freshness of its answers since the last `mix` began.
        self.marks: dict[str, set[str]] = defaultdict(set)
        # The daemon that most sections ask. It has indexed nothing until `warm` is called.
        self.everfind = self.enter_context(self.newcomer())
        # Its searches of contents read every file.
        self.everfind.configure("content_index_mb = 0")
        shutil.rmtree(root / SCRATCH, ignore_errors=True)  # left by an interrupted run

    @cached_property
    def census(self) -> Census:
        """Also brings the tree into the page cache, for everfind and its peers alike."""
        return oracle.take_census(self.root, self.queries, self.path_list)

    @cached_property
    def walk_seconds(self) -> float:
        """What an agent's Glob tool runs."""
        _ = self.census
        flags = ["--files", "--no-ignore", "--hidden", "-g", "*.toml"]
        walk: timing.Command = [self.programs.rg, *flags, self.root]
        return timing.medians(lambda: run_peer(walk).seconds, seconds=2)[0]

    def walk_with_stats(self, folder: Path, entries: int) -> float:
        ran = run_peer([self.programs.fd, "-u0", "--changed-within", "99999d", ".", folder])
        self.check("the entries that fd found", ran.output.count(0), entries)
        return ran.seconds

    @contextmanager
    def newcomer(self, program: timing.Command | None = None) -> Iterator[Everfind]:
        """An everfind with no index and no daemon."""
        with tempfile.TemporaryDirectory(dir=self.work) as home:
            everfind = Everfind(program or [self.programs.everfind], Path(home))
            try:
                yield everfind
            finally:
                everfind.stop()

    def warm(self) -> Everfind:
        """The shared everfind, with the tree indexed and its daemon at rest."""
        _ = self.census
        if not self.everfind.saved_files():
            self.everfind.run("index", "add", self.root)
        self.everfind.run("count", "size:>0", "--in", self.root)
        await_quiet(self.everfind.daemon_pid())
        return self.everfind

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        _ = self.census
        (folder := self.root / SCRATCH).mkdir()
        try:
            yield folder
        finally:
            subprocess.run(["rm", "-rf", folder], check=True)

    def mix(
        self,
        server: Server,
        sorts: Sequence[str | None],
        scope: Path | None = None,
        totals: Mapping[str, int] | None = None,
        allowed: Sequence[str] = (),
    ) -> dict[tuple[str, str | None], list[float]]:
        """Times every query in every order, shuffled so that no call follows its like."""
        calls = [(query.text, sort) for query in self.queries for sort in sorts]
        totals = totals or self.census.totals
        times = defaultdict(list)
        self.marks.clear()
        rng = random.Random(0)
        deadline = time.monotonic() + 2 * len(sorts)
        for lap in range(300):
            rng.shuffle(calls)
            for text, sort in calls:
                answer = server.search(text, scope or self.root, sort)
                self.check_answer(text, answer, totals[text], allowed)
                times[text, sort].append(answer.seconds)
            if lap >= 10 and time.monotonic() > deadline:
                break
        return times

    def check(self, what: str, got: object, expected: object) -> None:
        self.report.check(f"{self.name}: {what}", got, expected)

    def check_answer(
        self, query: str, answer: Answer, total: int, allowed: Sequence[str] = ()
    ) -> None:
        allowed = allowed or (["live"] if self.is_watched else LIVE_OR_RECENT)
        self.marks[query].add(answer.freshness)
        freshness = answer.freshness if answer.freshness in allowed else allowed[0]
        got = answer.total, answer.rows, answer.freshness
        self.check(
            f"total, rows and freshness of `{query}`", got, (total, min(total, 25), freshness)
        )

    def race(self, query: str, tool: str, seconds: float) -> None:
        self.report.races.setdefault(self.name, {}).setdefault(query, {})[tool] = seconds

    def note(self, work: str, value: str, target: str = "", met: bool | None = None) -> None:
        self.report.add(Figure(self.name, work, value, target=target, met=met))

    def amount(self, work: str, value: float, unit: str, most: float | None = None) -> None:
        if most is None:
            self.note(work, f"{number(value)} {unit}")
        else:
            self.note(work, f"{number(value)} {unit}", f"at most {most:g}", value <= most)

    def faster(self, work: str, ours: float, peer: tuple[str, float], least: float | None) -> None:
        ratio = peer[1] / ours
        target = (f"at least {round(least, 1):,g}×", ratio >= least) if least else ("", None)
        self._compare(work, ours, peer, f"{number(ratio)}× as fast", target)

    def within(self, work: str, ours: float, peer: tuple[str, float], most: float | None) -> None:
        ratio = ours / peer[1]
        target = (f"at most {most:g}×", ratio <= most) if most else ("", None)
        self._compare(work, ours, peer, f"{number(ratio)}× the time", target)

    def _compare(
        self,
        work: str,
        ours: float,
        peer: tuple[str, float],
        ratio: str,
        target: tuple[str, bool | None],
    ) -> None:
        beside = f"{peer[0]}: {duration(peer[1])}"
        self.report.add(Figure(self.name, work, duration(ours), beside, ratio, *target))


def run_peer(command: timing.Command) -> timing.Ran:
    return timing.run(command, PEER_ENVIRONMENT)
