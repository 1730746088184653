"""Times whole processes, with as little of Python's own time in the figure as can be."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

Command = Sequence[str | Path]


class Ran(NamedTuple):
    seconds: float
    output: bytes


def spawn(command: Command, environment: Mapping[str, str], *streams: int) -> int:
    """The streams are its standard input, output and error; the rest of those are ours."""
    actions = [(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)]
    return os.posix_spawn(command[0], tuple(command), environment, file_actions=actions)


def run(command: Command, environment: Mapping[str, str]) -> Ran:
    """Runs a program given by its path. Status 1, which means that nothing matched, is no error."""
    with (
        open(os.devnull, "rb") as nothing,
        open(os.memfd_create("output"), "rb") as output,
        open(os.memfd_create("errors"), errors="replace") as errors,
    ):
        streams = nothing.fileno(), output.fileno(), errors.fileno()
        started = time.perf_counter()
        _, status = os.waitpid(spawn(command, environment, *streams), 0)
        seconds = time.perf_counter() - started
        if (code := os.waitstatus_to_exitcode(status)) not in (0, 1):
            errors.seek(0)
            raise RuntimeError(f"`{' '.join(map(str, command))}` gave {code}: {errors.read()}")
        output.seek(0)
        return Ran(seconds, output.read())


def medians(*contestants: Callable[[], float], seconds: float, least: int = 3) -> list[float]:
    """Runs them in turn, so that each meets the same machine, for about that long."""
    rounds: list[list[float]] = []
    deadline = time.monotonic() + seconds
    while len(rounds) < least or (time.monotonic() < deadline and len(rounds) < 200):
        rounds.append([contestant() for contestant in contestants])
    return [median(times) for times in zip(*rounds, strict=True)]


def evict(files: Iterable[Path]) -> None:
    """Drops these files from the page cache. The machine's other caches are left alone."""
    os.sync()
    for path in files:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def percentile(times: Sequence[float], share: float) -> float:
    return sorted(times)[min(len(times) - 1, int(len(times) * share))]
