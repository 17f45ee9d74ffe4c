"""Three-way merge of notebooks, by cell. Ours is the user's file and theirs the lane's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from math import inf

from jupyter_orca.git.merge import has_markers
from jupyter_orca.git.regions import Answer
from jupyter_orca.notebooks.alignment import align
from jupyter_orca.notebooks.cell_merge import merge_cell, merge_keys
from jupyter_orca.notebooks.disputes import Dispute, NotebookConflict, Placed
from jupyter_orca.notebooks.document import Cell, Json, Notebook, parse
from jupyter_orca.notebooks.widgets import models_of, shown_by, with_models
from jupyter_orca.notebooks.writing import fit_cells, in_key_order, serialize
from jupyter_orca.text.matching import gaps

# A base cell's index, or half past it for what was put between that cell and the next.
Place = float
Settle = Callable[[list[Dispute]], list[Placed]]


def merge_notebooks(
    base: bytes, ours: bytes, theirs: bytes, answers: Sequence[Answer] = ()
) -> bytes:
    """Our notebook with their changes. An empty `base` means that both sides made the file.

    `answers` settle, in order, the disputes that a merge without them raises.
    """

    def settle(disputes: list[Dispute]) -> list[Placed]:
        if disputes and not answers:
            raise NotebookConflict(disputes)
        return [each.settled(answer) for each, answer in zip(disputes, answers, strict=True)]

    return _merged(base, ours, theirs, settle)


def mark_notebooks(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """A valid notebook with both versions of each conflict, between marker cells, if any."""
    marked = _merged(base, ours, theirs, lambda disputes: [each.marked() for each in disputes])
    return marked if has_markers(marked) else None


def _merged(base: bytes, ours: bytes, theirs: bytes, settle: Settle) -> bytes:
    if theirs in (base, ours):
        return ours
    their_notebook = parse(theirs)
    if ours == base:
        return theirs
    our_notebook = parse(ours)
    base_notebook = parse(base) if base else Notebook({}, [])
    cells = _Merge(base_notebook.cells, our_notebook.cells, their_notebook.cells).cells(settle)
    merged = our_notebook.stored | {
        "cells": fit_cells(cells, our_notebook),
        "metadata": _metadata(cells, base_notebook, our_notebook, their_notebook),
    }
    return ours if merged == our_notebook.stored else serialize(merged, like=ours)


def _metadata(cells: list[Json], *sides: Notebook) -> Json:
    """Cells of both sides stay, and so must their widgets."""
    merged = merge_keys(*(side.metadata for side in sides))
    base, ours, theirs = (models_of(side.metadata) for side in sides)
    if ours and theirs:
        models = shown_by(cells, theirs | ours) | merge_keys(base, ours, theirs)
        return with_models(merged, models, like=sides[1].metadata)
    return merged


def _is_another_cell(base: Cell, kept: Cell) -> bool:
    """Whether nothing but its place says that it is the base's cell."""
    old, new = (set(re.findall(r"\w+", cell.source)) for cell in (base, kept))
    return not (base.id and kept.id) and bool(old and new) and old.isdisjoint(new)


class _Side:
    """What one side did with the base's cells."""

    def __init__(self, base: list[Cell], cells: list[Cell]) -> None:
        alignment = align(base, cells)
        old_index = alignment.old_index
        self.cells = cells
        self.kept = {i: cells[j] for i, j in alignment.new_index.items()}
        self.origin = {cell: i for i, cell in self.kept.items()}
        self.place: dict[Cell, Place] = {cells[j]: i for i, j in alignment.in_place}
        # For each deleted cell, the new cells that stand where it was.
        self.successors: dict[int, list[Cell]] = {}
        for old_gap, new_gap in gaps(alignment.in_place, len(base), len(cells)):
            deleted = [i for i in old_gap if i not in self.kept]
            added = [cells[j] for j in new_gap if j not in old_index]
            self.successors |= dict.fromkeys(deleted, added)
            place = deleted[0] if deleted and added else old_gap.start - 0.5
            self.place |= {cells[j]: place for j in new_gap}
        self.added = [cell for cell in cells if cell not in self.origin]

    def moved(self, index: int) -> bool:
        return self.place[self.kept[index]] != index


def _twins(ours: _Side, theirs: _Side) -> dict[Cell, Cell]:
    """For each new cell of theirs that we added too, ours."""
    by_id = {cell.id: cell for cell in ours.added if cell.id}
    twins = {cell: by_id[cell.id] for cell in theirs.added if cell.id in by_id}
    paired = {*twins, *twins.values()}
    runs: defaultdict[Place, tuple[list[Cell], list[Cell]]] = defaultdict(lambda: ([], []))
    for number, side in enumerate((ours, theirs)):
        for cell in side.added:
            if cell not in paired:
                runs[side.place[cell]][number].append(cell)
    for our_run, their_run in runs.values():
        twins |= _twins_in(our_run, their_run)
    return twins


def _twins_in(ours: list[Cell], theirs: list[Cell]) -> dict[Cell, Cell]:
    """After different cells the same `model.fit()` does different work, and is no twin."""
    if found := _found_in(ours, theirs):
        return dict(zip(theirs, found, strict=True))
    if found := _found_in(theirs, ours):
        return dict(zip(found, ours, strict=True))
    pairs = zip(theirs, ours, strict=False)
    return dict(takewhile(lambda pair: pair[0].content == pair[1].content, pairs))


def _found_in(run: list[Cell], wanted: list[Cell]) -> list[Cell]:
    """The run's cells that say what the wanted ones do, if it has them all and in that order."""
    found: list[Cell] = []
    for cell in run:
        if len(found) < len(wanted) and cell.content == wanted[len(found)].content:
            found.append(cell)
    return found if len(found) == len(wanted) else []


class _Merge:
    def __init__(self, base: list[Cell], ours: list[Cell], theirs: list[Cell]) -> None:
        self.base = base
        self.ours, self.theirs = _Side(base, ours), _Side(base, theirs)
        self.twins = _twins(self.ours, self.theirs)
        self.disputes: list[Dispute] = []
        self.disputed: set[Cell] = set()

    def cells(self, settle: Settle) -> list[Json]:
        merged: Placed = {key: [cell] for key, cell in (*self._base_cells(), *self._added_cells())}
        for dispute, settled in zip(self.disputes, settle(self.disputes), strict=True):
            merged |= {cell: [] for cell in dispute.ours + dispute.theirs} | settled
        return [cell for key in self._in_order() for cell in merged.get(key, ())]

    def _in_order(self) -> list[Cell]:
        """In one place ours come first, but theirs stay ahead of a cell that both added."""
        ranks: dict[Cell, tuple[Place, float]] = {
            cell: (self.ours.place[cell], number) for number, cell in enumerate(self.ours.cells)
        }
        ahead_of: dict[Place, float] = {}
        for cell in reversed(self.theirs.cells):
            place, twin = self.theirs.place[cell], self.twins.get(cell)
            if twin and self.ours.place[twin] == place:
                ahead_of[place] = min(ranks[twin][1] - 0.5, ahead_of.get(place, inf))
            ranks[cell] = place, ahead_of.get(place, inf)
        return sorted(self.ours.cells + self.theirs.cells, key=ranks.__getitem__)

    def _base_cells(self) -> Iterator[tuple[Cell, Json]]:
        for index, base in enumerate(self.base):
            ours, theirs = self.ours.kept.get(index), self.theirs.kept.get(index)
            if not (ours and theirs):
                yield from self._deleted(index, ours, theirs)
            elif (cell := merge_cell(base, ours, theirs)) is None:
                self._dispute(index, "changed on both sides", [ours], [theirs])
            elif not self.theirs.moved(index) or self.ours.place[ours] == self.theirs.place[theirs]:
                yield ours, cell
            elif not self.ours.moved(index):
                yield theirs, cell
            else:
                self._dispute(index, "moved to two places", [ours], [theirs], cell)

    def _deleted(
        self, index: int, ours: Cell | None, theirs: Cell | None
    ) -> Iterator[tuple[Cell, Json]]:
        base = self.base[index]
        if kept := ours or theirs:
            successors = (self.theirs if ours else self.ours).successors[index]
            if _is_another_cell(base, kept) and not successors:
                yield kept, kept.stored
            elif (kept.content, kept.attachments) != (base.content, base.attachments):
                cause = "changed on one side and deleted on the other"
                self._dispute(index, cause, [ours] if ours else [], [theirs] if theirs else [])
            return
        our_cells, their_cells = self.ours.successors[index], self.theirs.successors[index]
        our_contents = {cell.content for cell in our_cells}
        their_contents = {cell.content for cell in their_cells}
        if our_contents - their_contents and their_contents - our_contents:
            self._dispute(index, "replaced on both sides", our_cells, their_cells)

    def _added_cells(self) -> Iterator[tuple[Cell, Json]]:
        yield from ((cell, cell.stored) for cell in self.ours.added)
        our_ids = {cell.id for cell in self.ours.cells}
        examples = {cell.type: cell.stored for cell in self.ours.cells}
        for cell in self.theirs.added:
            if ours := self.twins.get(cell):
                if ours.content != cell.content:
                    self._add(Dispute(repr(cell.id), "added on both sides", [], [ours], [cell]))
            else:
                stored = in_key_order(cell.stored, like=examples.get(cell.type, {}))
                yield cell, (stored | {"id": None} if cell.id in our_ids else stored)

    def _dispute(
        self, index: int, cause: str, ours: list[Cell], theirs: list[Cell], cell: Json | None = None
    ) -> None:
        self._add(Dispute(str(index + 1), cause, [self.base[index]], ours, theirs, cell))

    def _add(self, new: Dispute) -> None:
        """A cell is in one dispute at most, or else two answers could contradict each other."""
        cells = {*new.ours, *new.theirs}
        for old in self.disputes[::-1] if cells & self.disputed else ():
            if not cells.isdisjoint(old.ours + old.theirs):
                self.disputes.remove(old)
                new = old._replace(
                    base=old.base + new.base,
                    ours=list(dict.fromkeys(old.ours + new.ours)),
                    theirs=list(dict.fromkeys(old.theirs + new.theirs)),
                )
        self.disputed |= cells
        self.disputes.append(new)
