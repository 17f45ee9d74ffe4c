"""Runs, their tasks and gates."""

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import LANE_VARIABLE
from jupyter_orca.api.operations import orchestration as ops
from jupyter_orca.api.results.runs import Gate, Run, RunSummary, Task
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.orchestration import inputs
from jupyter_orca.orchestration.inputs import LINE_LIMIT, SPEC_LIMIT, Voucher, bounded, filled
from jupyter_orca.orchestration.members import Member
from jupyter_orca.orchestration.origins import require_plain
from jupyter_orca.orchestration.tasks import title_of
from jupyter_orca.orchestration.views import (
    gate_view,
    is_for_user,
    run_view,
    summary_view,
    task_view,
)
from jupyter_orca.store.runs import GateRecord, RunRecord, TaskRecord
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.names import checked_name


def manager(
    engine: Engine, call: Call, sender: str | None, run: str | None, of: str | None = None
) -> tuple[Member, RunRecord]:
    """The caller and its run, if it may manage that. `of` is the run of what the call names."""
    if LANE_VARIABLE in call.env:
        raise OrcaError("inside_lane", "This runs inside a race's lane, which can manage no run.")
    members = engine.runs.members
    member = members.caller(call, sender)
    found = members.run_around(member, of, run) if of else members.run(member, run)
    return member, members.managed(member, found)


def _decider(call: Call) -> str | None:
    return call.agent or ("outsider" if call.outsider else None)


def visible(engine: Engine, call: Call, sender: str | None, run: str | None) -> RunRecord:
    members = engine.runs.members
    return members.run(members.caller(call, sender), run)


@handler
def run_create(engine: Engine, call: Call, op: ops.RunCreate) -> Run:
    if LANE_VARIABLE in call.env:
        raise OrcaError("inside_lane", "This runs inside a race's lane, which can begin no run.")
    member = engine.runs.members.caller(call, op.sender)
    return run_view(engine.store, engine.runs.create(member, Voucher.of("run", call, op), op))


@handler
def run_use(engine: Engine, call: Call, op: ops.RunUse) -> Run:
    member = engine.runs.members.caller(call, op.sender)
    run = engine.store.runs[op.id.removeprefix("run:")]
    return run_view(engine.store, engine.runs.use(member, run, op.coordinator))


@handler
def run_show(engine: Engine, call: Call, op: ops.RunShow) -> Run:
    return run_view(engine.store, visible(engine, call, op.sender, op.id))


@handler
def run_current(engine: Engine, call: Call, op: ops.RunCurrent) -> Run:
    return run_view(engine.store, visible(engine, call, op.sender, None))


@handler
def run_list(engine: Engine, call: Call, op: ops.RunList) -> list[RunSummary]:
    store, members = engine.store, engine.runs.members
    member, repo = members.caller(call), engine.worktrees.scope(call, op.repo)
    before = store.runs[op.cursor].created_at if op.cursor else float("inf")
    runs = [
        run
        for run in reversed(store.runs.all())
        if repo in (None, run.repo) and run.created_at < before and members.may_see(member, run)
    ]
    return [summary_view(store, run) for run in runs[: inputs.positive(op.limit, "limit")]]


@handler
def run_wait(engine: Engine, call: Call, op: ops.RunWait) -> Run:
    store, run = engine.store, visible(engine, call, None, op.id)

    def at_rest() -> bool:
        mine = [q for q in engine.runs.mail.open_questions() if q.run == run.id]
        if any(is_for_user(store, q) if not call.agent else q.to == f"run:{run.id}" for q in mine):
            return True
        going = ("dispatched", "ready") if run.automatic else ("dispatched",)
        return not any(task.status in going for task in store.tasks.of(run.id))

    call.wait(store.wait_for, at_rest, call.deadline(op.timeout), "The run still has workers.")
    return run_view(store, store.runs[run.id])


@handler
def run_stop(engine: Engine, call: Call, op: ops.RunStop) -> Run:
    run = engine.runs.pause(manager(engine, call, None, op.id)[1].id, by_user=not _decider(call))
    for dispatch in engine.store.dispatches.of(run.id):
        if dispatch.released:
            engine.runs.crew.dismiss(dispatch.id)
    return run_view(engine.store, run)


@handler
def run_resume(engine: Engine, call: Call, op: ops.RunResume) -> Run:
    run = manager(engine, call, None, op.id)[1]
    if run.paused_by_user:
        call.refuse_agents("resume a run that the user has stopped")
    if not (call.agent or run.origin.agent):
        engine.store.runs.update(run.id, origin=engine.runs.origins.of(call))
    return run_view(engine.store, engine.runs.resume(run.id))


@handler
def reset(engine: Engine, call: Call, op: ops.RunReset) -> Run:
    call.refuse_agents("reset a run")
    if op.all + op.tasks + op.messages != 1:
        raise OrcaError("invalid_argument", "Give one of `all`, `tasks` and `messages`.")
    run = manager(engine, call, None, op.run)[1]
    engine.runs.reset(run, tasks=not op.messages, messages=not op.tasks, itself=op.all)
    return run_view(engine.store, run)


@handler
def task_create(engine: Engine, call: Call, op: ops.TaskCreate) -> Task:
    store, voucher = engine.store, Voucher.of("task", call, op)
    spec, deps = filled(op.spec, "spec", SPEC_LIMIT), inputs.items(op.deps, "deps")
    related = store.tasks.select([*deps, op.parent or ""])
    run = manager(engine, call, op.sender, op.run, related[0].run if related else None)[1]
    if call.agent:
        require_plain(op.model)
    if op.agent:
        engine.runs.origins.launch(
            run.origin, run, op.agent, model=op.model, effort=op.effort, host=run.host
        )
    task = TaskRecord(
        **voucher.stamp(),
        run=run.id,
        title=title_of(op.task_title or "") or title_of(spec) or "Task",
        spec=spec,
        name=op.display_name and checked_name(op.display_name, "A task's worktree"),
        deps=deps,
        parent=op.parent,
        agent=op.agent,
        model=op.model and bounded(op.model, "model", LINE_LIMIT),
        effort=op.effort and bounded(op.effort, "effort", LINE_LIMIT),
    )
    with store.transaction():
        return task_view(store, voucher.redeemed(store.tasks) or engine.runs.tasks.add(task))


@handler
def task_list(engine: Engine, call: Call, op: ops.TaskList) -> list[Task]:
    store, status = engine.store, "ready" if op.ready else op.status
    tasks = store.tasks.of(visible(engine, call, op.sender, op.run).id)
    return [
        task_view(store, task, brief=op.brief) for task in tasks if status in (None, task.status)
    ]


@handler
def task_show(engine: Engine, call: Call, op: ops.TaskShow) -> Task:
    task = engine.store.tasks[op.id]
    visible(engine, call, None, task.run)
    return task_view(engine.store, task)


@handler
def task_update(engine: Engine, call: Call, op: ops.TaskUpdate) -> Task:
    member = manager(engine, call, op.sender, op.run, engine.store.tasks[op.id].run)[0]
    return task_view(engine.store, engine.runs.update_task(member, op))


@handler
def gate_create(engine: Engine, call: Call, op: ops.GateCreate) -> Gate:
    store, voucher = engine.store, Voucher.of("gate", call, op)
    member, run = manager(engine, call, op.sender, op.run, store.tasks[op.task].run)
    gate = GateRecord(
        **voucher.stamp(),
        run=run.id,
        task=op.task,
        question=filled(op.question, "question", SPEC_LIMIT),
        options=inputs.options_of(op.options),
        decider=None if op.for_user else member.agent or _decider(call),
    )
    with store.transaction():
        return gate_view(voucher.redeemed(store.gates) or engine.runs.gates.add(gate))


@handler
def gate_resolve(engine: Engine, call: Call, op: ops.GateResolve) -> Gate:
    manager(engine, call, op.sender, op.run, engine.store.gates[op.id].run)
    answer = filled(op.resolution, "resolution", SPEC_LIMIT)
    return gate_view(engine.runs.gates.resolve(op.id, answer, op.approve, _decider(call)))


@handler
def gate_list(engine: Engine, call: Call, op: ops.GateList) -> list[Gate]:
    store = engine.store
    run = visible(engine, call, op.sender, store.tasks[op.task].run if op.task else op.run)
    gates = map(gate_view, store.gates.of(run.id))
    return [
        g for g in gates if op.task in (None, g["task_id"]) and op.status in (None, g["status"])
    ]
