"""Runs as clients see them."""

from collections import Counter

from jupyter_orca.agents.status import agent_view
from jupyter_orca.api.results import runs as results
from jupyter_orca.api.wording import cut
from jupyter_orca.orchestration.graph import overlaps
from jupyter_orca.orchestration.members import run_address, user_address, worker_address
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.runs import (
    OPEN,
    DispatchRecord,
    GateRecord,
    MessageRecord,
    RunRecord,
    TaskRecord,
)
from jupyter_orca.store.tables import Store

BRIEF_TEXT, BRIEF_PATHS = 160, 50
STATUSES: dict[results.WorkerState, results.DispatchStatus] = {
    "queued": "pending",
    "starting": "pending",
    "running": "dispatched",
    "succeeded": "completed",
}


def _state(store: Store, dispatch: DispatchRecord) -> results.WorkerState:
    agent = store.agents.get(dispatch.agent or "")
    return "queued" if dispatch.state == "running" and agent and agent.queued else dispatch.state


def task_view(store: Store, task: TaskRecord, *, brief: bool = False) -> results.Task:
    last = store.dispatches.get(task.attempts[-1]) if task.attempts else None
    paths = task.work.paths if task.work else []
    return results.Task(
        id=task.id,
        run_id=task.run,
        title=task.title,
        spec=cut(task.spec, BRIEF_TEXT) if brief else task.spec,
        status=task.status,
        detail=task.detail,
        deps=task.deps,
        parent=task.parent,
        agent=last.launch.name if last else task.agent,
        attempts=len(task.attempts),
        dispatch_id=last.id if last else None,
        worker_state=_state(store, last) if last else None,
        agent_id=last.agent if last else None,
        worktree=last.worktree if last else None,
        result=cut(task.result, BRIEF_TEXT) if brief else task.result,
        files_modified=paths[:BRIEF_PATHS] if brief else paths,
        created_at=task.created_at,
        ended_at=task.ended_at,
    )


def _terminal_state(dispatch: DispatchRecord, agent: AgentRecord | None) -> results.TerminalState:
    if dispatch.state in OPEN:
        return "active"
    if dispatch.released or not agent or agent.process == "exited":
        return "released"
    return "retained" if dispatch.retained else "reclaimable"


def dispatch_view(store: Store, dispatch: DispatchRecord) -> results.Dispatch:
    agent, state = store.agents.get(dispatch.agent or ""), _state(store, dispatch)
    shown, worktree = agent and agent_view(agent), store.worktrees.get(dispatch.worktree or "")
    attempts = store.tasks[dispatch.task].attempts
    return results.Dispatch(
        id=dispatch.id,
        run_id=dispatch.run,
        task_id=dispatch.task,
        handle=worker_address(dispatch).handle,
        attempt=attempts.index(dispatch.id) + 1 if dispatch.id in attempts else len(attempts) + 1,
        retry_of=dispatch.retry_of,
        status="circuit_broken" if dispatch.circuit_broken else STATUSES.get(state, "failed"),
        state=state,
        detail=shown["detail"] if shown and dispatch.state in OPEN else dispatch.detail,
        agent=dispatch.launch.name,
        model=dispatch.launch.model,
        effort=dispatch.launch.effort,
        agent_id=dispatch.agent,
        agent_status=shown["status"] if shown else None,
        terminal=agent.terminal if agent else None,
        terminal_state=_terminal_state(dispatch, agent),
        worktree=worktree.id if worktree else None,
        path=worktree.path if worktree else None,
        branch=worktree.branch if worktree else None,
        files_modified=dispatch.work.paths if dispatch.work else [],
        conflicts=dispatch.conflicts,
        overlaps=[],
        preamble=None,
        created_at=dispatch.created_at,
        started_at=dispatch.started_at,
        ended_at=dispatch.ended_at,
        heard_at=dispatch.heard_at,
    )


def is_for_user(store: Store, message: MessageRecord) -> bool:
    """Also what is for a coordinator that is no longer there."""
    coordinator = store.agents.get(store.runs[message.run].coordinator or "")
    absent = not coordinator or coordinator.process == "exited"
    to_run = message.box == run_address(message.run).box
    return message.box == user_address(message.run).box or (to_run and absent)


def message_view(store: Store, message: MessageRecord, *, brief: bool = False) -> results.Message:
    reply = store.messages.get(message.reply or "")
    return results.Message(
        id=message.id,
        run_id=message.run,
        type=message.type,
        sender=message.sender,
        to=message.to,
        subject=message.subject,
        body=cut(message.body, 4 * BRIEF_TEXT) if brief else message.body,
        priority=message.priority,
        thread_id=message.thread or message.id,
        payload=message.payload,
        task_id=message.task,
        dispatch_id=message.dispatch,
        outcome=message.outcome,
        files_modified=message.files_modified[: BRIEF_PATHS if brief else None],
        files_claimed=message.files_claimed[: BRIEF_PATHS if brief else None],
        overlaps=message.overlaps[: BRIEF_PATHS if brief else None],
        report_path=message.report_path,
        phase=message.phase,
        options=message.options,
        question_status=message.question,
        answer=reply.body if reply else None,
        for_user=is_for_user(store, message),
        acknowledged=message.acknowledged,
        created_at=message.created_at,
    )


def message_text(message: MessageRecord) -> str:
    # The bar keeps an agent's lines from passing for ours.
    lines = (f"│ {line}" for line in f"{message.subject}\n{message.body}".splitlines())
    kind = " ".join(filter(None, [message.type, message.outcome]))
    return "\n".join([f"{message.id}: {kind} from {message.sender}", *lines])


def gate_view(gate: GateRecord) -> results.Gate:
    return results.Gate(
        id=gate.id,
        run_id=gate.run,
        task_id=gate.task,
        question=gate.question,
        options=gate.options,
        status="pending" if gate.approved is None else "resolved",
        resolution=gate.resolution,
        approved=gate.approved,
        for_user=gate.decider is None,
        created_at=gate.created_at,
        resolved_at=gate.resolved_at,
    )


def _unread(store: Store, run: RunRecord) -> int:
    box = run_address(run.id).box
    return sum(each.box == box and not each.acknowledged for each in store.messages.of(run.id))


def summary_view(store: Store, run: RunRecord) -> results.RunSummary:
    return results.RunSummary(
        id=run.id,
        handle=run_address(run.id).handle,
        objective=run.objective,
        repo=run.repo,
        coordinator=run.coordinator,
        worktree=run.worktree,
        automatic=run.automatic,
        agents=run.agents,
        max_parallel=run.max_parallel,
        paused=run.paused,
        counts=dict(Counter(str(task.status) for task in store.tasks.of(run.id))),
        unread=_unread(store, run),
        created_at=run.created_at,
    )


def run_view(store: Store, run: RunRecord) -> results.Run:
    with store.changed:
        tasks = store.tasks.of(run.id)
        questions = (m for m in store.messages.of(run.id) if m.question == "pending")
        return results.Run(
            **summary_view(store, run),
            tasks=[task_view(store, task, brief=True) for task in tasks],
            questions=[message_view(store, question) for question in questions],
            gates=[gate_view(gate) for task in tasks for gate in store.gates.select(task.gates)],
            overlaps=overlaps(tasks),
        )
