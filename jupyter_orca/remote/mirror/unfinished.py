"""A merge or rebase that is given up with its host. Git here would take its markers for edits."""

from pathlib import Path

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import blocking_parent, write_whole
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.remote.listings import is_plain
from jupyter_orca.store.history import HandedOver
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.landing.handover import BESIDE

REMINDER = b"Git left this file in conflict on a host. Resolve it, and delete this one.\n"


def hand_over_conflicts(store: Store, record: WorktreeRecord, unmerged: list[str]) -> None:
    root = Path(record.path)
    paths = sorted({p for p in unmerged if is_plain(p) and not blocking_parent(root, p)})
    # A lane's work is its files as they were scored.
    if record.race or not paths:
        return
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        write_whole(root / f"{path}{BESIDE}", REMINDER)
    files = Snapshot(Checkout.at(record.repo).tree(record.base_commit))
    entry = HandedOver(branch=record.target or "", files=files, paths=[], conflicts=paths)
    store.worktrees.amend(record.id, "merges", handed=[*record.merges.handed, entry])
