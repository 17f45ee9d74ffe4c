"""Drop a put-away worktree's files whose bytes are kept elsewhere, and bring them back.

In the worktree's trash folder, `dropped.json` lists them before the first one goes. `shared` has
hard links to a race's data, which so outlives the race.
"""

import filecmp
import json
import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import file_stat, signature
from jupyter_orca.git.objects import batches, read_blobs
from jupyter_orca.git.raw import blob_id
from jupyter_orca.git.snapshot import tree_files

# Blobs are read back through memory, about this many bytes at a time.
BATCH_BYTES = 100 * 10**6


class Dropped(NamedTuple):
    """Without a `blob`, its bytes are in `shared`."""

    path: str
    blob: str | None
    size: int
    mode: int
    mtime_ns: int


def _manifest(folder: Path) -> list[Dropped]:
    file = folder / "dropped.json"
    return [Dropped(*entry) for entry in json.loads(file.read_text())] if file.exists() else []


def _share(original: Path, file: Path, link: Path) -> bool:
    if original.is_symlink() or not filecmp.cmp(original, file, shallow=False):
        return False
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.hardlink_to(original)
    return True


def slim(
    repo: Checkout, pin: str, data: Path | None, folder: Path, wanted: Callable[[], bool]
) -> bool:
    """`pin` keeps the worktree's blobs; `data` is its race's. False if it ended when unwanted."""
    root = folder / "files"
    blobs = {path: version.digest for path, version in tree_files(repo, pin).items()}
    given = {file.relative_to(data).as_posix() for file in data.rglob("*")} if data else set()
    found, signatures = {entry.path: entry for entry in _manifest(folder)}, {}
    for path in blobs.keys() | given:
        if not wanted():
            return False
        with suppress(OSError):
            status = file_stat(root, path)
            if not status or not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
                continue
            blob = blobs.get(path) if status.st_size <= BATCH_BYTES else None
            if not blob or blob != blob_id(root / path):
                blob, link = None, folder / "shared" / path
                if not (data and path in given and _share(data / path, root / path, link)):
                    continue
            mode = stat.S_IMODE(status.st_mode)
            found[path] = Dropped(path, blob, status.st_size, mode, status.st_mtime_ns)
            signatures[path] = signature(status)
    with (folder / "dropped.partial").open("w") as file:
        json.dump(list(found.values()), file)
        file.flush()
        os.fsync(file.fileno())
    (folder / "dropped.partial").replace(folder / "dropped.json")
    for path, seen in signatures.items():
        # A process that we don't know may still be writing.
        with suppress(OSError):
            if signature(file_stat(root, path)) == seen:
                (root / path).unlink()
    return True


def refill(repo: Checkout, folder: Path) -> None:
    root, partial = folder / "files", folder / "file.partial"
    missing = [entry for entry in _manifest(folder) if not os.path.lexists(root / entry.path)]
    partial.unlink(missing_ok=True)
    for batch in batches(missing, lambda entry: entry.size, BATCH_BYTES):
        contents = iter(read_blobs(repo, [entry.blob for entry in batch if entry.blob]))
        for entry in batch:
            if entry.blob:
                partial.write_bytes(next(contents))
            else:
                shutil.copyfile(folder / "shared" / entry.path, partial)
            partial.chmod(entry.mode)
            os.utime(partial, ns=(entry.mtime_ns, entry.mtime_ns))
            partial.replace(root / entry.path)
    (folder / "dropped.json").unlink(missing_ok=True)
