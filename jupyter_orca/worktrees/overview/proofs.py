"""Spare a second look at a worktree in which nothing has been written since the first."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.overview.activity import Activity
from jupyter_orca.worktrees.overview.survey import Stamps, Survey

# Watches are scarce, so a proof is given up after this long.
KEPT_SECONDS = 300


class _Proof(NamedTuple):
    claim: object
    survey: Survey
    until: float


class Proofs:
    def __init__(self, worktrees: Worktrees, activity: Activity) -> None:
        self._worktrees = worktrees
        self._watcher = activity.watcher
        self._proofs: dict[str, _Proof] = {}
        self._lock = threading.Lock()
        activity.followers.append(self._drop_old)

    def holds(self, record: WorktreeRecord, claim: object, verify: Callable[[], bool]) -> bool:
        """What `verify` says of a claim about its files: ignored ones too, but not its data."""
        self._watcher.drain()
        known = self._proofs.get(record.id)
        if known and known.claim == claim:
            if known.survey.holds(Stamps()):
                return True
            if not known.survey.watch.complete:
                return verify()
        checkout, data = self._worktrees.checkout(record), record.provisions.given
        survey = Survey(self._watcher, checkout, data, ignored=True)
        spent: _Proof | None = _Proof(claim, survey, time.monotonic() + KEPT_SECONDS)
        try:
            if spent and verify():
                with self._lock:
                    self._proofs[record.id], spent = spent, self._proofs.get(record.id)
                return True
            return False
        finally:
            if spent:
                spent.survey.release()

    def _drop_old(self, _: list[WorktreeRecord]) -> None:
        now = time.monotonic()
        with self._lock:
            for id in [id for id, proof in self._proofs.items() if proof.until < now]:
                self._proofs.pop(id).survey.release()
