"""Start an automation's single prompt: in a new worktree, or in its workspace."""

from msgspec.structs import replace

from jupyter_orca.agents.catalog import catalog_of
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.agents.status import has_conversation
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.worktrees import CreateWorktree
from jupyter_orca.git.remotes import remote_branch
from jupyter_orca.races.pacing.queue import Queue
from jupyter_orca.store.agents import AgentRecord, Launch
from jupyter_orca.store.automations import AutomationRecord, FiringRecord, Job
from jupyter_orca.store.queues import place_id
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.landing.checkpoints import Checkpoints
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.manager import Worktrees


class Prompts:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        creator: Creator,
        environments: Environments,
        checkpoints: Checkpoints,
        queue: Queue,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._creator = creator
        self._environments = environments
        self._checkpoints = checkpoints
        self._queue = queue

    def vet(self, call: Call, job: Job) -> None:
        repo, base = self._worktrees.repository(call, None), job.base_branch
        if base and not (repo.resolve(base) or remote_branch(repo, base)):
            raise OrcaError("invalid_argument", f"There is no branch or commit {base!r}.")
        checked_prompt(job.prompt, self._launch(call, job))

    def start(self, call: Call, automation: AutomationRecord, firing: FiringRecord) -> None:
        job = automation.job
        launch = self._launch(call, job)
        worktree = self._workspace(job) or self._new_worktree(call, automation, firing)
        self._environments.refresh(worktree, call)
        self._checkpoints.before_turn(worktree.id)
        with self._store.transaction():
            # This raises if the automation was removed meanwhile.
            self._store.firings.update(firing.id, status="dispatched", worktree=worktree.id)
            if agent := self._to_reuse(automation, worktree, launch):
                self._store.places.update(place_id(agent.id), owner=firing.id, title=firing.name)
                self._queue.send(agent.id, job.prompt, new_task=True)
            else:
                agent = self._queue.enter(
                    worktree.id,
                    launch,
                    job.prompt,
                    kind="automation",
                    title=firing.name,
                    owner=firing.id,
                )
            self._store.firings.update(firing.id, agent=agent.id, earlier_tokens=agent.tokens)

    def _workspace(self, job: Job) -> WorktreeRecord | None:
        if not job.workspace:
            return None
        worktree = self._store.worktrees.get(job.workspace)
        if not worktree or worktree.state != "ready":
            raise OrcaError("not_found", "Its workspace was removed. Restore it, or name another.")
        self._worktrees.checkout(worktree)
        return worktree

    def _launch(self, call: Call, job: Job) -> Launch:
        repo, sites = self._worktrees.repository(call, None), self._worktrees.sites
        catalog = catalog_of(self._worktrees, repo.path)
        workspace = self._workspace(job)
        there = sites.seen_from(call, sites.admit(call, workspace.host if workspace else job.host))
        launch = catalog.launch(there, job.provider, job.trust, job.model, job.effort, job.account)
        return replace(launch, allow=job.allow, network=job.network)

    def _new_worktree(
        self, call: Call, automation: AutomationRecord, firing: FiringRecord
    ) -> WorktreeRecord:
        for worktree in self._store.worktrees.all():
            same = (worktree.repo, worktree.name) == (automation.repo, firing.name)
            if same and worktree.state == "ready" and worktree.created_at >= firing.started_at:
                return worktree  # an earlier engine got this far
        job = automation.job
        request = CreateWorktree(
            firing.name, base=job.base_branch or None, data=job.data, host=job.host or None
        )
        worktree, notes = self._creator.create(call, request, None)
        self._store.firings.update(firing.id, notes=self._store.firings[firing.id].notes + notes)
        return worktree

    def _to_reuse(
        self, automation: AutomationRecord, worktree: WorktreeRecord, launch: Launch
    ) -> AgentRecord | None:
        """The last run's agent, unless the settings have changed or its conversation is gone."""
        runs = (one for one in self._store.firings.all() if one.automation == automation.id)
        agents = self._store.agents.select(one.agent for one in runs if one.agent)
        if not (automation.job.reuse_session and agents):
            return None
        agent = agents[-1]
        fits = (agent.worktree, agent.launch) == (worktree.id, launch)
        ours = self._store.places.get(place_id(agent.id))
        return agent if fits and ours and has_conversation(agent) else None
