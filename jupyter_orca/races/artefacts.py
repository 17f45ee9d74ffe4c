"""What a winner built that git ignores, such as a trained model. It lands only when asked for."""

import os
from pathlib import Path

from jupyter_orca.api.wording import listed
from jupyter_orca.git.files import blocking_parent, file_stat, replace_file
from jupyter_orca.worktrees.landing.leftovers import sized


def offer(lane: str, artefacts: dict[str, int]) -> str:
    return (
        f"{lane} also made files that git ignores: {listed(sized(artefacts))}. They are in the "
        "trash; `race.collect()` or `race collect` copies them to you."
    )


def copy_without_overwriting(source: Path, paths: list[str], checkout: Path) -> list[str]:
    """Returns the paths that were copied."""
    copied = []
    for path in paths:
        target = checkout / path
        if file_stat(source, path) and not (
            blocking_parent(checkout, path) or os.path.lexists(target)
        ):
            replace_file(source / path, target, touch=False)
            copied.append(path)
    return copied
