"""Merge each task's change onto the integration branch, and check it.

Only one merge is at hand at a time. If it conflicts or breaks the check, the others wait for the
user's decision while the workers go on.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.landings import Conflict
from jupyter_orca.git import linked
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.orchestration.attempts import open_attempt
from jupyter_orca.orchestration.plans.checking import Checking
from jupyter_orca.orchestration.plans.places import agent_in, is_at_work
from jupyter_orca.orchestration.plans.standing import Standing, is_stopped
from jupyter_orca.orchestration.runs import Runs
from jupyter_orca.races.scoring.bench import Cancelled
from jupyter_orca.store.plans import Merge, PlanRecord
from jupyter_orca.store.races import Verdict
from jupyter_orca.store.records import WorktreeRecord, new_id
from jupyter_orca.store.runs import TaskRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.loans import lend_installs
from jupyter_orca.worktrees.landing.choices import Resolved
from jupyter_orca.worktrees.landing.landings import Landings
from jupyter_orca.worktrees.landing.plan import Conflicts
from jupyter_orca.worktrees.manager import Worktrees

LEFT_OUT = "It was left out."

log = logging.getLogger(__name__)


def _cause(error: Exception) -> str:
    if not isinstance(error, Conflicts):
        return str(error)
    causes = [f"{clash.path}: {clash.cause}" for clash in error.clashes]
    return "\n".join(causes[:10] + [f"and {len(causes) - 10} more"] * (len(causes) > 10))


def _change(merge: Merge) -> tuple[Snapshot, Snapshot]:
    assert merge.base and merge.files
    return merge.earlier or merge.base, merge.files


class Integrator:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        landings: Landings,
        checking: Checking,
        environments: Environments,
        runs: Runs,
        locks: Locks,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._landings = landings
        self._checking = checking
        self._environments = environments
        self._runs = runs
        # Held for a decision or a merge, but not while the check runs.
        self._locks = locks

    def advance(self, id: str, caller: Callable[[PlanRecord], Call]) -> None:
        """One step. Each is recorded, and the record's change brings on the next."""
        with self._locks[id]:
            standing = Standing(self._store, plan := self._store.plans[id])
            if not (plan.integration and (worktree := self._free_worktree(plan))):
                return
            task, merge = standing.at_hand or (None, None)
            first_check = plan.integration.rules.check and plan.integration.passing is None
            if task and merge and (merge.fixing or merge.state != "checking"):
                self._take_up(caller, plan, task, merge)
                return
            if not (merge or first_check):
                ready = (t for t in standing.tasks.values() if t.status == "completed")
                waiting = (t for t in ready if t.id in standing.unsettled and standing.is_next(t))
                if following := next(waiting, None):
                    self._begin(plan, following)
                return

        def cancelled() -> bool:
            now = self._store.plans[id]
            assert now.integration
            return (
                is_stopped(self._store, now) or now.integration.merges.get(task or "") is not merge
            )

        try:
            verdict = self._checking.run(caller(plan), plan, worktree, cancelled)
        except Cancelled:
            return
        with self._locks[id]:
            if not cancelled():
                self._judge(id, task, verdict)

    def merge(self, call: Call, plan: PlanRecord, task: str, resolved: Resolved | None) -> None:
        """With `resolved`, answers that don't do are raised as well as recorded."""
        worktree, landing = self.worktree(plan), new_id("landing")
        merge = self.note(plan.id, task, state="merging", landing=landing, detail="")
        try:
            self._landings.land(
                landing,
                call,
                self._worktrees.checkout(worktree),
                worktree.branch,
                _change(merge),
                left_out=worktree.provisions.left_out,
                message=self._store.tasks[task].title,
                resolved=resolved,
            )
        except (OrcaError, OSError) as error:
            self.note(plan.id, task, state="conflict", landing=None, detail=_cause(error))
            if resolved:
                raise
            return
        self._landed(plan, task)

    def conflicts(self, plan: PlanRecord) -> list[Conflict]:
        with self._locks[plan.id]:
            _, merge = Standing(self._store, self._store.plans[plan.id]).at_hand or ("", None)
            if not (merge and merge.state == "conflict"):
                return []
            worktree = self.worktree(plan)
            checkout, left_out = self._worktrees.checkout(worktree), worktree.provisions.left_out
            return self._landings.conflicts(checkout, _change(merge), left_out)

    def take_back(self, call: Call, plan: PlanRecord, task: str, merge: Merge) -> None:
        """Reverse the merge at hand, so that its task can be left out."""
        if not (landing := self._store.landings.get(merge.landing or "")):
            return
        checkout, reversal = self._worktrees.checkout(self.worktree(plan)), new_id("landing")
        self.note(plan.id, task, state="undoing", reversal=reversal, fixing=False)
        try:
            message = f'Revert "{self._store.tasks[task].title}"\n'
            self._landings.reverse(reversal, call, landing, message, checkout)
        except (OrcaError, OSError):
            self.note(plan.id, task, state="checking", reversal=None)
            raise

    def leave_out(self, id: str, task: str) -> None:
        """With all that build on it. Those that haven't ended are held, so none is paid for."""
        with self._store.transaction():
            standing = Standing(self._store, self._store.plans[id])
            for each in standing.with_dependents([task]):
                if attempt := open_attempt(self._store, standing.tasks[each]):
                    self._runs.attempts.end(attempt.id, "stopped", LEFT_OUT, released=True)
                if standing.tasks[each].status not in ("completed", "failed"):
                    self._runs.tasks.hold(each, LEFT_OUT)
                self.note(id, each, state="left_out", fixing=False)
        self.settle(id, task, "left_out")
        self._borrow_installs(self._store.plans[id])

    def settle(self, id: str, task: str, state: str, **changes: Any) -> None:
        """What it would take to reverse the merge is no longer needed."""
        merge = self.note(id, task, state=state, fixing=False, **changes)
        for landing in filter(None, (merge.landing, merge.reversal)):
            self._landings.forget(landing)

    def note(self, id: str, task: str, **changes: Any) -> Merge:
        with self._store.transaction():
            integration = self._store.plans[id].integration
            assert integration
            old = integration.merges.get(task) or Merge(state="merging", since=0)
            merge = replace(old, since=time.time(), **changes)
            merges = integration.merges | {task: merge}
            passing = integration.passing
            if merge.state == "merged" and merge.verdict:
                passing = merge.verdict.passed
            integration = replace(integration, merges=merges, passing=passing)
            self._store.plans.update(id, integration=integration)
        return merge

    def worktree(self, plan: PlanRecord) -> WorktreeRecord:
        worktree = self._store.worktrees.get(plan.worktree or "")
        if not (worktree and worktree.state == "ready"):
            raise OrcaError(
                "refused",
                f"The worktree in which {plan.name} is merged is gone. Restore it from the trash.",
            )
        return worktree

    @contextmanager
    def lending(self, plan: PlanRecord) -> Iterator[None]:
        """An agent starts here. The user's files that it may commit must not get on the branch."""
        if (worktree := self.worktree(plan)).base_files:
            linked.leave_branch(self._worktrees.checkout(worktree))
        try:
            yield
        except BaseException:
            self.reclaim(plan)
            raise

    def reclaim(self, plan: PlanRecord) -> None:
        worktree = self.worktree(plan)
        checkout = self._worktrees.checkout(worktree)
        if worktree.base_files and worktree.branch and not checkout.branch():
            linked.return_to_branch(checkout, worktree.branch)

    def _free_worktree(self, plan: PlanRecord) -> WorktreeRecord | None:
        worktree = self._store.worktrees.get(plan.worktree or "")
        if is_stopped(self._store, plan) or not worktree or worktree.state != "ready":
            return None
        busy = worktree.provisions.setup == "running"
        return None if busy or is_at_work(agent_in(self._store, worktree.id)) else worktree

    def _begin(self, plan: PlanRecord, task: TaskRecord) -> None:
        assert plan.integration and task.work
        old = plan.integration.merges.get(task.id)
        landed = len((worktree := self.worktree(plan)).merges.done)
        self._store.plans.update(plan.id, integration=replace(plan.integration, landed=landed))
        self.note(
            plan.id,
            task.id,
            state="merging",
            base=task.work.base,
            files=task.work.files,
            earlier=old.files if old and old.base == task.work.base else None,
            landing=None,
            verdict=None,
            unchecked=self._checking.unchecked(plan, worktree, task.work),
        )

    def _borrow_installs(self, plan: PlanRecord) -> None:
        """Those of the tasks that are in, and of the one at hand."""
        standing = Standing(self._store, self._store.plans[plan.id])
        (at_hand, _), tasks = standing.at_hand or ("", None), standing.tasks.values()
        ids = (t.work.worktree for t in tasks if t.work and (t.id == at_hand or standing.is_in(t)))
        lenders = self._store.worktrees.select(dict.fromkeys(ids))
        try:
            commands = lend_installs(self._environments, lenders, self.worktree(plan))
        except (OrcaError, OSError) as error:
            log.warning("Could not give %s its workers' packages: %s", plan.name, error)
            return
        if (integration := standing.plan.integration) and commands != integration.installs:
            self._store.plans.update(plan.id, integration=replace(integration, installs=commands))

    def _take_up(
        self, caller: Callable[[PlanRecord], Call], plan: PlanRecord, task: str, merge: Merge
    ) -> None:
        """Carry out an intent, ours or that of an engine which was cut short."""
        if merge.fixing:
            self.reclaim(plan)
            self.note(plan.id, task, state="checking", fixing=False)
        elif merge.state == "merging" and self._landings.settled(merge.landing):
            self._landed(plan, task)
        elif merge.state == "merging":
            self.merge(caller(plan), plan, task, None)
        elif merge.state == "undoing" and self._landings.settled(merge.reversal):
            self.leave_out(plan.id, task)
        elif merge.state == "undoing":
            self.note(plan.id, task, state="checking", reversal=None)

    def _landed(self, plan: PlanRecord, task: str) -> None:
        self._borrow_installs(plan)
        if plan.integration and plan.integration.rules.check:
            self.note(plan.id, task, state="checking")
        else:
            self.settle(plan.id, task, "merged")

    def _judge(self, id: str, task: str | None, verdict: Verdict) -> None:
        """A check that failed before is no news, unless nothing is left that could mend it."""
        standing = Standing(self._store, plan := self._store.plans[id])
        assert plan.integration
        if task is None:
            integration = replace(plan.integration, passing=bool(verdict.passed))
            self._store.plans.update(id, integration=integration)
            return
        more = any(not standing.tasks[other].manual for other in standing.unsettled - {task})
        if verdict.passed or (more and not plan.integration.passing):
            self.settle(id, task, "merged", verdict=verdict)
        else:
            self.note(id, task, state="broken", verdict=verdict)
