"""Files named by paths relative to a checkout, seen as git sees them."""

import os
import shutil
import stat
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import format_size

PARTIAL = ".orca-partial"
GIGABYTE = 10**9
COPY_LIMIT = 5 * GIGABYTE
LOCAL_FILE_SYSTEMS = {"apfs", "btrfs", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}


def parents(path: str) -> Iterator[str]:
    """`a` and `a/b` for `a/b/c`."""
    end = path.find("/")
    while end > 0:
        yield path[:end]
        end = path.find("/", end + 1)


def is_within(path: str, folders: Container[str]) -> bool:
    return path in folders or any(parent in folders for parent in parents(path))


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def outermost(paths: Iterable[str]) -> list[str]:
    """In order, without those that are inside another."""
    every = set(paths)
    return sorted(path for path in every if every.isdisjoint(parents(path)))


class Region:
    """Some paths with all that is beneath them, and any file or link where their folders go."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = set(paths)
        self._folders = {parent for path in self._paths for parent in parents(path)}

    def __contains__(self, path: object) -> bool:
        if not self._paths or not isinstance(path, str):
            return False
        return path in self._folders or is_within(path, self._paths)


def blocking_parent(root: Path, path: str) -> str | None:
    """The link or file that stands where one of the path's folders should be."""
    for parent in parents(path):
        try:
            if not stat.S_ISDIR(os.lstat(f"{root}/{parent}").st_mode):
                return parent
        except FileNotFoundError:
            break
    return None


def file_stat(root: Path, path: str) -> os.stat_result | None:
    """The status of the file or link at the path. What lies behind a linked folder isn't there."""
    try:
        status = os.lstat(os.path.join(root, path))
    except OSError as error:
        if isinstance(error, FileNotFoundError) or blocking_parent(root, path):
            return None
        raise
    is_file = stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
    return status if is_file and not blocking_parent(root, path) else None


def signature(status: os.stat_result | None) -> tuple[int, ...]:
    """Differs once the file has been written."""
    if status is None:
        return ()
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def stamp(path: str | Path) -> tuple[int, ...]:
    """The signature of what the path leads to, or nothing."""
    try:
        return signature(os.stat(path))
    except OSError:
        return ()


def read_file(path: Path) -> bytes:
    """A file's bytes, or a link's target: a link is never followed out of its checkout."""
    return os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()


def copy_file(source: Path, target: Path) -> None:
    if os.path.lexists(target):
        target.unlink()
    elif not os.path.isdir(folder := os.path.dirname(target)):
        Path(folder).mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target, follow_symlinks=False)


def replace_file(source: Path, target: Path, *, touch: bool) -> None:
    """Copy so that the target is never seen half written. With `touch` its time is now."""
    partial = target.with_name(PARTIAL)
    try:
        copy_file(source, partial)
        if touch:
            os.utime(partial, follow_symlinks=False)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def drafting(path: Path | str, folder: int | None = None) -> Iterator[Path]:
    """A path beside this one. What is made there then takes its place, in one step.

    With `folder`, an open folder's descriptor, both are names in that.
    """
    draft = Path(path).with_name(f".orca-{os.urandom(8).hex()}.new")
    try:
        yield draft
        os.replace(draft, path, src_dir_fd=folder, dst_dir_fd=folder)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft, dir_fd=folder)
        raise


def write_whole(
    path: Path | str, content: bytes, mode: int = 0o666, folder: int | None = None
) -> None:
    """The file is never seen half written, and a link under its name is replaced."""
    with drafting(path, folder) as draft:
        made = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder)
        with open(made, "wb") as file:
            file.write(content)


def delete_tree(folder: Path) -> None:
    """Delete a folder of ours, read-only parts included."""
    with suppress(PermissionError):
        if folder.exists():
            shutil.rmtree(folder)
        return
    for parent, names, _ in os.walk(folder):
        for child in (os.path.join(parent, name) for name in names):
            if not os.path.islink(child):
                os.chmod(child, 0o700)
    if folder.exists():
        shutil.rmtree(folder)


def is_local(folder: Path) -> bool:
    """Whether the folder is on a disk of this machine, as far as its type tells."""
    import psutil  # slow, and a cluster's workers load this module for each job

    real = folder.resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if real.is_relative_to(m.mountpoint)]
    # Of two mounts in one place, the later one is on top.
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype in LOCAL_FILE_SYSTEMS


def require_room(what: str, size: int, copies: int, folder: Path, advice: str) -> None:
    """Refuse a copy that is past the limit or would fill the disk."""
    if size > COPY_LIMIT:
        raise OrcaError(
            "too_large",
            f"{what}: {format_size(size)} is more than the {format_size(COPY_LIMIT)} "
            f"that we copy. {advice}",
        )
    free = shutil.disk_usage(folder).free
    if size * copies > free:
        raise OrcaError(
            "too_large",
            f"{what}: the copies need {format_size(size * copies)}, but {folder} has "
            f"{format_size(free)} free. Make room, or run `jupyter-orca trash empty`.",
        )
