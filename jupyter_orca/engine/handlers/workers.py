"""The attempts at tasks."""

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import workers as ops
from jupyter_orca.api.results.runs import Dispatch, WorkerOutput
from jupyter_orca.api.wording import cut
from jupyter_orca.conversations.manager import PAGE_LIMIT
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.orchestration import manager, visible
from jupyter_orca.orchestration.graph import overlaps
from jupyter_orca.orchestration.inputs import Voucher, deadline_of, positive
from jupyter_orca.orchestration.preamble import preamble
from jupyter_orca.orchestration.views import dispatch_view
from jupyter_orca.store.runs import DispatchRecord
from jupyter_orca.terminals.folder import terminal_folder
from jupyter_orca.terminals.output import end_position
from jupyter_orca.terminals.reading import read_text
from jupyter_orca.worktrees.calls import Call

OUTPUT_WIDTH = 2000
AboutWorker = ops.WorkerStop | ops.WorkerAbandon | ops.WorkerRelease | ops.WorkerRetain


def _find(engine: Engine, id: str) -> DispatchRecord:
    return engine.store.dispatches[id.removeprefix("dispatch:")]


def _managed(engine: Engine, call: Call, op: AboutWorker | ops.WorkerRead) -> DispatchRecord:
    dispatch = _find(engine, op.dispatch)
    manager(engine, call, op.sender, op.run, dispatch.run)
    return dispatch


def _with_files(engine: Engine, run: str, dispatches: list[DispatchRecord]) -> list[Dispatch]:
    """With what the run's workers have changed so far."""
    store, changed = engine.store, engine.runs.workplaces.changed_so_far
    running = [d for d in store.dispatches.of(run) if d.state == "running"]
    unfinished = {dispatch.task: changed(dispatch) for dispatch in running}
    found, views = overlaps(store.tasks.of(run), unfinished), []
    for dispatch in dispatches:
        views.append(view := dispatch_view(store, dispatch))
        if dispatch.state == "running":
            view["files_modified"] = unfinished.get(dispatch.task, [])
        if dispatch.state in ("running", "succeeded"):
            view["overlaps"] = [each for each in found if dispatch.task in each["task_ids"]]
    return views


@handler
def start(engine: Engine, call: Call, op: ops.WorkerStart) -> Dispatch:
    member = manager(engine, call, op.sender, op.run, engine.store.tasks[op.task].run)[0]
    deadline, crew = deadline_of(op.timeout_ms), engine.runs.crew
    hired = crew.hire(member, Voucher.of("ctx", call, op), op)
    return dispatch_view(engine.store, crew.await_start(call, hired.id, deadline))


@handler
def dispatch_task(engine: Engine, call: Call, op: ops.DispatchTask) -> Dispatch:
    member = manager(engine, call, op.sender, op.run, engine.store.tasks[op.task].run)[0]
    voucher, request = Voucher.of("ctx", call, op), ops.WorkerStart(op.task, terminal=op.to)
    deadline, crew = deadline_of(op.timeout_ms), engine.runs.crew
    if op.dry_run:
        dispatch = engine.runs.hiring.as_asked(member, voucher, request)
    else:
        hired = crew.hire(member, voucher, request, by_mail=not op.inject)
        dispatch = crew.await_start(call, hired.id, deadline)
    view = dispatch_view(engine.store, dispatch)
    if op.dry_run or op.return_preamble:
        view["preamble"] = preamble(engine.store, dispatch)
    return view


@handler
def show_latest(engine: Engine, call: Call, op: ops.DispatchShow) -> Dispatch:
    task = engine.store.tasks[op.task]
    visible(engine, call, op.sender, task.run)
    if not task.attempts:
        raise OrcaError("not_found", f"No worker has been started on {task.id} yet.")
    dispatch = engine.store.dispatches[task.attempts[-1]]
    (view,) = _with_files(engine, task.run, [dispatch])
    view["preamble"] = preamble(engine.store, dispatch) if op.preamble else None
    return view


@handler
def show(engine: Engine, call: Call, op: ops.WorkerShow) -> Dispatch:
    dispatch = _find(engine, op.dispatch)
    return _with_files(engine, visible(engine, call, op.sender, dispatch.run).id, [dispatch])[0]


@handler
def list_workers(engine: Engine, call: Call, op: ops.WorkerList) -> list[Dispatch]:
    run = visible(engine, call, op.sender, op.run).id
    views = _with_files(engine, run, engine.store.dispatches.of(run))
    return [view for view in views if op.terminal_state in (None, view["terminal_state"])]


@handler
def read(engine: Engine, call: Call, op: ops.WorkerRead) -> WorkerOutput:
    dispatch, limit = _managed(engine, call, op), min(positive(op.limit, "limit"), PAGE_LIMIT)
    agent = engine.store.agents.get(dispatch.agent or "")
    if not dispatch.agent or (agent and agent.process == "unborn"):
        return WorkerOutput(dispatch_id=dispatch.id, source="terminal", text="", cursor=0)
    if op.source == "transcript" or (op.source == "auto" and (not agent or agent.transcript)):
        talk = engine.conversations.show(dispatch.agent, limit, None, 0)
        entries = talk["entries"]
        if entries or op.source == "transcript" or not agent:
            new = [entry for entry in entries if entry["position"] > (op.cursor or 0)]
            text = "\n\n".join(
                f"[{entry['tool'] or entry['kind']}] {entry['text']}"
                + (f"\n{cut(entry['output'], OUTPUT_WIDTH)}" if entry["output"] else "")
                for entry in new
            )
            cursor = new[-1]["position"] if new else op.cursor or 0
            return WorkerOutput(
                dispatch_id=dispatch.id, source="transcript", text=text, cursor=cursor
            )
    if not (agent and agent.terminal):
        raise OrcaError("not_found", f"{dispatch.id} has no terminal. Read its transcript.")
    folder = terminal_folder(engine.home, agent.terminal)
    # The cursor of a process that has since been restarted may lie past this one's end.
    since = op.cursor if op.cursor and 0 < op.cursor <= end_position(folder) else 0
    text, cursor, _ = read_text(folder, since, limit, screen=False)
    return WorkerOutput(dispatch_id=dispatch.id, source="terminal", text=text, cursor=cursor)


@handler
def stop(engine: Engine, call: Call, op: ops.WorkerStop) -> Dispatch:
    return dispatch_view(engine.store, engine.runs.crew.stop(_managed(engine, call, op).id))


@handler
def abandon(engine: Engine, call: Call, op: ops.WorkerAbandon) -> Dispatch:
    id = _managed(engine, call, op).id
    engine.runs.attempts.withdraw(id, "abandoned", "It was taken from its worker.")
    return dispatch_view(engine.store, engine.store.dispatches[id])


@handler
def release(engine: Engine, call: Call, op: ops.WorkerRelease) -> Dispatch:
    return dispatch_view(engine.store, engine.runs.crew.release(_managed(engine, call, op).id))


@handler
def retain(engine: Engine, call: Call, op: ops.WorkerRetain) -> Dispatch:
    if (dispatch := _managed(engine, call, op)).released:
        raise OrcaError("refused", f"{dispatch.id} has been released already.")
    return dispatch_view(engine.store, engine.store.dispatches.update(dispatch.id, retained=True))
