"""A host's tenders, one for each worktree. Each is made when it is first needed."""

import threading
from contextlib import suppress
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.remote.mirror.errands import Serve
from jupyter_orca.remote.mirror.far import Far
from jupyter_orca.remote.mirror.folder import Mirror
from jupyter_orca.remote.mirror.tending import Tender
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Editors
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.manager import Worktrees

PATIENCE_SECONDS = 10


class Parts(NamedTuple):
    store: Store
    worktrees: Worktrees
    shells: Shells
    environments: Environments
    editors: Editors
    serve: Serve


class Tenders:
    def __init__(self, far: Far, parts: Parts) -> None:
        self._far = far
        self._parts = parts
        self._guard = threading.Lock()
        self._made: dict[str, Tender] = {}

    def __getitem__(self, id: str) -> Tender:
        with self._guard:
            if id not in self._made:
                store, worktrees, shells, environments, editors, _ = self._parts
                mirror = Mirror(id, self._far, store, worktrees, environments, editors)
                self._made[id] = Tender(
                    worktrees.home, self._far, mirror, store, shells, environments
                )
            return self._made[id]

    def forget(self, id: str) -> None:
        self._made.pop(id, None)

    def folder_there(self, id: str) -> str:
        return self[id].translated(self[id].mirror.record.path)

    def refresh(self, id: str) -> None:
        """Not for long behind a large transfer."""
        tender = self[id]
        if tender.mirror.lock.acquire(timeout=PATIENCE_SECONDS):
            try:
                with suppress(OrcaError, OSError):
                    if tender.mirror.accord:
                        tender.level(whole=False)
            finally:
                tender.mirror.lock.release()
