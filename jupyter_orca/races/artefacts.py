"""What a winner built that git ignores, such as a trained model. It lands only when asked for."""

import os
from pathlib import Path

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import (
    Region,
    blocking_parent,
    copy_file,
    file_stat,
    format_size,
    listed,
    parents,
)
from jupyter_orca.git.snapshot import ignored_files
from jupyter_orca.worktrees.provisions.ignored import CACHES, is_environment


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


def offer(lane: str, artefacts: dict[str, int]) -> str:
    sized = listed(f"{path} ({format_size(size)})" for path, size in artefacts.items())
    return (
        f"{lane} also made files that git ignores: {sized}. They are in the trash; "
        "`race.collect()` or `race collect` copies them to you."
    )


def copy_without_overwriting(source: Path, paths: list[str], checkout: Path) -> list[str]:
    """Returns the paths that were copied."""
    copied = []
    for path in paths:
        target = checkout / path
        if file_stat(source, path) and not (
            blocking_parent(checkout, path) or os.path.lexists(target)
        ):
            partial = target.with_name(".orca-partial")
            try:
                copy_file(source / path, partial)
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
            copied.append(path)
    return copied
