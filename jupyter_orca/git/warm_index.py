"""Spare git from reading and filtering files that it has read for an earlier look.

We never write a checkout's own index, so it can't remember them. A scratch index can.
"""

import hashlib
import os
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.command import GitFolder, nul_joined
from jupyter_orca.git.files import file_stat, signature

MEMORY_LIMIT = 32 * 10**6


class SavedIndex(NamedTuple):
    content: bytes
    # Git trusts only the entries that are older than their index.
    written_ns: int

    @classmethod
    def read(cls, path: Path) -> "SavedIndex":
        return cls(path.read_bytes(), path.stat().st_mtime_ns)

    def write(self, path: Path) -> None:
        path.write_bytes(self.content)
        os.utime(path, ns=(self.written_ns, self.written_ns))


class WarmIndexes:
    def __init__(self) -> None:
        self._saved: dict[Path, tuple[object, SavedIndex]] = {}
        self._lock = threading.Lock()

    def tree(
        self,
        git: GitFolder,
        write_tree: Callable[[list[str]], str],
        *,
        added: list[str],
        tracked: list[str],
        unwatched: Collection[str],
        left_out: Collection[str],
    ) -> str:
        """What `write_tree(added)` gives, where `git` has a scratch copy of the index.

        `write_tree` updates that index with the edited files and the paths that it is given.
        """
        index = Path(git.env["GIT_INDEX_FILE"])
        if not index.exists():
            return write_tree(added)
        original = SavedIndex.read(index)
        rules = [path for path in tracked + added if path.endswith(".gitattributes")]
        origin = (
            hashlib.sha1(original.content).digest(),
            {path: signature(file_stat(git.path, path)) for path in rules},
            set(left_out),
        )
        known, saved = self._saved.get(git.path, (None, None))
        tree = None
        if saved and known == origin:
            saved.write(index)
            with suppress(OrcaError):  # `git gc` may have deleted what it refers to
                tree = _bring_up_to_date(git, write_tree, added, tracked, unwatched)
        if tree is None:
            original.write(index)
            tree = write_tree(added)
        self._save(git.path, origin, SavedIndex.read(index))
        return tree

    def _save(self, checkout: Path, origin: object, index: SavedIndex) -> None:
        with self._lock:
            self._saved.pop(checkout, None)
            self._saved[checkout] = origin, index
            size = sum(len(saved.content) for _, saved in self._saved.values())
            while size > MEMORY_LIMIT and len(self._saved) > 1:
                size -= len(self._saved.pop(next(iter(self._saved)))[1].content)


def _bring_up_to_date(
    git: GitFolder,
    write_tree: Callable[[list[str]], str],
    added: list[str],
    tracked: list[str],
    unwatched: Collection[str],
) -> str | None:
    """None if a file has come back whose entry only the checkout's own index still has."""
    held = set(git.fields("ls-files", "-z"))
    dropped = set(tracked) - held
    if dropped.intersection(unwatched) or any(os.path.lexists(git.path / p) for p in dropped):
        return None
    # Written even if nothing is surplus, which settles the entries that were as young as it.
    options = ("--force-write-index", "--force-remove", "-z", "--stdin")
    git.run("update-index", *options, stdin=nul_joined(held.difference(tracked, added)))
    return write_tree([path for path in added if path not in held])
