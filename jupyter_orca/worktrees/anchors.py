"""Where a branch may start when the files come from a worktree whose commits are private."""

from typing import NamedTuple

from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store


class Anchor(NamedTuple):
    """The user's own commit beneath those files, and the branch that they would land on."""

    commit: str
    target: str | None


def anchor_of(store: Store, record: WorktreeRecord | None) -> Anchor | None:
    """None unless its HEAD may hold the user's uncommitted files."""
    if record and (race := store.races.get(record.race or "")):
        return Anchor(race.head, race.branch)
    return Anchor(record.base_commit, record.target) if record and record.detached else None
