"""Work out, off to the side, what a checkout's files become when a change lands on them."""

import filecmp
import json
import os
import stat
from collections.abc import Collection
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import blocking_parent, copy_file, file_stat, read_file
from jupyter_orca.git.merge import merge_text
from jupyter_orca.notebooks.document import BrokenNotebook
from jupyter_orca.notebooks.merge import NotebookConflict, merge_notebooks

MERGE_LIMIT = 200 * 10**6
SHOWN_CONFLICTS = 10


class Conflict(Exception):
    pass


def _file(root: Path, path: str) -> Path | None:
    return root / path if file_stat(root, path) else None


def _same_content(one: Path | None, other: Path | None) -> bool:
    if one is None or other is None:
        return one is other
    if one.is_symlink() or other.is_symlink():
        return one.is_symlink() == other.is_symlink() and read_file(one) == read_file(other)
    filecmp.clear_cache()
    return filecmp.cmp(one, other, shallow=False)


def _executable(file: Path | None) -> bool:
    return file is not None and bool(file.lstat().st_mode & stat.S_IXUSR)


def same_file(root: Path, other_root: Path, path: str) -> bool:
    one, other = _file(root, path), _file(other_root, path)
    return _same_content(one, other) and _executable(one) == _executable(other)


def _is_json(file: Path) -> bool:
    try:
        json.loads(file.read_bytes())
    except (ValueError, RecursionError):
        return False
    return True


def _merged_content(base: Path, ours: Path, theirs: Path) -> bytes:
    sides = (base, ours, theirs)
    if any(side.is_symlink() or side.stat().st_size > MERGE_LIMIT for side in sides):
        raise Conflict("both sides changed it, and it is a link or too large to merge")
    old, mine, new = (side.read_bytes() for side in sides)
    if ours.suffix == ".ipynb":
        try:
            return merge_notebooks(old, mine, new)
        except (NotebookConflict, BrokenNotebook) as error:
            raise Conflict(str(error)) from error
    # Git may hand out LF where the user's editor saves CRLF. That is no edit of theirs.
    if (
        b"\r" not in old + new
        and b"\0" not in mine
        and 0 < mine.count(b"\r\n") == mine.count(b"\n")
    ):
        old, new = (side.replace(b"\n", b"\r\n") for side in (old, new))
    if (merged := merge_text(old, mine, new)) is None:
        raise Conflict("both sides changed the same lines")
    return merged


def _stage(base: Path | None, ours: Path | None, theirs: Path | None, result: Path) -> None:
    """Put the merged file at `result`, or nothing if it is to be deleted."""
    if _same_content(ours, base) or _same_content(ours, theirs):
        if theirs:
            copy_file(theirs, result)
    elif base is None:
        raise Conflict("a different file of this name is in the way; move it aside")
    elif ours is None:
        raise Conflict("the change edits it, but here it was deleted or moved")
    elif theirs is None:
        raise Conflict("the change deletes it, but here it was edited")
    else:
        result.parent.mkdir(parents=True, exist_ok=True)
        result.write_bytes(_merged_content(base, ours, theirs))
    if ours and theirs and not (ours.is_symlink() or theirs.is_symlink()):
        mode = stat.S_IMODE(ours.stat().st_mode)
        if _executable(theirs) != _executable(base):
            mode = mode | (mode & 0o444) >> 2 if _executable(theirs) else mode & ~0o111
        result.chmod(mode)


def _require_free_place(checkout: Path, path: str, deleted: set[str]) -> None:
    if (parent := blocking_parent(checkout, path)) and parent not in deleted:
        raise Conflict(f"{parent} is in the way: it is a link or a file here, not a folder")
    if parent or file_stat(checkout, path) or not os.path.lexists(checkout / path):
        return
    inside = (entry.relative_to(checkout).as_posix() for entry in (checkout / path).rglob("*"))
    files = {entry for entry in inside if file_stat(checkout, entry)}
    if not files or files - deleted:
        raise Conflict("a folder of this name is in the way; move it aside")


def plan_landing(
    checkout: Path, paths: Collection[str], base: Path, theirs: Path, after: Path, *, vet: bool
) -> list[str]:
    """Merge the change from `base` to `theirs` with the checkout's files, into `after`.

    Returns the paths that must be written or deleted. With `vet`, broken notebooks are refused.
    """
    deleted = {path for path in paths if not file_stat(theirs, path)}
    conflicts = []
    for path in paths:
        old, new = _file(base, path), _file(theirs, path)
        try:
            if new:
                _require_free_place(checkout, path, deleted)
                is_notebook = vet and path.endswith(".ipynb") and not new.is_symlink()
                if is_notebook and not _is_json(new) and (not old or _is_json(old)):
                    raise Conflict("the change leaves this notebook as broken JSON")
            _stage(old, _file(checkout, path), new, after / path)
        except Conflict as conflict:
            conflicts.append(f"\n- {path}: {conflict}")
    if conflicts:
        rest = len(conflicts) - SHOWN_CONFLICTS
        raise OrcaError(
            "conflict",
            f"Nothing was changed, because of conflicts with {checkout}:"
            + "".join(conflicts[:SHOWN_CONFLICTS])
            + (f"\n- and {rest} more" if rest > 0 else "")
            + "\nChange one side, or ask the agent to, and try again.",
        )
    return [path for path in paths if not same_file(checkout, after, path)]
