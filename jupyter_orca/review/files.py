"""Describe one changed file from its bytes."""

from jupyter_orca.api.results.diffs import CellDiff, FileDiff
from jupyter_orca.api.wording import format_size, listed
from jupyter_orca.git.files import is_notebook
from jupyter_orca.git.raw import SUBMODULE
from jupyter_orca.notebooks.diff import NO_CELL, diff_cells, metadata_changes
from jupyter_orca.notebooks.document import BrokenNotebook, Cell, Notebook, skim
from jupyter_orca.notebooks.meaning import notebook_metadata, outputs_text
from jupyter_orca.review.changes import Change, Preview
from jupyter_orca.text.patch import as_text, unified_patch
from jupyter_orca.worktrees.sides import TEXT_LIMIT, size_limit

# A file in full brings the outputs of cells up to this size, and so many bytes of them in all.
INLINE_CELL, INLINE_FILE = 20_000, 200_000
Sizes = tuple[int | None, int | None]
Contents = tuple[bytes | None, bytes | None]


def describe(
    change: Change, preview: Preview | None, sizes: Sizes, contents: Contents, full: bool
) -> FileDiff:
    """`contents` has None for a side without the file, and for one that wasn't read."""
    file = FileDiff(
        path=change.path,
        old_path=change.old_path if change.status == "renamed" else None,
        status=change.status,
        kind="binary",
        preview=preview,
        version=change.version,
        additions=0,
        deletions=0,
        size_before=sizes[0],
        size_after=sizes[1],
        note=None,
    )
    versions = (change.old, change.new)
    if max(size or 0 for size in sizes) > (limit := size_limit(change.path)):
        if not preview:
            _note(file, f"Too large to show: the limit is {format_size(limit)}.")
    elif any(version and version.mode == SUBMODULE for version in versions):
        _note(file, "A submodule.")
    elif any(
        version and content is None for version, content in zip(versions, contents, strict=True)
    ):
        _note(file, "It can't be read. Check its permissions and its git filter, such as LFS.")
    else:
        _add_content(file, contents, full)
    if change.old and change.new and change.old.mode != change.new.mode:
        _note(file, f"Its mode changed from {change.old.mode} to {change.new.mode}.")
    return file


def _note(file: FileDiff, text: str) -> None:
    file["note"] = f"{file['note']} {text}" if file["note"] else text


def _add_content(file: FileDiff, contents: Contents, full: bool) -> None:
    before, after = contents
    if is_notebook(file["path"]):
        try:
            old, new = (None if content is None else skim(content) for content in contents)
            return _add_cells(file, old, new, full, same=before == after)
        except BrokenNotebook as error:
            _note(file, f"This notebook can't be read by cell: {str(error).rstrip('.')}.")
    return _add_text(file, before or b"", after or b"", full)


def _add_cells(
    file: FileDiff, old: Notebook | None, new: Notebook | None, full: bool, same: bool
) -> None:
    cells = diff_cells(old, new)
    if full:
        _add_small_outputs(cells, old, new)
    else:
        for cell in (cell for cell in cells if "outputs" in cell["changes"]):
            texts = map(outputs_text, _sides(cell, old, new))
            cell["outputs_patch"] = unified_patch(*texts).text
    marks = [line[:1] for cell in cells for line in cell["patch"].split("\n")]
    file["kind"], file["cells"], file["changed_cells"] = "notebook", cells, len(cells)
    file["cell_count"] = len(new.cells) if new else 0
    file["additions"], file["deletions"] = marks.count("+"), marks.count("-")
    if notebook := new or old:
        file["language"] = notebook.language
    if not (old and new) or same:
        return
    if changed := metadata_changes(notebook_metadata(old), notebook_metadata(new)):
        _note(file, f"The notebook's metadata changed: {listed(c['key'] for c in changed)}.")
    elif not cells:
        _note(file, "No cell changed: only formatting, execution counts or the kernel's metadata.")


def _add_small_outputs(cells: list[CellDiff], old: Notebook | None, new: Notebook | None) -> None:
    room = INLINE_FILE
    for cell in cells:
        size = cell["outputs_size_before"] + cell["outputs_size_after"]
        if size <= min(INLINE_CELL, room):
            room -= size
            was, now = _sides(cell, old, new)
            cell["outputs_before"], cell["outputs_after"] = was.outputs, now.outputs


def _sides(cell: CellDiff, old: Notebook | None, new: Notebook | None) -> tuple[Cell, Cell]:
    i, j = cell["old_index"], cell["new_index"]
    return (
        old.cells[i] if old and i is not None else NO_CELL,
        new.cells[j] if new and j is not None else NO_CELL,
    )


def _add_text(file: FileDiff, before: bytes, after: bytes, full: bool) -> None:
    if b"\0" in before or b"\0" in after:
        return
    file["kind"] = "text"
    if max(len(before), len(after)) > TEXT_LIMIT:
        _note(file, "It is too large to show as text.")
        return
    old, new = as_text(before), as_text(after)
    file["patch"], file["additions"], file["deletions"] = unified_patch(old, new)
    if full:
        file["before"], file["after"] = old, new
    if (old.encode(), new.encode()) != (before, after):
        _note(file, "It is not UTF-8, so some bytes are shown as escapes, such as \\xe9.")
    elif old != new and old.replace("\r\n", "\n") == new.replace("\r\n", "\n"):
        _note(file, "Only its line endings changed.")
