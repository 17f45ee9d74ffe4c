"""One side of a diff: a snapshot, whose files are read as they are or were on disk."""

import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.configuration import may_convert
from jupyter_orca.git.files import file_stat, is_notebook, read_file
from jupyter_orca.git.objects import batches, blob_sizes, read_blobs
from jupyter_orca.git.raw import LINK, SUBMODULE, Version
from jupyter_orca.git.snapshot import Snapshot, Snapshots

TEXT_LIMIT = 2 * 10**6
NOTEBOOK_LIMIT = 100 * 10**6
# So many bytes of one side are written out and held in memory at a time.
BATCH = 64 * 10**6
LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:\w+\nsize (\d+)\n")
POINTER_SIZES = range(120, 150)


def size_limit(path: str) -> int:
    return NOTEBOOK_LIMIT if is_notebook(path) else TEXT_LIMIT


class Side:
    """A kept snapshot of the repository that `checkout` belongs to.

    With `taken_ns` it is the checkout's own files as of that time, and they are read from there.
    """

    def __init__(
        self,
        snapshots: Snapshots,
        checkout: Checkout,
        snapshot: Snapshot,
        taken_ns: int | None = None,
    ) -> None:
        self.snapshots = snapshots
        self.checkout = checkout
        self.snapshot = snapshot
        self._taken_ns = taken_ns
        self._sizes: dict[str, int | None] = {}

    @property
    def live(self) -> bool:
        return self._taken_ns is not None

    @cached_property
    def versions(self) -> dict[str, Version]:
        return self.snapshots.files(self.checkout, self.snapshot)

    def is_link(self, path: str) -> bool:
        return path in self.versions and self.versions[path].mode == LINK

    def is_current(self, path: str) -> bool:
        """Whether reading the file still gives its version in the snapshot."""
        if self._taken_ns is None:
            return True
        status = file_stat(self.checkout.path, path)
        return status.st_ctime_ns < self._taken_ns if status else not self._has(path)

    def _has(self, path: str) -> bool:
        return path in self.versions and self.versions[path].mode != SUBMODULE

    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        """Of those paths that are files here."""
        if unknown := [path for path in paths if path not in self._sizes and self._has(path)]:
            self._sizes |= self._measure(unknown)
        return {path: size for path in paths if (size := self._sizes.get(path)) is not None}

    def size(self, path: str) -> int | None:
        return self.sizes([path]).get(path)

    def _measure(self, paths: list[str]) -> dict[str, int | None]:
        if self.live:
            found = {path: file_stat(self.checkout.path, path) for path in paths}
            return {path: status.st_size if status else None for path, status in found.items()}
        raw = self.snapshot.raw
        blobs = {path: self.versions[path].digest for path in paths if path not in raw}
        sizes = blob_sizes(self.checkout, set(blobs.values()))
        # What counts is the file that LFS would write, not its pointer.
        if small := [digest for digest, size in sizes.items() if size in POINTER_SIZES]:
            pointers = zip(small, read_blobs(self.checkout, small), strict=True)
            sizes |= {d: int(m[1]) for d, blob in pointers if (m := LFS_POINTER.fullmatch(blob))}
        return {p: self._raw_size(raw[p]) if p in raw else sizes[blobs[p]] for p in paths}

    def _raw_size(self, version: Version) -> int | None:
        try:
            return self.snapshots.raw.size(version)
        except FileNotFoundError:
            return None

    @contextmanager
    def folder(self, paths: Collection[str]) -> Iterator[Path]:
        """A folder that holds these files meanwhile."""
        if self.live or not paths:
            yield self.checkout.path
            return
        with tempfile.TemporaryDirectory(prefix="orca-diff-", ignore_cleanup_errors=True) as name:
            self.snapshots.export(self.checkout, self.snapshot, paths, Path(name))
            yield Path(name)

    def read(self, path: str) -> bytes | None:
        if self.size(path) is None:
            return None
        if self._is_blob(path):
            return read_blobs(self.checkout, [self.versions[path].digest])[0]
        with self.folder([path]) as root:
            return read_file(root / path) if file_stat(root, path) else None

    def read_each(self, paths: Collection[str]) -> Iterator[bytes | None]:
        """In order, and quickly. None for one that is missing, too large or can't be read."""
        sizes = {p: size for p, size in self.sizes(paths).items() if size <= size_limit(p)}
        for batch in batches(paths, lambda path: sizes.get(path, 0), BATCH):
            yield from self._read_batch(batch, [path for path in batch if path in sizes])

    def _is_blob(self, path: str) -> bool:
        """Whether its bytes are just those that git holds, so that it needn't be written out."""
        return not (self.live or path in self.snapshot.raw or self._may_convert)

    @cached_property
    def _may_convert(self) -> bool:
        return may_convert(self.checkout, self.versions)

    def _read_batch(self, paths: list[str], readable: list[str]) -> list[bytes | None]:
        contents = {}
        try:
            if stored := [path for path in readable if self._is_blob(path)]:
                blobs = read_blobs(self.checkout, [self.versions[path].digest for path in stored])
                contents = dict(zip(stored, blobs, strict=True))
            with self.folder(rest := [p for p in readable if p not in contents]) as root:
                for path in rest:
                    with suppress(OSError):
                        contents[path] = read_file(root / path)
        except (OrcaError, OSError):
            # A filter that fails on one file must not hide the others.
            if len(readable) > 1:
                for half in (readable[: len(readable) // 2], readable[len(readable) // 2 :]):
                    read = zip(half, self._read_batch(half, half), strict=True)
                    contents |= {path: content for path, content in read if content is not None}
        return [contents.get(path) for path in paths]
