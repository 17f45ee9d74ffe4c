"""A notebook with only some of its changed cells."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from jupyter_orca.notebooks.alignment import align
from jupyter_orca.notebooks.document import Cell, Json, Notebook, parse
from jupyter_orca.notebooks.widgets import models_of, shown_by, with_models
from jupyter_orca.notebooks.writing import fit_cells, serialize
from jupyter_orca.text.matching import gaps

# A cell's old and new index, as a diff gives them.
Indexes = tuple[int | None, int | None]


def partly_changed(
    before: bytes,
    after: bytes,
    is_taken: Callable[[Indexes], bool],
    *,
    with_metadata: bool,
    instead: Mapping[int, Cell] = {},
) -> bytes:
    """`before` with the changes that are taken. Either version may be empty.

    `instead` has, by its index, what stands in for a new cell that is not taken.
    """
    old, new = _parsed(before), _parsed(after)
    frame = old if before else new
    cells = list(_cells(old.cells, new.cells, is_taken, instead))
    stored: Json = frame.stored | {"cells": fit_cells([cell.stored for cell in cells], frame)}
    if with_metadata and after:
        stored["metadata"] = new.metadata
    if models := models_of(new.metadata):
        taken = (cell.stored for cell in set(cells).intersection(new.cells))
        shown = models_of(old.metadata) | shown_by(taken, models)
        stored["metadata"] = with_models(stored.get("metadata", {}), shown, like=new.metadata)
    return serialize(stored, like=before or after)


def added_in_both(before: bytes, after: bytes, other: bytes) -> dict[int, Cell] | None:
    """The new cells of `other`, by their index in `after`. None if one can't be found there."""
    old = _parsed(before).cells

    def added(version: bytes) -> dict[Cell, int]:
        cells = _parsed(version).cells
        kept = align(old, cells).old_index
        return {cell: index for index, cell in enumerate(cells) if index not in kept}

    indexes: defaultdict[object, list[int]] = defaultdict(list)
    for cell, index in added(after).items():
        for key in filter(None, (cell.id, cell.content)):
            indexes[key].append(index)
    found = {}
    for cell in added(other):
        if len(same := indexes[cell.id] or indexes[cell.content]) != 1:
            return None
        found[same[0]] = cell
    return found


def _parsed(version: bytes) -> Notebook:
    return parse(version) if version else Notebook({}, [])


def _cells(
    old: list[Cell],
    new: list[Cell],
    is_taken: Callable[[Indexes], bool],
    instead: Mapping[int, Cell],
) -> Iterator[Cell]:
    alignment = align(old, new)
    # A diff shows a cell whose type changed as removed and added.
    new_index = {i: j for i, j in alignment.new_index.items() if old[i].type == new[j].type}
    old_index = {j: i for i, j in new_index.items()}
    in_place = [(i, j) for i, j in alignment.in_place if i in new_index]
    between = {gone.stop: (gone, come) for gone, come in gaps(in_place, len(old), len(new))}
    for i, j in (*in_place, (len(old), len(new))):
        gone, come = between.get(i, ((), ()))
        yield from (old[n] for n in gone if not is_taken((n, new_index.get(n))))
        for n in come:
            if cell := new[n] if is_taken((old_index.get(n), n)) else instead.get(n):
                yield cell
        if i < len(old):
            yield new[j] if is_taken((i, j)) else old[i]
