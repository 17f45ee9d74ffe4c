"""Plans, as the engine sees them. All background work follows from the records."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from jupyter_orca.agents.manager import Agents
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.plans import RunRecipe
from jupyter_orca.api.wording import listed
from jupyter_orca.orchestration.plans.briefs import all_plans, brief_of, plan_with
from jupyter_orca.orchestration.plans.checking import Checking
from jupyter_orca.orchestration.plans.drafting import Drafting
from jupyter_orca.orchestration.plans.integrator import Integrator
from jupyter_orca.orchestration.plans.places import Places
from jupyter_orca.orchestration.plans.planner import Planner
from jupyter_orca.orchestration.plans.steering import Steering
from jupyter_orca.orchestration.plans.steps import Action, Steps
from jupyter_orca.orchestration.runs import Runs
from jupyter_orca.races.checks import Checks
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.plans import PlanRecord
from jupyter_orca.store.records import Record
from jupyter_orca.store.runs import GateRecord, TaskRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.landing.landings import Landings
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.lifecycle.trash import Trash
from jupyter_orca.worktrees.manager import Worktrees


class Plans:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        creator: Creator,
        trash: Trash,
        environments: Environments,
        landings: Landings,
        agents: Agents,
        checks: Checks,
        runs: Runs,
        actions: Mapping[str, Action],
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._trash = trash
        self._runs = runs
        self._locks = locks = Locks()
        self._places = places = Places(store, worktrees, creator, environments, agents)
        self._planner = Planner(store, agents, places)
        self.checking = checking = Checking(worktrees, checks)
        self.integrator = Integrator(
            store, worktrees, landings, checking, environments, runs, locks
        )
        self.drafting = Drafting(store, worktrees, places, self._planner, checking, locks)
        self.steering = Steering(store, runs, places, checking, self.integrator)
        self._steps = Steps(store, runs, actions)
        # Apart, so that a gate doesn't wait for the check of a task that it has no need of.
        self._workers = Workers(self._attend), Workers(self._take_steps)
        # The plan that each run and worktree belongs to.
        self._owners: dict[str | None, str] = {}

    def start(self) -> None:
        with self._store.changed:
            self._store.listeners.append(self._on_change)
            for plan in self._store.plans.all():
                self._on_change(plan)

    def find(self, call: Call, name: str) -> PlanRecord:
        if self._store.plans.get(name) or self._store.runs.get(name):
            return plan_with(self._store, name)
        here = self.of(call, None)
        if not (found := [plan for plan in here if plan.name == name]):
            known = listed((plan.name for plan in reversed(here)), 10) or "none"
            raise OrcaError("not_found", f"There is no plan or run {name!r}. There are: {known}.")
        if len(found) > 1:
            raise OrcaError("ambiguous", f"{name!r} could be {listed(p.id for p in found)}.")
        return found[0]

    def of(self, call: Call, repo: str | None) -> list[PlanRecord]:
        scope = self._worktrees.scope(call, repo)
        return [plan for plan in all_plans(self._store) if scope in (None, plan.repo)]

    @contextmanager
    def deciding(self, call: Call, name: str) -> Iterator[PlanRecord]:
        """Neither its planner nor a worker decides for a plan."""
        plan = self.find(call, name)
        run = self._store.runs.get(plan.run or "")
        if call.agent not in (plan.owner, run.coordinator if run else None):
            call.refuse_agents(f"decide for {plan.name}")
        with self._locks[plan.id]:
            yield plan_with(self._store, plan.id)

    def vet_recipe(self, call: Call, op: RunRecipe) -> None:
        self.drafting.vet(call, self.drafting.from_recipe(call, op))

    def run_recipe(self, call: Call, op: RunRecipe) -> PlanRecord:
        plan = self.drafting.from_recipe(call, op)
        with self._locks[plan.key or plan.id]:
            if not (known := self.drafting.same_as(plan)):
                self.drafting.vet(call, plan)
            id = (known or self.drafting.keep(plan)).id
        with self._locks[id]:
            if op.start and (plan := self._store.plans[id]).state == "draft":
                self.begin(call, plan)
        return self._store.plans[id]

    def begin(self, call: Call, plan: PlanRecord, *, resume: bool = False) -> None:
        """A cell that is run again must not undo the user's stop, so that takes `resume`."""
        if plan.state == "draft":
            self.drafting.vet(call, plan)
            self.steering.start(call, plan)
        elif plan.state == "started" and plan.run and resume:
            if self._store.runs[plan.run].paused_by_user:
                call.refuse_agents("go on with a run that the user has stopped")
            self._runs.resume(plan.run)
        elif plan.state in ("planning", "failed"):
            cause = plan.detail or "Wait until the planner has proposed them."
            raise OrcaError("refused", f"{plan.name} has no tasks to start. {cause}")

    def wait(self, call: Call, plan: PlanRecord, timeout: float | None) -> None:
        deadline, said = call.deadline(timeout), None
        while (brief := brief_of(self._store, plan.id))["state"] in ("planning", "running"):
            if time.monotonic() >= deadline or call.abandoned():
                raise OrcaError("timeout", f"{plan.name} is under way. Wait again, or stop it.")
            # Ten lines at most, and one whenever an agent comes to need the user.
            stage = 10 * brief["finished"] // (brief["total"] or 1), brief["asking"]
            if stage != said:
                said = stage
                call.progress(brief["summary"])
            # Not on each write, of which a large run has thousands.
            self._store.wait_for(lambda: False, 0.05 + brief["total"] / 1000)

    def stop(self, plan: PlanRecord) -> None:
        if plan.state == "planning":
            self._planner.give_up(plan, "The planner was stopped.")
        if plan.run and self._store.runs.get(plan.run):
            self._runs.pause(plan.run)
        for worktree in (plan.study, plan.worktree):
            self._places.stop_agent(worktree)

    def discard(self, call: Call, plan: PlanRecord) -> None:
        """Only the worktrees that were made for it go. Doing it again finishes the job."""
        self.stop(plan)
        self._store.plans.put(self._store.plans.get(plan.id) or plan)
        self._store.plans.update(plan.id, state="discarded")
        ids = [id for task in self._store.tasks.of(plan.run or "") for id in task.attempts]
        made = [each.worktree for each in self._store.dispatches.select(ids) if each.placement]
        self._remove(call, [*made, plan.study, plan.worktree])
        self.checking.tidy(plan)

    def _remove(self, call: Call, ids: list[str | None]) -> None:
        for worktree in self._store.worktrees.select(dict.fromkeys(filter(None, ids))):
            if worktree.state == "ready":
                call.progress(f"Moving {worktree.name} to the trash")
                self._trash.remove(worktree, call, script=True, archive=False)

    def _caller(self, plan: PlanRecord) -> Call:
        assert plan.integration
        return self._runs.origins.call(plan.integration.origin, plan.repo)

    def _on_change(self, record: Record) -> None:
        if isinstance(record, PlanRecord):
            self._owners |= dict.fromkeys((record.run, record.study, record.worktree), record.id)
            self._owners.pop(None, None)
            id: str | None = record.id
        elif isinstance(record, TaskRecord | GateRecord):
            id = self._owners.get(record.run)
        else:
            id = self._owners.get(record.worktree if isinstance(record, AgentRecord) else record.id)
        plan = self._store.plans.get(id or "")
        if plan and plan.state in ("planning", "started"):
            self._workers[0].kick(plan.id)
            if plan.run and any(item.kind != "agent" for item in plan.items):
                self._workers[1].kick(plan.id)

    def _attend(self, id: str) -> None:
        with self._locks[id]:
            plan = self._store.plans[id]
            if plan.state == "planning":
                self._planner.attend(plan)
            elif plan.integration and plan.study:
                self._dismiss_planner(plan)
        if plan.state == "started" and os.path.isdir(plan.repo):
            self.integrator.advance(id, self._caller)

    def _dismiss_planner(self, plan: PlanRecord) -> None:
        try:
            self._remove(self._caller(plan), [plan.study])
        except (OrcaError, OSError) as error:
            note = f"The planner's worktree stays. {error}"
            self._store.plans.update(plan.id, notes=[*plan.notes, note])
        self._store.plans.update(plan.id, study=None)

    def _take_steps(self, id: str) -> None:
        self._steps.advance(id, self._caller)
