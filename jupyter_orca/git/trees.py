"""The files of a tree. In a large repository they are derived from one listing that is kept."""

import threading
from contextlib import suppress
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import OBJECT_ID, Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.differences import changed_versions
from jupyter_orca.git.raw import Version

# Listing fewer files than this is about as quick as comparing two trees.
MANY_FILES = 2000
MOST_REPOSITORIES = 2

_kept: dict[Path, tuple[str, dict[str, Version]]] = {}
_lock = threading.Lock()


def is_large(git: GitFolder) -> bool:
    """Whether it is known to be, so that `tree_files` is cheap."""
    return _key(git) in _kept


def tree_files(git: GitFolder, tree: str) -> dict[str, Version]:
    """In order. `tree` may also be a commit."""
    if (key := _key(git)) and (kept := _kept.get(key)):
        with suppress(OrcaError):  # `git gc` may have deleted the one that was kept
            return _derived(git, *kept, tree)
    files = {}
    for entry in git.fields("ls-tree", "-r", "-z", tree):
        header, path = entry.split("\t", 1)
        files[path] = Version(header[:6], header.rpartition(" ")[2])
    if key and len(files) >= MANY_FILES and OBJECT_ID.fullmatch(tree):
        with _lock:
            _kept[key] = tree, files.copy()
            if len(_kept) > MOST_REPOSITORIES:
                del _kept[next(iter(_kept))]
    return files


def _key(git: GitFolder) -> Path | None:
    """None behind a veil, where an id may stand for another tree."""
    if isinstance(git, Checkout) and "GIT_REPLACE_REF_BASE" not in git.env:
        return git.common_dir
    return None


def _derived(
    git: GitFolder, known: str, files: dict[str, Version], tree: str
) -> dict[str, Version]:
    files, changes = files.copy(), changed_versions(git, known, tree) if tree != known else {}
    for path, (_, new) in changes.items():
        if new:
            files[path] = new
        else:
            del files[path]
    if all(old for old, _ in changes.values()):
        return files
    return {path: files[path] for path in sorted(files)}
