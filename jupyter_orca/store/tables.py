"""Tables of records, read from memory and written through to SQLite."""

import json
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import is_local
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.automations import AutomationRecord, FiringRecord
from jupyter_orca.store.conversations import ConversationRecord
from jupyter_orca.store.hosts import HostRecord
from jupyter_orca.store.migrations import migrate
from jupyter_orca.store.notifications import ReceiverRecord
from jupyter_orca.store.plans import PlanRecord
from jupyter_orca.store.pulls import PullRecord
from jupyter_orca.store.queues import CooldownRecord, PlaceRecord
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.store.records import (
    CheckpointRecord,
    LandingRecord,
    Record,
    RepositoryRecord,
    TerminalRecord,
    WorktreeRecord,
)
from jupyter_orca.store.reviews import CommentRecord, MarksRecord
from jupyter_orca.store.room import blame
from jupyter_orca.store.runs import (
    DispatchRecord,
    GateRecord,
    MessageRecord,
    PartOfRun,
    RunRecord,
    TaskRecord,
)
from jupyter_orca.store.tickets import LinkRecord, TrackingRecord

R = TypeVar("R", bound=Record)
P = TypeVar("P", bound=PartOfRun)


class StoreClosed(OrcaError):
    def __init__(self) -> None:
        super().__init__("unavailable", "The engine is shutting down. Try again.")


class Table(Generic[R]):
    def __init__(self, store: "Store", name: str, kind: type[R]) -> None:
        self._store = store
        self._name = name
        rows = store.database.execute(f"SELECT record FROM {name} ORDER BY rowid")
        self._records: dict[str, R] = {}
        for (text,) in rows:
            self._keep(msgspec.convert(json.loads(text), kind))

    def get(self, id: str) -> R | None:
        return self._records.get(id)

    def __getitem__(self, id: str) -> R:
        if record := self.get(id):
            return record
        raise OrcaError("not_found", f"There is no {id!r} among the {self._name}.")

    def all(self) -> list[R]:
        """Oldest first."""
        with self._store.changed:
            return list(self._records.values())

    def select(self, ids: Iterable[str] | None) -> list[R]:
        """Those of these ids that are here, or without ids all."""
        return self.all() if ids is None else list(filter(None, map(self.get, ids)))

    def put(self, record: R) -> R:
        with self._store.transaction():
            if record != self.get(record.id):
                # The standard encoder, because file names need not be valid Unicode.
                self._store.database.execute(
                    f"INSERT INTO {self._name} VALUES (?1, ?2) "
                    "ON CONFLICT (id) DO UPDATE SET record = ?2",
                    (record.id, json.dumps(msgspec.to_builtins(record))),
                )
                self._store.note(record, self._undoer(record))
                self._keep(record)
        return record

    def update(self, id: str, **changes: Any) -> R:
        with self._store.transaction():
            return self.put(msgspec.structs.replace(self[id], **changes))

    def amend(self, id: str, part: str, **changes: Any) -> R:
        """Update the struct that a record has in this field."""
        with self._store.transaction():
            amended = msgspec.structs.replace(getattr(self[id], part), **changes)
            return self.update(id, **{part: amended})

    def delete(self, id: str) -> None:
        with self._store.transaction():
            if record := self.get(id):
                self._store.database.execute(f"DELETE FROM {self._name} WHERE id = ?", (id,))
                self._store.note(record, self._undoer(record))
                self._drop(record)

    def _keep(self, record: R) -> None:
        self._records[record.id] = record

    def _drop(self, record: R) -> None:
        del self._records[record.id]

    def _undoer(self, record: R) -> Callable[[], object]:
        if old := self.get(record.id):
            return lambda: self._keep(old)
        return lambda: self._drop(record)


class RunTable(Table[P]):
    """Finds a run's records without going through those of all others."""

    def __init__(self, store: "Store", name: str, kind: type[P]) -> None:
        self._runs: defaultdict[str | None, dict[str, P]] = defaultdict(dict)
        super().__init__(store, name, kind)

    def of(self, run: str | None) -> list[P]:
        """Oldest first."""
        with self._store.changed:
            return list(self._runs[run].values())

    def _keep(self, record: P) -> None:
        super()._keep(record)
        self._runs[record.run][record.id] = record

    def _drop(self, record: P) -> None:
        super()._drop(record)
        del self._runs[record.run][record.id]


class Store:
    """`listeners` hear of each record that was written or deleted. They must not block."""

    def __init__(self, path: Path) -> None:
        self.database = sqlite3.connect(path, check_same_thread=False)
        try:
            # WAL spares a flush to disk for each write, but isn't safe on a network's disk.
            journal = "WAL; PRAGMA synchronous = NORMAL" if is_local(path.parent) else "PERSIST"
            self.database.executescript(
                f"PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = {journal};"
            )
            migrate(self.database)
            self.repositories = Table(self, "repositories", RepositoryRecord)
            self.worktrees = Table(self, "worktrees", WorktreeRecord)
            self.terminals = Table(self, "terminals", TerminalRecord)
            self.agents = Table(self, "agents", AgentRecord)
            self.checkpoints = Table(self, "checkpoints", CheckpointRecord)
            self.races = Table(self, "races", RaceRecord)
            self.landings = Table(self, "landings", LandingRecord)
            self.comments = Table(self, "comments", CommentRecord)
            self.marks = Table(self, "marks", MarksRecord)
            self.conversations = Table(self, "conversations", ConversationRecord)
            self.runs = Table(self, "runs", RunRecord)
            self.tasks = RunTable(self, "tasks", TaskRecord)
            self.dispatches = RunTable(self, "dispatches", DispatchRecord)
            self.messages = RunTable(self, "messages", MessageRecord)
            self.gates = RunTable(self, "gates", GateRecord)
            self.plans = Table(self, "plans", PlanRecord)
            self.places = Table(self, "places", PlaceRecord)
            self.cooldowns = Table(self, "cooldowns", CooldownRecord)
            self.automations = Table(self, "automations", AutomationRecord)
            self.firings = Table(self, "firings", FiringRecord)
            self.links = Table(self, "links", LinkRecord)
            self.trackings = Table(self, "trackings", TrackingRecord)
            self.pulls = Table(self, "pulls", PullRecord)
            self.hosts = Table(self, "hosts", HostRecord)
            self.receivers = Table(self, "receivers", ReceiverRecord)
        except BaseException:
            self.database.close()
            raise
        self.changed = threading.Condition()
        self.closed = False
        self.listeners: list[Callable[[Record], None]] = []
        self._pending: list[tuple[Record, Callable[[], object]]] | None = None

    def holds(self, id: str) -> bool:
        """Whether clients can see a record with this id."""
        if repository := self.repositories.get(id):
            return not repository.hidden
        return any(table.get(id) for table in vars(self).values() if isinstance(table, Table))

    def approved(self, repo: str) -> list[str]:
        known = self.repositories.get(repo)
        return known.approved if known else []

    def agents_in(self, worktree: str | None) -> list[AgentRecord]:
        """Oldest first, so that the last is one which took over from another."""
        return [agent for agent in self.agents.all() if agent.worktree == worktree]

    def agent_at(self, terminal: str) -> AgentRecord | None:
        return next((agent for agent in self.agents.all() if agent.terminal == terminal), None)

    def snapshots(self) -> list[Snapshot]:
        """All that any record refers to."""
        snapshots: list[Snapshot | None] = []
        for worktree in self.worktrees.all():
            snapshots += [worktree.base_files, worktree.users_files, *worktree.merges.snapshots()]
        for checkpoint in self.checkpoints.all():
            snapshots += [checkpoint.files, *checkpoint.merges.snapshots()]
        for run in self.runs.all():
            snapshots += run.snapshots()
        for dispatch in self.dispatches.all():
            snapshots += dispatch.snapshots()
        for race in self.races.all():
            snapshots += [race.base, race.original, *(lane.files for lane in race.lanes)]
            snapshots += [lane.score.files for lane in race.lanes if lane.score]
        return list(filter(None, snapshots))

    def note(self, record: Record, undo: Callable[[], object]) -> None:
        assert self._pending is not None
        self._pending.append((record, undo))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Reads and writes that happen as one, on disk and for other threads. Keep it short."""
        with self.changed:
            if self.closed:
                raise StoreClosed
            if self._pending is not None:
                yield
                return
            pending = self._pending = []
            try:
                with self.database:
                    yield
            except BaseException as error:
                for _, undo in reversed(pending):
                    undo()
                if isinstance(error, sqlite3.Error) and (full := blame(error)):
                    raise full from error
                raise
            finally:
                self._pending = None
            for record, _ in pending:
                for listener in self.listeners:
                    listener(record)
            if pending:
                self.changed.notify_all()

    def wait_for(self, condition: Callable[[], object], timeout: float | None = None) -> bool:
        """Wait until a write makes the condition true. False means that the time ran out."""
        with self.changed:
            met = self.changed.wait_for(lambda: self.closed or condition(), timeout)
            if self.closed:
                raise StoreClosed
            return bool(met)

    def close(self) -> None:
        with self.changed:
            self.closed = True
            self.database.close()
            self.changed.notify_all()
