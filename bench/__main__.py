"""Runs everfind and its peers side by side, checks the answers, and prints a table of ratios.

Exit status: 0 if every answer was right, even where a target was missed; 1 if one was wrong or a
section could not run.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Collection
from pathlib import Path

from bench import chart, trees
from bench.report import Report
from bench.sections import SECTIONS
from bench.stage import Programs, Stage

REPOSITORY = Path(__file__).resolve().parent.parent


def choice_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        chosen = text.split(",")
        if unknown := [name for name in chosen if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(known)}")
        return chosen

    return parse


def parse_arguments() -> argparse.Namespace:
    sections = "\n".join(f"  {name:13}{s.summary}" for name, s in SECTIONS.items())
    parser = argparse.ArgumentParser(
        prog="python3 -m bench",
        description=__doc__,
        epilog=f"sections:\n{sections}\n\nNeeds on PATH: rg, fd, plocate, GNU find and tar.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--binary", type=Path, help="the everfind to measure (default: build the release)")
    add("--baseline", type=Path, help="an everfind with no journal, for the section `untar`")
    add(
        "--folder",
        type=Path,
        default=Path.home() / ".cache/everfind-bench",
        help="where the trees are, or are built (default: %(default)s)",
    )
    add("--trees", type=choice_of(trees.NAMES), default=trees.NAMES, help=",".join(trees.NAMES))
    add("--sections", type=choice_of(SECTIONS), default=SECTIONS, help="some of those below")
    add("--soak", type=int, default=1_000_000, metavar="N", help="operations in the soak")
    add("--json", type=Path, metavar="FILE", help="also save the figures")
    add("--chart", type=Path, metavar="FILE.svg", help="also draw the query times")
    return parser.parse_args()


def build_release() -> Path:
    command = ["cargo", "build", "--release", "--locked", "--package", "everfind"]
    subprocess.run(command, cwd=REPOSITORY, check=True)
    return REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "release/everfind"


def run_sections(stage: Stage, names: list[str]) -> None:
    for name in names:
        started = time.monotonic()
        try:
            SECTIONS[name].run(stage)
        except Exception as error:  # noqa: BLE001 - the other sections are still worth having
            traceback.print_exc()
            stage.report.faults.append(f"{stage.name}: {name} did not finish: {error}")
        print(f"{stage.name}: {name} took {time.monotonic() - started:.0f} s", file=sys.stderr)


def main() -> int:
    arguments = parse_arguments()
    # So that the daemons are stopped and the scratch folders removed, as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    programs = Programs.find(arguments.binary or build_release(), arguments.baseline)
    report = Report(programs.peer_versions())
    for tree in trees.NAMES:
        names = [n for n, s in SECTIONS.items() if n in arguments.sections and tree in s.trees]
        if tree not in arguments.trees or not names:
            continue
        root = trees.ensure(arguments.folder, tree)
        with (
            tempfile.TemporaryDirectory(prefix="everfind-bench-") as work,
            Stage(tree, root, Path(work), programs, report, arguments.soak) as stage,
        ):
            run_sections(stage, names)

    print(report.table())
    if arguments.json:
        arguments.json.write_text(report.as_json())
    if arguments.chart and report.races:
        arguments.chart.write_text(chart.draw(report.races))
    return 1 if report.faults else 0


if __name__ == "__main__":
    sys.exit(main())
