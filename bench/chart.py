"""Draws the query times as an SVG: a row for each query, a mark for each tool, on a log scale."""

import math
from html import escape

from bench.report import duration

EVERFIND = "everfind, MCP call"
PLOCATE = "plocate"
EVERYTHING = "Everything (Wine, scaled)"
WALK = "rg --files"

# The shapes differ as well as the colours, for readers who cannot tell those apart.
MARKS = {
    EVERFIND: '<circle r="6" fill="#0969da"/>',
    PLOCATE: '<path d="M0-6 6 5-6 5Z" fill="#bf8700"/>',
    EVERYTHING: '<path d="M0-6 6 0 0 6-6 0Z" fill="#cf222e"/>',
    WALK: '<rect x="-4.5" y="-4.5" width="9" height="9" fill="#57606a"/>',
}
TITLES = {"home": "603,000 files", "large": "7.3 million files"}
WIDTH, LEFT, RIGHT, ROW = 820, 210, 790, 24


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" {style}>{escape(words)}</text>'


def mark(x: float, y: float, tool: str) -> str:
    return f'<g transform="translate({x:.1f} {y})">{MARKS[tool]}</g>'


def draw(races: dict[str, dict[str, dict[str, float]]]) -> str:
    shown = {tree: races[tree] for tree in TITLES if tree in races} or races
    times = [time for tree in shown.values() for race in tree.values() for time in race.values()]
    # The room on the left is for everfind's labels.
    low, high = math.floor(math.log10(min(times) / 3)), math.ceil(math.log10(max(times)))

    def place(seconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(seconds) - low) / (high - low)

    parts = []
    x, y = LEFT, 20
    raced = {tool for tree in shown.values() for race in tree.values() for tool in race}
    for tool in filter(raced.__contains__, MARKS):
        parts += [mark(x, y, tool), text(x + 11, y, tool)]
        x += 36 + 6 * len(tool)
    for tree, queries in shown.items():
        y += ROW + 8
        parts.append(text(12, y, TITLES.get(tree, tree), 'font-weight="bold" font-size="14"'))
        for query, race in queries.items():
            y += ROW
            parts.append(text(12, y, query, 'font-family="monospace"'))
            start, end = place(min(race.values())), place(max(race.values()))
            parts.append(f'<path d="M{start:.1f} {y}H{end:.1f}" stroke="#d0d7de"/>')
            parts += [mark(place(seconds), y, tool) for tool, seconds in race.items()]
            if ours := race.get(EVERFIND):
                style = 'text-anchor="end" fill="#0969da"'
                parts.append(text(start - 10, y, duration(ours), style))

    grid = []
    for power in range(low, high + 1):
        label = duration(10.0**power).replace(".00", "").replace(".0", "")
        grid.append(f'<path d="M{place(10.0**power):.1f} 40V{y + 14}" stroke="#eaeef2"/>')
        grid.append(text(place(10.0**power), y + 26, label, 'text-anchor="middle"'))
    height = y + 44
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="12" fill="#1f2328">'
    )
    title = "<title>Median time of each query, on a logarithmic scale</title>"
    paper = f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>'
    return "\n".join([opening, title, paper, *grid, *parts, "</svg>\n"])
