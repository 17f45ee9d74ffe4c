"""The branch here follows HEAD on the host. What that would leave on no branch gets one."""

import re
from collections.abc import Callable

from jupyter_orca.git import packs
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.remote.mirror.commits import COMMIT
from jupyter_orca.remote.mirror.far import Far
from jupyter_orca.remote.outpost.folders import Position
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.names import free_branch


class Branches:
    def __init__(self, far: Far, note: Callable[[str], None]) -> None:
        self._far = far
        self._note = note
        self._secured = Position()

    def keep_ours(self, record: WorktreeRecord, commit: str) -> None:
        self._keep(record, commit, f"{self._far.name} has other commits than were here.")

    def keep_left(self, record: WorktreeRecord, key: str, position: Position) -> None:
        tip, repo = position.left, Checkout.at(record.repo)
        if position == self._secured or not (tip and re.fullmatch(COMMIT, tip)):
            return
        if not packs.present(repo, [tip]):
            self._far.receive_objects(repo, key, tip, [])
        if not repo.line("for-each-ref", "--count=1", "--contains", tip, "refs/heads"):
            why = f"On {self._far.name} it has left its branch, which has other commits."
            self._keep(record, tip, why)
        self._secured = position

    def _keep(self, record: WorktreeRecord, commit: str, why: str) -> None:
        if record.race or record.detached:
            return  # its commits must be on no branch, and its reflog has them
        branch = free_branch(repo := Checkout.at(record.repo), f"{record.name}-here")
        repo.run("branch", "--no-track", branch, commit)
        self._note(f"{why} Those are on {branch}.")
