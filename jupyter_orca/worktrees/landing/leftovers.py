"""What a landing leaves in a worktree: ignored files, and new ones among its data."""

import os
from pathlib import Path

from jupyter_orca.api.wording import format_size, listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import Region, file_stat, parents
from jupyter_orca.git.snapshot import UNTRACKED, ignored_files
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.provisions.ignored import CACHES, is_environment

SHOWN = 10


def artefacts_of(lane: Checkout, left_out: list[str]) -> dict[str, int]:
    """Their sizes, largest first. Caches and environments don't count."""
    files = ignored_files(lane, Region(left_out))
    folders = {parent for path in files for parent in parents(path)}
    environments = Region(folder for folder in folders if is_environment(lane.path / folder))
    return {
        path: files[path]
        for path in sorted(files, key=lambda path: -files[path])
        if path not in environments and not any(part in CACHES for part in path.split("/"))
    }


def sized(files: dict[str, int]) -> list[str]:
    return [f"{path} ({format_size(size)})" for path, size in files.items()]


def leftovers_note(record: WorktreeRecord, source: Checkout, target: Path) -> str:
    """A sentence on the files that neither the target nor the main checkout has, if any."""
    sizes = artefacts_of(source, [])
    if record.provisions.given:
        given = Region(record.provisions.given)
        for path in source.fields("ls-files", "-z", "--cached", *UNTRACKED):
            if path in given and (status := file_stat(source.path, path)):
                sizes[path] = status.st_size
    only_here = {
        path: sizes[path]
        for path in sorted(sizes, key=lambda path: -sizes[path])
        if not any(os.path.lexists(Path(root, path)) for root in (target, record.repo))
    }
    if not only_here:
        return ""
    return (
        f"Only in {record.name}, and not landed because git ignores them or they are among its "
        f"data: {listed(sized(only_here), SHOWN)}. Copy what you need from {record.path}."
    )
