"""Warm MCP calls for the first 25 rows and the exact total."""

import random
import select
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from statistics import median

from bench import chart, oracle
from bench.everfind import await_quiet
from bench.oracle import FOUR, TOML, Query
from bench.report import duration
from bench.stage import Stage
from bench.timing import medians, percentile

Times = Mapping[tuple[str, str | None], Sequence[float]]

REPOSITORY_ENTRIES = 38_000
# In another order, or over an overlay, a call may take this many times the target for name order.
LEEWAY = 3


def times_everything(stage: Stage) -> int:
    return 10 if stage.is_watched else 5


def everything(stage: Stage, query: Query) -> tuple[str, float]:
    """Everything's time here, from its recorded ratio to the walk on the same tree."""
    assert query.everything_ms
    return "Everything", stage.walk_seconds * query.everything_ms / oracle.EVERYTHING_WALK_MS


def warm_calls(stage: Stage) -> None:
    """Each query as a warm MCP call, in a shuffled mix, and the 99th percentile."""
    walk = "walk", stage.walk_seconds
    is_large = stage.name == "large"
    sorts = ["name", "relevance", "size", "date_modified"] if is_large else [None]
    with stage.warm().serving(stage.root) as server:
        times = stage.mix(server, sorts)
    targets = {"repository": {TOML: 50}, "home": dict.fromkeys(FOUR, 1000)}.get(stage.name, {})
    for query in stage.queries:
        ours = median(times[query.text, sorts[0]])
        stage.race(query.text, chart.EVERFIND, ours)
        stage.race(query.text, chart.WALK, stage.walk_seconds)
        if is_large:
            peer = everything(stage, query)
            stage.race(query.text, chart.EVERYTHING, peer[1])
            stage.faster(f"`{query.text}` by name", ours, peer, times_everything(stage))
        elif query in targets or stage.name != "repository":
            stage.faster(f"`{query.text}`", ours, walk, targets.get(query))
    for sort in sorts[1:]:
        report_variant(stage, f"by {sort}", times, sort, times)
    every = [seconds for series in times.values() for seconds in series]
    stage.within("p99 of the mix", percentile(every, 0.99), ("median", median(every)), None)


def no_match(stage: Stage) -> None:
    """A query that matches nothing, which also looks for what may have been meant."""
    with stage.warm().serving(stage.root) as server:

        def ask() -> float:
            answer = server.search("pyprojcet.toml", stage.root)
            stage.check_answer("pyprojcet.toml", answer, 0)
            return answer.seconds

        (ours,) = medians(ask, seconds=1)
    stage.faster(
        "`pyprojcet.toml`: no match, and near names", ours, ("walk", stage.walk_seconds), None
    )


def report_variant(stage: Stage, label: str, times: Times, sort: str | None, plain: Times) -> None:
    """Holds each query to its leeway, and says how the time compares with plain name order."""
    for query in stage.queries:
        ours = median(times[query.text, sort])
        work = f"`{query.text}` {label} ({ours / median(plain[query.text, 'name']):.1f}× by name)"
        stage.faster(work, ours, everything(stage, query), times_everything(stage) / LEEWAY)


def eight_clients(stage: Stage) -> None:
    """Eight MCP servers on one daemon, each always with a call under way."""
    everfind, rng = stage.warm(), random.Random(0)
    times, asked = [], {}
    with ExitStack() as stack:
        servers = [stack.enter_context(everfind.serving(stage.root)) for _ in range(8)]
        alone = [seconds for series in stage.mix(servers[0], [None]).values() for seconds in series]
        free, started = servers, time.monotonic()
        while free:
            for server in free if time.monotonic() < started + 3 else []:
                asked[server] = rng.choice(stage.queries).text
                server.ask(asked[server], stage.root)
            ready = select.select([s.replies for s in asked], [], [])[0] if asked else []
            free = [server for server in asked if server.replies in ready]
            for server in free:
                answer, text = server.answer(), asked.pop(server)
                stage.check_answer(text, answer, stage.census.totals[text])
                times.append(answer.seconds)
        rate = len(times) / (time.monotonic() - started)
    work = f"eight clients, {rate:,.0f} calls a second, p99 {duration(percentile(times, 0.99))}"
    stage.within(work, median(times), ("one client", median(alone)), None)


def small_scope(stage: Stage) -> None:
    """A repository-sized folder inside the large index, beside that folder indexed alone."""
    folders = stage.census.big_folders
    scope = min(folders, key=lambda folder: abs(folders[folder] - REPOSITORY_ENTRIES))
    totals = oracle.take_census(scope, stage.queries).totals
    with stage.warm().serving(stage.root) as server:
        inside = stage.mix(server, [None], scope, totals)
    with stage.newcomer() as everfind, everfind.serving(scope) as server:
        everfind.run("index", "add", scope)
        await_quiet(everfind.daemon_pid())
        alone = stage.mix(server, [None], scope, totals)
    worst = max(inside, key=lambda call: median(inside[call]) / median(alone[call]))
    work = f"a scope of {folders[scope]:,} entries, the worst query: `{worst[0]}`"
    stage.within(work, median(inside[worst]), ("indexed alone", median(alone[worst])), 2)
