"""Keep an automation from piling up idle lanes, and worktrees in which nothing was done."""

from contextlib import suppress

from jupyter_orca.agents.manager import Agents
from jupyter_orca.agents.status import FAILED, has_conversation, status_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.orchestration.automations.clock import runs_of
from jupyter_orca.orchestration.automations.outcomes import agents_of, worktrees_of
from jupyter_orca.review.diffs import Diffs
from jupyter_orca.store.automations import FiringRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.landing.leftovers import leftovers_of
from jupyter_orca.worktrees.lifecycle.trash import Trash
from jupyter_orca.worktrees.manager import Worktrees

KEPT_RUNS = 5


class Tidying:
    def __init__(
        self, store: Store, worktrees: Worktrees, agents: Agents, diffs: Diffs, trash: Trash
    ) -> None:
        self._agents = agents
        self._store = store
        self._worktrees = worktrees
        self._diffs = diffs
        self._trash = trash

    def after_run(self, automation: str) -> None:
        """Each worktree is looked at once, so one that the user restores stays."""
        runs = runs_of(self._store, automation)
        for run in [run for run in runs if run.race][-2:-1]:
            self._close_lanes(run)
        for run in [run for run in runs if run.worktree][-KEPT_RUNS - 1 : -KEPT_RUNS]:
            for worktree in worktrees_of(self._store, run):
                with suppress(OrcaError, OSError):
                    if self._is_unused(worktree, run.ended_at or 0):
                        self._trash.remove(worktree)

    def _close_lanes(self, run: FiringRecord) -> None:
        """They keep their scores, and a prompt resumes them."""
        self._agents.stop(
            [
                agent.id
                for agent in self._store.agents.select(agents_of(self._store, run))
                if agent.process == "live"
                and status_of(agent) in ("done", *FAILED)
                and has_conversation(agent)
                and (agent.turn_ended_at or 0) <= (run.ended_at or 0)
            ]
        )

    def _is_unused(self, worktree: WorktreeRecord, ended_at: float) -> bool:
        workspaces = {one.job.workspace for one in self._store.automations.all()}
        if worktree.id in workspaces:
            return False
        agents = self._store.agents_in(worktree.id)
        terminals = {
            t.id for t in self._store.terminals.all() if t.worktree == worktree.id and t.running
        }
        if terminals - {agent.terminal for agent in agents}:
            return False
        if any(agent.turn != "none" or (agent.turn_ended_at or 0) > ended_at for agent in agents):
            return False
        if leftovers_of(worktree, self._worktrees.checkout(worktree)):
            return False
        return not self._diffs.page(worktree, 0, 1, summary=False)["files"]
