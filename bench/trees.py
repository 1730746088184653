"""Builds the trees. Each is the same on every run, so a folder of them can be kept.

Three have real names, from the file lists of Debian's packages: whole packages are drawn in a fixed
order, so folders keep their real shapes. Their files are sparse, with a size and a time that derive
from the path.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path

NEWEST = 1_790_000_000  # 2026-09-21; modified times spread over the five years before it
SPREAD = 5 * 365 * 86_400

LINUX_SOURCE = Path("/usr/src/linux-source-6.1.tar.xz")

COMMON_WORD = "handler"
RARE_WORD = "quixotic"
KOREAN_WORD = "보고서"
CHINESE_WORD = "合同"


def create_sparse(root: Path, path: bytes) -> None:
    seed = zlib.crc32(path)
    modified = NEWEST - seed % SPREAD
    size = (seed >> 8) % (1 << (28 if seed % 1000 == 0 else 6 + seed % 13))
    file = os.open(bytes(root) + b"/" + path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644)
    os.ftruncate(file, size)
    os.utime(file, (modified, modified))
    os.close(file)


def fill(root: Path, paths: Iterator[bytes], files: int) -> None:
    folders = {b""}
    for path in paths:
        try:
            if (folder := os.path.dirname(path)) not in folders:
                os.makedirs(bytes(root) + b"/" + folder, exist_ok=True)
                folders.add(folder)
            create_sparse(root, path)
        except (FileExistsError, NotADirectoryError):
            continue  # two packages ship one path, or one's file is another's folder
        files -= 1
        if files == 0:
            return


def debian_paths() -> Iterator[bytes]:
    lists = sorted(map(str, Path("/var/lib/apt/lists").glob("*_main_Contents-*.lz4")))
    lists = [name for name in lists if "-updates" not in name and "-security" not in name]
    if not lists:
        sys.exit("there are no file lists: run `apt-get install apt-file lz4 && apt-file update`")
    packages = defaultdict(list)
    for line in subprocess.check_output(["lz4cat", *lists]).splitlines():
        path, owners = line.rsplit(None, 1)
        packages[owners].append(path)
    for package in sorted(packages, key=lambda name: (zlib.crc32(name), name)):
        yield from packages[package]


def word_source(rng: random.Random, letters: str, lengths: range) -> Callable[[int], list[str]]:
    """Draws from 5,000 made-up words, the early ones far more often, as in a real language."""
    words = ["".join(rng.choices(letters, k=rng.choice(lengths))) for _ in range(5000)]
    weights = list(accumulate(1 / rank for rank in range(10, 5010)))
    return lambda count: rng.choices(words, cum_weights=weights, k=count)


def cjk_paths() -> Iterator[bytes]:
    """Korean and Chinese names. One Korean folder in ten has them decomposed, as macOS saves."""
    rng = random.Random(1)
    korean = word_source(rng, "".join(map(chr, range(0xAC00, 0xD7A4, 19))), range(2, 5))
    chinese = word_source(rng, "".join(map(chr, range(0x4E00, 0x9FA5, 7))), range(2, 5))
    while True:
        words, known = rng.choice([(korean, KOREAN_WORD), (chinese, CHINESE_WORD)])
        folder = "/".join([str(rng.randrange(2000, 2027)), *words(rng.randrange(1, 4))])
        decomposed = rng.random() < 0.1
        for _ in range(rng.randrange(1, 40)):
            stem = "_".join(words(rng.randrange(1, 4)) + [known] * (rng.random() < 0.02))
            name = f"{stem}.{rng.choice(['hwp', 'docx', 'pdf', 'xlsx', 'jpg', 'txt'])}"
            yield f"{folder}/{unicodedata.normalize('NFD' if decomposed else 'NFC', name)}".encode()


def fill_with_text(root: Path) -> None:
    """20,000 files of about 8 KB. A third hold the common word, and one in 500 the rare one."""
    rng = random.Random(2)
    words = word_source(rng, "abcdefghijklmnopqrstuvwxyz", range(2, 10))
    lines = [" ".join(words(rng.randrange(1, 12))) for _ in range(20_000)]
    for number in range(20_000):
        text = rng.choices(lines, k=int(rng.expovariate(1 / 200)) + 1)
        for word, share in ((COMMON_WORD, 1 / 3), (RARE_WORD, 1 / 500)):
            if rng.random() < share:
                text.insert(rng.randrange(len(text)), f"the {word} is here")
        folder = root / f"{number // 1000}/{number // 20}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{words(1)[0]}{number}.txt").write_text("\n".join(text))


def fill_with_linux(root: Path) -> None:
    """Debian's Linux source, as a git repository in which nothing is tracked."""
    if not LINUX_SOURCE.exists():
        sys.exit(f"there is no {LINUX_SOURCE}: run `apt-get install linux-source-6.1`")
    subprocess.run(["tar", "-xf", LINUX_SOURCE, "-C", root, "--strip-components=1"], check=True)
    # The last section is for Debian's packaging, and ignores the whole tree.
    rules, packaging, _ = (root / ".gitignore").read_text().partition("#\n# Debian packaging")
    assert packaging, "the packaging section of .gitignore was not found"
    (root / ".gitignore").write_text(rules)
    subprocess.run(["git", "init", "--quiet", root], check=True)


def fill_with_packages(root: Path) -> None:
    """Three npm workspaces, with all that they depend on."""
    workspaces = {
        "web": {
            "next": "15.0.3",
            "react": "18.3.1",
            "react-dom": "18.3.1",
            "@mui/material": "6.1.7",
        },
        "server": {"express": "4.21.1", "lodash": "4.17.21", "rxjs": "7.8.1"},
        "tools": {"typescript": "5.6.3", "eslint": "9.15.0", "jest": "29.7.0"},
    }
    (root / "package.json").write_text(json.dumps({"workspaces": list(workspaces)}))
    for name, dependencies in workspaces.items():
        (root / name).mkdir()
        package = {"name": f"bench-{name}", "version": "1.0.0", "dependencies": dependencies}
        (root / name / "package.json").write_text(json.dumps(package))
    install = ["npm", "install", "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=root, check=True, stdout=sys.stderr)


def fill_with_binaries(root: Path) -> None:
    """120 MB of random bytes in six files, and one text file with the rare word."""
    rng = random.Random(3)
    for number in range(6):
        (root / f"{number}.bin").write_bytes(rng.randbytes(20_000_000))
    (root / "notes.txt").write_text(f"the {RARE_WORD} is here\n")


BUILDERS: dict[str, Callable[[Path], None]] = {
    "repository": lambda root: fill(root, debian_paths(), 36_000),
    "home": lambda root: fill(root, debian_paths(), 603_000),
    "large": lambda root: fill(root, debian_paths(), sys.maxsize),
    "cjk": lambda root: fill(root, cjk_paths(), 200_000),
    "text": fill_with_text,
    "linux": fill_with_linux,
    "monorepo": fill_with_packages,
    "binaries": fill_with_binaries,
}
NAMES = tuple(BUILDERS)


def ensure(folder: Path, name: str) -> Path:
    """The tree of that name in the folder. It only gets its name once it is whole."""
    root = folder / name
    if not root.exists():
        print(f"building {root}", file=sys.stderr)
        unfinished = folder / f".{name}.unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        BUILDERS[name](unfinished)
        unfinished.rename(root)
    return root.resolve()
