"""Hand a merge's conflicts to the worktree, where a person or an agent can resolve them.

The target is not touched. Its versions become the base for those paths, so whatever the worktree
makes of them lands as an ordinary change, as long as it keeps the edits that didn't conflict.
"""

import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import copy_file, file_stat
from jupyter_orca.git.merge import CLOSING, DIVIDER, OPENING, has_markers
from jupyter_orca.git.snapshot import Snapshot, Snapshots
from jupyter_orca.store.history import HandedOver
from jupyter_orca.store.records import WorktreeRecord, new_id
from jupyter_orca.worktrees.landing.checkpoints import Checkpoints
from jupyter_orca.worktrees.landing.file_merge import (
    MERGE_LIMIT,
    Clash,
    Obstacle,
    Sides,
    write_merged,
)
from jupyter_orca.worktrees.landing.plan import marked_content

# The target's version of a file that can't hold markers is put beside it, with this ending.
BESIDE = ".orca-conflict"
DELETED = "The target branch deleted this file.\n"


def instructions(conflicts: list[str]) -> str:
    return (
        "Merging this worktree met conflicts in these files:\n"
        + "".join(f"- {path!r}\n" for path in conflicts[:100])
        + (f"- and {len(conflicts) - 100} more\n" if len(conflicts) > 100 else "")
        + f"Each holds both versions between the lines `{OPENING}`, `{DIVIDER}` and `{CLOSING}`; "
        "in a notebook those are cells. Edit each file so that it keeps what both sides meant, and "
        f"remove the markers. Where a file NAME{BESIDE} lies beside one, that is the target's "
        "version: make NAME what it should be, and delete the other. There is no need to commit."
    )


def still_open(root: Path, conflicts: list[str]) -> list[str]:
    def is_open(path: str) -> bool:
        status = None if (root / path).is_symlink() else file_stat(root, path)
        return os.path.lexists(root / f"{path}{BESIDE}") or bool(
            status and status.st_size < 3 * MERGE_LIMIT and has_markers((root / path).read_bytes())
        )

    return list(filter(is_open, conflicts))


def require_resolved(record: WorktreeRecord) -> None:
    root = Path(record.path)
    if unresolved := still_open(root, record.merges.conflicts):
        raise OrcaError(
            "conflict",
            f"Nothing was changed: {record.name} has unresolved conflicts in {listed(unresolved)}. "
            f"Remove the markers and any {BESIDE} files in {root}, or restore the checkpoint from "
            "before the conflicts.",
        )


def write_versions(clashes: list[Clash], folder: Path) -> list[str]:
    written = []
    for clash in clashes:
        ours, theirs = clash.sides.ours, clash.sides.theirs
        file, beside = folder / clash.path, folder / f"{clash.path}{BESIDE}"
        file.parent.mkdir(parents=True, exist_ok=True)
        written.append(clash.path)
        if (content := marked_content(clash)) is not None:
            # The sides are swapped, since here it is the worktree's file that is written to.
            write_merged(content, Sides(clash.sides.base, theirs, ours), file)
            if not (ours and theirs):
                shutil.copymode(theirs or ours or file, file)
            continue
        if theirs:
            copy_file(theirs, file)
        if ours:
            copy_file(ours, beside)
        else:
            beside.write_text(DELETED)
        written.append(f"{clash.path}{BESIDE}")
    return written


def hand_over(
    checkpoints: Checkpoints,
    snapshots: Snapshots,
    record: WorktreeRecord,
    target: Checkout,
    branch: str,
    clashes: list[Clash],
    renamed: Mapping[str, str],
    withheld: Collection[str],
) -> list[str]:
    """Returns the conflicting paths, or none if editing the worktree's files can't settle them."""
    conflicts = [clash.path for clash in clashes]
    renamed = {old: new for old, new in renamed.items() if new in conflicts}
    former = list(renamed)
    paths = conflicts + former
    seen = snapshots.take(target, left_out=withheld, keep=False)
    known = snapshots.files(target, seen)
    present = {path: status for path in paths if (status := file_stat(target.path, path))}
    # An ignored file of the user's is not the worktree's to see or to replace.
    if present.keys() - known.keys() or any(isinstance(c.cause, Obstacle) for c in clashes):
        return []
    raw = {path: snapshots.raw.keep(target.path / path, status) for path, status in present.items()}
    target.pin(f"{record.id}/{new_id('conflicts')}", seen.tree, [])
    handed = HandedOver(
        branch=branch,
        files=Snapshot(seen.tree, raw),
        paths=paths,
        conflicts=conflicts,
        renamed=renamed,
    )
    checkpoints.overwrite(
        record,
        lambda _, folder: write_versions(clashes, folder) + former,
        [*record.merges.handed, handed],
        label=f"Before the conflicts with {branch}",
        cause="merge",
    )
    return conflicts
