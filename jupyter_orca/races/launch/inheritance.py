"""Give a lane of a later round what its parent has: files, models and installed packages."""

from pathlib import Path

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import is_within
from jupyter_orca.git.index import ignored_among
from jupyter_orca.git.raw import LINK
from jupyter_orca.git.snapshot import Snapshot, update_index
from jupyter_orca.races.folders import RaceFolder
from jupyter_orca.races.scoring.scratch import copy_built
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.copies import remove_paths
from jupyter_orca.worktrees.landing.leftovers import artefacts_of, data_written
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.provisions.links import repoint


def inherit_files(
    worktrees: Worktrees,
    race: RaceRecord,
    parent: WorktreeRecord,
    files: Snapshot,
    heir: WorktreeRecord,
    checkout: Checkout,
) -> None:
    """As edits on the race's base, so that the heir's change is the whole change.

    Edits to protected files earned nothing, and are not passed on.
    """
    snapshots, root, provisions = worktrees.snapshots, Path(heir.path), heir.provisions
    fixed = [*race.rules.unscored, *parent.provisions.left_out]
    changes = snapshots.changes(checkout, race.base, files, parent.provisions.left_out)
    changed = [path for path in changes if not is_within(path, fixed)]
    written = [path for path in changed if changes[path] != "deleted"]
    remove_paths(root, changed)
    snapshots.export(checkout, files, written, root)
    # What the parent added in spite of .gitignore would be no part of the heir's work.
    update_index(checkout, ignored_among(checkout, written) - files.raw.keys())
    versions = snapshots.files(checkout, files)
    links = [path for path in written if versions[path].mode == LINK]
    if is_intact(parent):
        built = list(artefacts_of(worktrees.checkout(parent), fixed))
        built += data_written(parent, RaceFolder(worktrees.home, race.id).data)
        remove_paths(root, built)
        links += copy_built(Path(parent.path), built, root)
    repoint(root, links, provisions, [race.repo, parent.path])
