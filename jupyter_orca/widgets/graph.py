"""Places for a run's tasks, each below those that it needs, and the lines between them."""

from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from statistics import fmean
from typing import NamedTuple

from jupyter_orca.api.results.plans import GraphEdge

WIDTH, HEIGHT = 168, 42
MARGIN, GAP = 12, 14
# Between levels, and between the rows of a level that is too wide for one.
LEVEL_GAP, ROW_GAP = 28, 10

Needs = Mapping[str, Sequence[str]]


class Layout(NamedTuple):
    width: int
    height: int
    # In reading order.
    places: dict[str, tuple[int, int]]
    edges: list[GraphEdge]


def _levels_and_links(needs: Needs) -> tuple[list[list[str]], dict[str, list[str]]]:
    """A link that others imply is left out."""
    bit = {id: 1 << index for index, id in enumerate(needs)}
    depth: dict[str, int] = {}
    above: dict[str, int] = {}
    links = {}
    for id in TopologicalSorter(needs).static_order():
        implied = 0
        for need in needs[id]:
            implied |= above[need]
        links[id] = [need for need in needs[id] if not implied & bit[need]]
        above[id] = implied | sum(bit[need] for need in set(needs[id]))
        depth[id] = max((depth[need] + 1 for need in needs[id]), default=0)
    levels: list[list[str]] = [[] for _ in range(max(depth.values(), default=-1) + 1)]
    for id in needs:
        levels[depth[id]].append(id)
    return levels, links


def lay_out(needs: Needs, columns: int) -> Layout:
    levels, links = _levels_and_links(needs)
    columns = max(1, min(columns, max(map(len, levels), default=1)))
    width = 2 * MARGIN + columns * (WIDTH + GAP) - GAP
    places: dict[str, tuple[int, int]] = {}
    y = MARGIN
    for depth, level in enumerate(levels):
        if depth:
            level.sort(key=lambda id: fmean(places[need][0] for need in links[id]))
        rows = [level[start : start + columns] for start in range(0, len(level), columns)]
        if depth:
            # Dealt out by column, which keeps a task beneath those that it needs.
            rows = [level[start :: len(rows)] for start in range(len(rows))]
        for row in rows:
            left = MARGIN if len(rows) > 1 else (width - len(row) * (WIDTH + GAP) + GAP) // 2
            places |= {id: (left + index * (WIDTH + GAP), y) for index, id in enumerate(row)}
            y += HEIGHT + ROW_GAP
        y += LEVEL_GAP - ROW_GAP
    edges = [
        GraphEdge(source=need, target=id, path=_path(places[need], places[id]))
        for id in places
        for need in links[id]
    ]
    return Layout(width, max(y - LEVEL_GAP + MARGIN, 0), places, edges)


def _path(source: tuple[int, int], target: tuple[int, int]) -> str:
    """A long line keeps to the gap between columns, so that it seems to lead to no other task."""
    x, y = source[0] + WIDTH // 2, source[1] + HEIGHT
    to_x, to_y = target[0] + WIDTH // 2, target[1]
    if to_y - y <= LEVEL_GAP:
        middle = (y + to_y) // 2
        return f"M{x} {y}C{x} {middle} {to_x} {middle} {to_x} {to_y}"
    # A task in a centred row may itself be above a gap.
    towards = (WIDTH + GAP) // 4 * (1 if to_x >= x else -1)
    gaps_before = round((x + towards - MARGIN + GAP // 2) / (WIDTH + GAP))
    gap = MARGIN - GAP // 2 + gaps_before * (WIDTH + GAP)
    step = ROW_GAP // 2
    return f"M{x} {y}v{step}H{gap}V{to_y - step}H{to_x}v{step}"
