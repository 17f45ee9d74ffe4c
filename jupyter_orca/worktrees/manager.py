"""Find and name worktrees, and tell what has changed in them."""

import dataclasses
import hashlib
import os
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.index import admin_of
from jupyter_orca.git.snapshot import ChangeStatus, Snapshot, Snapshots
from jupyter_orca.store.records import RepositoryRecord, WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.bases import base_of
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.names import slug, unique
from jupyter_orca.worktrees.sites import Sites

# The states of the worktrees that a repository lists: all but those in the trash.
LISTED = ("creating", "failed", "ready", "archived")
# In these states a record has no folder, and its path is free for anyone.
FOLDERLESS = ("failed", "removed", "archived")
NOT_READY = {
    "creating": "is still being created. Wait for it with `worktree wait`",
    "failed": "could not be created. Use `worktree retry` or `worktree cancel`",
    "archived": "is archived. Bring it back with `worktree restore`",
}


def _git_folder(record: WorktreeRecord) -> str | None:
    """Git's own folder for a worktree that is ready, if both are still there."""
    try:
        admin = admin_of(record.path)
    except OSError:
        return None
    return admin if record.state == "ready" and os.path.isdir(admin) else None


def is_intact(record: WorktreeRecord) -> bool:
    return _git_folder(record) is not None


class Worktrees:
    def __init__(self, home: Path, store: Store) -> None:
        self.home = home
        self.sites = Sites(store)
        self.snapshots = Snapshots(home / "raw")
        # Each looks for worktrees of a repository that we haven't heard of yet.
        self.refreshers: list[Callable[[str], None]] = []
        self._store = store
        self._locks = Locks()

    def lock(self, repo: Checkout) -> Any:
        """Held while we change a repository's worktrees, branches or files."""
        return self._locks[str(repo.common_dir)]

    def repository(self, call: Call, repo: str | None) -> Checkout:
        """The main checkout of the repository around a folder."""
        return self.main_checkout(Checkout.containing(call.path(repo)))

    def main_checkout(self, checkout: Checkout) -> Checkout:
        if checkout.git_dir == checkout.common_dir:
            return checkout
        if known := self.at(checkout.path):
            return Checkout.at(known.repo)
        # A bare repository has no main checkout, and each of its worktrees counts as one.
        common = checkout.common_dir
        return Checkout.at(common.parent) if common.name == ".git" else checkout

    def scope(self, call: Call, repo: str | None) -> str | None:
        """The repository that a listing covers, or None for all of them."""
        try:
            return str(self.repository(call, repo).path)
        except OrcaError as error:
            if repo or error.code != "not_a_repository":
                raise
            return None

    def at(self, path: Path) -> WorktreeRecord | None:
        return next((record for record in self.select(None) if record.path == str(path)), None)

    def select(self, scope: str | None, *states: str) -> list[WorktreeRecord]:
        """The worktrees of a repository, or of all, in these states (by default, ready)."""
        records, states = self._store.worktrees.all(), states or ("ready",)
        return [r for r in records if r.state in states and scope in (None, r.repo)]

    def find(self, call: Call, name: str, repo: str | None, *states: str) -> WorktreeRecord:
        """By id, name or path; a lane also by its name in the race, if that is unambiguous."""
        record = self._find(call, name, repo, states or ("ready",))
        self.sites.refresh(record)
        return self._store.worktrees.get(record.id) or record

    def _find(
        self, call: Call, name: str, repo: str | None, states: tuple[str, ...]
    ) -> WorktreeRecord:
        if (record := self._store.worktrees.get(name)) and record.state in states:
            return record
        scope, path = self.scope(call, repo), os.path.realpath(call.cwd / name)
        matches = self._matching(name, path, scope, states)
        # Plain git may have made, moved or removed it since we last looked.
        if not matches or any(r.state == "ready" and not is_intact(r) for r in matches):
            around = (
                self.scope(dataclasses.replace(call, cwd=Path(path)), None)
                if os.path.isdir(path)
                else None
            )
            for repository, refresh in product(filter(None, {scope, around}), self.refreshers):
                refresh(repository)
            matches = self._matching(name, path, scope, states)
        if not matches:
            place = " in the trash" if "ready" not in states and "removed" in states else ""
            if busy := self._matching(name, path, scope, LISTED) if "ready" in states else []:
                raise OrcaError(
                    "refused", f"{busy[0].name} {NOT_READY.get(busy[0].state, 'is busy')}."
                )
            known = listed((record.name for record in self.select(scope, *states)), 20) or "none"
            raise OrcaError("not_found", f"No worktree {name!r}{place}. There are: {known}.")
        # The trash may hold one name many times; the latest is meant.
        if len({(record.repo, record.name) for record in matches}) > 1:
            choices = listed(f"{record.name} ({record.id})" for record in matches)
            raise OrcaError("ambiguous", f"{name!r} could be {choices}. Use its id.")
        return max(matches, key=lambda record: record.removal.time)

    def _matching(
        self, name: str, path: str, scope: str | None, states: tuple[str, ...]
    ) -> list[WorktreeRecord]:
        here = self.select(scope, *states)
        return (
            [record for record in here if record.name == name]
            or [record for record in self.select(None, *states) if record.path == path]
            or [record for record in here if record.race and record.name.endswith(f"/{name}")]
        )

    def checkout(self, record: WorktreeRecord) -> Checkout:
        record = self._store.worktrees[record.id]
        if not (admin := _git_folder(record)):
            raise OrcaError(
                "refused",
                f"The folder of {record.name} is gone. If it was removed, bring it back with "
                "`worktree restore`; if it was deleted by hand, clean up with `worktree remove`.",
            )
        git_dir = Path(admin).resolve()
        return Checkout(Path(record.path), git_dir, git_dir.parent.parent)

    def free_name(self, repo: str, name: str) -> str:
        return unique(name, {record.name for record in self.select(repo, *LISTED)}.__contains__)

    def free_path(self, repo: str, name: str) -> Path:
        digest = hashlib.sha256(os.fsencode(repo)).hexdigest()[:6]
        folder = self.home / "worktrees" / f"{slug(Path(repo).name, 'repo')}-{digest}"
        # Removed worktrees keep their paths: agents' conversations and installs refer to them.
        taken = {record.path for record in self._store.worktrees.all()}
        stem = "-".join(slug(part, "worktree") for part in name.rsplit("/", 1))
        return folder / unique(
            stem, lambda leaf: str(folder / leaf) in taken or os.path.lexists(folder / leaf)
        )

    def approved(self, repo: str | Path) -> list[str]:
        return self._store.approved(str(repo))

    def register(self, repo: Checkout) -> RepositoryRecord:
        with self._store.transaction():
            record = RepositoryRecord(id=str(repo.path), approved=self.approved(repo.path))
            return self._store.repositories.put(record)

    def files(self, record: WorktreeRecord, base: Snapshot, *, keep: bool) -> Snapshot:
        """The worktree's files now, committed or not, apart from the data that we put there."""
        return self.snapshots.take(
            self.checkout(record),
            left_out=record.provisions.left_out,
            base=base,
            private=record.base_files is not None,
            keep=keep,
        )

    def changes(self, record: WorktreeRecord) -> tuple[Snapshot, dict[str, ChangeStatus]]:
        checkout = self.checkout(record)
        base = base_of(record, checkout)
        now = self.files(record, base, keep=False)
        return base, self.snapshots.changes(checkout, base, now, record.provisions.left_out)
