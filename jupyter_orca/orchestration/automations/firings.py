"""Carry each run of an automation from its precheck to its outcome."""

import logging
import time
from collections.abc import Callable
from typing import Protocol

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.automations import AutomationKind, FiringStatus
from jupyter_orca.conversations.follower import AFTERWARDS_SECONDS
from jupyter_orca.conversations.manager import Conversations
from jupyter_orca.conversations.transcripts import READERS
from jupyter_orca.orchestration.automations.outcomes import agents_of, standing_of, tokens_of
from jupyter_orca.orchestration.automations.precheck import run_precheck
from jupyter_orca.orchestration.automations.variables import FORGOTTEN, Variables
from jupyter_orca.races.pacing.queue import Queue
from jupyter_orca.store.automations import UNFINISHED, AutomationRecord, FiringRecord, Job
from jupyter_orca.store.records import Record, TerminalRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.shells import Shells

OUTPUT_LIMIT = 8000
# The least time between two looks at work that is going on.
LOOK_SECONDS = 0.1
# The errors which say that something it needs isn't there, and not that starting it went wrong.
UNAVAILABLE = ("missing_agent", "not_a_repository", "not_found", "unreachable")
UNSUCCESSFUL = ("failed", "dispatch_failed", "skipped_precheck", "skipped_unavailable")
log = logging.getLogger(__name__)


class Kind(Protocol):
    def vet(self, call: Call, job: Job) -> None:
        """Raise what starting it now would."""

    def start(self, call: Call, automation: AutomationRecord, firing: FiringRecord) -> None:
        """Leave the run `dispatched`. Called again after a kill, it starts nothing twice."""


class Firings:
    def __init__(
        self,
        store: Store,
        shells: Shells,
        queue: Queue,
        conversations: Conversations,
        variables: Variables,
        kinds: dict[AutomationKind, Kind],
        tidy: Callable[[str], None],
    ) -> None:
        # Under the store's lock.
        self.unfinished: set[str] = set()
        self._store = store
        self._shells = shells
        self._queue = queue
        self._follower = conversations.follower
        self._archive = conversations.archive
        self._variables = variables
        self._kinds = kinds
        self._tidy = tidy
        self._workers = Workers(self._advance)
        queue.on_moved.append(self._on_moved)

    def start(self) -> None:
        with self._store.changed:
            self._store.listeners.append(self._on_change)
            for firing in self._store.firings.all():
                if firing.status in UNFINISHED:
                    self._on_change(firing)

    def _on_moved(self, owner: str, agent: str) -> None:
        if self._store.firings.get(owner):
            self._store.firings.update(owner, agent=agent, earlier_tokens=None)

    def _on_change(self, record: Record) -> None:
        if isinstance(record, FiringRecord):
            firing = self._store.firings.get(record.id)
            if firing and firing.status in UNFINISHED:
                self.unfinished.add(record.id)
                self._workers.kick(record.id)
            else:
                self.unfinished.discard(record.id)
        elif not isinstance(record, TerminalRecord):
            for firing in self._store.firings.select(self.unfinished):
                # In a worker, where many changes in a row cost one look.
                self._workers.kick(firing.id)

    def _advance(self, id: str) -> None:
        if not (firing := self._store.firings.get(id)) or firing.status not in UNFINISHED:
            return
        if firing.status == "dispatched":
            self._conclude(firing)
            return
        try:
            self._dispatch(self._store.automations[firing.automation], firing)
        except OrcaError as error:
            absent = error.code in UNAVAILABLE
            self._end(id, "skipped_unavailable" if absent else "dispatch_failed", str(error))
        except Exception as error:
            # Whatever it was, a run that is left open would hold up all later ones.
            if not isinstance(error, OSError):
                log.exception("Could not start %s", firing.name)
            self._end(id, "dispatch_failed", str(error))

    def _dispatch(self, automation: AutomationRecord, firing: FiringRecord) -> None:
        call, notes = self._variables.call_of(automation)
        if not call.cwd.is_dir():
            raise OrcaError("not_found", f"The folder {call.cwd} is gone.")
        job = automation.job
        if firing.status == "pending":
            self._store.firings.update(firing.id, notes=notes)
            checked = job.precheck and firing.cause != "manual"
            if checked and (refusal := run_precheck(self._store, self._shells, call, job)):
                self._end(firing.id, "skipped_precheck", *refusal)
                return
            firing = self._store.firings.update(firing.id, status="dispatching")
        self._kinds[job.kind].start(call, automation, firing)

    def _conclude(self, firing: FiringRecord) -> None:
        with self._store.changed:
            # Its work may just have gone to another agent, which leaves the first one failed.
            firing = self._store.firings.get(firing.id) or firing
            status, detail, _ = standing_of(self._store, self._queue, firing)
        if status in UNFINISHED:
            time.sleep(LOOK_SECONDS)
            return
        for id in agents_of(self._store, firing):
            self._follower.catch_up(id)
        output = ""
        if agent := self._store.agents.get(firing.agent or ""):
            self._queue.settle(agent.id)
            if status == "completed" and agent.process == "live" and agent.launch.preset in READERS:
                self._await_reply(agent.id, firing.started_at)
            output = self._last_words(agent.id, agent.terminal, firing.started_at)
        self._end(firing.id, status, detail, output)
        self._tidy(firing.automation)

    def _await_reply(self, agent: str, since: float) -> None:
        """A CLI writes its last reply, and the tokens for it, after it has reported the end."""
        deadline = time.monotonic() + AFTERWARDS_SECONDS
        while time.monotonic() < deadline and not any(
            entry["kind"] == "reply" and entry["time"] >= since
            for entry in self._archive.recent(agent, 1)
        ):
            time.sleep(LOOK_SECONDS)
            self._follower.catch_up(agent)

    def _last_words(self, agent: str, terminal: str | None, since: float) -> str:
        entries = self._archive.recent(agent, 20)
        replies = [e["text"] for e in entries if e["kind"] == "reply" and e["time"] >= since]
        return replies[-1] if replies else self._shells.host.text(terminal) if terminal else ""

    def _end(self, id: str, status: FiringStatus, detail: str, output: str = "") -> None:
        with self._store.transaction():
            if firing := self._store.firings.get(id):
                if status in UNSUCCESSFUL and FORGOTTEN in firing.notes:
                    # As a likely cause it goes where lists and notifications show it.
                    detail = f"{detail} {FORGOTTEN}".strip()
                    self._store.firings.update(
                        id, notes=[n for n in firing.notes if n != FORGOTTEN]
                    )
                self._store.firings.update(
                    id,
                    status=status,
                    detail=detail,
                    output=output.strip()[-OUTPUT_LIMIT:],
                    tokens=tokens_of(self._store, firing),
                    ended_at=time.time(),
                )
