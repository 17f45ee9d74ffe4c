"""Private copies of the user's data, so that no write in a worktree reaches the original."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import (
    COPY_LIMIT,
    blocking_parent,
    delete_tree,
    is_within,
    listed,
    require_room,
)


def repository_paths(paths: Iterable[str], root: Path, folder: Path, what: str) -> list[str]:
    """Paths given from `folder`, made relative to the repository, without those inside others."""
    found = set()
    for given in paths:
        absolute = Path(os.path.normpath(folder / os.path.expanduser(given)))
        # The repository may have been reached through a link, while the path itself may be one.
        ancestor = next((p for p in reversed(absolute.parents) if p.resolve() == root), None)
        if ancestor is None or ".git" in absolute.relative_to(ancestor).parts:
            raise OrcaError(
                "invalid_argument",
                f"{what} {given!r} is not a file or folder inside {root}. "
                "Move it there, or link to it from there.",
            )
        if not absolute.exists():
            raise OrcaError("invalid_argument", f"{what} {given!r} does not exist: {absolute}.")
        found.add(absolute.relative_to(ancestor).as_posix())
    return sorted(path for path in found if not is_within(path, found - {path}))


def _walk(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[tuple[Path, int | None]]:
    """Folders, and files with their sizes. Links are followed: a copied one would lead back."""
    if path.is_file():
        yield path, path.stat().st_size
    elif path.is_dir():
        if (real := path.resolve()) in above:
            raise OrcaError("invalid_argument", f"The data has a loop of links at {path}.")
        yield path, None
        for child in path.iterdir():
            yield from _walk(child, above | {real})


def require_room_for_data(root: Path, paths: list[str], copies: int, home: Path) -> None:
    total = 0
    for _, size in (entry for path in paths for entry in _walk(root / path)):
        total += size or 0
        if total > COPY_LIMIT:
            break
    require_room(f"The data ({listed(paths)})", total, copies, home, "Give a part of it as `data`.")


def copy_data(source: Path, paths: list[str], target: Path) -> None:
    """Put a copy of each path under `target`, in place of whatever the checkout has there."""
    for path in paths:
        if link := blocking_parent(target, path):
            (target / link).unlink()
        place = target / path
        if place.is_symlink() or place.is_file():
            place.unlink()
        delete_tree(place)
        place.parent.mkdir(parents=True, exist_ok=True)
        for original, size in _walk(source / path):
            copy = target / original.relative_to(source)
            if size is None:
                copy.mkdir()
            else:
                shutil.copy2(original, copy)
                copy.chmod(copy.stat().st_mode | stat.S_IRUSR)
