"""The cells that differ between two versions of a notebook."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from jupyter_orca.api.results.diffs import CellDiff, MetadataChange
from jupyter_orca.api.wording import cut
from jupyter_orca.notebooks.alignment import align
from jupyter_orca.notebooks.document import Cell, Json, Notebook
from jupyter_orca.notebooks.meaning import cell_metadata, same_outputs
from jupyter_orca.text.matching import gaps
from jupyter_orca.text.patch import unified_patch

Change = Literal["source", "outputs", "metadata"]
Status = Literal["added", "removed", "modified", "moved"]
NO_CELL = Cell({"cell_type": "", "source": ""})
LONGEST_VALUE = 300


def diff_cells(before: Notebook | None, after: Notebook | None) -> list[CellDiff]:
    """The changed cells in reading order. None stands for a file that doesn't exist."""
    old_cells, new_cells = before.cells if before else [], after.cells if after else []
    diffs = []
    for old_index, new_index, moved in reading_order(old_cells, new_cells):
        old = NO_CELL if old_index is None else old_cells[old_index]
        new = NO_CELL if new_index is None else new_cells[new_index]
        if not moved and old.is_copy_of(new):
            continue
        metadata = metadata_changes(cell_metadata(old), cell_metadata(new))
        changes = _changes(old, new, bool(metadata))
        if changes or moved:
            diffs.append(
                CellDiff(
                    status=_status(old, new, changes),
                    id=new.id or old.id,
                    cell_type=new.type or old.type,
                    old_index=old_index,
                    new_index=new_index,
                    moved=moved,
                    changes=changes,
                    before=old.source,
                    after=new.source,
                    patch=source_patch(old, new),
                    metadata=metadata,
                    outputs_size_before=outputs_size(old),
                    outputs_size_after=outputs_size(new),
                )
            )
    return diffs


def source_patch(old: Cell, new: Cell) -> str:
    if old.source == new.source:
        return ""
    return unified_patch(old.terminated_source, new.terminated_source).text


def outputs_size(cell: Cell) -> int:
    size = len(cell.outputs_json)
    # Any output takes more bytes than an empty list does, however that is spelled.
    return size if size > len('[{"output_type":""}]') else 0


def metadata_changes(before: Json, after: Json) -> list[MetadataChange]:
    return [
        MetadataChange(key=key, before=_shown(before, key), after=_shown(after, key))
        for key in sorted(before.keys() | after.keys())
        if before.get(key) != after.get(key)
    ]


def _shown(metadata: Json, key: str) -> str | None:
    if key not in metadata:
        return None
    text = msgspec.json.encode(metadata[key]).decode()
    return cut(text, LONGEST_VALUE)


def reading_order(
    before: list[Cell], after: list[Cell]
) -> Iterator[tuple[int | None, int | None, bool]]:
    """Each cell's old and new index and whether it moved. A removed one shows where it was."""
    alignment = align(before, after)
    old_index, in_place = alignment.old_index, dict(alignment.in_place)
    removed_at = {
        new_gap.start: [(i, None, False) for i in old_gap if i not in alignment.new_index]
        for old_gap, new_gap in gaps(alignment.in_place, len(before), len(after))
    }
    for j, cell in enumerate(after):
        if j in removed_at:
            yield from removed_at[j]
        i = old_index.get(j)
        if i is not None and before[i].type != cell.type:
            # Code turned into text is code that no longer runs, even if no character differs.
            yield i, None, False
            i = None
        yield i, j, i is not None and i not in in_place
    yield from removed_at.get(len(after), [])


def _changes(old: Cell, new: Cell, metadata: bool) -> list[Change]:
    changes: list[Change] = []
    if old.content != new.content:
        changes.append("source")
    if not same_outputs(old, new):
        changes.append("outputs")
    if metadata:
        changes.append("metadata")
    return changes


def _status(old: Cell, new: Cell, changes: list[Change]) -> Status:
    if old is NO_CELL:
        return "added"
    if new is NO_CELL:
        return "removed"
    return "modified" if changes else "moved"
