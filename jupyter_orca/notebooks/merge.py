"""Three-way merge of notebooks, by cell. Ours is the user's file and theirs the lane's."""

from collections import defaultdict
from collections.abc import Iterator

from jupyter_orca.git.merge import CLOSING, DIVIDER, OPENING, has_markers
from jupyter_orca.notebooks.alignment import align
from jupyter_orca.notebooks.cell_merge import merge_cell, merge_keys
from jupyter_orca.notebooks.document import Cell, Json, Notebook, parse
from jupyter_orca.notebooks.writing import fit_cells, in_key_order, serialize
from jupyter_orca.text.matching import gaps
from jupyter_orca.text.patch import split_lines

# A base cell's index, or half past it for what was put between that cell and the next.
Place = float
CONFLICTS_SHOWN = 5
LINES_SHOWN = 6
LINE_WIDTH = 100


class NotebookConflict(Exception):
    """Both sides changed the same cells. The message names them and shows both versions."""


def merge_notebooks(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Our notebook with their changes. An empty `base` means that both sides made the file."""
    return _merged(base, ours, theirs, mark=False)


def mark_notebooks(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """A valid notebook with both versions of each conflict, between marker cells, if any."""
    marked = _merged(base, ours, theirs, mark=True)
    return marked if has_markers(marked) else None


def _merged(base: bytes, ours: bytes, theirs: bytes, *, mark: bool) -> bytes:
    if theirs in (base, ours):
        return ours
    their_notebook = parse(theirs)
    if ours == base:
        return theirs
    our_notebook = parse(ours)
    base_notebook = parse(base) if base else Notebook({}, [])
    cells = _Merge(base_notebook.cells, our_notebook.cells, their_notebook.cells).cells(mark)
    merged = our_notebook.stored | {
        "cells": fit_cells(cells, our_notebook),
        "metadata": merge_keys(
            base_notebook.metadata, our_notebook.metadata, their_notebook.metadata
        ),
    }
    return ours if merged == our_notebook.stored else serialize(merged, like=ours)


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


class _Merge:
    def __init__(self, base: list[Cell], ours: list[Cell], theirs: list[Cell]) -> None:
        self.base = base
        self.ours, self.theirs = _Side(base, ours), _Side(base, theirs)
        self.conflicts: list[str] = []
        self.disputed: list[tuple[list[Cell], list[Cell]]] = []

    def cells(self, mark: bool) -> list[Json]:
        # Each merged cell is filed under the cell, of either side, whose place it takes.
        merged = {key: [cell] for key, cell in (*self._base_cells(), *self._added_cells())}
        if self.conflicts and not mark:
            shown, rest = self.conflicts[:CONFLICTS_SHOWN], self.conflicts[CONFLICTS_SHOWN:]
            raise NotebookConflict("\n".join(shown + [f"… and {len(rest)} more."] * bool(rest)))
        for ours, theirs in self.disputed:
            merged |= {cell: [] for cell in ours + theirs}
            merged[(ours + theirs)[0]] = self._between_markers(ours, theirs)
        places = self.ours.place | self.theirs.place
        placed = [cell for cell in self.ours.cells + self.theirs.cells if cell in merged]
        return [cell for key in sorted(placed, key=places.__getitem__) for cell in merged[key]]

    def _between_markers(self, ours: list[Cell], theirs: list[Cell]) -> list[Json]:
        opening, divider, closing = (
            {"cell_type": "raw", "source": marker} for marker in (OPENING, DIVIDER, CLOSING)
        )
        taken = {cell.id for cell in self.ours.cells}
        renamed = [cell.stored | ({"id": None} if cell.id in taken else {}) for cell in theirs]
        return [opening, *(cell.stored for cell in ours), divider, *renamed, closing]

    def _base_cells(self) -> Iterator[tuple[Cell, Json]]:
        for index, base in enumerate(self.base):
            ours, theirs = self.ours.kept.get(index), self.theirs.kept.get(index)
            if not (ours and theirs):
                self._check_deletion(index, ours, theirs)
            elif (cell := merge_cell(base, ours, theirs)) is None:
                self._conflict(f"Cell {index + 1} was changed on both sides", [ours], [theirs])
            elif not self.theirs.moved(index) or self.ours.place[ours] == self.theirs.place[theirs]:
                yield ours, cell
            elif not self.ours.moved(index):
                yield theirs, cell
            else:
                self._conflict(f"Cell {index + 1} was moved to two places", [ours], [theirs])

    def _check_deletion(self, index: int, ours: Cell | None, theirs: Cell | None) -> None:
        base = self.base[index]
        if kept := ours or theirs:
            if (kept.content, kept.attachments) != (base.content, base.attachments):
                self._conflict(
                    f"Cell {index + 1} was changed on one side and deleted on the other",
                    [ours] if ours else [],
                    [theirs] if theirs else [],
                )
            return
        our_cells, their_cells = self.ours.successors[index], self.theirs.successors[index]
        our_contents = {cell.content for cell in our_cells}
        their_contents = {cell.content for cell in their_cells}
        if our_contents - their_contents and their_contents - our_contents:
            self._conflict(f"Cell {index + 1} was replaced on both sides", our_cells, their_cells)

    def _added_cells(self) -> Iterator[tuple[Cell, Json]]:
        yield from ((cell, cell.stored) for cell in self.ours.added)
        our_ids = {cell.id for cell in self.ours.cells}
        examples = {cell.type: cell.stored for cell in self.ours.cells}
        added_by_id = {cell.id: cell for cell in self.ours.added if cell.id}
        twins: defaultdict[tuple[Place, tuple[str, str]], list[Cell]] = defaultdict(list)
        for cell in self.ours.added:
            twins[self.ours.place[cell], cell.content].append(cell)
        for cell in self.theirs.added:
            if cell.id in added_by_id:
                if (ours := added_by_id[cell.id]).content != cell.content:
                    self._conflict(f"Cell {cell.id!r} was added on both sides", [ours], [cell])
            elif same := twins[self.theirs.place[cell], cell.content]:
                same.pop()
            else:
                stored = in_key_order(cell.stored, like=examples.get(cell.type, {}))
                yield cell, (stored | {"id": None} if cell.id in our_ids else stored)

    def _conflict(self, cause: str, ours: list[Cell], theirs: list[Cell]) -> None:
        self.disputed.append((ours, theirs))
        our_lines, their_lines = _lines(ours), _lines(theirs)
        # Long cells often differ only far down, so both excerpts start near the first difference.
        pairs = enumerate(zip(our_lines, their_lines, strict=False))
        start = max(0, next((n for n, (our, their) in pairs if our != their), 0) - 1)
        self.conflicts.append(
            f"{cause}.\n  Yours:\n{_excerpt(our_lines, start)}\n"
            f"  Theirs:\n{_excerpt(their_lines, start)}"
        )


def _lines(cells: list[Cell]) -> list[str]:
    lines = [line.rstrip() for cell in cells for line in split_lines(cell.source)]
    return lines or ["(empty)" if cells else "(deleted)"]


def _excerpt(lines: list[str], start: int) -> str:
    stop = start + LINES_SHOWN
    shown = ["…"] * (start > 0) + lines[start:stop] + ["…"] * (len(lines) > stop)
    return "\n".join(f"    {line[:LINE_WIDTH]}{'…' * (len(line) > LINE_WIDTH)}" for line in shown)
