"""Start workers on tasks, take their reports, and stop them."""

import logging
import time

from msgspec.structs import replace

from jupyter_orca.agents.manager import Agents
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.workers import WorkerStart
from jupyter_orca.orchestration.attempts import Attempts, notice, to_coordinator
from jupyter_orca.orchestration.hiring import Hiring
from jupyter_orca.orchestration.inputs import Voucher
from jupyter_orca.orchestration.mail import Mail
from jupyter_orca.orchestration.members import Member, run_address, worker_address
from jupyter_orca.orchestration.preamble import preamble
from jupyter_orca.orchestration.tasks import Tasks, label
from jupyter_orca.orchestration.workplaces import Workplaces
from jupyter_orca.races.pacing.queue import Queue
from jupyter_orca.store.queues import place_id
from jupyter_orca.store.runs import OPEN, DispatchRecord, MessageRecord, TaskRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers
from jupyter_orca.worktrees.calls import Call

log = logging.getLogger(__name__)


class Crew:
    def __init__(
        self,
        store: Store,
        agents: Agents,
        queue: Queue,
        tasks: Tasks,
        mail: Mail,
        attempts: Attempts,
        hiring: Hiring,
        workplaces: Workplaces,
    ) -> None:
        self._store = store
        self._agents = agents
        self._queue = queue
        self._tasks = tasks
        self._mail = mail
        self._attempts = attempts
        self._hiring = hiring
        self._workplaces = workplaces
        self._starters = Workers(self._bring_up)

    def start(self) -> None:
        for dispatch in self._store.dispatches.all():
            if dispatch.state == "starting":
                self._starters.kick(dispatch.id)

    def hire(
        self, member: Member, voucher: Voucher, op: WorkerStart, *, by_mail: bool = False
    ) -> DispatchRecord:
        """Returns once the attempt is recorded. Its worktree and agent follow."""
        if repeat := voucher.redeemed(self._store.dispatches):
            return repeat
        self._require_startable(self._store.tasks[op.task], op.retry_of)
        dispatch = replace(self._hiring.as_asked(member, voucher, op), by_mail=by_mail)
        with self._store.transaction():
            if repeat := voucher.redeemed(self._store.dispatches):
                return repeat
            self._require_startable(self._store.tasks[op.task], op.retry_of)
            return self._record(dispatch)

    def assign(self, task_id: str, agent: str) -> DispatchRecord | None:
        """For the queue. A task that can't be given to this agent is blocked, with the cause."""
        store = self._store
        try:
            dispatch = self._hiring.unasked(store.tasks[task_id], agent)
        except (OrcaError, OSError) as error:
            with store.transaction():
                if (task := store.tasks.get(task_id)) and task.status == "ready":
                    self._tasks.hold(task_id, str(error))
                    self._mail.post(_unassignable(task, str(error)))
            return None
        with store.transaction():
            return self._record(dispatch) if store.tasks[task_id].status == "ready" else None

    def await_start(self, call: Call, id: str, deadline: float) -> DispatchRecord:
        """Until its agent runs, or waits in the queue for a place."""
        store = self._store

        def begun() -> bool:
            dispatch = store.dispatches[id]
            if dispatch.state != "running" or not (agent := store.agents.get(dispatch.agent or "")):
                return dispatch.state != "starting"
            if agent.process == "exited" and not agent.terminal:
                return False  # it could not be launched, which is about to end the attempt
            return agent.process != "unborn" or bool(agent.queued and agent.queue_reason)

        call.progress("Preparing its worktree")
        call.wait(store.wait_for, begun, deadline, f"{id} hasn't started yet.")
        dispatch = store.dispatches[id]
        agent = store.agents.get(dispatch.agent or "")
        if dispatch.state == "failed" and not (dispatch.started_at and agent and agent.terminal):
            raise OrcaError("refused", f"{id} could not start. {dispatch.detail}")
        return dispatch

    def report(self, member: Member, report: MessageRecord) -> MessageRecord:
        store = self._store
        if not report.outcome:
            raise OrcaError("invalid_argument", "worker_done needs `outcome`: succeeded or failed.")
        if not report.dispatch:
            raise OrcaError("invalid_argument", "worker_done needs `task_id` and `dispatch_id`.")
        dispatch = store.dispatches[report.dispatch]
        if not member.is_user and dispatch.agent != member.agent:
            raise OrcaError("forbidden", f"Only its own worker may report on {dispatch.id}.")
        report = replace(report, sender=worker_address(dispatch).handle)
        if earlier := self._attempts.earlier_report(report):
            return earlier
        whole, is_open = report.outcome == "succeeded", dispatch.state in OPEN
        work = self._workplaces.result(member.call, dispatch, whole=whole) if is_open else None
        return self._attempts.report(report, work, own=True)

    def stop(self, id: str) -> DispatchRecord:
        self._attempts.withdraw(id, "stopped", "Its worker was stopped.")
        return self.release(id)

    def release(self, id: str) -> DispatchRecord:
        store = self._store
        with store.transaction():
            if store.dispatches[id].state in OPEN:
                raise OrcaError(
                    "refused", f"{id} hasn't finished. Wait for its report, or use `worker-stop`."
                )
            store.dispatches.update(id, released=True, retained=False)
        self.dismiss(id)
        return store.dispatches[id]

    def dismiss(self, id: str) -> None:
        """End a released worker's agent, unless it has another task.

        One that the user started is ended only to stop its work.
        """
        store, dispatch = self._store, self._store.dispatches[id]
        if dispatch.dismissed:
            return
        if agent := store.agents.get(dispatch.agent or ""):
            place = store.places.get(place_id(agent.id))
            is_ours = place.owner == id if place else dispatch.state == "stopped"
            if is_ours and (agent.process != "exited" or agent.queued):
                self._agents.stop([agent.id])
        store.dispatches.update(id, dismissed=True)

    def _require_startable(self, task: TaskRecord, retry_of: str | None) -> None:
        last = task.attempts[-1] if task.attempts else None
        if retry_of and retry_of != last:
            latest = f"That is {last}." if last else "It has had none."
            raise OrcaError("stale", f"{retry_of} is not the last attempt at {task.id}. {latest}")
        status, cause = task.status, task.detail
        if retry_of and (task.held or status == "failed"):
            status, cause = self._tasks.standing(task)
        elif status == "failed" and last:
            cause = f"Try again with `--retry-of {last}`."
        elif status == "dispatched":
            cause = f"Its worker is {last}."
        if status == "pending" and not cause:
            deps = [dep for dep in self._store.tasks.select(task.deps) if dep.status != "completed"]
            cause = f"It waits for {', '.join(map(label, deps[:10]))}."
        if status != "ready":
            raise OrcaError("refused", f"{label(task)} is {status}, not ready. {cause}".strip())

    def _record(self, dispatch: DispatchRecord) -> DispatchRecord:
        store = self._store
        task = self._tasks.reopen(dispatch.task)
        store.dispatches.put(dispatch)
        store.tasks.update(task.id, status="dispatched", attempts=[*task.attempts, dispatch.id])
        self._starters.kick(dispatch.id)
        return dispatch

    def _bring_up(self, id: str) -> None:
        store = self._store
        with store.changed:
            dispatch = store.dispatches.get(id)
        if not dispatch or dispatch.state != "starting":
            return
        try:
            dispatch = self._workplaces.prepare(dispatch)
            with store.transaction():
                if store.dispatches[id].state == "starting":
                    agent = self._brief(dispatch)
                    turns = store.agents[agent].turns_ended
                    store.dispatches.update(
                        id, state="running", agent=agent, turns_seen=turns, started_at=time.time()
                    )
        except Exception as error:
            if not isinstance(error, OrcaError | OSError):
                log.exception("Could not start %s", id)
            if store.dispatches.get(id):
                self._attempts.misfire(id, str(error))

    def _brief(self, dispatch: DispatchRecord) -> str:
        """Returns the agent that now has the task."""
        store, task = self._store, self._store.tasks[dispatch.task]
        prompt = checked_prompt(preamble(store, dispatch), dispatch.launch)
        if not (id := dispatch.agent):
            return self._queue.enter(
                dispatch.worktree or "",
                dispatch.launch,
                prompt,
                kind="worker",
                title=task.title,
                owner=dispatch.id,
                parent=dispatch.origin.agent,
            ).id
        if place := store.places.get(place_id(id)):
            fresh = {"task": prompt, "settled": False, "parent": dispatch.origin.agent}
            store.places.update(place.id, owner=dispatch.id, title=task.title, **fresh)
        if dispatch.by_mail:
            to, message = worker_address(dispatch), notice(dispatch, "dispatch", task.title, prompt)
            sender = run_address(dispatch.run).handle
            self._mail.post(replace(message, sender=sender, to=to.handle, box=to.box))
        elif not self._queue.send(id, prompt, new_task=True):
            store.agents.update(id, queue=[*store.agents[id].queue, prompt])
        return id


def _unassignable(task: TaskRecord, cause: str) -> MessageRecord:
    subject = f"No worker could start on {label(task)}"
    return to_coordinator(task.run, task.id, f"task:{task.id}", "escalation", subject, cause)
