"""The worktrees that a plan has for itself, and the agents that it runs there."""

from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from jupyter_orca.agents.catalog import catalog_of
from jupyter_orca.agents.manager import Agents
from jupyter_orca.agents.status import UNDER_WAY, status_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.worktrees import CreateWorktree
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.agents import AgentRecord, Launch
from jupyter_orca.store.plans import PlanRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.runs import RunRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.manager import Worktrees


def agent_in(store: Store, worktree: str | None) -> AgentRecord | None:
    return next(reversed(store.agents_in(worktree)), None) if worktree else None


def is_at_work(agent: AgentRecord | None) -> bool:
    return agent is not None and status_of(agent) in (*UNDER_WAY, "needs_you")


class Places:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        creator: Creator,
        environments: Environments,
        agents: Agents,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._creator = creator
        self._environments = environments
        self._agents = agents

    def launch(self, call: Call, plan: PlanRecord, name: str | None) -> Launch:
        """Raises unless the agent is installed and approved."""
        catalog = catalog_of(self._worktrees, Checkout.at(plan.repo).path)
        there = self._worktrees.sites.seen_from(call, plan.host)
        return catalog.launch(there, name or next(iter(plan.agents), None), plan.trust, None)

    def make(
        self,
        call: Call,
        plan: PlanRecord,
        field: Literal["study", "worktree"],
        name: str,
        run: RunRecord | None = None,
    ) -> WorktreeRecord:
        """The plan's worktree in this field. A new one has the user's files, or the run's."""
        known = self._store.worktrees.get(getattr(plan, field) or "")
        if known and known.state == "ready":
            return known
        parent = self._store.worktrees.get(run.worktree or "") if run else None
        base = run.start.commit if run and run.start and not (parent or run.start.files) else None
        # In the background, which gives its id before there is anything that could be left over.
        request = CreateWorktree(
            name[:200],
            base=base,
            repo=plan.folder,
            current_files=not base,
            data=plan.data,
            host=plan.host,
            background=True,
        )
        call.progress(f"Checking out {request.name}")
        id = self._creator.create(call, request, parent, detached=field == "study")[0].id
        self._store.plans.update(plan.id, **{field: id})
        self._store.wait_for(lambda: self._store.worktrees[id].state != "creating")
        if (record := self._store.worktrees[id]).state != "ready":
            self._creator.cancel(record)
            raise OrcaError("refused", f"{record.name} could not be created. {record.detail}")
        if record.base_files == Snapshot(Checkout.at(plan.repo).tree(record.base_commit)):
            # With nothing of the user's to keep out, its commits can be merged and pushed.
            record = self._store.worktrees.update(id, base_files=None)
        self._environments.refresh(record, call)
        return self._store.worktrees[id]

    def run_agent(
        self, call: Call, worktree: WorktreeRecord, launch: Launch, prompt: str, task: str
    ) -> None:
        self._environments.refresh(worktree, call)
        agent = self._agents.run(worktree.id, launch, prompt)
        with self._store.transaction():
            self._store.agents.put(replace(self._store.agents[agent.id], task=task[:600]))

    def has_agent(self, plan: PlanRecord) -> bool:
        return agent_in(self._store, plan.study) is not None

    def stop_agent(self, worktree: str | None) -> None:
        if (agent := agent_in(self._store, worktree)) and agent.process != "exited":
            self._agents.stop([agent.id])

    def tell(self, agent: AgentRecord, text: str) -> None:
        """With no caller at hand, in the environment that it had."""
        worktree = self._store.worktrees[agent.worktree]
        env = self._environments.inherited(worktree)
        call = Call(Path(worktree.path), env, worktree.python)
        self._agents.send(call, agent.id, text)
