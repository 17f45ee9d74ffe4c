"""Where each task of a run stands, from the records alone."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from jupyter_orca.agents.status import status_of
from jupyter_orca.api.results.plans import StepKind, StepStatus
from jupyter_orca.store.plans import Item, Merge, PlanRecord
from jupyter_orca.store.runs import DispatchRecord, GateRecord, TaskRecord
from jupyter_orca.store.tables import Store

MERGE_STATUS: dict[str, StepStatus] = {
    "merging": "checking",
    "undoing": "checking",
    "checking": "checking",
    "conflict": "conflict",
    "broken": "check_failed",
    "merged": "merged",
    "left_out": "left_out",
}


def is_stopped(store: Store, plan: PlanRecord) -> bool:
    run = store.runs.get(plan.run or "")
    return not run or run.paused or plan.state == "discarded"


def _holds(merge: Merge, task: TaskRecord | None) -> bool:
    """A task may be reopened after its merge, and then its new result is merged too."""
    if not task or merge.state != "merged":
        return task is not None
    return task.status == "completed" and (not task.work or task.work.files == merge.files)


class Standing:
    def __init__(self, store: Store, plan: PlanRecord) -> None:
        self._store = store
        self.plan = plan
        self.tasks = {task.id: task for task in store.tasks.of(plan.run)}
        merges = plan.integration.merges if plan.integration else {}
        self.merges = {id: m for id, m in merges.items() if _holds(m, self.tasks.get(id))}
        self.stopped = is_stopped(store, plan)
        self.items: dict[str | None, Item] = {item.task: item for item in plan.items}

    def kind(self, task: TaskRecord) -> StepKind:
        return self.items[task.id].kind if task.id in self.items else "agent"

    def name(self, task: TaskRecord) -> str:
        return self.items[task.id].name if task.id in self.items else task.name or task.title

    def attempt(self, task: TaskRecord) -> DispatchRecord | None:
        return self._store.dispatches.get(task.attempts[-1]) if task.attempts else None

    def gates(self, task: TaskRecord) -> list[GateRecord]:
        return self._store.gates.select(task.gates)

    def own_gate(self, task: TaskRecord) -> GateRecord | None:
        """Only the user's answer to a step's own question counts, whatever became of its task."""
        question = self.items[task.id].spec
        own = (g for g in reversed(self.gates(task)) if g.question == question and not g.decider)
        return next(own, None)

    def is_passed_over(self, task: TaskRecord) -> bool:
        """After a no to its pull request, a recipe goes on without one."""
        gate = self.own_gate(task) if self.kind(task) == "pull_request" and not task.held else None
        return gate is not None and gate.approved is False

    def status(self, task: TaskRecord) -> StepStatus:
        if merge := self.merges.get(task.id):
            return "working" if merge.fixing else MERGE_STATUS[merge.state]
        if task.status == "dispatched":
            attempt = self.attempt(task)
            if not attempt or attempt.state == "queued":
                return "ready"
            agent = self._store.agents.get(attempt.agent or "")
            status = agent and status_of(agent)
            return (
                "ready"
                if status == "queued"
                else "needs_you"
                if status == "needs_you"
                else "working"
            )
        if task.status == "blocked" and (gates := self.gates(task)):
            if any(gate.resolution is None and not gate.decider for gate in gates):
                return "needs_you"
            if gates[-1].approved is False:
                return "ready" if self.is_passed_over(task) else "declined"
        return task.status

    def is_in(self, task: TaskRecord) -> bool:
        """Its result is on the integration branch, or it has none to put there."""
        if merge := self.merges.get(task.id):
            return merge.state == "merged"
        return task.status == "completed" and not (task.work and task.work.paths)

    @cached_property
    def behind(self) -> set[str]:
        """The tasks that aren't in yet, and all that build on them."""
        return self.with_dependents(id for id, task in self.tasks.items() if not self.is_in(task))

    def is_next(self, task: TaskRecord) -> bool:
        return self.behind.isdisjoint(task.deps)

    @cached_property
    def unsettled(self) -> set[str]:
        """Those of which something may still come."""
        dropped = (id for id, t in self.tasks.items() if self.status(t) in ("declined", "left_out"))
        return {id for id in self.behind if not self.is_in(self.tasks[id])} - self.with_dependents(
            dropped
        )

    @property
    def at_hand(self) -> tuple[str, Merge] | None:
        """The merge that has begun, and that all others wait for."""
        begun = (
            pair for pair in self.merges.items() if pair[1].state not in ("merged", "left_out")
        )
        return next(begun, None)

    def with_dependents(self, ids: Iterable[str]) -> set[str]:
        found = set(ids)
        waiting = list(found)
        while waiting:
            new = self._dependents[waiting.pop()] - found
            found |= new
            waiting += new
        return found

    @cached_property
    def _dependents(self) -> defaultdict[str, set[str]]:
        dependents = defaultdict(set)
        for task in self.tasks.values():
            for dep in task.deps:
                dependents[dep].add(task.id)
        return dependents
