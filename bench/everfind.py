"""Drives one everfind with a home of its own: its commands, its daemon and its MCP server."""

import json
import os
import pty
import signal
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from bench import timing


class Answer(NamedTuple):
    seconds: float
    total: int
    rows: int
    freshness: str


class Server:
    """A client of `everfind mcp` in raw JSON-RPC: an SDK's own time would hide the server's."""

    def __init__(self, command: timing.Command, environment: dict[str, str]) -> None:
        requests, self._requests = os.pipe()
        self.replies, replies = os.pipe()
        self._id = 0
        self._sent = 0.0
        client = {"name": "bench", "version": "0"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self._send("initialize", hello)
        self.pid = timing.spawn(command, environment, requests, replies)
        os.close(requests)
        os.close(replies)
        self.handshake_seconds, _ = self._receive()
        os.write(self._requests, b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')

    def _send(self, method: str, params: dict[str, Any]) -> None:
        self._id += 1
        request = {"jsonrpc": "2.0", "id": self._id, "method": method, "params": params}
        line = json.dumps(request).encode() + b"\n"
        self._sent = time.perf_counter()
        os.write(self._requests, line)

    def _receive(self) -> tuple[float, Any]:
        line = b""
        while not line.endswith(b"\n"):
            if not (chunk := os.read(self.replies, 1 << 16)):
                raise RuntimeError("everfind mcp exited")
            line += chunk
        seconds = time.perf_counter() - self._sent
        reply = json.loads(line)
        if reply.get("id") != self._id or "error" in reply or reply["result"].get("isError"):
            raise RuntimeError(f"everfind mcp replied {reply}")
        return seconds, reply["result"]

    def ask(self, query: str, scope: Path, sort: str | None = None) -> None:
        """Sends a search for the first 25 and the total."""
        arguments = {"query": query, "scope": str(scope)} | ({"sort": sort} if sort else {})
        self._send("tools/call", {"name": "everything_search", "arguments": arguments})

    def answer(self) -> Answer:
        seconds, result = self._receive()
        found = result["structuredContent"]
        return Answer(seconds, found["totalCount"], len(found["items"]), found["freshness"])

    def search(self, query: str, scope: Path, sort: str | None = None) -> Answer:
        self.ask(query, scope, sort)
        return self.answer()

    def start(self, tool: str, arguments: dict[str, Any]) -> None:
        self._send("tools/call", {"name": tool, "arguments": arguments})

    def finish(self) -> tuple[float, Any]:
        """The time that the call took, and its payload."""
        seconds, result = self._receive()
        return seconds, result["structuredContent"]

    def call(self, tool: str, arguments: dict[str, Any]) -> tuple[float, Any]:
        self.start(tool, arguments)
        return self.finish()

    def grep(self, pattern: str, **arguments: object) -> tuple[float, Any]:
        return self.call("everything_grep", {"pattern": pattern, **arguments})

    def close(self) -> None:
        os.close(self._requests)
        os.waitpid(self.pid, 0)
        os.close(self.replies)


class Everfind:
    def __init__(self, program: timing.Command, home: Path) -> None:
        self.program = program
        self.home = home
        self.environment = {"HOME": str(home), "EVERFIND_HOME": str(home), "TZ": "UTC"}
        # The large tree has a folder of that name, which the tools would hide and a walk does not.
        self.configure("deny = ['!.aws']")

    def configure(self, line: str) -> None:
        with (self.home / "config.toml").open("a") as file:
            print(line, file=file)

    def run(self, *arguments: str | Path, **variables: str) -> timing.Ran:
        return timing.run([*self.program, *arguments], self.environment | variables)

    def status(self) -> Any:
        return json.loads(self.run("status", "--json").output)

    def daemon_pid(self) -> int:
        return int(self.status()["daemon"]["pid"])

    def stop(self) -> None:
        self.run("daemon", "stop")

    def saved_files(self) -> Sequence[Path]:
        return [path for path in (self.home / "index").rglob("*") if path.is_file()]

    @contextmanager
    def serving(self, root: Path) -> Iterator[Server]:
        server = Server([*self.program, "mcp", "--root", root], self.environment)
        try:
            yield server
        finally:
            server.close()

    @contextmanager
    def picking(self, scope: Path, size: tuple[int, int] = (24, 80)) -> Iterator[tuple[int, int]]:
        """The process and the terminal of a picker at rest, of so many lines and columns."""
        pid, terminal = pty.fork()
        if pid == 0:
            termios.tcsetwinsize(0, size)
            environment = self.environment | {"TERM": "xterm"}
            os.execve(self.program[0], (*self.program, "--in", scope), environment)
        try:
            time.sleep(3)
            os.read(terminal, 1 << 16)
            yield pid, terminal
        finally:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            os.close(terminal)


def memory(pid: int, field: str = "VmRSS") -> int:
    """Resident bytes, mapped files included; with `VmHWM`, the most there have been."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) << 10 for line in lines if line.startswith(f"{field}:"))


def cpu_seconds(pid: int) -> float:
    """By the process's own CPU clock, which counts nanoseconds and threads that have ended."""
    return time.clock_gettime((~pid << 3) | 2)  # what clock_getcpuclockid(3) returns on Linux


def await_quiet(pid: int) -> None:
    """Waits, for at most a minute, until the work that follows a first index is done."""
    for _ in range(240):
        before = cpu_seconds(pid)
        time.sleep(0.25)
        if cpu_seconds(pid) - before < 0.01:
            return
