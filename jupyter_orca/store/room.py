"""A full disk. It cuts work short as a crash does, so a new engine follows once there is room."""

import os
import re
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import home_folder

ROOM_BYTES = 1 << 20
WORDS = re.compile("No space left on device|Dis[ck] quota exceeded|database or disk is full")

# Set until an engine has stepped down for it. A process has one engine at a time.
ran_out = threading.Event()


class DiskFull(OrcaError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            "unavailable",
            "A disk is full. Make room, for instance with `jupyter-orca trash empty`. What was "
            f"cut short is then finished or taken back, so look before you repeat it. ({cause})",
        )
        ran_out.set()


def is_full() -> bool:
    return shutil.disk_usage(home_folder()).free < ROOM_BYTES


def blame(error: BaseException) -> DiskFull | None:
    """The error to give instead, if a full disk is the cause. Git often doesn't say so."""
    if isinstance(error, DiskFull):
        return error
    by_git = isinstance(error, OrcaError) and error.code == "git_failed"
    # A refusal may pass on the system's words.
    said = isinstance(error, OSError | sqlite3.Error) or isinstance(error.__cause__, OSError)
    if ((by_git or said) and WORDS.search(str(error))) or (by_git and is_full()):
        return DiskFull(error)
    # That is all that SQLite says of a quota.
    if isinstance(error, sqlite3.Error) and "disk I/O error" in str(error):
        return None if has_room(Path(home_folder())) else DiskFull(error)
    return None


@contextmanager
def blaming() -> Iterator[None]:
    """For work that a full disk leaves half done, and whose caller may only note the error."""
    try:
        yield
    except (OrcaError, OSError) as error:
        if (full := blame(error)) and full is not error:
            raise full from error
        raise


def has_room(folder: Path) -> bool:
    """By writing, since the free space says nothing of quotas."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(ROOM_BYTES))
            probe.flush()
            os.fsync(probe.fileno())
    except OSError:
        return False
    return True
