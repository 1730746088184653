"""What each kind of input costs at a large but real size, and at ten times that."""

import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import documents, timing
from bench.everfind import Everfind
from bench.stage import Stage


class Trial:
    """An empty folder, and an everfind that has not seen it."""

    def __init__(self, stage: Stage, everfind: Everfind, folder: Path) -> None:
        self.stage = stage
        self.everfind = everfind
        self.folder = folder

    def files(self, count: int, text: str = "") -> list[Path]:
        paths = [self.folder / f"d{n // 100}" / f"{word(n)}.txt" for n in range(count)]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return paths

    def index(self) -> None:
        self.everfind.run("index", "add", self.folder)

    def cursor(self) -> str:
        ran = self.everfind.run("changes", "--since", "now", "--in", self.folder)
        return ran.output.decode().strip()

    def git(self, *arguments: str) -> None:
        git = [shutil.which("git") or "git", "-C", str(self.folder), *arguments]
        subprocess.run(git, env={"HOME": str(self.everfind.home)}, check=True)

    def once(self, lines: int, *arguments: str | Path) -> float:
        """The time of a command that must print so many lines."""
        ran = self.everfind.run(*arguments)
        self.stage.check(f"the lines of `{arguments[0]}`", ran.output.count(b"\n"), lines)
        return ran.seconds

    def warm(self, lines: int, *arguments: str | Path) -> float:
        return timing.medians(lambda: self.once(lines, *arguments), seconds=0.5)[0]

    def document(self, name: str, data: bytes) -> float:
        """The time to search a new document, which says `needle`."""
        self.index()
        (self.folder / name).write_bytes(data)
        return self.once(1, "search", "content:needle", "--in", self.folder)


def word(number: int) -> str:
    return f"w{random.Random(number).getrandbits(48):012x}"


def alternatives(trial: Trial, size: int) -> float:
    trial.files(1000, "some text\n" * 1000)
    (trial.folder / "hit.txt").write_text(word(size - 1) + "\n")
    trial.everfind.run("index", "add", "--contents", trial.folder)
    return trial.warm(1, "grep", "|".join(map(word, range(size))), trial.folder)


def long_line(trial: Trial, size: int) -> float:
    (trial.folder / "bundle.js").write_text("a=b+c;" * (size // 6) + "needle\n")
    return trial.warm(1, "grep", "-o", "needle", trial.folder)


def matches_in_a_line(trial: Trial, size: int) -> float:
    (trial.folder / "bundle.js").write_text("needle;" * size + "\n")
    return trial.warm(size, "grep", "-o", "needle", trial.folder)


def globs(trial: Trial, size: int) -> float:
    trial.files(5000, "needle\n")
    flags = [f"--glob=**/{word(number)}.*" for number in range(size)]
    return trial.warm(size, "grep", "-l", *flags, "needle", trial.folder)


def scopes_of_a_cursor(trial: Trial, size: int) -> float:
    folders = [trial.folder / str(number) for number in range(size)]
    for folder in folders:
        folder.mkdir()
    scopes = [f"--in={folder}" for folder in folders]
    cursor = trial.everfind.run("changes", "--since", "now", *scopes).output.decode().strip()
    for folder in folders:
        (folder / "new").touch()
    return trial.warm(size, "changes", "--all", "--since", cursor, *scopes)


def new_files(trial: Trial, size: int) -> float:
    cursor = trial.cursor()
    trial.files(size)
    listed = size + size // 100
    return trial.warm(listed, "changes", "--all", "--since", cursor, "--in", trial.folder)


def renames(trial: Trial, size: int) -> float:
    paths = trial.files(size)
    cursor = trial.cursor()
    for path in paths:
        path.rename(path.with_suffix(".md"))
    return trial.warm(size, "changes", "--all", "--since", cursor, "--in", trial.folder)


def changes_while_down(trial: Trial, size: int) -> float:
    for number in range(size):
        (trial.folder / word(number)).touch()
    trial.index()
    cursor = trial.cursor()
    trial.everfind.stop()
    for number in range(size):
        if number % 2:
            (trial.folder / word(number)).unlink()
        else:
            (trial.folder / word(number)).write_text("new")
    return trial.once(size, "changes", "--all", "--since", cursor, "--in", trial.folder)


def paragraphs(trial: Trial, size: int) -> float:
    return trial.document("book.docx", documents.docx([*map(word, range(size)), "needle"]))


def rows(trial: Trial, size: int) -> float:
    return trial.document("table.xlsx", documents.xlsx([*map(word, range(size)), "needle"]))


def pages(trial: Trial, size: int) -> float:
    lines = [" ".join(word(line * 5 + it) for it in range(5)) for line in range(40)]
    return trial.document("book.pdf", documents.pdf([lines] * (size - 1) + [["needle"]]))


def es_words(trial: Trial, size: int) -> float:
    trial.files(20_000)
    trial.index()
    return trial.warm(size, "es", *" | ".join(map(word, range(size))).split())


def ignore_rules(trial: Trial, size: int) -> float:
    trial.files(5000)
    trial.git("init", "-q")
    trial.index()
    (trial.folder / ".gitignore").write_text("".join(f"{word(n)}.*\n" for n in range(size)))
    return trial.once(min(size, 5000), "search", "ignored: ext:txt", "--in", trial.folder)


def tracked_files(trial: Trial, size: int) -> float:
    trial.files(size)
    trial.git("init", "-q")
    (trial.folder / ".gitignore").write_text("*.txt\n")
    trial.index()
    trial.git("add", "--force", ".")
    return trial.once(size, "search", "project: ext:txt", "--in", trial.folder)


def equal_files(trial: Trial, size: int) -> float:
    for number, path in enumerate(trial.files(size)):
        path.write_text(word(number // 2))
    return trial.warm(size, "search", "dupe:content", "--in", trial.folder)


INPUTS: list[tuple[str, int, Callable[[Trial, int], float]]] = [
    ("alternatives in a pattern", 150, alternatives),
    ("bytes in one line", 10_000_000, long_line),
    ("matches in one line", 20_000, matches_in_a_line),
    ("globs of `grep`", 100, globs),
    ("scopes of a cursor", 10, scopes_of_a_cursor),
    ("new files since a cursor", 10_000, new_files),
    ("renames since a cursor", 10_000, renames),
    ("changes in one folder while the daemon was down", 10_000, changes_while_down),
    ("paragraphs of a docx", 20_000, paragraphs),
    ("rows of an xlsx", 20_000, rows),
    ("pages of a PDF", 100, pages),
    ("alternatives of `es`", 100, es_words),
    ("rules in a `.gitignore`", 500, ignore_rules),
    ("files in git's index", 10_000, tracked_files),
    ("files for `dupe:content`", 5000, equal_files),
]


def ten_times(stage: Stage) -> None:
    """Patterns, cursors, changes, documents, es's arguments and git's files, at two sizes."""

    def measure(run: Callable[[Trial, int], float], size: int) -> float:
        with tempfile.TemporaryDirectory(dir=stage.work) as folder, stage.newcomer() as everfind:
            os.sync()
            return run(Trial(stage, everfind, Path(folder)), size)

    for name, size, run in INPUTS:
        usual = f"{size:,}", measure(run, size)
        stage.within(f"{size * 10:,} {name}", measure(run, size * 10), usual, 15)
