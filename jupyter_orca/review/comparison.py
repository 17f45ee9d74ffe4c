"""Set the lanes of a race side by side: by file, by cell, and one cell in all of them."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.comparisons import (
    CellComparison,
    ComparedFile,
    ComparedLane,
    Comparison,
    LaneChange,
)
from jupyter_orca.api.results.diffs import FileDiff
from jupyter_orca.api.wording import listed
from jupyter_orca.git.files import is_notebook
from jupyter_orca.notebooks.document import BrokenNotebook, Notebook
from jupyter_orca.notebooks.lineup import Lineup, groups
from jupyter_orca.notebooks.meaning import notebook_digest
from jupyter_orca.review.changes import Changes
from jupyter_orca.review.diffs import Diffs
from jupyter_orca.review.subjects import Subjects
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.sides import Side


class _Reading(NamedTuple):
    """`identity` is equal for identical results, and None where there is no file."""

    identity: Hashable
    notebook: Notebook | None = None
    fault: str | None = None


class Grid:
    def __init__(self, call: Call, subjects: Subjects, diffs: Diffs, race: RaceRecord) -> None:
        self._race, self._diffs = race, diffs
        self._lanes: dict[str, Changes] = {}
        self._faults: dict[str, str] = {}
        for lane in race.lanes:
            if len(race.lanes) > 10:
                call.progress(f"Reading {lane.name}")
            try:
                changes = subjects.changes(subjects.of_lane(race, lane))
                changes.by_path  # noqa: B018  (here, where its failure hides no other lane)
                self._lanes[lane.name] = changes
            except OrcaError as error:
                self._faults[lane.name] = error.message

    @cached_property
    def _base(self) -> Side:
        if not self._lanes:
            raise OrcaError("refused", " ".join(self._faults.values()))
        return next(iter(self._lanes.values())).old

    def _read(self, side: Side, path: str) -> _Reading:
        version = side.versions.get(path)
        try:
            if notebook := self._diffs.notebook(side, path):
                return _Reading(notebook_digest(notebook), notebook)
        except (BrokenNotebook, OrcaError) as error:
            return _Reading(version, fault=str(error))
        return _Reading(version)

    def _readings(self, path: str) -> tuple[_Reading, dict[str, _Reading]]:
        base = self._read(self._base, path)
        return base, {
            name: self._read(changes.new, path) if path in changes.by_path else base
            for name, changes in self._lanes.items()
        }

    def _lineup(self, base: _Reading, lanes: dict[str, _Reading]) -> Lineup:
        faults = self._faults | {name: r.fault for name, r in lanes.items() if r.fault}
        notebooks = {name: reading.notebook for name, reading in lanes.items()}
        names = [lane.name for lane in self._race.lanes]
        return Lineup(base.notebook, {name: notebooks.get(name) for name in names}, faults)

    def files(self, page: slice) -> Comparison:
        paths = sorted({path for changes in self._lanes.values() for path in changes.by_path})
        shown = {
            name: {file["path"]: file for file in self._listing(changes, paths[page])}
            for name, changes in self._lanes.items()
        }
        rows, on_page = [], set(paths[page])
        results: dict[str, list[tuple[str, int]]] = {name: [] for name in self._lanes}
        for path in paths:
            base, lanes = self._readings(path)
            found = groups(base.identity, {name: r.identity for name, r in lanes.items()})
            for name, group in found.items():
                results[name] += [(path, group)] if group else []
            if path in on_page:
                entries = [
                    _entry(shown.get(lane.name, {}).get(path), found.get(lane.name))
                    for lane in self._race.lanes
                ]
                by_cell = is_notebook(path) and not base.fault
                cells = self._lineup(base, lanes).changed_cells() if by_cell else []
                rows.append(ComparedFile(path=path, lanes=entries, cells=cells))
        overall = groups((), {name: tuple(result) for name, result in results.items()})
        return Comparison(
            race=self._race.id,
            name=self._race.name,
            lanes=[
                ComparedLane(
                    name=lane.name,
                    worktree=lane.worktree,
                    group=overall.get(lane.name),
                    note=self._faults.get(lane.name),
                )
                for lane in self._race.lanes
            ],
            files=rows,
            total=len(paths),
        )

    def _listing(self, changes: Changes, paths: Iterable[str]) -> list[FileDiff]:
        some = [changes.by_path[path] for path in paths if path in changes.by_path]
        return self._diffs.listing(changes, some)

    def cell(self, path: str, index: int, lane: str | None) -> CellComparison:
        base, lanes = self._readings(path)
        if lane is not None and lane not in lanes:
            raise OrcaError(
                "not_found",
                self._faults.get(lane, f"There is no lane {lane!r}. There are: {listed(lanes)}."),
            )
        own, place = (base, "the base") if lane is None else (lanes[lane], lane)
        if fault := own.fault or base.fault:
            raise OrcaError("refused", f"{path} can't be read by cell: {fault.rstrip('.')}.")
        if not own.notebook:
            raise OrcaError("not_found", f"There is no notebook {path} in {place}.")
        if not 0 <= index < (count := len(own.notebook.cells)):
            raise OrcaError(
                "not_found", f"In {place}, {path} has {count} cells, which count from 1."
            )
        return CellComparison(
            race=self._race.id,
            name=self._race.name,
            path=path,
            language=own.notebook.language,
            versions=self._lineup(base, lanes).versions(index, lane),
        )


def _entry(file: FileDiff | None, group: int | None) -> LaneChange:
    return LaneChange(
        status=file["status"] if file else None,
        group=group,
        additions=file["additions"] if file else 0,
        deletions=file["deletions"] if file else 0,
    )
