"""Keep a worktree's record of its merges in step with the journal, also across a crash."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from jupyter_orca.store.history import Merges, Pending
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.landing.journal import Journal


@contextmanager
def intending(store: Store, journal: Journal, worktree: str, pending: Pending) -> Iterator[None]:
    """Around the landing that `pending` names."""
    settle(store, journal, worktree)
    store.worktrees.amend(worktree, "merges", pending=pending)
    try:
        yield
    finally:
        settle(store, journal, worktree)


def settle(store: Store, journal: Journal, worktree: str) -> None:
    merges = store.worktrees[worktree].merges
    if not (pending := merges.pending):
        return
    if not (landing := journal.settled(pending.landing)):
        store.worktrees.update(worktree, merges=replace(merges, pending=None))
        return
    merged = pending.merged
    # A merge that wrote nothing is worth remembering only if it moved the base.
    moved_base = pending.settles or merges.handed != pending.handed
    if merged and (landing.paths or merged.is_undo or moved_base):
        done = [*merges.done, replace(merged, commit=landing.commit)]
        store.worktrees.update(worktree, merges=Merges(done=done, handed=pending.handed))
        return
    with store.transaction():
        store.worktrees.update(worktree, merges=Merges(done=merges.done, handed=pending.handed))
        store.landings.delete(landing.id)
    journal.forget(landing.id)
