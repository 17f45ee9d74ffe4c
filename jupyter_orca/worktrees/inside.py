"""Read and write in a folder where an agent may plant links, without ever leaving it."""

import os
import stat
from pathlib import Path
from typing import BinaryIO

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import write_whole


def open_inside(root: Path, path: Path, limit: int) -> BinaryIO:
    parent, name = _open_parent(root, Path(os.path.realpath(path)), create=False)
    try:
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    finally:
        os.close(parent)
    try:
        facts = os.fstat(descriptor)
        if not stat.S_ISREG(facts.st_mode):
            raise OrcaError("refused", f"{path} is not a file.")
        if facts.st_size > limit:
            raise OrcaError("too_large", f"{path} is over {limit // 10**6} MB.")
        return open(os.dup(descriptor), "rb")
    finally:
        os.close(descriptor)


def write_inside(root: Path, path: Path, content: bytes) -> None:
    """A link under that name is replaced."""
    parent, name = _open_parent(root, path, create=True)
    try:
        write_whole(name, content, folder=parent)
    finally:
        os.close(parent)


def _open_parent(root: Path, path: Path, create: bool) -> tuple[int, str]:
    """Step by step, so that a folder which becomes a link meanwhile leads nowhere."""
    root, real = Path(os.path.realpath(root)), Path(os.path.realpath(path.parent), path.name)
    if root not in real.parents or real.name == "..":
        raise OrcaError("forbidden", f"{path} is outside the worktree. Use a file in {root}.")
    *folders, name = real.relative_to(root).parts
    current = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    for folder in folders:
        try:
            if create and not os.access(folder, os.F_OK, dir_fd=current):
                os.mkdir(folder, dir_fd=current)
            inner = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=current)
        finally:
            os.close(current)
        current = inner
    return current, name
