"""Watch a run's agents: tell the idle of their mail, and deal with workers that fall silent."""

from msgspec.structs import replace

from jupyter_orca.agents.status import status_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.orchestration.attempts import Attempts, notice
from jupyter_orca.orchestration.crew import Crew
from jupyter_orca.orchestration.mail import Mail
from jupyter_orca.orchestration.members import Members
from jupyter_orca.orchestration.origins import Origins
from jupyter_orca.orchestration.preamble import NUDGE, reminder
from jupyter_orca.orchestration.tasks import label
from jupyter_orca.orchestration.workplaces import Workplaces
from jupyter_orca.races.pacing.queue import Queue
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.records import Record, WorktreeRecord
from jupyter_orca.store.runs import DispatchRecord, MessageRecord, RunRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers

AT_REST = ("done", "idle", "failed", "stopped", "rate_limited")
# A custom program may say that it is done just before it exits.
EXIT_SECONDS = 2


class Supervisor:
    def __init__(
        self,
        store: Store,
        queue: Queue,
        members: Members,
        mail: Mail,
        attempts: Attempts,
        crew: Crew,
        workplaces: Workplaces,
        origins: Origins,
    ) -> None:
        self._store = store
        self._queue = queue
        self._members = members
        self._mail = mail
        self._attempts = attempts
        self._crew = crew
        self._workplaces = workplaces
        self._origins = origins
        self._workers = Workers(self._attend)
        queue.on_moved.append(self._follow)

    def start(self) -> None:
        store = self._store
        with store.changed:
            store.listeners.append(self._on_change)
            for record in (*store.dispatches.all(), *store.runs.all()):
                self._on_change(record)

    def _follow(self, owner: str, id: str) -> None:
        """The work was handed to another agent, and the attempt goes with it."""
        store = self._store
        if dispatch := store.dispatches.get(owner):
            for run in self._members.coordinated_by(dispatch.agent):
                store.runs.update(run.id, coordinator=id)
            launch = store.agents[id].launch
            store.dispatches.update(owner, agent=id, launch=launch, turns_seen=0, reminded=False)

    def _on_change(self, record: Record) -> None:
        match record:
            case AgentRecord():
                agents: list[str | None] = [record.id]
            case DispatchRecord():
                agents = [record.agent]
            case RunRecord():
                agents = [record.coordinator]
            case MessageRecord(acknowledged=False, nudged=False):
                agents = [self._members.reader_of(record.box)]
            case WorktreeRecord(state="removed" | "archived"):
                agents = [agent.id for agent in self._store.agents_in(record.id)]
            case _:
                return
        for id in filter(None, agents):
            if self._needs_attention(id):
                self._workers.kick(id)

    def _needs_attention(self, id: str) -> bool:
        agent, attempt = self._store.agents.get(id), self._members.attempt_of(id)
        if not agent:
            return bool(attempt and attempt.state == "running")
        if attempt and attempt.released and not attempt.dismissed:
            return True
        if status_of(agent) not in AT_REST:
            return False
        return bool(attempt and attempt.state == "running") or bool(self._untold(agent))

    def _attend(self, id: str) -> None:
        store, attempt = self._store, self._members.attempt_of(id)
        if attempt and attempt.released:
            self._crew.dismiss(attempt.id)
        with store.transaction():
            agent, attempt = store.agents.get(id), self._members.attempt_of(id)
            if agent and (status_of(agent) not in AT_REST or self._nudge(agent)):
                return
            if not attempt or attempt.state != "running" or self._ends(attempt, agent) or not agent:
                return
        if agent.process == "exited" and status_of(agent) == "done":
            self._after_exit(attempt, agent)
        elif agent.process == "live" and agent.turns_ended > attempt.turns_seen:
            if not agent.launch.preset:
                store.wait_for(
                    lambda: store.agents.get(id) != agent or self._untold(agent), EXIT_SECONDS
                )
            self._after_silence(id)

    def _untold(self, agent: AgentRecord) -> list[MessageRecord]:
        attempt = self._members.attempt_of(agent.id)
        resumable = self._queue.is_resting(agent.id) and not (attempt and attempt.released)
        listens = agent.process == "live" and not agent.stopping
        if not (resumable or (listens and status_of(agent) in ("done", "idle"))):
            return []
        waiting = self._mail.waiting(self._members.boxes_of(agent.id))
        return [m for m in waiting if not (m.nudged or m.type == "heartbeat")]

    def _nudge(self, agent: AgentRecord) -> bool:
        if untold := self._untold(agent):
            self._prompt(agent, NUDGE)
        for message in untold:
            self._store.messages.update(message.id, nudged=True)
        return bool(untold)

    def _prompt(self, agent: AgentRecord, text: str) -> None:
        if not self._queue.send(agent.id, text):
            self._store.agents.update(agent.id, queue=[*agent.queue, text])

    def _ends(self, attempt: DispatchRecord, agent: AgentRecord | None) -> bool:
        """Whether the attempt is over, because its agent was stopped or has failed for good."""
        attempts, worktree = self._attempts, self._store.worktrees.get(attempt.worktree or "")
        if not (agent and worktree and worktree.state == "ready"):
            attempts.withdraw(attempt.id, "stopped", "Its worktree was removed.", tell=True)
        elif self._queue.is_resting(agent.id):
            return False
        elif agent.stopping:
            attempts.withdraw(attempt.id, "stopped", "Its agent was stopped.", tell=True)
        elif self._queue.has_failed(agent.id) and not agent.terminal:
            attempts.misfire(attempt.id, agent.detail)
        elif self._queue.has_failed(agent.id):
            code = f" with exit code {agent.exit_code}" if agent.exit_code else ""
            cause = f"{agent.launch.name} failed{code}. {agent.detail}".strip()
            attempts.crash(attempt.id, cause, for_good=not attempt.borrowed)
        elif agent.process == "exited" and status_of(agent) in ("stopped", "idle"):
            attempts.crash(attempt.id, f"{agent.launch.name} has exited.", for_good=False)
        else:
            return False
        return True

    def _after_exit(self, attempt: DispatchRecord, agent: AgentRecord) -> None:
        """A custom command that exits with 0 is done, as everywhere. A preset has to say so."""
        name = agent.launch.name
        if self._queue.is_resting(agent.id):
            return
        if agent.launch.preset or self._mail.open_questions(attempt.id):
            when = "without a report" if agent.launch.preset else "before its question was answered"
            self._attempts.crash(attempt.id, f"{name} has exited {when}.", for_good=False)
            return
        try:
            call = self._origins.call(attempt.origin, self._store.runs[attempt.run].repo)
            work = self._workplaces.result(call, attempt, whole=True)
        except (OrcaError, OSError) as error:
            self._attempts.crash(attempt.id, f"{name} has exited. {error}", for_good=False)
            return
        subject = f"{name} exited with 0, without a report of its own"
        report = notice(attempt, "worker_done", subject, agent.last_message)
        with self._store.transaction():
            if self._store.dispatches[attempt.id].state == "running":
                self._attempts.report(replace(report, outcome="succeeded"), work, own=False)

    def _after_silence(self, id: str) -> None:
        """Its turn has ended without a report. It is reminded once; then its coordinator hears."""
        store = self._store
        with store.transaction():
            agent, attempt = store.agents.get(id), self._members.attempt_of(id)
            if not (agent and attempt and attempt.state == "running" and agent.process == "live"):
                return
            # After an interruption it is the user who has the word.
            if status_of(agent) != "done" or agent.turns_ended <= attempt.turns_seen:
                return
            store.dispatches.update(attempt.id, turns_seen=agent.turns_ended)
            if self._nudge(agent) or self._awaits_others(attempt):
                return
            if attempt.reminded:
                subject = f"The worker on {label(store.tasks[attempt.task])} is idle"
                body = (
                    "It ended its turn without a report, also after a reminder. Send it a message, "
                    f"stop it, or settle the task with `task-update`. It said: {agent.last_message}"
                )
                self._mail.post(notice(attempt, "escalation", subject, body))
            else:
                store.dispatches.update(attempt.id, reminded=True)
                self._prompt(agent, reminder(store, attempt))

    def _awaits_others(self, attempt: DispatchRecord) -> bool:
        runs = self._members.coordinated_by(attempt.agent)
        tasks = (task for run in runs for task in self._store.tasks.of(run.id))
        delegated = any(task.status == "dispatched" for task in tasks)
        return delegated or bool(self._mail.open_questions(attempt.id))
