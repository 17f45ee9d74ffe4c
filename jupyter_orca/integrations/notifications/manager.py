"""Tells each receiver once of each piece of news, through any change of engine."""

import hashlib
import threading
import time
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.notifications import Receiver
from jupyter_orca.integrations.notifications import senders
from jupyter_orca.integrations.notifications.news import News, current_news
from jupyter_orca.store.notifications import ReceiverRecord
from jupyter_orca.store.records import Record
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers

# What is over within this time, such as a question that was answered at once, is not told.
SETTLE_SECONDS = 1.5
TEST = News("test", "", "jupyter-orca can reach you here", "", "")


def receiver_view(record: ReceiverRecord) -> Receiver:
    return Receiver(
        id=record.id,
        kind="push" if record.keys else "apprise",
        name=record.name,
        details=record.details,
        problem=record.problem,
        sent_at=record.sent_at,
    )


class Notifications:
    def __init__(self, home: Path, store: Store) -> None:
        self._home = home
        self._store = store
        self._workers = Workers(self._tell)
        self._key_guard = threading.Lock()
        # By receiver, the records that have changed since its news was last looked for.
        self._changed: dict[str, set[str]] = {}

    def start(self) -> None:
        self._store.listeners.append(self._on_change)
        for receiver in self._store.receivers.all():
            self._workers.kick(receiver.id)

    def public_key(self) -> str:
        with self._key_guard:
            return senders.public_key(self._home)

    def add_url(self, url: str, details: bool) -> ReceiverRecord:
        service = senders.apprise_service(url)
        # Apprise's own masking leaves some secrets in, such as a topic or a webhook's path.
        return self._add(str(service.service_name), url, None, details)

    def subscribe(
        self, endpoint: str, keys: dict[str, str], name: str, details: bool
    ) -> ReceiverRecord:
        senders.check_subscription(endpoint, keys)
        return self._add(name[:100], endpoint, keys, details)

    def _add(
        self, name: str, url: str, keys: dict[str, str] | None, details: bool
    ) -> ReceiverRecord:
        """The same address again is the same receiver."""
        return self._store.receivers.put(
            ReceiverRecord(
                id=f"to_{hashlib.sha256(url.encode(errors='replace')).hexdigest()[:10]}",
                name=name,
                url=url,
                keys=keys,
                details=details,
                told={news.subject: news.occasion for news in current_news(self._store)},
            )
        )

    def test(self, id: str) -> ReceiverRecord:
        if problem := self._send(self._store.receivers[id], TEST):
            raise OrcaError("unavailable", problem)
        return self._store.receivers[id]

    def _on_change(self, record: Record) -> None:
        if not isinstance(record, ReceiverRecord):
            for receiver in self._store.receivers.all():
                if receiver.id in self._changed:
                    self._changed[receiver.id].add(record.id)
                self._workers.kick(receiver.id)

    def _tell(self, id: str) -> None:
        with self._store.changed:
            ids, self._changed[id] = self._changed.get(id), set()
            receiver = self._store.receivers.get(id)
        told = receiver.told if receiver else {}
        fresh = {n[:2] for n in current_news(self._store, ids) if told.get(n.subject) != n.occasion}
        self._store.wait_for(lambda: False, SETTLE_SECONDS)
        for news in current_news(self._store, ids) if fresh else ():
            if not (receiver := self._store.receivers.get(id)) or self._store.closed:
                return
            if news[:2] in fresh:
                self._send(receiver, news)

    def _send(self, receiver: ReceiverRecord, news: News) -> str:
        try:
            senders.send(self._home, receiver, news)
            problem = ""
        except OrcaError as error:
            problem = error.message
        with self._store.transaction():
            if now := self._store.receivers.get(receiver.id):
                told = {key: value for key, value in now.told.items() if self._store.holds(key)}
                self._store.receivers.update(
                    now.id,
                    told=told | {news.subject: news.occasion},
                    problem=problem,
                    sent_at=now.sent_at if problem else time.time(),
                )
        return problem
