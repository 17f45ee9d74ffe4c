"""Move a folder, also to another file system, so that a whole copy exists at every moment."""

import errno
import os
import shutil
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import delete_tree


def move_tree(source: Path, target: Path, id: str) -> None:
    """Calling it again with the same `id` completes a move that was cut short."""
    leaving, arriving = source.with_name(f".{id}-leaving"), target.with_name(f".{id}-arriving")
    target.parent.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(target) and not leaving.exists():
        if not os.path.lexists(source):
            return
        try:
            source.rename(target)
            return
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
        source.rename(leaving)
    if not os.path.lexists(target):
        try:
            delete_tree(arriving)
            shutil.copytree(leaving, arriving, symlinks=True)
        except OSError as error:
            leaving.rename(source)
            delete_tree(arriving)
            raise OrcaError(
                "refused", f"{source} stays: it could not be copied to {target.parent} ({error})."
            ) from error
        os.sync()
        arriving.rename(target)
    delete_tree(leaving)
