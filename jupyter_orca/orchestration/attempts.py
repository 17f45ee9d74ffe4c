"""How an attempt ends, and what then becomes of its task. Each ending is one transaction."""

import time

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.runs import MessageType, Overlap, WorkerState
from jupyter_orca.api.wording import cut
from jupyter_orca.orchestration.graph import overlaps
from jupyter_orca.orchestration.inputs import LINE_LIMIT, Voucher
from jupyter_orca.orchestration.mail import Mail
from jupyter_orca.orchestration.members import run_address, worker_address
from jupyter_orca.orchestration.tasks import DETAIL_LIMIT, Tasks, label
from jupyter_orca.races.pacing.queue import Queue
from jupyter_orca.store.runs import OPEN, DispatchRecord, MessageRecord, TaskRecord, Work
from jupyter_orca.store.tables import Store

# So many attempts in a row that end without a report fail their task.
CIRCUIT = 3


def open_attempt(store: Store, task: TaskRecord) -> DispatchRecord | None:
    return next((d for d in store.dispatches.select(task.attempts[-1:]) if d.state in OPEN), None)


def to_coordinator(
    run: str, task: str, sender: str, type: MessageType, subject: str, body: str
) -> MessageRecord:
    to = run_address(run)
    return MessageRecord(
        **Voucher.new("msg").stamp(),
        run=run,
        type=type,
        sender=sender,
        to=to.handle,
        box=to.box,
        subject=cut(subject, LINE_LIMIT),
        body=body,
        task=task,
    )


def notice(dispatch: DispatchRecord, type: MessageType, subject: str, body: str) -> MessageRecord:
    """In place of a word from the worker."""
    sender = worker_address(dispatch).handle
    message = to_coordinator(dispatch.run, dispatch.task, sender, type, subject, body)
    return replace(message, dispatch=dispatch.id)


class Attempts:
    def __init__(self, store: Store, queue: Queue, tasks: Tasks, mail: Mail) -> None:
        self._store = store
        self._queue = queue
        self._tasks = tasks
        self._mail = mail

    def earlier_report(self, report: MessageRecord) -> MessageRecord | None:
        """The report that this one repeats. Raises if its attempt may no longer report."""
        store = self._store
        with store.changed:
            dispatch = store.dispatches[report.dispatch or ""]
            task = store.tasks[dispatch.task]
            if repeat := Voucher(report.id, report.request).redeemed(store.messages):
                return repeat
            if dispatch.state in OPEN:
                return None
            is_latest = task.attempts[-1] == dispatch.id
            if is_latest and task.ended_at and dispatch.state == report.outcome:
                return store.messages.get(dispatch.report or "")
        later = "" if is_latest else f", and {task.attempts[-1]} has taken its place"
        raise OrcaError(
            "stale",
            f"The report was refused: {dispatch.id} has ended ({dispatch.state}){later}. "
            f"{label(task)} is {task.status}. Don't work on it any further.",
        )

    def report(self, report: MessageRecord, work: Work | None, *, own: bool) -> MessageRecord:
        """A report that isn't the worker's `own` leaves room for one that is."""
        store = self._store
        with store.transaction():
            if earlier := self.earlier_report(report):
                return earlier
            dispatch, succeeded = (
                store.dispatches[report.dispatch or ""],
                report.outcome != "failed",
            )
            text = "\n".join(filter(None, [report.subject, report.body]))
            if dispatch.state in OPEN:
                self.end(dispatch.id, "succeeded" if succeeded else "failed", text, work=work)
            work = store.dispatches.update(dispatch.id, report=report.id if own else None).work
            self._tasks.settle(dispatch.task, "completed" if succeeded else "failed", text, work)
            store.tasks.update(dispatch.task, crashes=0)
            paths = work.paths if work else []
            found = self.overlaps_of(dispatch, paths)
            return self._mail.post(replace(report, files_modified=paths, overlaps=found))

    def overlaps_of(self, dispatch: DispatchRecord, paths: list[str]) -> list[Overlap]:
        found = overlaps(self._store.tasks.of(dispatch.run), {dispatch.task: paths})
        return [overlap for overlap in found if dispatch.task in overlap["task_ids"]]

    def crash(self, id: str, cause: str, *, for_good: bool) -> None:
        """It ended without a report. Unless that is `for_good`, its task can start again."""
        store = self._store
        with store.transaction():
            if (dispatch := store.dispatches[id]).state not in OPEN:
                return
            task = store.tasks[dispatch.task]
            broken = for_good or task.crashes + 1 >= CIRCUIT
            store.tasks.update(task.id, crashes=0 if broken else task.crashes + 1)
            self.end(id, "failed", cause, circuit_broken=broken)
            if broken:
                self._tasks.settle(task.id, "failed", cause)
                then = f"The task has failed. Try again with `worker-start --retry-of {id}`."
            else:
                self._tasks.reopen(task.id)
                then = "The task is ready to be started again."
            subject = f"The worker on {label(task)} ended without a report"
            self._mail.post(notice(dispatch, "escalation", subject, f"{cause}\n{then}"))

    def misfire(self, id: str, cause: str) -> None:
        """It could not start. Where nobody chose to start it, that would only happen again."""
        store = self._store
        with store.transaction():
            if (dispatch := store.dispatches[id]).state not in OPEN:
                return
            self.end(id, "failed", cause)
            if store.runs[dispatch.run].automatic:
                task = self._tasks.hold(dispatch.task, cause)
            else:
                task = self._tasks.reopen(dispatch.task)
            subject = f"No worker could start on {label(task)}"
            self._mail.post(notice(dispatch, "escalation", subject, cause))

    def withdraw(self, id: str, state: WorkerState, cause: str, *, tell: bool = False) -> None:
        """Stop or abandon it. Its task waits for a retry."""
        with self._store.transaction():
            if (dispatch := self._store.dispatches[id]).state in OPEN:
                self.end(id, state, cause, released=state == "stopped")
                advice = f"Try again with `worker-start --retry-of {id}`."
                task = self._tasks.hold(dispatch.task, f"{cause} {advice}")
                if tell:
                    subject = f"The worker on {label(task)} was stopped"
                    self._mail.post(notice(dispatch, "escalation", subject, task.detail))

    def end(self, id: str, state: WorkerState, detail: str, **fields: object) -> DispatchRecord:
        """The caller settles the task, in the same transaction."""
        store = self._store
        with store.transaction():
            dispatch = store.dispatches.update(
                id, state=state, detail=cut(detail, DETAIL_LIMIT), ended_at=time.time(), **fields
            )
            for question in self._mail.open_questions(id):
                store.messages.update(question.id, question="closed")
            if agent := store.agents.get(dispatch.agent or ""):
                self._queue.settle(agent.id)
                if agent.process == "unborn":
                    store.dispatches.update(id, released=True)
            return dispatch
