"""Work out, off to the side, what a checkout's files become when a change lands on them."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import blocking_parent, file_stat, is_notebook
from jupyter_orca.git.merge import CLOSING, DIVIDER, OPENING, adds_text, mark_text
from jupyter_orca.notebooks.document import BrokenNotebook, DuplicateIds, parse
from jupyter_orca.notebooks.merge import mark_notebooks
from jupyter_orca.worktrees.landing.file_merge import (
    Clash,
    Conflict,
    Obstacle,
    Sides,
    contents,
    is_executable,
    merge_into,
    same_content,
)

SHOWN_CONFLICTS = 10


class Conflicts(OrcaError):
    def __init__(self, checkout: Path, clashes: list[Clash]) -> None:
        rest = len(clashes) - SHOWN_CONFLICTS
        super().__init__(
            "conflict",
            f"Nothing was changed, because of conflicts with {checkout}:"
            + "".join(f"\n- {clash.path}: {clash.cause}" for clash in clashes[:SHOWN_CONFLICTS])
            + (f"\n- and {rest} more" if rest > 0 else "")
            + "\nSettle them with `resolve` (`worktree conflicts` lists them), or change one side.",
        )
        self.clashes = clashes


def _file(root: Path, path: str) -> Path | None:
    return root / path if file_stat(root, path) else None


def same_file(root: Path, other_root: Path, path: str) -> bool:
    one, other = _file(root, path), _file(other_root, path)
    return same_content(one, other) and is_executable(one) == is_executable(other)


def _notebook_fault(file: Path | None) -> str | None:
    try:
        if file and not file.is_symlink():
            parse(file.read_bytes())
    except BrokenNotebook as error:
        return None if isinstance(error, DuplicateIds) else str(error)
    return None


def marked_content(clash: Clash) -> bytes | None:
    """Both versions in one file, or None if it is of a kind that can't hold both."""
    try:
        if not is_notebook(clash.path):
            return mark_text(*contents(clash.sides))
        return mark_notebooks(*contents(clash.sides))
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
        base, ours, theirs = (side.replace(b"\r\n", b"\n") for side in contents(clash.sides))
        if not is_notebook(clash.path):
            return adds_text(base, ours, theirs)
        return _adds_cells(mark_notebooks(base, ours, theirs) or ours, ours)
    except (Conflict, BrokenNotebook):
        return False


def require_free_place(checkout: Path, path: str, deleted: set[str]) -> None:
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
    settle: Callable[[Clash, Path], bool] = lambda clash, result: False,
) -> list[str]:
    """Merge the change from `base` to `theirs` with the checkout's files, into `after`.

    Returns the paths that must be written or deleted. With `vet`, broken notebooks are refused.
    `renamed` has the new names of files that either side moved; both names are among the paths.
    `settle` may put a file that conflicts at the given place, and says whether it did.
    """
    former = {new: old for old, new in renamed.items()}
    deleted = {path for path in paths if not file_stat(theirs, path)}
    clashes = []
    # Deletions first: one that is settled against leaves its file in the way of others.
    for path in sorted(set(paths) - renamed.keys(), key=lambda path: (path not in deleted, path)):
        old = former.get(path, path)
        sides = Sides(*(_file(root, path) or _file(root, old) for root in (base, checkout, theirs)))
        try:
            if sides.theirs:
                require_free_place(checkout, path, deleted)
            fault = vet and is_notebook(path) and _notebook_fault(sides.theirs)
            if fault and not _notebook_fault(sides.base):
                raise Obstacle(f"the change leaves this notebook unreadable ({fault})")
            merge_into(path, sides, after / path)
        except Conflict as conflict:
            if not settle(clash := Clash(path, conflict, sides), after / path):
                clashes.append(clash)
            elif file_stat(after, path):
                deleted.discard(path)
    if clashes:
        raise Conflicts(checkout, sorted(clashes, key=lambda clash: clash.path))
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


def followed_renames(
    known: Collection[str],
    changed: Collection[str],
    present: tuple[Callable[[str], object], Callable[[str], object]],
    renames: tuple[Callable[[], Mapping[str, str]], Callable[[], Mapping[str, str]]],
) -> dict[str, str]:
    """The changed files that the base has and one side moved, or both to the same place.

    Each pair is ours and theirs: whether that side has a path, and all of its renames.
    """
    gone_here, gone_there = ({path for path in known if not has(path)} for has in present)
    here, there = renames[0]() if gone_here else {}, renames[1]() if gone_there else {}
    found = {}
    for path in known:
        ours, their = here.get(path), there.get(path)
        if their and their in changed and path not in gone_here and not present[0](their):
            found[path] = their
        elif ours and (ours == their or (path not in gone_there and ours not in changed)):
            found[path] = ours
    return found
