"""What is measured on which tree, in the order in which it runs."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.sections import (
    changes,
    content_index,
    coverage,
    disk,
    grep,
    indexing,
    inputs,
    journal,
    picker,
    processes,
    queries,
    soak,
)
from bench.stage import Stage


@dataclass(frozen=True)
class Section:
    run: Callable[[Stage], None]
    trees: tuple[str, ...]

    @property
    def summary(self) -> str:
        return (self.run.__doc__ or "").splitlines()[0]


BIG = ("home", "large")
SECTIONS = {
    "first-call": Section(indexing.first_call, ("repository",)),
    "index": Section(indexing.first_index, (*BIG, "cjk")),
    "queries": Section(queries.warm_calls, ("repository", *BIG, "cjk")),
    "no-match": Section(queries.no_match, BIG),
    "clients": Section(queries.eight_clients, BIG),
    "scope": Section(queries.small_scope, ("large",)),
    "count": Section(processes.count, BIG),
    "print": Section(processes.print_paths, ("large",)),
    "du": Section(disk.disk_usage, ("home",)),
    "content": Section(processes.content, ("text",)),
    "grep": Section(grep.full_scan, ("linux",)),
    "text-build": Section(content_index.cost, ("linux",)),
    "text-search": Section(content_index.searches, ("linux",)),
    "text-edits": Section(content_index.edits, ("linux",)),
    "text-modules": Section(content_index.node_modules, ("monorepo",)),
    "binaries": Section(grep.binary_files, ("binaries",)),
    "picker": Section(picker.picker, ("home",)),
    "server": Section(processes.server, ("repository",)),
    "size": Section(indexing.size, (*BIG, "cjk")),
    "idle": Section(indexing.idle, BIG),
    "restart": Section(indexing.restart, BIG),
    "writes": Section(changes.read_your_writes, ("home",)),
    "churn": Section(changes.churn, ("home",)),
    "overlay": Section(changes.overlay, ("large",)),
    "one-edit": Section(journal.one_edit, ("linux",)),
    "untar": Section(journal.untar, ("repository",)),
    "laptop": Section(coverage.laptop, ("home",)),
    "few-watches": Section(coverage.few_watches, ("home",)),
    "background": Section(coverage.background, ("home",)),
    "inputs": Section(inputs.ten_times, ("repository",)),
    "soak": Section(soak.soak, ("repository",)),
}
