"""A notebook with only some of its changed cells."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from jupyter_orca.notebooks.alignment import align
from jupyter_orca.notebooks.document import Cell, Json, Notebook, parse
from jupyter_orca.notebooks.writing import fit_cells, serialize
from jupyter_orca.text.matching import gaps

# A cell's old and new index, as a diff gives them.
Indexes = tuple[int | None, int | None]
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"
MODEL_NAMED = re.compile(r'(?:"model_id": "|IPY_MODEL_)([\w-]+)')


def partly_changed(
    before: bytes, after: bytes, is_taken: Callable[[Indexes], bool], *, with_metadata: bool
) -> bytes:
    """`before` with the changes that are taken. Either version may be empty."""
    old, new = _parsed(before), _parsed(after)
    frame = old if before else new
    cells = list(_cells(old.cells, new.cells, is_taken))
    stored: Json = frame.stored | {"cells": fit_cells([cell.stored for cell in cells], frame)}
    if with_metadata and after:
        stored["metadata"] = new.metadata
    if models := _widget_models(new):
        shown = _widget_models(old) | _shown_by(set(cells).intersection(new.cells), models)
        widgets = {WIDGET_STATE: new.metadata["widgets"][WIDGET_STATE] | {"state": shown}}
        stored["metadata"] = stored.get("metadata", {}) | {"widgets": widgets}
    return serialize(stored, like=before or after)


def added_in_both(before: bytes, after: bytes, other: bytes) -> set[Indexes] | None:
    """The new cells of `after` that `other` has too. None if it has any that can't be matched."""
    old = _parsed(before).cells

    def added(version: bytes) -> list[tuple[int, Cell]]:
        cells = _parsed(version).cells
        kept = align(old, cells).old_index
        return [(index, cell) for index, cell in enumerate(cells) if index not in kept]

    alike = defaultdict(list)
    for index, cell in added(after):
        alike[cell.content].append((index, cell.id))
    found: set[Indexes] = set()
    for _, cell in added(other):
        same = [index for index, id in alike[cell.content] if id == cell.id or not (id and cell.id)]
        if len(same) != 1:
            return None
        found.add((None, same[0]))
    return found


def _parsed(version: bytes) -> Notebook:
    return parse(version) if version else Notebook({}, [])


def _widget_models(notebook: Notebook) -> Json:
    found = notebook.metadata
    for key in ("widgets", WIDGET_STATE, "state"):
        found = inner if isinstance(inner := found.get(key), dict) else {}
    return found


def _shown_by(cells: set[Cell], models: Json) -> Json:
    """What a widget shows is stored with the notebook, but belongs to its cell."""
    reached: set[str] = set()
    sources = [cell.stored.get("outputs") for cell in cells]
    while sources:
        named = models.keys() & MODEL_NAMED.findall(json.dumps(sources.pop()))
        sources += [models[name] for name in named - reached]
        reached |= named
    return {name: model for name, model in models.items() if name in reached}


def _cells(old: list[Cell], new: list[Cell], is_taken: Callable[[Indexes], bool]) -> Iterator[Cell]:
    alignment = align(old, new)
    # A diff shows a cell whose type changed as removed and added.
    new_index = {i: j for i, j in alignment.new_index.items() if old[i].type == new[j].type}
    old_index = {j: i for i, j in new_index.items()}
    in_place = [(i, j) for i, j in alignment.in_place if i in new_index]
    between = {gone.stop: (gone, come) for gone, come in gaps(in_place, len(old), len(new))}
    for i, j in (*in_place, (len(old), len(new))):
        gone, come = between.get(i, ((), ()))
        yield from (old[n] for n in gone if not is_taken((n, new_index.get(n))))
        yield from (new[n] for n in come if is_taken((old_index.get(n), n)))
        if i < len(old):
            yield new[j] if is_taken((i, j)) else old[i]
