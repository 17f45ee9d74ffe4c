"""Push changes to subscribers. A slow one gets fewer, later events, never a growing queue."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from jupyter_orca.agents.status import agent_view
from jupyter_orca.api.events import Changes, Event
from jupyter_orca.api.wording import listed
from jupyter_orca.integrations.shipping.views import pull_views
from jupyter_orca.integrations.tickets.links import link_view
from jupyter_orca.orchestration.plans.briefs import briefs
from jupyter_orca.races.standings import race_view
from jupyter_orca.remote.hosts import host_view
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.records import Record, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.environment.shells import terminal_view
from jupyter_orca.worktrees.manager import LISTED
from jupyter_orca.worktrees.overview.repositories import repository_view
from jupyter_orca.worktrees.views import worktree_view

SAVE_PATIENCE = 10
NOTICE_LIMIT = 1000
# Views are made under the store's lock, so a subscriber rests so many times as long as they took.
REST = 9


class Subscriber:
    def __init__(self, editor: bool) -> None:
        self.editor = editor
        self.changed: set[str] = set()
        self.notices: deque[Event] = deque(maxlen=NOTICE_LIMIT)
        self.wake = threading.Event()


class Events:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._subscribers: set[Subscriber] = set()
        self._saves: dict[str, queue.SimpleQueue[list[str]]] = {}
        store.listeners.append(self._on_change)

    def stream(self, editor: bool, send: Callable[[Event], None], gone: Callable[[], bool]) -> None:
        """Send the state, then changes, until the subscriber or the engine is gone."""
        subscriber = Subscriber(editor)
        try:
            with self._store.changed:
                self._subscribers.add(subscriber)
                state = self._views(None)
            send({"type": "state", **state})
            while not (gone() or self._store.closed):
                subscriber.wake.wait(1)
                began = time.thread_time()
                with self._store.changed:
                    subscriber.wake.clear()
                    changed, subscriber.changed = subscriber.changed, set()
                    views = self._views(changed) if changed else None
                    deleted = [id for id in changed if not self._store.holds(id)]
                if views:
                    send({"type": "changed", **views, "gone": deleted})
                while subscriber.notices:
                    send(subscriber.notices.popleft())
                time.sleep(min(REST * (time.thread_time() - began), 1))
        finally:
            with self._store.changed:
                self._subscribers.discard(subscriber)

    def close(self) -> None:
        """After the store, so that each subscriber sees at once that the engine is gone."""
        with self._store.changed:
            for subscriber in self._subscribers:
                subscriber.wake.set()

    def has_subscribers(self) -> bool:
        return bool(self._subscribers)

    def tell_editors(self, event: Event) -> int:
        with self._store.changed:
            editors = [subscriber for subscriber in self._subscribers if subscriber.editor]
        for editor in editors:
            editor.notices.append(event)
            editor.wake.set()
        return len(editors)

    def save(self, folder: Path) -> list[str]:
        request = new_id("save")
        answers = self._saves[request] = queue.SimpleQueue()
        try:
            asked = self.tell_editors(
                {"type": "save_documents", "request": request, "folder": str(folder)}
            )
            unsaved = {path for _ in range(asked) for path in answers.get(timeout=SAVE_PATIENCE)}
        except queue.Empty:
            return ["A JupyterLab page did not answer, so its unsaved edits were left out."]
        finally:
            del self._saves[request]
        note = f"Could not be saved, so used as on disk: {listed(sorted(unsaved), 10)}."
        return [note] if unsaved else []

    def saved(self, request: str, unsaved: list[str]) -> None:
        if answers := self._saves.get(request):
            answers.put(unsaved)

    def reload(self, paths: list[Path]) -> None:
        self.tell_editors({"type": "files_written", "paths": list(map(str, paths))})

    def _on_change(self, record: Record) -> None:
        worktree = record.worktree if isinstance(record, AgentRecord) else record.id
        owner = self._store.worktrees.get(worktree)
        ids = {record.id, owner.race} if owner and owner.race else {record.id}
        for subscriber in self._subscribers:
            subscriber.changed |= ids
            subscriber.wake.set()

    def _views(self, ids: set[str] | None) -> Changes:
        store = self._store
        return Changes(
            repositories=[
                repository_view(record.id)
                for record in store.repositories.select(ids)
                if not record.hidden
            ],
            worktrees=[
                worktree_view(record)
                for record in store.worktrees.select(ids)
                if record.state in (*LISTED, "removed")
            ],
            agents=[agent_view(record) for record in store.agents.select(ids)],
            terminals=[terminal_view(r) for r in store.terminals.select(ids) if r.worktree],
            races=[race_view(store, record) for record in store.races.select(ids)],
            plans=briefs(store, ids),
            pulls=pull_views(store, ids),
            links=[link_view(record) for record in store.links.select(ids) if record.work],
            hosts=list(map(host_view, store.hosts.select(ids))),
        )
