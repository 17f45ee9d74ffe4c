"""What a notebook gets when an agent or a check runs it, so that it still runs to its end."""

import math
import sys
from collections import defaultdict
from collections.abc import Generator
from typing import Any, is_typeddict

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.results.common import Text as TextView
from jupyter_orca.api.results.diffs import Diff as DiffView
from jupyter_orca.client.lane import Lane
from jupyter_orca.client.nesting import INERT
from jupyter_orca.client.race import Race
from jupyter_orca.client.records import Diff, Record, Text


def say_inert() -> None:
    # Not on stdout, where a check's last line holds its metrics.
    print(INERT, file=sys.stderr)


def empty_result(operation: Operation[Any]) -> Any:
    say_inert()
    if operation.result_type() is TextView:
        return Text(text="")
    if operation.result_type() is DiffView:
        return Diff(
            worktree="", name="", files=[], total=0, against_name=None, since=None, until=None
        )
    if is_typeddict(kind := operation.result_type()):
        return Record(dict.fromkeys(kind.__annotations__, ""))
    return []


def _no_score(metric: str | None = None) -> Record:
    """It has the metric's columns, which the notebook may select from `results()`."""
    metrics: dict[str, float] = defaultdict(lambda: math.nan, {metric: math.nan} if metric else {})
    result = Record(
        status="idle", detail="", passed=None, metrics=metrics, spread=metrics, score=math.nan
    )
    return Record(result, holdout=result)


class InertLane(Lane):
    def _record(self) -> Any:
        return (
            dict.fromkeys(self._fields)
            | _no_score()
            | {"name": self.name, "flags": [], "explanation": ""}
        )


class InertRace(Race):
    def __init__(self, id: str = "", metric: str | None = None) -> None:
        super().__init__(id)
        self._metric = metric

    @property
    def best(self) -> Lane:
        return self._lane("best")

    def pick(self, lane: Lane | str | None, commit: bool = True, **parts: Any) -> None:
        say_inert()

    def widget(self) -> None:
        say_inert()

    def report(self, output: object = None) -> None:
        say_inert()

    def again(self, name: str | None = None) -> Race:
        say_inert()
        return self

    def _record(self) -> Record:
        return Record(
            dict.fromkeys(self._fields),
            state="finished",
            summary=INERT,
            metric=self._metric,
            baseline=_no_score(self._metric),
            holdout=INERT,
            lanes=[],
            notes=[],
            artefacts=[],
            protected=[],
        )

    def _lane(self, name: str) -> Lane:
        return InertLane(self, name)

    def _ask(self, operation: Operation[Any]) -> Any:
        return empty_result(operation)

    def _name(self, lane: Lane | str) -> str:
        return ""

    def _change(self, operation: Operation[Any]) -> None:
        say_inert()

    def __await__(self) -> Generator[Any, None, Race]:
        yield from ()
        return self.wait()

    def __repr__(self) -> str:
        return INERT

    def _ipython_display_(self) -> None:
        print(INERT)
