"""Start a plan, and carry out the user's decisions about its run."""

import time
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents.own_settings import SETTINGS
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.api.errors import OrcaError, invalid
from jupyter_orca.api.operations.plans import MergePlan
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.orchestration.inputs import Voucher
from jupyter_orca.orchestration.plans.checking import Checking
from jupyter_orca.orchestration.plans.integrator import Integrator
from jupyter_orca.orchestration.plans.items import in_order
from jupyter_orca.orchestration.plans.places import Places
from jupyter_orca.orchestration.plans.standing import Standing
from jupyter_orca.orchestration.runs import Runs
from jupyter_orca.store.plans import Integration, PlanRecord
from jupyter_orca.store.races import Rules
from jupyter_orca.store.runs import RunRecord, Start, TaskRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.provisions.data import requested_modes

LOG_SHOWN = 6000
REPAIR = """\
The results of several tasks are being merged in this folder. Since the merge of "{task}", the \
check fails:
{check}

Find the cause and repair it, keeping what each task was meant to do. Don't weaken the check. \
Together the tasks are for this objective:
{objective}

The end of the check's output:
{log}"""


def _terms(rules: Rules) -> str:
    """What each worker is told after its spec."""
    lines = []
    if rules.check_command:
        lines.append(f"Once merged, your work is checked with: {rules.check_command}")
    if rules.check_command and rules.protected:
        lines.append(
            f"That check takes the user's version of {listed(rules.protected, 20)}. "
            "Put new tests in new files."
        )
    return "".join(f"\n\n{line}" for line in lines)


def find_task(standing: Standing, name: str) -> TaskRecord:
    tasks = standing.tasks.values()
    found = [task for task in tasks if name in (task.id, standing.name(task))]
    found = found or [task for task in tasks if task.title == name]
    if len(found) > 1:
        raise OrcaError("ambiguous", f"{name!r} could be {listed(task.id for task in found)}.")
    if not found:
        known = listed(map(standing.name, tasks), 20) or "none that have started"
        raise OrcaError("not_found", f"There is no task {name!r}. There are: {known}.")
    return found[0]


class Steering:
    def __init__(
        self, store: Store, runs: Runs, places: Places, checking: Checking, integrator: Integrator
    ) -> None:
        self._store = store
        self._runs = runs
        self._places = places
        self._checking = checking
        self._integrator = integrator

    def start(self, call: Call, plan: PlanRecord) -> None:
        """The run and its tasks appear at once, or not at all."""
        integration = self._integration(call, plan, None)
        worktree = self._store.worktrees[self._store.plans[plan.id].worktree or ""]
        source = Path(worktree.provisions.source or plan.repo)
        data = None if plan.data is None else requested_modes(plan.data, source, Path(plan.folder))
        run = RunRecord(
            **Voucher.new("run").stamp(),
            repo=plan.repo,
            objective=plan.objective,
            origin=integration.origin,
            start=Start(commit=worktree.base_commit, files=worktree.base_files),
            automatic=True,
            agents=plan.agents,
            trust=plan.trust,
            host=plan.host,
            data=data,
            allow_exact=list(filter(None, [integration.rules.check_command])),
        )
        if worktree.base_files:
            Checkout.at(plan.repo).pin(f"{run.id}/start", worktree.base_files.tree, [])
        told = _terms(integration.rules)
        ids: dict[str, str] = {}
        with self._store.transaction():
            self._runs.add(run)
            for item in in_order(plan.items):
                task = TaskRecord(
                    **Voucher.new("task").stamp(),
                    run=run.id,
                    title=item.title,
                    spec=item.spec + told if item.kind == "agent" else item.spec or item.title,
                    name=item.name,
                    deps=[ids[name] for name in item.needs],
                    manual=item.kind != "agent",
                    agent=item.agent,
                )
                ids[item.name] = self._runs.tasks.add(task).id
            self._store.plans.update(
                plan.id,
                state="started",
                since=time.time(),
                detail="",
                run=run.id,
                integration=integration,
                items=[replace(item, task=ids[item.name]) for item in plan.items],
            )

    def integrate(self, call: Call, plan: PlanRecord, op: MergePlan) -> None:
        if not plan.run:
            raise OrcaError("refused", f"{plan.name} has no results to merge. Start it first.")
        if op.protect is not None:
            plan = replace(plan, protect=op.protect)
        if op.check is not None:
            plan = replace(plan, check=op.check, check_from=None, check_at_root=True)
        if not plan.integration:
            self._checking.rules(plan)
            plan = self._store.plans.put(plan)
            integration = self._integration(call, plan, self._store.runs[plan.run or ""])
            self._store.plans.update(plan.id, integration=integration)
            return
        if plan != self._store.plans[plan.id]:
            integration = replace(plan.integration, rules=self._checking.rules(plan))
            plan = self._store.plans.put(replace(plan, integration=integration))
        self._go_on(call, plan, op)

    def skip(self, call: Call, plan: PlanRecord, name: str) -> None:
        standing = Standing(self._store, plan)
        task = find_task(standing, name)
        if not plan.integration:
            raise OrcaError("refused", f"Nothing of {plan.name} is being merged yet.")
        going = standing.with_dependents([task.id])
        for id, merge in standing.merges.items():
            if id in going and merge.state == "merged":
                title = standing.tasks[id].title
                raise OrcaError(
                    "refused", f"{title} is merged already. Drop its changes in the review."
                )
        if standing.at_hand and standing.at_hand[0] in going:
            self._places.stop_agent(plan.worktree)
            self._integrator.reclaim(plan)
            self._integrator.take_back(call, plan, *standing.at_hand)
        self._integrator.leave_out(plan.id, task.id)

    def retry(self, call: Call, plan: PlanRecord, name: str) -> None:
        standing = Standing(self._store, plan)
        task = find_task(standing, name)
        refused = [gate for gate in standing.gates(task) if gate.approved is False]
        if task.id in standing.merges or not (refused or task.status == "failed" or task.held):
            if len(task.attempts) > 1:  # as when the cell that retried it is run again
                return
            status = standing.status(task).replace("_", " ")
            raise OrcaError("refused", f"{task.title} has not failed: its status is {status}.")
        if refused:
            call.refuse_agents("ask a declined gate again")
        with self._store.transaction():
            for gate in refused:
                self._store.gates.update(
                    gate.id,
                    resolution=None,
                    approved=None,
                    resolved_at=None,
                    created_at=time.time(),
                )
            self._store.tasks.update(task.id, crashes=0)
            self._runs.tasks.reopen(task.id)
            for id in standing.with_dependents([task.id]):
                if standing.kind(standing.tasks[id]) == "report":
                    self._runs.tasks.reopen(id)

    def _integration(self, call: Call, plan: PlanRecord, run: RunRecord | None) -> Integration:
        rules = self._checking.rules(plan)
        worktree = self._places.make(call, plan, "worktree", plan.name, run)
        self._checking.keep_data(plan, worktree)
        return Integration(rules=rules, origin=self._runs.origins.of(call, plan.id))

    def _go_on(self, call: Call, plan: PlanRecord, op: MergePlan) -> None:
        """With nothing in the way it does nothing, as when a notebook is run again."""
        task, merge = Standing(self._store, plan).at_hand or ("", None)
        if op.accept and op.fix:
            raise invalid("Give `accept` or `fix`, not both.")
        if not merge or merge.state not in ("conflict", "broken"):
            return
        title = self._store.tasks[task].title
        if merge.state == "conflict":
            if op.accept or op.fix:
                raise OrcaError("refused", f"{title} has conflicts. Settle them with `resolve`.")
            self._integrator.merge(call, plan, task, op)
        elif op.resolve or op.edit:
            raise OrcaError("refused", f"{title} has no conflicts: it fails the check.")
        elif op.accept:
            self._places.stop_agent(plan.worktree)
            self._integrator.reclaim(plan)
            self._integrator.settle(plan.id, task, "merged")
        elif not op.fix:
            self._integrator.note(plan.id, task, state="checking")
        elif not merge.fixing:
            self._repair(call, plan, title)
            self._integrator.note(plan.id, task, fixing=True)

    def _repair(self, call: Call, plan: PlanRecord, title: str) -> None:
        assert plan.integration
        check = plan.integration.rules.check_command or ""
        launch = replace(self._places.launch(call, plan, None), allow_exact=[check])
        standing = Standing(self._store, plan)
        works = (
            standing.tasks[id].work for id, m in standing.merges.items() if m.state != "left_out"
        )
        settings = {path for work in works if work for path in filter(SETTINGS.match, work.paths)}
        if settings and launch.preset and launch.trust != "full":
            raise OrcaError(
                "refused",
                f"Tasks changed {listed(sorted(settings))}, which can make an agent run commands "
                "outside its sandbox. Read that first, and then run an agent in the worktree "
                f"{self._integrator.worktree(plan).name} yourself.",
            )
        log = "".join(
            c for c in self._checking.log(plan)[-LOG_SHOWN:] if c.isprintable() or c == "\n"
        )
        text = REPAIR.format(task=title, check=check, objective=plan.objective, log=log)
        worktree = self._integrator.worktree(plan)
        self._places.stop_agent(worktree.id)
        prompt = checked_prompt(text, launch)
        with self._integrator.lending(plan):
            task = f"Repair the check after {title}"
            self._places.run_agent(call, worktree, launch, prompt, task)
