"""Where a version of a file goes that can't keep its name."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.index import ignored_among
from jupyter_orca.worktrees.unfinished import ASIDE


def own_name(root: Path, path: str, mark: str) -> str:
    """For our version of a path that the host has changed too. What is ignored stays so."""
    stem, ending = os.path.splitext(path)
    beside, slash = f"{stem}.here-{mark[:6]}{ending}", "/" * (root / path).is_dir()
    if ignored_among(GitFolder(root), [path, beside + slash]) == {path}:
        return f"{new_shelf(root).relative_to(root)}/{Path(path).name}"
    return beside


def aside_folder(root: Path) -> Path:
    """A folder that git ignores. No link leads there, whoever made one."""
    if (folder := root / ASIDE).is_symlink():
        folder.unlink()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").unlink(missing_ok=True)
    (folder / ".gitignore").write_text("*\n")
    return folder


def new_shelf(root: Path) -> Path:
    return Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=aside_folder(root)))


def shelve(root: Path, paths: Iterable[str]) -> Path:
    """Keep these files, which are about to be replaced or deleted."""
    shelf = new_shelf(root)
    for path in paths:
        (shelf / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(root / path, shelf / path, follow_symlinks=False)
    return shelf
