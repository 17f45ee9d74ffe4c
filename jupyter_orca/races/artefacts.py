"""What a winner built that git ignores or that is among its data. It lands only when asked for."""

import os
from pathlib import Path

from jupyter_orca.api.wording import listed
from jupyter_orca.git.files import blocking_parent, file_stat, is_within, replace_file
from jupyter_orca.worktrees.landing.leftovers import sized


def offer(lane: str, artefacts: dict[str, int]) -> str:
    return (
        f"{lane} also made files that git ignores or that are among its data: "
        f"{listed(sized(artefacts))}. They are in the trash; "
        "`race.collect()` or `race collect` copies them to you."
    )


def _is_blocked(checkout: Path, path: str, data: list[str]) -> bool:
    link = blocking_parent(checkout, path)
    # The user's data often lies behind a link of theirs.
    if link and is_within(link, data) and (checkout / link).is_dir():
        return _is_blocked(checkout / link, os.path.relpath(path, link), [])
    return bool(link) or os.path.lexists(checkout / path)


def copy_without_overwriting(
    source: Path, paths: list[str], checkout: Path, data: list[str]
) -> list[str]:
    """Returns the paths that were copied."""
    copied = []
    for path in paths:
        if file_stat(source, path) and not _is_blocked(checkout, path, data):
            replace_file(source / path, checkout / path, touch=False)
            copied.append(path)
    return copied
