"""Keep notebooks' saved outputs out of a race's lanes, and in the user's files."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import is_notebook
from jupyter_orca.git.raw import EXECUTABLE, REGULAR
from jupyter_orca.git.rewriting import graft, with_files
from jupyter_orca.git.snapshot import Snapshot, Snapshots
from jupyter_orca.notebooks.document import BrokenNotebook
from jupyter_orca.notebooks.stripping import likeness, restore_outputs, strip_outputs
from jupyter_orca.store.races import RaceRecord


def _notebooks(snapshots: Snapshots, checkout: Checkout, snapshot: Snapshot) -> set[str]:
    return {
        path
        for path, version in snapshots.files(checkout, snapshot).items()
        if is_notebook(path) and version.mode in (REGULAR, EXECUTABLE)
    }


@contextmanager
def _exported(
    snapshots: Snapshots, checkout: Checkout, snapshot: Snapshot, paths: set[str]
) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="orca-outputs-", ignore_cleanup_errors=True) as folder:
        snapshots.export(checkout, snapshot, paths, Path(folder))
        yield Path(folder)


def stripped(
    snapshots: Snapshots, checkout: Checkout, original: Snapshot, *, every: bool
) -> Snapshot:
    """Of `every` notebook, or else of those that may show an earlier race's holdout scores."""
    paths, changed = _notebooks(snapshots, checkout, original), []
    with _exported(snapshots, checkout, original, paths) as folder:
        for path in sorted(paths):
            content = (folder / path).read_bytes()
            if not (every or b"holdout" in content.lower()):
                continue
            try:
                shows = b'"output_type"' in content or b'"widgets"' in content
                bare = strip_outputs(content) if shows else content
            except BrokenNotebook as error:
                if not every:
                    continue
                raise OrcaError(
                    "invalid_argument",
                    f"Can't strip the outputs of {path} ({error}). Repair or remove it, or race "
                    "without `strip_outputs`.",
                ) from error
            if bare != content:
                (folder / path).write_bytes(bare)
                changed.append(path)
        return with_files(checkout, snapshots.raw, original, folder, changed)


def _renamed(old: Path, gone: set[str], new: Path, added: set[str]) -> dict[str, str]:
    """For each new notebook, the deleted one of which it has at least half the cells."""
    found = {}
    for path in added:
        content = (new / path).read_bytes()
        share, source = max((likeness((old / one).read_bytes(), content), one) for one in gone)
        if share >= 0.5:
            found[path] = source
    return found


def change_with_outputs(
    snapshots: Snapshots, checkout: Checkout, race: RaceRecord, files: Snapshot
) -> tuple[Snapshot, Snapshot]:
    """A lane's change as it would be if the lane had been given the outputs."""
    if not race.original:
        return race.base, files
    bare = set(snapshots.changes(checkout, race.original, race.base))
    changes = snapshots.changes(checkout, race.base, files)
    touched, notebooks = bare & changes.keys(), _notebooks(snapshots, checkout, files)
    gone = {path for path in touched if changes[path] == "deleted"}
    added = {path for path in notebooks if gone and changes.get(path) == "added"}
    edited = touched & notebooks
    with (
        _exported(snapshots, checkout, race.original, edited | gone) as old,
        _exported(snapshots, checkout, files, edited | added) as new,
    ):
        sources = {path: path for path in edited} | _renamed(old, gone, new, added)
        for path, source in sources.items():
            content = restore_outputs((old / source).read_bytes(), (new / path).read_bytes())
            (new / path).write_bytes(content)
        files = with_files(checkout, snapshots.raw, files, new, sources)
    return race.original, graft(checkout, files, race.original, bare - touched)
