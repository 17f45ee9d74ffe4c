"""A race as an object. It holds an id, and asks the engine for all else."""

import os
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import races
from jupyter_orca.api.operations.boards import WriteReport
from jupyter_orca.api.operations.comparisons import CompareCell, CompareLanes
from jupyter_orca.api.operations.rounds import NextRound, RefineRace
from jupyter_orca.api.results.races import Race as RaceView
from jupyter_orca.client import live
from jupyter_orca.client.arguments import part_names, several
from jupyter_orca.client.connection import call
from jupyter_orca.client.entrants import entrants
from jupyter_orca.client.lane import Fields, Lane, Verbatim
from jupyter_orca.client.race_table import results_table
from jupyter_orca.client.records import as_object
from jupyter_orca.client.reloading import reload_advice
from jupyter_orca.client.session import awaited, in_kernel, passing_line, run, say
from jupyter_orca.client.steps import step_key
from jupyter_orca.client.text import render

if TYPE_CHECKING:
    import pandas


class Race(Fields):
    """One prompt given to several agents. Shown in a cell, it is the live scoreboard.

    It has `id`, `name`, `state`, `summary`, `notes`, `baseline`, `picked` and `landing`.
    """

    _fields = tuple(RaceView.__annotations__)

    def __init__(self, id: str) -> None:
        self.id = id

    @property
    def lanes(self) -> list[Lane]:
        return [self._lane(lane["name"]) for lane in self._record()["lanes"]]

    @property
    def best(self) -> Lane | None:
        """The leading lane, or None unless one beats the baseline."""
        name = self._record()["best"]
        return None if name is None else self._lane(name)

    @property
    def task(self) -> str:
        """Your own prompt."""
        return str(self._record()["prompt"])

    @property
    def prompt(self) -> str:
        """Exactly what the agents were first told, under their lanes' names if it differs."""
        lanes: dict[str, list[str]] = {}
        for lane, text in self._first_prompts().items():
            lanes.setdefault(text, []).append(lane)
        if len(lanes) == 1:
            return next(iter(lanes))
        return Verbatim("\n\n".join(f"── {', '.join(lanes[text])} ──\n{text}" for text in lanes))

    def wait(self, timeout: float | None = None) -> "Race":
        """Wait until every lane is scored, failed or stopped, and print who needs you.

        Interrupting the wait leaves the race running. `await race` waits without blocking.
        """
        self._change(races.WaitForRace(self.id, timeout))
        return self

    def results(self) -> "pandas.DataFrame":
        """A row per lane and one for `baseline`, with `status`, `passed` and each metric.

        The index is `lane`. A metric named `lane`, `status` or `passed` gets the prefix `metric_`.
        With `repeats` each metric has a `_spread`, and with a holdout come its `holdout_` columns.
        """
        return results_table(self._record())

    def compare(self) -> Any:
        """Which lane changed which file and cell, and where their results are identical."""
        return self._ask(CompareLanes(self.id))

    def compare_cell(self, path: str, cell: int, lane: Lane | str | None = None) -> Any:
        """One notebook cell, counted from 1, with its source and outputs in every lane."""
        return self._ask(CompareCell(self.id, path, cell, self._name(lane) if lane else None))

    def widget(self) -> Any:
        """The scoreboard as ipywidgets, which has buttons in front ends other than JupyterLab."""
        from jupyter_orca.client.controls import controls

        return controls(self.id)

    def report(self, output: str | os.PathLike[str] | None = None) -> Path | None:
        """Write one self-contained HTML file with scores, diffs and plots, and return its path."""
        # Without progress, which would stay in the cell's output.
        return Path(call(WriteReport(self.id, os.fspath(output or "")))["path"])

    def refine(self, text: str = "", lanes: Iterable[Lane | str] = ()) -> "Race":
        """Send each lane its own score and your note. Running the cell again sends nothing."""
        names = list(map(self._name, several(lanes)))
        self._change(RefineRace(self.id, text, names, step_key(self.id, "refine", text, names)))
        return self

    def next_round(
        self, text: str = "", agents: Any = (), lane: Lane | str | None = None
    ) -> "Race":
        """Start new lanes from the best one. Running the cell again starts no more."""
        entries, start = entrants(agents), self._name(lane) if lane else None
        # Not the lane: `race.best` is another once the round has run.
        key = step_key(self.id, "round", text, entries)
        self._change(NextRound(self.id, text, entries, start, key))
        return self

    def pick(self, lane: Lane | str | None, commit: bool = True, **parts: Any) -> None:
        """Land a lane's change in your checkout and move all lanes to the trash.

        `take`, `drop`, `resolve` and `edit` are as for `orca.worktrees.merge`.
        """
        if lane is None:
            race = self._record()
            advice = "Call `race.wait()` first." if race["state"] == "running" else race["summary"]
            raise OrcaError(
                "invalid_argument",
                "There is no lane to pick: `race.best` is None until a lane beats the baseline. "
                f"{advice} You can also pick a lane by its name.",
            )
        parts |= {key: part_names(parts[key]) for key in ("take", "drop") if key in parts}
        self._change(races.PickLane(self.id, self._name(lane), commit, **parts))

    def collect(self) -> None:
        """Copy the picked lane's ignored files, such as models, to you. Nothing is overwritten."""
        self._change(races.CollectArtefacts(self.id))

    def undo(self) -> None:
        """Take back a pick or a discard."""
        self._change(races.UndoRace(self.id))

    def stop(self) -> None:
        """Stop every agent and check. The lanes' files stay."""
        self._change(races.StopRace(self.id))

    def discard(self) -> None:
        """Stop the race and move its lanes to the trash."""
        self._change(races.DiscardRace(self.id))

    def again(self, name: str | None = None) -> "Race":
        """Start another race like this one, from your current files.

        Running the cell again returns that race. A new `name` starts yet another.
        """
        # Not the id, which `race = race.again()` changes.
        return change(races.RaceAgain(self.id, name, step_key("again", self.task, name)))

    def _record(self) -> Any:
        return as_object(RaceView, run(races.ShowRace(self.id)))

    def _lane(self, name: str) -> Lane:
        return Lane(self, name)

    def _name(self, lane: Lane | str) -> str:
        if isinstance(lane, Lane) and lane._race != self:
            raise OrcaError(
                "invalid_argument",
                f"The lane {lane.name!r} belongs to another race. Pass one of `race.lanes`.",
            )
        return lane.name if isinstance(lane, Lane) else lane

    def _first_prompts(self) -> dict[str, str]:
        first: dict[str, str] = {}
        for sent in self._ask(races.ListPrompts(self.id)):
            first.setdefault(sent["lane"], Verbatim(sent["text"]))
        return first

    def _ask(self, operation: Operation[Any]) -> Any:
        return as_object(operation.result_type(), run(operation))

    def _change(self, operation: Operation[Any]) -> None:
        change(operation)

    def __getitem__(self, name: str) -> Lane:
        lane = self._lane(name)
        lane._record()
        return lane

    def __iter__(self) -> Iterator[Lane]:
        return iter(self.lanes)

    def __contains__(self, lane: object) -> bool:
        return any(lane in (each, each.name) for each in self.lanes)

    def __await__(self) -> Generator[Any, None, "Race"]:
        yield from awaited(races.WaitForRace(self.id)).__await__()
        live.refresh(self.id)
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Race) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return render(RaceView, self._record())

    def _ipython_display_(self) -> None:
        if in_kernel():
            live.show(self.id)
        else:
            print(repr(self))


def change(operation: Operation[RaceView]) -> Race:
    """Run an operation on a race, and print what the user should know of its outcome."""
    # A line for each lane and step would push the scoreboard off the screen.
    with passing_line() as progress:
        race = run(operation, progress=progress)
    live.refresh(race["id"])
    if isinstance(operation, races.StartRace | races.RaceAgain):
        messages = race["notes"]
    elif isinstance(operation, races.PickLane | races.UndoRace | races.DiscardRace):
        messages = [race["summary"], *live.fresh_notes(race), *reload_advice(race["modules"])]
    elif isinstance(operation, races.CollectArtefacts | races.SendToLane | RefineRace | NextRound):
        messages = live.fresh_notes(race)
    else:
        messages = []
    for message in messages:
        say(message)
    return Race(race["id"])
