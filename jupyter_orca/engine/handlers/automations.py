"""Automations."""

from jupyter_orca.api.operations import automations as ops
from jupyter_orca.api.results.automations import Automation, AutomationRun
from jupyter_orca.api.results.common import Text
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.races import refuse_lanes
from jupyter_orca.engine.repeats import once
from jupyter_orca.store.automations import FiringRecord
from jupyter_orca.worktrees.calls import Call

FRUITLESS = ("failed", "dispatch_failed", "skipped_unavailable")
NEEDS_ENGINE = (
    "It runs while JupyterLab or another engine does. To have it run after a logout or a "
    "restart, keep `jupyter-orca serve` running as a service."
)


def _require_user(call: Call, verb: str) -> None:
    call.refuse_agents(f"{verb} an automation")
    refuse_lanes(call)


@handler
def create(engine: Engine, call: Call, op: ops.CreateAutomation) -> Automation:
    _require_user(call, "create")
    view = engine.automations.view(engine.automations.create(call, op))
    view["notes"] = [NEEDS_ENGINE] if view["enabled"] else []
    return view


@handler
def edit(engine: Engine, call: Call, op: ops.EditAutomation) -> Automation:
    _require_user(call, "change")
    return engine.automations.view(engine.automations.edit(call, op))


@handler
def list_automations(engine: Engine, call: Call, op: ops.ListAutomations) -> list[Automation]:
    scope = None if op.everywhere else engine.worktrees.scope(call, op.repo)
    return list(map(engine.automations.view, engine.automations.within(scope)))


@handler
def show(engine: Engine, call: Call, op: ops.ShowAutomation) -> Automation:
    return engine.automations.view(engine.automations.find(call, op.id))


@handler
def remove(engine: Engine, call: Call, op: ops.RemoveAutomation) -> Text:
    _require_user(call, "remove")
    engine.automations.remove(record := engine.automations.find(call, op.id))
    return Text(text=f"Removed {record.name}. The worktrees of its runs stay.")


@handler
def run(engine: Engine, call: Call, op: ops.RunAutomation) -> AutomationRun:
    _require_user(call, "run")
    record = engine.automations.find(call, op.id)

    def stands(firing: FiringRecord) -> bool:
        return firing.automation == record.id and firing.status not in FRUITLESS

    def start() -> FiringRecord:
        firing = engine.automations.run(record)
        call.progress(f"Starting {record.name}")
        return firing

    firing = once(call, op.key, engine.store.firings, stands, start)
    return engine.automations.run_view(engine.automations.await_start(call, firing.id))


@handler
def wait(engine: Engine, call: Call, op: ops.WaitForAutomation) -> AutomationRun:
    return engine.automations.wait(call, op.id, op.timeout)


@handler
def runs(engine: Engine, call: Call, op: ops.ListAutomationRuns) -> list[AutomationRun]:
    automations = engine.automations
    scope = engine.worktrees.scope(call, None)
    records = [automations.find(call, op.id)] if op.id else automations.within(scope)
    ids = {record.id for record in records}
    firings = reversed(engine.store.firings.all())
    return [automations.run_view(firing) for firing in firings if firing.automation in ids]
