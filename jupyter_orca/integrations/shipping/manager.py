"""Shipping and pull requests, as the engine holds them."""

from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Editors
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.lifecycle.trash import Trash
from jupyter_orca.worktrees.manager import Worktrees


class Shipping:
    def __init__(
        self, store: Store, worktrees: Worktrees, creator: Creator, trash: Trash, editors: Editors
    ) -> None:
        self._store = store

    def start(self) -> None:
        pass
