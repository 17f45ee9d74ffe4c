"""Copies of files that a git tree would miss or alter, stored by content."""

import hashlib
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from jupyter_orca.git.files import read_file, signature, write_whole

LINK, EXECUTABLE, REGULAR, SUBMODULE = "120000", "100755", "100644", "160000"
# File times are coarse, so a file this young could change again without its status changing.
SETTLED_SECONDS = 2
UNCLAIMED_SECONDS = 3600


class Version(Struct, frozen=True, array_like=True):
    """A file's mode and blob id, in git's terms."""

    mode: str
    digest: str


def pair_version(old: Version | None, new: Version | None) -> str:
    """Names a change to a file: it differs whenever either side does."""
    sides = (f"{side.mode}{side.digest}" if side else "" for side in (old, new))
    return hashlib.sha1(":".join(sides).encode()).hexdigest()[:20]


def _content_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def blob_id(path: Path) -> str:
    if path.is_symlink():
        return _content_id(read_file(path))
    with path.open("rb") as file:
        header = b"blob %d\0" % os.fstat(file.fileno()).st_size
        return hashlib.file_digest(file, lambda: hashlib.sha1(header)).hexdigest()


class RawStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self._digests: dict[str, tuple[tuple[int, ...], str]] = {}

    def identify(self, path: Path | str, status: os.stat_result) -> Version:
        known_signature, digest = self._digests.get(str(path), ((), ""))
        if known_signature != signature(status):
            digest = blob_id(Path(path))
            if time.time() - status.st_ctime > SETTLED_SECONDS:
                self._digests[str(path)] = signature(status), digest
        if stat.S_ISLNK(status.st_mode):
            return Version(LINK, digest)
        return Version(EXECUTABLE if status.st_mode & stat.S_IXUSR else REGULAR, digest)

    def keep(self, path: Path, status: os.stat_result) -> Version:
        version = self.identify(path, status)
        if (self.folder / version.digest).exists():
            os.utime(self.folder / version.digest)
            return version
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            copy = Path(folder, "copy")
            if version.mode == LINK:
                copy.write_bytes(read_file(path))
            else:
                shutil.copyfile(path, copy)
            # The file may have changed meanwhile, so the copy is named after its own bytes.
            digest = blob_id(copy)
            copy.replace(self.folder / digest)
        return Version(version.mode, digest)

    def keep_link(self, target: str) -> Version:
        digest = _content_id(content := os.fsencode(target))
        if not (self.folder / digest).exists():
            write_whole(self.folder / digest, content)
        return Version(LINK, digest)

    def size(self, version: Version) -> int:
        return (self.folder / version.digest).stat().st_size

    def write(self, version: Version, target: Path) -> None:
        source = self.folder / version.digest
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        if version.mode == LINK:
            target.symlink_to(os.fsdecode(source.read_bytes()))
            return
        shutil.copyfile(source, target)
        if version.mode == EXECUTABLE:
            target.chmod(target.stat().st_mode | 0o111)

    def sweep(self, needed: Container[str]) -> None:
        """Delete unneeded copies, but not new ones: their snapshot may not be recorded yet."""
        for path in [path for path in self._digests.copy() if not os.path.lexists(path)]:
            self._digests.pop(path, None)
        for copy in self.folder.iterdir():
            with suppress(FileNotFoundError):  # others keep and sweep meanwhile
                age = time.time() - copy.stat().st_mtime
                if copy.is_file() and copy.name not in needed and age > UNCLAIMED_SECONDS:
                    copy.unlink()
