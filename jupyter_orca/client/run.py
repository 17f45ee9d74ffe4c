"""A plan or a run as an object. It holds an id, and asks the engine for all else."""

import os
import sys
from collections.abc import Generator, Iterable, Mapping
from typing import Any

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import AGENT_VARIABLE
from jupyter_orca.api.operations import plans
from jupyter_orca.api.operations.diffs import DiffWorktree
from jupyter_orca.api.operations.merges import MergeWorktree, UndoMerge
from jupyter_orca.api.operations.messages import Reply
from jupyter_orca.api.operations.orchestration import GateResolve
from jupyter_orca.api.results.landings import Choice
from jupyter_orca.api.results.plans import Plan as PlanView
from jupyter_orca.client import live
from jupyter_orca.client.arguments import several
from jupyter_orca.client.lane import Fields
from jupyter_orca.client.nesting import inside_lane
from jupyter_orca.client.records import Record, as_object
from jupyter_orca.client.session import awaited, in_kernel, origin, run, say
from jupyter_orca.client.steps import step_key
from jupyter_orca.client.text import render

INERT = "This runs in a lane, in a check or for an agent, where calls to plans do nothing."


class Plan(Fields):
    """An objective's tasks, before and after they start. Shown in a cell, it is the run's view.

    It has `id`, `name`, `state`, `summary`, `tasks`, `decisions`, `inbox`, `run` and `worktree`.
    """

    _fields = tuple(PlanView.__annotations__)

    def __init__(self, id: str) -> None:
        self.id = id

    def wait(self, timeout: float | None = None) -> "Plan":
        """Wait for the planner or, once started, until it needs you or is over.

        Interrupting the wait leaves it running. `await plan` waits without blocking.
        """
        return self._change(plans.WaitForPlan(self.id, timeout))

    def edit(
        self,
        task: str | None = None,
        spec: str | None = None,
        *,
        title: str | None = None,
        needs: Iterable[str] | None = None,
        agent: str | None = None,
        tasks: Iterable[Mapping[str, Any]] | None = None,
    ) -> "Plan":
        """Change or add the task of this name, or replace all `tasks`. It waits for the planner."""
        names = None if needs is None else list(several(needs))
        given: Any = None if tasks is None else list(tasks)
        edit = plans.EditPlan(self.id, task, spec, title, names, agent, tasks=given)
        return self._planned()._change(edit)

    def remove(self, task: str) -> "Plan":
        """Remove a task. Those that needed it then need what it needed."""
        return self._planned()._change(plans.EditPlan(self.id, task, remove=True))

    def revise(self, text: str = "") -> "Plan":
        """Have the planner propose the tasks again. Running the cell again asks nothing."""
        key = step_key(self.id, "revise", text)
        return self._planned()._change(plans.RevisePlan(self.id, text, key))

    def start(self) -> "Plan":
        """Give the tasks to agents, once they are proposed. A second call does nothing."""
        return self._planned()._change(plans.StartPlan(self.id))

    def resume(self) -> "Plan":
        """Go on after `stop`."""
        return self._change(plans.StartPlan(self.id, resume=True))

    def answer(self, decision: Mapping[str, Any], text: str) -> "Plan":
        """Answer a question or a gate among `decisions`."""
        if decision["kind"] not in ("gate", "question"):
            raise OrcaError("refused", "That takes `integrate`, `skip` or `retry`, not an answer.")
        kind = GateResolve if decision["kind"] == "gate" else Reply
        return self._change(kind(decision["id"], text))

    def integrate(
        self, check: str | None = None, resolve: dict[str, Choice] | None = None, **options: Any
    ) -> "Plan":
        """Merge a run's results, or go on with `resolve`, `edit`, `accept` or `fix`."""
        return self._change(plans.MergePlan(self.id, check, resolve=resolve, **options))

    def conflicts(self) -> Any:
        """The conflicts that hold up the merging."""
        return self._ask(plans.ListPlanConflicts(self.id))

    def log(self) -> Any:
        """The output of the latest check."""
        return self._ask(plans.ReadPlanLog(self.id))

    def skip(self, task: str) -> "Plan":
        """Leave a task out of the merged result, with those that build on it."""
        return self._change(plans.SkipTask(self.id, task))

    def retry(self, task: str) -> "Plan":
        """Try a failed task again, or ask a declined gate again."""
        return self._change(plans.RetryTask(self.id, task))

    def diff(self, task: str | None = None) -> Any:
        """All that is merged so far, or one task's change. It renders in a cell."""
        return None if self._is_discarded() else self._ask(DiffWorktree(self._worktree(task)))

    def merge(self, **options: Any) -> Any:
        """Land the merged results on your branch. The options are `orca.worktrees.merge`'s."""
        if self._is_discarded():
            return None
        plan = self._record()
        if plan["state"] not in ("review", "done"):
            raise OrcaError("refused", f"{plan['name']} isn't ready to merge. {plan['summary']}")
        landing = self._ask(MergeWorktree(self._worktree(None), **options))
        live.refresh(self.id)
        return landing

    def undo(self) -> Any:
        """Take back what `merge` landed, even after `discard`."""
        landing = self._ask(UndoMerge(self._worktree(None)))
        live.refresh(self.id)
        return landing

    def stop(self) -> "Plan":
        """Stop its agents and its merging. All files stay."""
        return self._change(plans.StopPlan(self.id))

    def discard(self) -> "Plan":
        """Stop it, and move its worktrees to the trash."""
        return self._change(plans.DiscardPlan(self.id))

    def widget(self) -> Any:
        """The view as ipywidgets, which has buttons in front ends other than JupyterLab."""
        from jupyter_orca.client.run_controls import controls

        return controls(self.id)

    def _is_discarded(self) -> bool:
        """No error, since a notebook that ends by discarding its plan may be run again."""
        if discarded := (plan := self._record())["state"] == "discarded":
            say(f"{plan['name']} was discarded. {plan['summary']}")
        return bool(discarded)

    def _planned(self) -> "Plan":
        return self.wait() if self._record()["state"] == "planning" else self

    def _worktree(self, task: str | None) -> str:
        holder = self._record() if task is None else self[task]
        if not holder["worktree"]:
            raise OrcaError("not_found", f"{holder['name']} has no results to show yet.")
        return str(holder["worktree"])

    def _record(self) -> Any:
        return self._ask(plans.ShowPlan(self.id))

    def _ask(self, operation: Operation[Any]) -> Any:
        return as_object(operation.result_type(), run(operation))

    def _change(self, operation: Operation[Any]) -> "Plan":
        run(operation)
        live.refresh(self.id)
        return self

    def __getitem__(self, name: str) -> Any:
        tasks = self._record()["tasks"]
        if found := next((task for task in tasks if name in (task["id"], task["name"])), None):
            return found
        known = ", ".join(task["name"] for task in tasks[:20]) or "none"
        raise OrcaError("not_found", f"There is no task {name!r}. There are: {known}.")

    def __iter__(self) -> Any:
        return iter(self._record()["tasks"])

    def __await__(self) -> Generator[Any, None, "Plan"]:
        yield from awaited(plans.WaitForPlan(self.id)).__await__()
        live.refresh(self.id)
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plan) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return render(PlanView, self._record())

    def _ipython_display_(self) -> None:
        if in_kernel():
            live.show(self.id, "run")
        else:
            print(repr(self))


class InertPlan(Plan):
    """What a notebook gets when an agent or a check runs it, so that it still runs to its end."""

    def widget(self) -> None:
        return None

    def _record(self) -> Record:
        empty: dict[str, Any] = {name: [] for name in ("tasks", "decisions", "inbox", "notes")}
        return Record(
            dict.fromkeys(self._fields) | empty, state="done", summary=INERT, worktree=" "
        )

    def _ask(self, operation: Operation[Any]) -> Any:
        return []

    def _change(self, operation: Operation[Any]) -> Plan:
        return self

    def __getitem__(self, name: str) -> Any:
        return Record(id=name, name=name, status="draft", result="", files=[], worktree=" ")

    def __await__(self) -> Generator[Any, None, Plan]:
        yield from ()
        return self

    def __repr__(self) -> str:
        return INERT

    def _ipython_display_(self) -> None:
        print(INERT)


class ShownRun(Record):
    """A run's record, which a cell shows as the run's view."""

    def _ipython_display_(self) -> None:
        Plan(run(plans.ShowPlan(self["id"]))["id"])._ipython_display_()


def plan_from(operation: Operation[PlanView]) -> Plan:
    """A worker may well run the notebook that planned its task. That must plan nothing."""
    begins = isinstance(operation, plans.CreatePlan | plans.RunRecipe)
    if inside_lane() or (os.environ.get(AGENT_VARIABLE) and begins):
        # Not on stdout, where a check's last line holds its metrics.
        print(INERT, file=sys.stderr)
        return InertPlan("")
    if isinstance(operation, plans.CreatePlan | plans.RunRecipe):
        operation.origin = operation.origin or origin()
    plan = run(operation)
    for note in plan["notes"] if begins else ():
        say(note)
    live.refresh(plan["id"])
    return Plan(plan["id"])
