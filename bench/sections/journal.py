"""`everfind changes`, beside git and watchman, and what the journal costs."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import timing
from bench.everfind import await_quiet, cpu_seconds
from bench.sections.changes import untar_command
from bench.stage import Stage, run_peer


def commit_all(stage: Stage) -> timing.Command:
    """Makes a repository of the tree, outside it and with no blobs. Returns its `git status`."""
    git = [shutil.which("git") or "git", "-C", str(stage.root), "--work-tree=."]
    git += [f"--git-dir={stage.work / 'git'}", "-c", "user.name=b", "-c", "user.email=b@invalid"]

    def run(*arguments: str, given: bytes = b"") -> bytes:
        return subprocess.check_output([*git, *arguments], input=given)

    run("init", "-q")
    run("update-index", "--add", "--info-only", "-z", "--stdin", given=run("ls-files", "-zo"))
    tree = run("write-tree", "--missing-ok").decode().strip()
    run("update-ref", "HEAD", run("commit-tree", "-m", "all", tree).decode().strip())
    return [*git, "status", "--porcelain"]


@contextmanager
def watchman(stage: Stage) -> Iterator[timing.Command]:
    """A client's command, for a server of our own that has crawled the tree."""
    files = [f"--{name}={stage.work / name}" for name in ("sockname", "logfile", "pidfile")]
    command = [shutil.which("watchman") or "watchman", *files, f"--statefile={stage.work}/state"]
    with subprocess.Popen([*command, "--foreground", "--no-save-state"]) as server:
        try:
            while not (stage.work / "sockname").exists() and server.poll() is None:
                time.sleep(0.05)
            client = [*command, "--no-spawn", "--no-local", "--no-pretty"]
            run_peer([*client, "watch", stage.root])
            yield client
        finally:
            server.terminate()


def one_edit(stage: Stage) -> None:
    """What changed after one edit: over MCP beside `git status`, as a command beside watchman."""
    everfind = stage.warm()
    with stage.scratch() as folder, everfind.serving(stage.root) as server:
        (file := folder / "edited.c").write_text("")
        name, status = str(file.relative_to(stage.root)), commit_all(stage)
        cursor = server.call("everything_changes", {"since": "now"})[1]["cursor"]

        def edit() -> None:
            with file.open("a") as text:
                text.write("int one;\n")

        def check(answer: dict[str, object]) -> None:
            nonlocal cursor
            cursor, items = answer["cursor"], answer["items"]
            assert isinstance(items, list)
            got = [(item["kind"], item["path"]) for item in items], answer["reset"]
            stage.check("the changes after one edit", got, ([("modified", str(file))], False))

        def over_mcp() -> float:
            edit()
            seconds, answer = server.call("everything_changes", {"since": cursor})
            check(answer)
            return seconds

        def git() -> float:
            edit()
            ran = run_peer(status)
            stage.check("git's status", ran.output.decode(), f" M {name}\n")
            return ran.seconds

        ours, peer = timing.medians(over_mcp, git, seconds=5)
        stage.faster("`everything_changes` after one edit", ours, ("git status", peer), 100)

        with watchman(stage) as client:
            clock = json.loads(run_peer([*client, "find", stage.root, "none"]).output)["clock"]

            def as_command() -> float:
                edit()
                ran = everfind.run("changes", "--json", "--since", cursor)
                check(json.loads(ran.output))
                return ran.seconds

            def since() -> float:
                nonlocal clock
                edit()
                ran = run_peer([*client, "since", stage.root, clock])
                answer = json.loads(ran.output)
                clock = answer["clock"]
                stage.check("watchman's answer", [it["name"] for it in answer["files"]], [name])
                return ran.seconds

            ours, peer = timing.medians(as_command, since, seconds=3)
        stage.within("`everfind changes`, the whole process", ours, ("watchman since", peer), 1)


def untar(stage: Stage) -> None:
    """Follows an untar of 100,000 files; beside --baseline, if that is a build with no journal."""
    with stage.scratch() as folder:
        command = untar_command(stage, folder)

    def follow(program: Path) -> float:
        with stage.newcomer([program]) as everfind, stage.scratch() as folder:
            everfind.run("index", "add", stage.root)
            await_quiet(pid := everfind.daemon_pid())
            before, started = cpu_seconds(pid), time.perf_counter()
            subprocess.run(command, check=True)
            count = everfind.run("count", "file:", "--in", folder).output
            seconds = time.perf_counter() - started
            cpu.setdefault(program, []).append(cpu_seconds(pid) - before)
            stage.check("the files that were unpacked", count, b"100000\n")
            if program == stage.programs.everfind:
                logs = [
                    it.stat().st_size for it in everfind.saved_files() if it.suffix == ".journal"
                ]
                sizes.append(sum(logs) / 100_000)
            return seconds

    cpu: dict[Path, list[float]] = {}
    sizes: list[float] = []
    ours, baseline = stage.programs.everfind, stage.programs.baseline
    if baseline:
        times = timing.medians(lambda: follow(ours), lambda: follow(baseline), seconds=0, least=5)
        stage.within("an untar, until it is all indexed", times[0], ("baseline", times[1]), 1.1)
        least = ("baseline", min(cpu[baseline]))
        stage.within("the daemon's CPU time meanwhile", min(cpu[ours]), least, None)
    else:
        follow(ours)
    stage.amount("the journal of an untar", max(sizes), "bytes a file")
