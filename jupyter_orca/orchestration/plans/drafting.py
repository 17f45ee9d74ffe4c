"""Make a plan from an objective or a recipe, and change it before it starts."""

import time
from typing import Any

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError, invalid
from jupyter_orca.api.operations.plans import CreatePlan, EditPlan, RevisePlan, RunRecipe
from jupyter_orca.orchestration.plans.briefs import name_for
from jupyter_orca.orchestration.plans.checking import Checking
from jupyter_orca.orchestration.plans.cookbook import Cookbook, filled
from jupyter_orca.orchestration.plans.items import SPEC_LIMIT, edited
from jupyter_orca.orchestration.plans.places import Places
from jupyter_orca.orchestration.plans.planner import Planner
from jupyter_orca.races.launch.arguments import digest
from jupyter_orca.store.plans import PlanRecord
from jupyter_orca.store.records import new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.names import checked_name, unique


def _arguments(op: CreatePlan | RunRecipe) -> str:
    return digest(
        {k: v for k, v in vars(op).items() if k not in ("origin", "name", "repo", "start")}
    )


def repeat_note(plan: PlanRecord, op: CreatePlan | RunRecipe) -> str:
    stale = " It keeps the arguments that it was made with." * (plan.arguments != _arguments(op))
    then = ", with its recipe as it was then" * isinstance(op, RunRecipe)
    return f"This is the plan {plan.name!r} again{then}.{stale} A new `name` makes another."


class Drafting:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        places: Places,
        planner: Planner,
        checking: Checking,
        locks: Locks,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._places = places
        self._planner = planner
        self._checking = checking
        self._locks = locks
        self.cookbook = Cookbook(worktrees.home)

    def create(self, call: Call, op: CreatePlan) -> PlanRecord:
        plan = self._new(call, op, op.objective, state="planning", planner=op.planner)
        with self._locks[plan.key or plan.id]:
            known = self.same_as(plan)
            # One whose planner never ran has cost nothing, and is tried again.
            if known and not (known.state == "failed" and not self._places.has_agent(known)):
                return known
            self.vet(call, plan)
            with self._locks[(known or plan).id]:
                plan = known or self.keep(plan)
                try:
                    self._planner.ask(call, plan, "")
                except (OrcaError, OSError) as error:
                    self._planner.give_up(self._store.plans[plan.id], str(error))
                    raise
        return self._store.plans[plan.id]

    def from_recipe(self, call: Call, op: RunRecipe) -> PlanRecord:
        """Neither vetted nor stored yet."""
        repo = self._worktrees.repository(call, op.repo)
        found = self.cookbook.find(op.recipe, repo.path, call.cwd)
        recipe = found.read()
        objective, items = filled(recipe, op.inputs)
        plan = self._new(call, op, objective or found.name, state="draft", items=items)
        plan = replace(plan, agents=plan.agents or recipe.agents)
        if op.check is not None or not recipe.check:
            return plan
        unapproved = found.name if found.source == "repository" else None
        return replace(plan, check=recipe.check, check_from=unapproved, check_at_root=True)

    def same_as(self, plan: PlanRecord) -> PlanRecord | None:
        """The plan that this very call has made before."""
        known = self._store.plans.all() if plan.key else ()
        return next((p for p in known if (p.key, p.repo) == (plan.key, plan.repo)), None)

    def vet(self, call: Call, plan: PlanRecord) -> None:
        """Before anything is paid for."""
        self._checking.rules(plan)
        for name in sorted({*plan.agents, *(item.agent for item in plan.items if item.agent)}):
            self._places.launch(call, plan, name)
        if plan.state == "planning":
            self._places.launch(call, plan, plan.planner)

    def keep(self, plan: PlanRecord) -> PlanRecord:
        with self._store.transaction():
            taken = {other.name for other in self._store.plans.all() if other.repo == plan.repo}
            return self._store.plans.put(replace(plan, name=unique(plan.name, taken.__contains__)))

    def edit(self, call: Call, plan: PlanRecord, op: EditPlan) -> None:
        key = digest({name: value for name, value in vars(op).items() if name != "plan"})
        # A notebook that is run again makes its edits again, long after the start.
        if key in plan.applied and plan.state in ("started", "discarded"):
            return
        self._require_unstarted(plan)
        try:
            items = edited(plan.items, op, call.cwd)
        except OrcaError:
            # Its later edits may have removed a task that this one names.
            if (
                key in plan.applied
                and op.task
                and not set(op.needs or []) <= {i.name for i in plan.items}
            ):
                return
            raise
        applied = list(dict.fromkeys([*plan.applied, key]))
        self._store.plans.update(plan.id, state="draft", items=items, applied=applied, detail="")

    def revise(self, call: Call, plan: PlanRecord, op: RevisePlan) -> None:
        if op.key in plan.applied:
            return
        self._require_unstarted(plan)
        if any(item.kind != "agent" for item in plan.items):
            raise OrcaError("refused", "A planner can't keep a recipe's gates. Edit its tasks.")
        try:
            self._planner.ask(call, plan, op.text)
        except (OrcaError, OSError) as error:
            self._planner.give_up(self._store.plans[plan.id], str(error))
            raise
        self._store.plans.update(plan.id, applied=plan.applied + ([op.key] if op.key else []))

    def _require_unstarted(self, plan: PlanRecord) -> None:
        causes = {
            "planning": "is still being planned. Wait for it, or stop it",
            "started": "has started. Change its tasks with `orchestration task-update`",
            "discarded": "was discarded. Make another under a new `name`",
        }
        if plan.state in causes:
            raise OrcaError("refused", f"{plan.name} {causes[plan.state]}.")

    def _new(
        self, call: Call, op: CreatePlan | RunRecipe, objective: str, **fields: Any
    ) -> PlanRecord:
        if not objective.strip() or len(objective) > SPEC_LIMIT or "\0" in objective:
            raise invalid(f"An objective is a text of 1 to {SPEC_LIMIT:,} characters.")
        repo = self._worktrees.repository(call, op.repo)
        repo.head()  # raises without a commit to start from
        name = None if op.name is None else checked_name(op.name, "A plan")
        arguments = _arguments(op)
        return PlanRecord(
            id=new_id("plan"),
            name=name or name_for(objective),
            repo=str(repo.path),
            folder=str(call.real_path(op.repo)),
            objective=objective.strip(),
            created_at=time.time(),
            since=time.time(),
            # Without an origin, as from the command line, each call makes a new one.
            key=op.origin and digest(name or [op.origin, arguments]),
            arguments=arguments,
            agents=list(dict.fromkeys(op.agents)),
            trust=op.trust,
            data=op.data,
            host=self._worktrees.sites.admit_for_later(call, op.host),
            check=op.check,
            protect=op.protect,
            owner=call.agent,
            **fields,
        )
