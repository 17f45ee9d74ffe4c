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

    def start(self) -> None:
        self._store.listeners.append(self._on_change)
        self._on_change(None)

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

    def _on_change(self, record: Record | None) -> None:
        if not isinstance(record, ReceiverRecord):
            for receiver in self._store.receivers.all():
                self._workers.kick(receiver.id)

    def _tell(self, id: str) -> None:
        before = {news[:2] for news in current_news(self._store)}
        self._store.wait_for(lambda: False, SETTLE_SECONDS)
        for news in current_news(self._store):
            if not (receiver := self._store.receivers.get(id)) or self._store.closed:
                return
            if news[:2] in before and receiver.told.get(news.subject) != news.occasion:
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
