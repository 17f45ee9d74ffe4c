"""Keep an automation from piling up worktrees in which nothing was done."""

from contextlib import suppress

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.orchestration.automations.clock import runs_of
from jupyter_orca.review.diffs import Diffs
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.landing.leftovers import artefacts_of
from jupyter_orca.worktrees.lifecycle.trash import Trash
from jupyter_orca.worktrees.manager import Worktrees

KEPT_RUNS = 5


class Tidying:
    def __init__(self, store: Store, worktrees: Worktrees, diffs: Diffs, trash: Trash) -> None:
        self._store = store
        self._worktrees = worktrees
        self._diffs = diffs
        self._trash = trash

    def after_run(self, automation: str) -> None:
        """Each worktree is looked at once, so one that the user restores stays."""
        runs = [run for run in runs_of(self._store, automation) if run.worktree]
        if len(runs) <= KEPT_RUNS:
            return
        run = runs[-KEPT_RUNS - 1]
        worktree = self._store.worktrees.get(run.worktree or "")
        if run.status == "completed" and worktree and worktree.created_at >= run.started_at:
            with suppress(OrcaError, OSError):
                if self._is_unused(worktree, run.ended_at or 0):
                    self._trash.remove(worktree)

    def _is_unused(self, worktree: WorktreeRecord, ended_at: float) -> bool:
        workspaces = {one.job.workspace for one in self._store.automations.all()}
        if worktree.state != "ready" or worktree.pinned or worktree.id in workspaces:
            return False
        agents = [agent for agent in self._store.agents.all() if agent.worktree == worktree.id]
        terminals = {
            t.id for t in self._store.terminals.all() if t.worktree == worktree.id and t.running
        }
        if terminals - {agent.terminal for agent in agents}:
            return False
        if any(agent.turn != "none" or (agent.turn_ended_at or 0) > ended_at for agent in agents):
            return False
        checkout = self._worktrees.checkout(worktree)
        if artefacts_of(checkout, worktree.provisions.left_out):
            return False
        return not self._diffs.page(worktree, 0, 1, summary=False)["files"]
