"""Keep each worktree's change counts current."""

from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.manager import Worktrees


class Activity:
    def __init__(self, store: Store, worktrees: Worktrees) -> None:
        self._store = store
        self._worktrees = worktrees

    def start(self) -> None:
        """Begin background work."""

    def close(self) -> None:
        """End it."""
