"""Snapshots of a worktree that its files can be rolled back to."""

from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Editors
from jupyter_orca.worktrees.manager import Worktrees


class Checkpoints:
    def __init__(self, store: Store, worktrees: Worktrees, editors: Editors) -> None:
        self._store = store
        self._worktrees = worktrees
        self._editors = editors

    def start(self) -> None:
        """Begin background work."""
