"""Time the operations through each interface, and see how they grow with ten times the input."""

import json
import shutil
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness import Row, jupyter_server, scratch_home
from benchmarks.sweep import interfaces, journeys, mishaps, outside, shapes
from benchmarks.sweep.interfaces import Interface, Stopwatch, Times
from jupyter_orca.api.home import home_folder
from jupyter_orca.api.table import OPERATIONS
from tests.conversations import scripted_claude

# Ten times the input may cost about ten times the time. Below this, times are mostly noise.
LINEAR, NOISE_MS = 12, 200
INTERFACES = {"python": "the Python API", "command": "the command", "rest": "REST"}
PARTS = [*INTERFACES, *(shape.__name__ for shape in shapes.SHAPES), "lanes", "records"]

Journey = Callable[[Stopwatch], object]


class Growth(NamedTuple):
    label: str
    tenth: Times
    whole: Times


class Sweep:
    def __init__(self, scratch: Path, rest: Interface, forges: object) -> None:
        self._forges = forges
        self._repos = (scratch / f"repo{number}" for number in count())
        self._by_name = {"python": interfaces.python, "command": interfaces.command, "rest": rest}

    def follow(self, interface: str, shape: shapes.Shape, *steps: Journey) -> Times:
        do = Stopwatch(self._by_name[interface], self._by_name["rest"])
        with chdir(shapes.build(shape, next(self._repos))):
            for step in steps:
                step(do)
        return do.times

    def through(self, interface: str, cluster: str) -> Times:
        steps: list[Journey] = [journeys.work, journeys.views, journeys.agents, journeys.runs]
        steps += [journeys.rounds, journeys.plans]
        steps += [journeys.browser] if shutil.which("chromium") else []
        steps += [journeys.display] if shutil.which("Xvfb") else []
        others: list[Journey] = [mishaps.creations, mishaps.questions, mishaps.failed_tasks]
        others += [mishaps.queue, mishaps.usage_limit, outside.notifications]
        others += [lambda do: do("cluster.connect", cluster=cluster)]
        others += [partial(outside.tickets, forges=self._forges)] if self._forges else []
        others += [outside.hosts] if outside.is_isolated() else []
        rarer = self.follow(interface, shapes.small(), *others, journeys.forget)
        return rarer | self.follow(interface, shapes.small(), *steps)

    def growth(self, part: str, scale: int) -> Growth:
        def at(size: int) -> tuple[str, Times]:
            shape, journey = shapes.small(), partial(journeys.work)
            if part == "lanes":
                label, journey = f"a race of {3 * size}", partial(journeys.lanes, count=3 * size)
            elif part == "records":
                label = f"{100 * size:,} tasks and messages"
                journey = partial(journeys.records, count=100 * size)
            else:
                label = (shape := getattr(shapes, part)(size)).label
            return label, self.follow("python", shape, journey)

        (_, tenth), (label, whole) = at(scale), at(10 * scale)
        return Growth(label, tenth, whole)


@contextmanager
def sweep() -> Iterator[Sweep]:
    with scratch_home() as scratch:
        Path(home_folder()).mkdir()
        Path(home_folder(), "config.yaml").write_text(json.dumps(journeys.CONFIG))
        scripted_claude.install(Path(home_folder()))
        with outside.services(scratch) as forges, jupyter_server(scratch) as server:
            made = Sweep(scratch, interfaces.rest(server, scratch), forges)
            made.follow("python", shapes.small(), journeys.work)  # the engine's late imports
            yield made


def measure(parts: Collection[str] = PARTS, scale: int = 1) -> list[Row]:
    """The time of each operation is printed as it goes. The rows are a summary."""
    rows, timed = [], set[str]()
    with sweep() as made:
        with outside.cluster() as cluster:
            for part in (part for part in parts if part in INTERFACES):
                timed.update(times := made.through(part, cluster))
                _show(INTERFACES[part], times)
                work = f"Median of {len(times)} operations, through {INTERFACES[part]}"
                rows.append(Row(work, median(times.values()), "ms"))
        for part in (part for part in parts if part not in INTERFACES):
            label, tenth, whole = made.growth(part, scale)
            _show(f"{label}, and a tenth of it", whole, tenth)
            rows += _growth_rows(label, tenth, whole)
    if timed:
        print(f"Not timed: {', '.join(sorted(OPERATIONS.keys() - timed))}", file=sys.stderr)
    return rows


def _growth_rows(label: str, tenth: Times, whole: Times) -> Iterator[Row]:
    """All operations together, the slowest, and each that grows faster than its input."""
    row = partial(Row, unit="ms", baseline_name="a tenth of it", target=LINEAR, goal="within")
    work = f"{len(whole)} operations on {label}"
    yield row(work, sum(whole.values()), baseline=sum(tenth.values()))
    for name, ms in whole.items():
        if ms == max(whole.values()) or ms > max(NOISE_MS, LINEAR * tenth[name]):
            yield row(f"Of those, {name}", ms, baseline=tenth[name])


def _show(title: str, *columns: Times) -> None:
    print(f"\nMilliseconds: {title}", file=sys.stderr)
    for name in sorted(columns[0], key=columns[0].__getitem__, reverse=True):
        print(*(f"{times[name]:8,.0f}" for times in columns), "", name, file=sys.stderr)
