"""Reading files, with no content index: `everfind grep` and `content:` beside ripgrep."""

import os
import resource
from collections.abc import Callable

from bench import timing
from bench.everfind import cpu_seconds
from bench.stage import Stage, run_peer
from bench.trees import RARE_WORD

SEARCHES = (
    ("-l", "fanotify_user_setup"),
    ("-n", "mutex_lock"),
    ("-ic", r"\bpm_\w+_resume\("),
)


def full_scan(stage: Stage) -> None:
    """`everfind grep` beside `rg`, as whole processes that read every file."""
    everfind = stage.warm()

    def race(arguments: tuple[str, ...]) -> None:
        def ours() -> timing.Ran:
            return everfind.run("grep", *arguments, stage.root)

        def theirs() -> timing.Ran:
            return run_peer([stage.programs.rg, *arguments, stage.root])

        found, true = (sorted(run().output.splitlines()) for run in (ours, theirs))
        shown = f"`grep {' '.join(arguments)}`"
        stage.check(f"whether {shown} prints the lines that rg prints", found == true, True)
        us, them = timing.medians(lambda: ours().seconds, lambda: theirs().seconds, seconds=3)
        stage.within(f"{shown}, {len(true):,} lines, the whole process", us, ("rg", them), 1)

    def peak_megabytes(pattern: str) -> float:
        command = [*everfind.program, "grep", pattern, stage.root]
        with open(os.devnull, "r+b") as nothing:
            pid = timing.spawn(command, everfind.environment, nothing.fileno(), nothing.fileno())
        return os.wait4(pid, 0)[2].ru_maxrss / 1e3

    for arguments in SEARCHES:
        race(arguments)
    # Both peaks include what the process had from this one before it started.
    growth = max(0, peak_megabytes("e") - peak_megabytes("fanotify_user_setup"))
    stage.amount("`grep`, more memory for half of all lines than for one", growth, "MB", 32)


def binary_files(stage: Stage) -> None:
    """The CPU time of `content:` on large binary files, beside that of `rg -uuu -ai`."""
    everfind = stage.warm()
    daemon = everfind.daemon_pid()

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime + cpu_seconds(daemon)

    def cpu(run: Callable[[], timing.Ran]) -> float:
        before, output = used(), run().output
        seconds = used() - before
        stage.check("the files found", output.decode().split(), [str(stage.root / "notes.txt")])
        return seconds

    search = ["search", f"content:{RARE_WORD}", f"--in={stage.root}"]
    peer: timing.Command = [stage.programs.rg, "-uuu", "-ail", RARE_WORD, stage.root]
    ours, theirs = timing.medians(
        lambda: cpu(lambda: everfind.run(*search)), lambda: cpu(lambda: run_peer(peer)), seconds=2
    )
    stage.within("`content:` in 120 MB of random bytes, CPU", ours, ("rg -uuu -ai", theirs), 1.5)
