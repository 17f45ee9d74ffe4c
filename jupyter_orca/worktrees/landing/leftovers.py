"""What a landing leaves in a worktree: ignored files, and what it wrote among its data."""

import filecmp
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from jupyter_orca.api.wording import format_size, listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import Region, blocking_parent, file_stat, is_within, parents
from jupyter_orca.git.snapshot import ignored_files
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.provisions.ignored import is_cache, is_environment

SHOWN = 10


def artefacts_of(lane: Checkout, left_out: list[str]) -> dict[str, int]:
    """Their sizes. Caches and environments don't count."""
    files = ignored_files(lane, Region(left_out))
    folders = {parent for path in files for parent in parents(path)}
    environments = Region(folder for folder in folders if is_environment(lane.path / folder))
    return {path: files[path] for path in files if not (path in environments or is_cache(path))}


def _files_in(root: Path, top: str) -> Iterator[str]:
    """Links count as files, and none is followed."""
    if file_stat(root, top):
        yield top
    elif not blocking_parent(root, top):
        for folder, _, names in os.walk(root / top):
            inside = os.path.relpath(folder, root)
            yield from (f"{inside}/{name}" for name in names)


def _is_written(file: str, status: os.stat_result, original: str, copied_at: float) -> bool:
    if not stat.S_ISREG(status.st_mode):
        return stat.S_ISLNK(status.st_mode) and not os.path.lexists(original)
    if not os.path.exists(original):
        return True
    # A copy keeps its time. If the user has changed theirs since, a difference is their doing.
    if status.st_mtime < copied_at <= os.stat(original).st_ctime:
        return False
    return not filecmp.cmp(original, file)


def data_written(record: WorktreeRecord, frozen: Path | None = None) -> dict[str, int]:
    """The sizes of the files that it added to its copies of the data, or changed there.

    `frozen` is the data as its race took it.
    """
    provisions, root, sizes = record.provisions, Path(record.path), {}
    originals, copied_at = (frozen, 0.0) if frozen else (Path(provisions.source), record.created_at)
    for top in set(provisions.copies) & set(provisions.data):
        for path in _files_in(root, top):
            if is_cache(path) or is_within(path, provisions.withheld):
                continue
            with suppress(FileNotFoundError):
                status = os.lstat(file := f"{root}/{path}")
                if _is_written(file, status, f"{originals}/{path}", copied_at):
                    sizes[path] = status.st_size
    return sizes


def _largest_first(sizes: dict[str, int]) -> dict[str, int]:
    return dict(sorted(sizes.items(), key=lambda item: (-item[1], item[0])))


def leftovers_of(
    record: WorktreeRecord, checkout: Checkout, frozen: Path | None = None
) -> dict[str, int]:
    """The sizes of all that it has made and that no diff shows, largest first."""
    ignored = artefacts_of(checkout, record.provisions.left_out)
    return _largest_first(ignored | data_written(record, frozen))


def sized(files: dict[str, int]) -> list[str]:
    return [f"{path} ({format_size(size)})" for path, size in files.items()]


def leftovers_note(record: WorktreeRecord, source: Checkout, target: Path) -> str:
    """A sentence on the files that neither the target nor the main checkout has, if any."""
    ignored = {
        path: size
        for path, size in artefacts_of(source, []).items()
        if not any(os.path.lexists(Path(root, path)) for root in (target, record.repo))
    }
    only_here = _largest_first(ignored | data_written(record))
    if not only_here:
        return ""
    return (
        f"Only in {record.name}, and not landed because git ignores them or they are among its "
        f"data: {listed(sized(only_here), SHOWN)}. Copy what you need from {record.path}."
    )
