"""Work out, off to the side, what a checkout's files become when a change lands on them."""

import filecmp
import os
import stat
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import blocking_parent, copy_file, file_stat, read_file
from jupyter_orca.git.merge import CLOSING, DIVIDER, OPENING, adds_text, mark_text, merge_text
from jupyter_orca.notebooks.document import BrokenNotebook, DuplicateIds, parse
from jupyter_orca.notebooks.merge import NotebookConflict, mark_notebooks, merge_notebooks

MERGE_LIMIT = 200 * 10**6
SHOWN_CONFLICTS = 10


class Conflict(Exception):
    """The two sides disagree about a file."""


class Obstacle(Conflict):
    """Choosing between the two versions would not help."""


class Sides(NamedTuple):
    """A file's three versions; None where it is absent."""

    base: Path | None
    ours: Path | None
    theirs: Path | None


class Clash(NamedTuple):
    path: str
    cause: Conflict
    sides: Sides


class Conflicts(OrcaError):
    def __init__(self, checkout: Path, clashes: list[Clash]) -> None:
        rest = len(clashes) - SHOWN_CONFLICTS
        super().__init__(
            "conflict",
            f"Nothing was changed, because of conflicts with {checkout}:"
            + "".join(f"\n- {clash.path}: {clash.cause}" for clash in clashes[:SHOWN_CONFLICTS])
            + (f"\n- and {rest} more" if rest > 0 else "")
            + "\nChange one side, or ask the agent to, and try again.",
        )
        self.clashes = clashes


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


def _notebook_fault(file: Path | None) -> str | None:
    try:
        if file and not file.is_symlink():
            parse(file.read_bytes())
    except BrokenNotebook as error:
        return None if isinstance(error, DuplicateIds) else str(error)
    return None


def _contents(sides: Sides) -> tuple[bytes, bytes, bytes]:
    if any(side and (side.is_symlink() or side.stat().st_size > MERGE_LIMIT) for side in sides):
        raise Conflict("both sides changed it, and it is a link or too large to merge")
    old, mine, new = (side.read_bytes() if side else b"" for side in sides)
    # Git may hand out LF where the user's editor saves CRLF. That is no edit of theirs.
    if (
        b"\r" not in old + new
        and b"\0" not in mine
        and 0 < mine.count(b"\r\n") == mine.count(b"\n")
    ):
        old, new = (side.replace(b"\n", b"\r\n") for side in (old, new))
    return old, mine, new


def _merged_content(path: str, sides: Sides) -> bytes:
    if path.endswith(".ipynb"):
        try:
            return merge_notebooks(*_contents(sides))
        except (NotebookConflict, BrokenNotebook) as error:
            raise Conflict(str(error)) from error
    if (merged := merge_text(*_contents(sides))) is None:
        raise Conflict("both sides changed the same lines")
    return merged


def marked_content(clash: Clash) -> bytes | None:
    """Both versions in one file, or None if it is of a kind that can't hold both."""
    try:
        if not clash.path.endswith(".ipynb"):
            return mark_text(*_contents(clash.sides))
        return mark_notebooks(*_contents(clash.sides))
    except (Conflict, BrokenNotebook):
        return None


def _adds_cells(marked: bytes, ours: bytes) -> bool:
    kept, theirs = [], False
    for cell in parse(marked).cells:
        if cell.source in (OPENING, DIVIDER, CLOSING):
            theirs = cell.source == DIVIDER
        elif not theirs:
            kept.append(cell.source)
    return sorted(kept) != sorted(cell.source for cell in parse(ours).cells)


def _adds_more(clash: Clash) -> bool:
    """Whether the change has edits that the checkout lacks, besides those that conflict."""
    if not (clash.sides.ours and clash.sides.theirs):
        return False
    try:
        base, ours, theirs = (side.replace(b"\r\n", b"\n") for side in _contents(clash.sides))
        if not clash.path.endswith(".ipynb"):
            return adds_text(base, ours, theirs)
        return _adds_cells(mark_notebooks(base, ours, theirs) or ours, ours)
    except (Conflict, BrokenNotebook):
        return False


def _stage(path: str, sides: Sides, result: Path) -> None:
    """Put the merged file at `result`, or nothing if it is to be deleted."""
    base, ours, theirs = sides
    if _same_content(ours, base) or _same_content(ours, theirs):
        if theirs:
            copy_file(theirs, result)
    elif base is None:
        raise Conflict("a different file of this name is in the way; move it aside")
    elif ours is None:
        raise Conflict("the change edits it, but here it was deleted")
    elif theirs is None:
        raise Conflict("the change deletes it, but here it was edited")
    elif _same_content(theirs, base):
        copy_file(ours, result)
    else:
        content = _merged_content(path, sides)
        result.parent.mkdir(parents=True, exist_ok=True)
        result.write_bytes(content)
    if ours and theirs and not (ours.is_symlink() or theirs.is_symlink()):
        mode = stat.S_IMODE(ours.stat().st_mode)
        if _executable(theirs) != _executable(base):
            mode = mode | (mode & 0o444) >> 2 if _executable(theirs) else mode & ~0o111
        result.chmod(mode)


def _require_free_place(checkout: Path, path: str, deleted: set[str]) -> None:
    if (parent := blocking_parent(checkout, path)) and parent not in deleted:
        raise Obstacle(f"{parent} is in the way: it is a link or a file here, not a folder")
    if parent or file_stat(checkout, path) or not os.path.lexists(checkout / path):
        return
    inside = (entry.relative_to(checkout).as_posix() for entry in (checkout / path).rglob("*"))
    files = {entry for entry in inside if file_stat(checkout, entry)}
    if not files or files - deleted:
        raise Obstacle("a folder of this name is in the way; move it aside")


def plan_landing(
    checkout: Path,
    paths: Collection[str],
    base: Path,
    theirs: Path,
    after: Path,
    *,
    vet: bool = False,
    renamed: Mapping[str, str] = {},
) -> list[str]:
    """Merge the change from `base` to `theirs` with the checkout's files, into `after`.

    Returns the paths that must be written or deleted. With `vet`, broken notebooks are refused.
    `renamed` has the new names of files that either side moved; both names are among the paths.
    """
    former = {new: old for old, new in renamed.items()}
    deleted = {path for path in paths if not file_stat(theirs, path)}
    clashes = []
    for path in (path for path in paths if path not in renamed):
        old = former.get(path, path)
        sides = Sides(*(_file(root, path) or _file(root, old) for root in (base, checkout, theirs)))
        try:
            if sides.theirs:
                _require_free_place(checkout, path, deleted)
            fault = vet and path.endswith(".ipynb") and _notebook_fault(sides.theirs)
            if fault and not _notebook_fault(sides.base):
                raise Obstacle(f"the change leaves this notebook unreadable ({fault})")
            _stage(path, sides, after / path)
        except Conflict as conflict:
            clashes.append(Clash(path, conflict, sides))
    if clashes:
        raise Conflicts(checkout, clashes)
    return [path for path in paths if not same_file(checkout, after, path)]


def would_change(
    checkout: Path,
    paths: Collection[str],
    base: Path,
    theirs: Path,
    scratch: Path,
    *,
    partly: bool = False,
    renamed: Mapping[str, str] = {},
) -> set[str]:
    """The paths where the change is plainly missing from the checkout: it would land cleanly.

    With `partly`, also those where some of it would.
    """
    clashes = {}
    try:
        plan_landing(checkout, paths, base, theirs, scratch, renamed=renamed)
    except Conflicts as error:
        clashes = {clash.path: clash for clash in error.clashes}
    missing = {
        path
        for path in set(paths) - renamed.keys()
        if (
            partly and _adds_more(clashes[path])
            if path in clashes
            else not same_file(checkout, scratch, path)
        )
    }
    return missing | {old for old, new in renamed.items() if new in missing}
