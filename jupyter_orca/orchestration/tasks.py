"""Tasks, and how their statuses follow from their dependencies and gates."""

import time
from typing import Literal

from jupyter_orca.agents.prompts import without_controls
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.runs import TaskStatus
from jupyter_orca.api.wording import cut
from jupyter_orca.orchestration.graph import refuse_cycle
from jupyter_orca.store.runs import GateRecord, TaskRecord, Work
from jupyter_orca.store.tables import Store

UNSTARTED: tuple[TaskStatus, ...] = ("pending", "ready", "blocked")
DETAIL_LIMIT, TITLE_WIDTH = 600, 120


def label(task: TaskRecord) -> str:
    return f"{task.title} ({task.id})"


def title_of(text: str) -> str:
    return cut(" ".join(without_controls(text).strip().partition("\n")[0].split()), TITLE_WIDTH)


class Tasks:
    """Only writes records, so each method can be part of a larger transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, task: TaskRecord) -> TaskRecord:
        with self._store.transaction():
            self._require_in_run(task.run, [*task.deps, *filter(None, [task.parent])])
            return self.refresh(self._store.tasks.put(task).id)

    def set_deps(self, id: str, deps: list[str]) -> TaskRecord:
        store = self._store
        with store.transaction():
            run = store.tasks[id].run
            self._require_in_run(run, deps)
            graph = {task.id: task.deps for task in store.tasks.of(run)}
            refuse_cycle(graph | {id: deps}, lambda id: label(store.tasks[id]))
            return self.refresh(store.tasks.update(id, deps=deps).id)

    def settle(
        self,
        id: str,
        status: Literal["completed", "failed"],
        result: str,
        work: Work | None = None,
    ) -> TaskRecord:
        detail = cut(result, DETAIL_LIMIT) if status == "failed" else ""
        work = work if status == "completed" else None
        return self._change(id, status, detail, result=result, work=work, ended_at=time.time())

    def reopen(self, id: str) -> TaskRecord:
        return self._change(id, "pending", "", result="", work=None, ended_at=None)

    def hold(self, id: str, cause: str) -> TaskRecord:
        return self._change(id, "blocked", cut(cause, DETAIL_LIMIT), work=None, ended_at=None)

    def refresh(self, id: str) -> TaskRecord:
        with self._store.transaction():
            task = self._store.tasks[id]
            if task.status not in UNSTARTED or task.held:
                return task
            status, detail = self.standing(task)
            return self._store.tasks.update(id, status=status, detail=detail)

    def standing(self, task: TaskRecord) -> tuple[TaskStatus, str]:
        """Whether it could start, and if not why."""
        store = self._store
        if gate := self.closed_gate(task):
            answer = "Waits for a decision" if gate.approved is None else f'"{gate.resolution}"'
            return "blocked", cut(f"{answer} at {gate.id}: {gate.question}", DETAIL_LIMIT)
        deps = store.tasks.select(task.deps)
        if failed := next((dep for dep in deps if dep.status == "failed"), None):
            return "pending", f"It depends on {label(failed)}, which has failed."
        if any(dep.status != "completed" for dep in deps):
            return "pending", ""
        return ("blocked", "The run is stopped.") if store.runs[task.run].paused else ("ready", "")

    def closed_gate(self, task: TaskRecord) -> GateRecord | None:
        return next((g for g in self._store.gates.select(task.gates) if not g.approved), None)

    def _change(self, id: str, status: TaskStatus, detail: str, **fields: object) -> TaskRecord:
        store = self._store
        with store.transaction():
            store.tasks.update(id, status=status, detail=detail, held=status == "blocked", **fields)
            for other in store.tasks.of(store.tasks[id].run):
                if id in other.deps:
                    self.refresh(other.id)
            return self.refresh(id)

    def _require_in_run(self, run: str, ids: list[str]) -> None:
        for id in ids:
            if not (task := self._store.tasks.get(id)) or task.run != run:
                raise OrcaError(
                    "not_found", f"{run} has no task {id!r}. See `orchestration task-list`."
                )
