"""Bring a repository's records in line with what was done to its worktrees with plain git."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.settings import Settings
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.registry import Registration, is_being_added
from jupyter_orca.store.history import Merges
from jupyter_orca.store.records import WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.manager import FOLDERLESS, Worktrees
from jupyter_orca.worktrees.names import NAME_LIMIT


class Reconciliation:
    """Make it before reading git's registrations: records that change meanwhile are left alone.

    `watch` is told of each path whose coming or going would call for another look.
    """

    def __init__(
        self, store: Store, worktrees: Worktrees, repo: Checkout, watch: Callable[[str], None]
    ) -> None:
        self._watch = watch
        self._store = store
        self._worktrees = worktrees
        self._repo = repo
        self._before = store.worktrees.all()

    def apply(self, entries: list[Registration]) -> bool:
        """False if something was under way, so that another look is needed."""
        taken = {record.path for record in self._before if record.state not in FOLDERLESS}
        taken |= {str(self._repo.path), *(repo.id for repo in self._store.repositories.all())}
        by_path = {entry.path: entry for entry in entries}
        unknown = {
            entry.identity: entry
            for entry in entries
            if entry.path and entry.path not in taken and not self._is_passing(entry)
        }
        identities = {entry.identity for entry in entries}
        settled = True
        for record in self._before:
            if record.state != "ready" or record.repo != str(self._repo.path):
                continue
            if entry := by_path.get(record.path) or _take_moved(record, unknown):
                settled &= self._follow(record, entry)
            elif record.registration not in identities:
                settled &= self._drop(record)
        return all([settled, *map(self._adopt, unknown.values())])

    def _is_passing(self, entry: Registration) -> bool:
        """Outside `worktrees`, the home has only checkouts that serve one step, such as a merge."""
        path, home = Path(entry.path), self._worktrees.home.resolve()
        return path.is_relative_to(home) and not path.is_relative_to(home / "worktrees")

    def _follow(self, record: WorktreeRecord, entry: Registration) -> bool:
        checked_out = None if entry.branch == record.branch else entry.branch or ""
        known = record.path, record.registration, record.checked_out
        if known == (entry.path, entry.identity, checked_out):
            return True
        now = replace(record, path=entry.path, registration=entry.identity, checked_out=checked_out)
        if record.external and record.registration != entry.identity:
            # Another worktree has taken its place.
            if not (start := self._start(entry)):
                return False
            now = replace(now, base_commit=start[0], target=start[1])
        with self._store.transaction():
            if unchanged := self._store.worktrees.get(record.id) is record:
                self._store.worktrees.put(now)
        return unchanged

    def _drop(self, record: WorktreeRecord) -> bool:
        store = self._store
        # While a folder of ours is there, it shows as broken and can go through the trash.
        self._watch(record.path)
        if not record.external and os.path.lexists(record.path):
            return True
        with store.transaction():
            if store.worktrees.get(record.id) is not record:
                return False
            owners = [
                *(terminal.worktree for terminal in store.terminals.all()),
                *(agent.worktree for agent in store.agents.all()),
                *(checkpoint.worktree for checkpoint in store.checkpoints.all()),
            ]
            if record.external and record.id not in owners and record.merges == Merges():
                store.worktrees.delete(record.id)
            else:
                store.worktrees.update(
                    record.id,
                    state="removed",
                    detail="It was removed with git.",
                    warnings=[],
                    removal=replace(record.removal, time=time.time(), had_files=False),
                )
        return True

    def _adopt(self, entry: Registration) -> bool:
        self._watch(f"{entry.path}/.git")
        if not os.path.exists(f"{entry.path}/.git"):
            return True
        if not (start := self._start(entry)):
            return False
        repo, name = str(self._repo.path), os.path.basename(entry.path)
        if name == self._repo.path.name and entry.branch:
            name = entry.branch
        name = re.sub(r"[\x00-\x1f\x7f]", " ", name)[:NAME_LIMIT].strip() or "worktree"
        with self._store.transaction():
            records = self._store.worktrees.all()
            if any(r.path == entry.path and r.state not in FOLDERLESS for r in records):
                return True
            if not os.path.exists(f"{entry.path}/.git"):
                return False
            if not self._store.repositories.get(repo):
                self._worktrees.register(self._repo)
            record = WorktreeRecord(
                id=new_id("wt"),
                name=self._worktrees.free_name(repo, name),
                repo=repo,
                path=entry.path,
                state="ready",
                external=True,
                created_at=time.time(),
                base_commit=start[0],
                target=start[1],
                registration=entry.identity,
                checked_out=entry.branch,
            )
            self._store.worktrees.put(record)
        return True

    def _start(self, entry: Registration) -> tuple[str, str | None] | None:
        """The commit that it is compared with and the branch that it merges into, if it's ready."""
        if is_being_added(entry.admin):
            return None
        try:
            checkout = Checkout.at(entry.path)
            head = checkout.head()
        except OrcaError:
            return None
        # A copied repository still lists the worktrees of its original.
        if checkout.common_dir != self._repo.common_dir:
            return None
        for branch in (self._default_base(), self._repo.branch(), "main", "master"):
            tip = branch and branch != entry.branch and self._repo.tip(branch)
            if tip and (fork := self._repo.merge_base(tip, head)):
                return fork, branch
        return head, None

    def _default_base(self) -> str | None:
        try:
            settings = Settings(self._worktrees.home, self._repo.path)
        except OrcaError:
            return None  # a listing isn't the place to report a broken orca.yaml
        return settings.value(lambda config: config.project.worktree_base)


def _take_moved(record: WorktreeRecord, unknown: dict[str, Registration]) -> Registration | None:
    if record.registration:
        return unknown.pop(record.registration, None)
    # It was moved before it was first seen. Git names its own folder after the first path.
    for identity, entry in unknown.items():
        if os.path.basename(entry.admin) == os.path.basename(record.path):
            return unknown.pop(identity)
    return None
