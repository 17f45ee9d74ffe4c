"""The tasks of a recipe that no agent does: gates, the ticket, the pull request and the report."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.orchestration.plans.standing import Standing
from jupyter_orca.orchestration.runs import Runs
from jupyter_orca.store.plans import PlanRecord
from jupyter_orca.store.records import new_id
from jupyter_orca.store.runs import GateRecord, TaskRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call

OPTIONS = ["Yes", "No"]
NOT_OPENED = "No pull request was opened, as you decided."


class Order(NamedTuple):
    """What a step has to go by. `worktree` holds the merged results."""

    call: Call
    plan: PlanRecord
    worktree: str
    spec: str
    report: str


# Gives the step's result. It is called again if the engine dies before that is recorded.
Action = Callable[[Order], str]


def report_of(standing: Standing) -> str:
    """In Markdown: what each task reported, what it changed, and how its check went."""
    parts = [standing.plan.objective]
    for task in standing.tasks.values():
        merge = standing.merges.get(task.id)
        if task.status != "completed" or standing.kind(task) in ("ticket", "report"):
            continue
        lines = [f"### {task.title}", task.result.strip()]
        if merge and merge.state == "left_out":
            lines = [lines[0], "Left out."]
        elif task.work and task.work.paths:
            lines.append("Changed: " + ", ".join(f"`{path}`" for path in task.work.paths[:30]))
        if merge and merge.state == "merged" and (verdict := merge.verdict):
            lines.append("The check passed." if verdict.passed else "The check failed.")
        parts.append("\n\n".join(filter(None, lines)))
    return "\n\n".join(parts)


class Steps:
    def __init__(self, store: Store, runs: Runs, actions: Mapping[str, Action]) -> None:
        self._store = store
        self._runs = runs
        self._actions = actions

    def advance(self, id: str, caller: Callable[[PlanRecord], Call]) -> None:
        """Each step waits until all that it needs is merged and checked."""
        standing = Standing(self._store, self._store.plans[id])
        for task in () if standing.stopped else standing.tasks.values():
            due = task.status in ("ready", "blocked") and task.id not in standing.merges
            if due and not task.held and standing.kind(task) != "agent" and standing.is_next(task):
                self._take(standing, task, caller)

    def _ask(self, task: TaskRecord, question: str) -> None:
        gate = GateRecord(
            id=new_id("gate"),
            created_at=time.time(),
            run=task.run,
            task=task.id,
            question=question,
            options=OPTIONS,
        )
        self._runs.gates.add(gate)

    def _take(
        self, standing: Standing, task: TaskRecord, caller: Callable[[PlanRecord], Call]
    ) -> None:
        plan, item = standing.plan, standing.items[task.id]
        if item.kind in ("gate", "pull_request"):
            if not (gate := standing.own_gate(task)):
                self._ask(task, item.spec)
                return
            if standing.is_passed_over(task):
                self._runs.tasks.settle(task.id, "completed", NOT_OPENED)
            if not gate.approved:
                return
            if item.kind == "gate" and task.status == "ready":
                self._runs.tasks.settle(task.id, "completed", f"{item.spec} {gate.resolution}")
        if item.kind == "gate" or task.status != "ready":
            return
        # The merge at hand is on the branch already, and may yet fail its check.
        if item.kind == "pull_request" and standing.at_hand:
            return
        try:
            order = Order(caller(plan), plan, plan.worktree or "", item.spec, report_of(standing))
            result = order.report if item.kind == "report" else self._actions[item.kind](order)
            self._runs.tasks.settle(task.id, "completed", result)
        except (OrcaError, OSError) as error:
            self._runs.tasks.settle(task.id, "failed", str(error))
