"""Disk use."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.manager import FOLDERLESS

BLOCK = 512


def disk_use(folders: Iterable[Path]) -> int:
    """Links are not followed, and a file with several names counts once."""
    size, shared = 0, {}
    for folder in folders:
        for parent, subfolders, files in os.walk(folder):
            for name in (*subfolders, *files):
                with suppress(OSError):
                    status = os.lstat(f"{parent}/{name}")
                    if status.st_nlink > 1:
                        shared[status.st_dev, status.st_ino] = status.st_blocks * BLOCK
                    else:
                        size += status.st_blocks * BLOCK
    return size + sum(shared.values())


def worktree_size(home: Path, record: WorktreeRecord) -> int:
    # The path of one that was put away may be another's by now.
    own = [] if record.state in FOLDERLESS else [Path(record.path)]
    return disk_use([*own, home / "trash" / record.id, home / "environments" / record.id])
