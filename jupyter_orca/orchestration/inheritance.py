"""The files that a task starts from: those of its run, with its dependencies' results."""

import re

from jupyter_orca.agents.own_settings import SETTINGS
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.orchestration.graph import lineage
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.runs import DispatchRecord, Start, TaskRecord, Work
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.anchors import anchor_of
from jupyter_orca.worktrees.landing.combining import Change, Combined, combine
from jupyter_orca.worktrees.manager import Worktrees

# Where agent CLIs may look for what to run: under any hidden name but the plain ones.
HIDDEN = re.compile(
    r"\.(?!(git(ignore|attributes|keep)|dockerignore|editorconfig|python-version"
    r"|pre-commit-config\.yaml|gitlab-ci\.yml|env\.example)$|github/workflows/)"
)


def refuse_settings(dispatch: DispatchRecord, paths: list[str]) -> None:
    """Without the user's own word, one agent's files must not tell another what to run."""
    if dispatch.origin.sandboxed:
        paths = [path for path in paths if SETTINGS.match(path) or HIDDEN.match(path)]
    elif dispatch.unasked and dispatch.launch.preset and dispatch.launch.trust != "full":
        paths = list(filter(SETTINGS.match, paths))
    else:
        return
    if paths:
        raise OrcaError(
            "forbidden",
            f"Its files would include changes to {listed(paths)}, which can make an agent run "
            "commands outside its sandbox. Only the user can start this worker, with "
            "`orchestration worker-start`.",
        )


def files_of(repo: Checkout, start: Start) -> Snapshot:
    return start.files or Snapshot(repo.tree(start.commit))


class Inheritance:
    def __init__(self, store: Store, worktrees: Worktrees) -> None:
        self._store = store
        self._worktrees = worktrees

    def start_at(self, worktree: WorktreeRecord, *, sandboxed: bool) -> Start:
        """A worktree's files as they are.

        Hooks and the setup script run on the commit, so that is none that a sandboxed agent made.
        """
        checkout = self._worktrees.checkout(worktree)
        if anchor := anchor_of(self._store, worktree):
            commit = anchor.commit
        else:
            commit = worktree.base_commit if sandboxed else checkout.head()
        committed = Snapshot(checkout.tree(commit))
        files = self._worktrees.files(worktree, worktree.base_files or committed, keep=True)
        return Start(commit=commit, files=None if files == committed else files)

    def for_new(self, repo: Checkout, task: TaskRecord, start: Start) -> tuple[Start, Combined]:
        """The start that could be kept to, and the files."""
        done = [each for each in lineage(self._store, task.deps) if each.work]
        if not done:
            return start, Combined(files_of(repo, start), [])
        # The last result has all that it built on, so a chain of tasks needs no merge.
        last = done[-1].work
        assert last
        held = {each.id for each in lineage(self._store, [done[-1].id])}
        rest = [each.work for each in done if each.work and each.id not in held]
        merged = self.merge(repo, last.files, rest)
        if last.start == start:
            return start, merged
        then, now = files_of(repo, last.start), files_of(repo, start)
        since = Change(then, now, list(self._worktrees.snapshots.changes(repo, then, now)))
        files, conflicts = self._combine(repo, merged.files, [since])
        return (last.start, merged) if conflicts else (start, Combined(files, merged.conflicts))

    def lacking_in(self, worktree: str, task: TaskRecord) -> list[Work]:
        """The results that a task needs, and that no task has brought to this worktree."""
        store = self._store
        here = [t.id for t in store.tasks.of(task.run) if t.work and t.work.worktree == worktree]
        held = {each.id for each in lineage(store, here)}
        return [t.work for t in lineage(store, task.deps) if t.work and t.id not in held]

    def merge(self, repo: Checkout, onto: Snapshot, works: list[Work]) -> Combined:
        return self._combine(repo, onto, [Change(w.base, w.files, w.paths) for w in works])

    def _combine(self, repo: Checkout, onto: Snapshot, changes: list[Change]) -> Combined:
        worktrees = self._worktrees
        try:
            return combine(worktrees.snapshots, repo, onto, changes, worktrees.home)
        except OrcaError as error:
            cause = f"The results of its dependencies can't be merged. {error}"
            raise OrcaError(error.code, cause) from error
