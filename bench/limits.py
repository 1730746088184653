"""Gives programs the kernel limits of a smaller machine, in a user namespace."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from bench import timing

SET_AND_WAIT = """
echo "$1" >/proc/sys/user/max_inotify_watches
echo "$2" >/proc/sys/user/max_fanotify_marks
echo ready
read -r _ || true
"""


class Watches(NamedTuple):
    inotify: int
    fanotify: int


@contextmanager
def limited(limits: Watches) -> Iterator[timing.Command]:
    """A prefix for the commands that share these limits."""
    unshare = ["unshare", "--user", "--map-current-user", "--keep-caps"]
    command = [*unshare, "sh", "-ec", SET_AND_WAIT, "sh", *map(str, limits)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout
        if not holder.stdout.readline() or not (nsenter := shutil.which("nsenter")):
            raise RuntimeError("this needs nsenter, and user namespaces for ordinary users")
        yield [nsenter, "--user", "--preserve-credentials", f"--target={holder.pid}"]


def held(pid: int) -> tuple[Watches, int]:
    """The watches and marks that the kernel lists for a process, and in how many instances."""
    links = {fd.name: str(fd.readlink()) for fd in Path(f"/proc/{pid}/fd").iterdir()}
    instances = [fd for fd, to in links.items() if to.endswith(("inotify", "[fanotify]"))]
    text = "".join(Path(f"/proc/{pid}/fdinfo/{fd}").read_text() for fd in instances)
    return Watches(text.count("inotify wd:"), text.count("fanotify ino:")), len(instances)
