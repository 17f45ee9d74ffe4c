"""Plans and recipes."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import plans as ops
from jupyter_orca.api.results.common import Text
from jupyter_orca.api.results.landings import Conflict
from jupyter_orca.api.results.plans import Plan, PlanBrief, Recipe, RunBoard
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.races import refuse_lanes
from jupyter_orca.orchestration.plans.briefs import briefs
from jupyter_orca.orchestration.plans.drafting import repeat_note
from jupyter_orca.orchestration.plans.views import plan_view
from jupyter_orca.store.plans import PlanRecord
from jupyter_orca.widgets.run import run_board
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.overview.activity import has_changes


def _made(
    engine: Engine, call: Call, op: ops.CreatePlan | ops.RunRecipe, make: Callable[[], PlanRecord]
) -> Plan:
    refuse_lanes(call)
    known = {plan.id for plan in engine.store.plans.all()}
    view = plan_view(engine.store, (plan := make()).id)
    if plan.id in known:
        view["notes"] = [repeat_note(plan, op), *view["notes"]]
    return view


@handler
def create(engine: Engine, call: Call, op: ops.CreatePlan) -> Plan:
    return _made(engine, call, op, lambda: engine.plans.drafting.create(call, op))


@handler
def list_plans(engine: Engine, call: Call, op: ops.ListPlans) -> list[PlanBrief]:
    ids = {plan.id for plan in engine.plans.of(call, op.repo)}
    with engine.store.changed:
        return briefs(engine.store, ids)[::-1]


@handler
def show(engine: Engine, call: Call, op: ops.ShowPlan) -> Plan:
    return plan_view(engine.store, engine.plans.find(call, op.plan).id)


@handler
def wait(engine: Engine, call: Call, op: ops.WaitForPlan) -> Plan:
    engine.plans.wait(call, plan := engine.plans.find(call, op.plan), op.timeout)
    return plan_view(engine.store, plan.id)


@handler
def edit(engine: Engine, call: Call, op: ops.EditPlan) -> Plan:
    with engine.plans.deciding(call, op.plan) as plan:
        engine.plans.drafting.edit(call, plan, op)
    return plan_view(engine.store, plan.id)


@handler
def revise(engine: Engine, call: Call, op: ops.RevisePlan) -> Plan:
    with engine.plans.deciding(call, op.plan) as plan:
        engine.plans.drafting.revise(call, plan, op)
    return plan_view(engine.store, plan.id)


@handler
def start(engine: Engine, call: Call, op: ops.StartPlan) -> Plan:
    with engine.plans.deciding(call, op.plan) as plan:
        engine.plans.begin(call, plan, resume=op.resume)
    return plan_view(engine.store, plan.id)


@handler
def integrate(engine: Engine, call: Call, op: ops.MergePlan) -> Plan:
    with engine.plans.deciding(call, op.plan) as plan:
        engine.plans.steering.integrate(call, plan, op)
    return plan_view(engine.store, plan.id)


@handler
def skip(engine: Engine, call: Call, op: ops.SkipTask) -> Plan:
    with engine.plans.deciding(call, op.plan) as plan:
        engine.plans.steering.skip(call, plan, op.task)
    return plan_view(engine.store, plan.id)


@handler
def retry(engine: Engine, call: Call, op: ops.RetryTask) -> Plan:
    with engine.plans.deciding(call, op.plan) as plan:
        engine.plans.steering.retry(call, plan, op.task)
    return plan_view(engine.store, plan.id)


@handler
def conflicts(engine: Engine, call: Call, op: ops.ListPlanConflicts) -> list[Conflict]:
    return engine.plans.integrator.conflicts(engine.plans.find(call, op.plan))


@handler
def log(engine: Engine, call: Call, op: ops.ReadPlanLog) -> Text:
    return Text(text=engine.plans.checking.log(engine.plans.find(call, op.plan)))


@handler
def stop(engine: Engine, call: Call, op: ops.StopPlan) -> Plan:
    with engine.plans.deciding(call, op.plan) as plan:
        engine.plans.stop(plan)
    return plan_view(engine.store, plan.id)


@handler
def discard(engine: Engine, call: Call, op: ops.DiscardPlan) -> Plan:
    with engine.plans.deciding(call, op.plan) as plan:
        engine.events.save(engine.home / "worktrees")
        engine.plans.discard(call, plan)
    return plan_view(engine.store, plan.id)


@handler
def board(engine: Engine, call: Call, op: ops.DrawRun) -> RunBoard:
    store, plan, unfinished = engine.store, engine.plans.find(call, op.plan), {}
    for each in store.dispatches.all():
        worktree = store.worktrees.get(each.worktree or "")
        if (each.run, each.state) == (plan.run, "running") and worktree and has_changes(worktree):
            with suppress(OrcaError, OSError):  # it may be going to the trash just now
                unfinished[each.task] = engine.runs.workplaces.changed_so_far(each)
    return run_board(plan_view(store, plan.id, unfinished), op.columns)


@handler
def list_recipes(engine: Engine, call: Call, op: ops.ListRecipes) -> list[Recipe]:
    scope = engine.worktrees.scope(call, op.repo)
    return engine.plans.drafting.cookbook.listing(Path(scope) if scope else None)


@handler
def run_recipe(engine: Engine, call: Call, op: ops.RunRecipe) -> Plan:
    return _made(engine, call, op, lambda: engine.plans.run_recipe(call, op))
