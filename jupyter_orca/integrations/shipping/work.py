"""A worktree or lane as something to ship, and what is stored of that."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.differences import differing
from jupyter_orca.git.rewriting import tree_with_files
from jupyter_orca.git.snapshot import Snapshot, Snapshots, tree_files
from jupyter_orca.store.pulls import PullRecord, pull_id
from jupyter_orca.store.races import LaneRecord, RaceRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.names import free_branch
from jupyter_orca.worktrees.unfinished import require_finished


def link_of(store: Store, worktree: str) -> PullRecord:
    id = pull_id(worktree)
    return store.pulls.get(id) or PullRecord(id=id, worktree=worktree)


def note(store: Store, worktree: str, **changes: Any) -> PullRecord:
    with store.transaction():
        return store.pulls.put(replace(link_of(store, worktree), **changes))


def raw_edits(git: Checkout, base: Snapshot, now: Snapshot) -> set[str]:
    """The changed files that the base has both in its tree and, differently, on disk."""
    changed = {path for path, version in base.raw.items() if now.raw.get(path) != version}
    return changed and changed & tree_files(git, base.tree).keys()


def with_raw(snapshots: Snapshots, git: Checkout, files: Snapshot, paths: set[str]) -> Snapshot:
    """With these raw copies in its tree, as git would stage them."""
    with tempfile.TemporaryDirectory(prefix="orca-ship-", ignore_cleanup_errors=True) as folder:
        snapshots.export(git, files, paths & files.raw.keys(), Path(folder))
        return Snapshot(tree_with_files(git, files.tree, Path(folder), paths), files.raw)


@dataclass(frozen=True)
class Work:
    """`branch` is at `head`. A `replayed` one is made by its first commit, on top of `start`."""

    record: WorktreeRecord
    link: PullRecord
    race: RaceRecord | None
    repo: Checkout
    # The worktree, or the repository for a lane that has gone to the trash.
    git: Checkout
    branch: str
    head: str
    start: str
    # It is on no branch, since its own commits may hold the user's uncommitted files.
    replayed: bool = False
    # For the user, as on open documents that could not be saved.
    notes: Sequence[str] = ()

    @property
    def lane(self) -> LaneRecord | None:
        lanes = self.race.lanes if self.race else []
        return next((lane for lane in lanes if lane.worktree == self.record.id), None)

    @property
    def target(self) -> str | None:
        return self.race.branch if self.race else self.record.target

    def files(self, worktrees: Worktrees) -> Snapshot:
        """Its tree is what git would stage, also of the files that a lane's git overlooks."""
        base = self.record.base_files or Snapshot(self.git.tree(self.head))
        kept = self.lane.files if self.lane and self.record.state != "ready" else None
        now = kept or worktrees.files(self.record, base, keep=False)
        if not self.race or not (paths := raw_edits(self.git, base, now)):
            return now
        if kept:
            return with_raw(worktrees.snapshots, self.git, now, paths)
        return Snapshot(tree_with_files(self.git, now.tree, self.git.path, paths), now.raw)


def work_of(
    store: Store, worktrees: Worktrees, record: WorktreeRecord, branch: str | None = None
) -> Work:
    """`branch` names that of a lane or a worker which has none yet."""
    repo, link = Checkout.at(record.repo), link_of(store, record.id)

    def replayed(git: Checkout, race: RaceRecord | None, start: str, name: str) -> Work:
        if link.replay:
            name, head = link.replay.branch, link.replay.commit
        else:
            name, head = free_branch(repo, branch or name), start
        return Work(record, link, race, repo, git, name, head, start, True, notes)

    notes = []
    if record.users_files and record.base_files:
        # Without the results that a worker built on, its own change would not run.
        inherited = differing(repo, record.users_files.tree, record.base_files.tree)
        notes = [f"It includes the results that it builds on: {listed(sorted(inherited))}."]
        record = replace(record, base_files=record.users_files)
    if race := store.races.get(record.race or ""):
        kept = any(lane.files for lane in race.lanes if lane.worktree == record.id)
        git = repo if kept and record.state != "ready" else worktrees.checkout(record)
        named = next((each.branch for each in store.links.all() if each.work == race.id), None)
        return replayed(git, race, race.head, named or record.name)
    git = worktrees.checkout(record)
    require_finished(record, git)
    if not (current := git.branch()):
        if record.detached:
            return replayed(git, None, record.base_commit, record.name)
        raise OrcaError(
            "refused", f"{record.name} is on no branch. Make one there with `git switch -c NAME`."
        )
    return Work(
        record, link, None, repo, git, current, git.head(), record.base_commit, False, notes
    )
