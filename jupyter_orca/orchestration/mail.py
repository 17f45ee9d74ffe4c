"""Mailboxes. A message stays in its box until the batch that it came in is acknowledged."""

from collections import defaultdict
from collections.abc import Collection

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.orchestration.inputs import Voucher
from jupyter_orca.store.records import Record
from jupyter_orca.store.runs import MessageRecord
from jupyter_orca.store.tables import Store

BATCH = 50


class Mail:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._questions: dict[str, None] = {}
        for message in store.messages.all():
            self._index(message)
        store.listeners.append(self._index)

    def post(self, message: MessageRecord) -> MessageRecord:
        return self._store.messages.put(message)

    def waiting(self, boxes: Collection[str]) -> list[MessageRecord]:
        """Those that aren't acknowledged, oldest first."""
        with self._store.changed:
            ids = [id for box in set(boxes) for id in self._waiting.get(box, ())]
            return sorted(self._store.messages.select(ids), key=lambda each: each.created_at)

    def open_questions(self, dispatch: str | None = None) -> list[MessageRecord]:
        """All, or those that this attempt has asked."""
        with self._store.changed:
            questions = self._store.messages.select(self._questions)
        own = (q for q in questions if not dispatch or q.sender == f"dispatch:{dispatch}")
        return [question for question in own if question.question == "pending"]

    def has_news(self, boxes: Collection[str], types: Collection[str]) -> bool:
        return any(m.delivery or not types or m.type in types for m in self.waiting(boxes))

    def take(self, boxes: Collection[str], *, seen: bool) -> tuple[list[MessageRecord], bool]:
        """The batch that is out, or else a new one, and whether it was out."""
        with self._store.transaction():
            waiting = self.waiting(boxes)
            if out := next((message.delivery for message in waiting if message.delivery), None):
                return [message for message in waiting if message.delivery == out], True
            id, update = Voucher.new("delivery").id, self._store.messages.update
            batch = [update(m.id, delivery=id, nudged=m.nudged or seen) for m in waiting[:BATCH]]
            return batch, False

    def acknowledge(self, boxes: Collection[str], delivery: str) -> None:
        messages = self._store.messages
        with self._store.transaction():
            batch = [message for message in self.waiting(boxes) if message.delivery == delivery]
            if not (
                batch or any(m.delivery == delivery and m.box in boxes for m in messages.all())
            ):
                raise OrcaError(
                    "not_found",
                    f"You were given no delivery {delivery!r}. Acknowledge the `delivery_id` of "
                    "your last `check`.",
                )
            for message in batch:
                messages.update(message.id, acknowledged=True)

    def _index(self, record: Record) -> None:
        if not isinstance(record, MessageRecord):
            return
        now = self._store.messages.get(record.id)
        for ids, belongs in (
            (self._waiting[record.box], now and not now.acknowledged),
            (self._questions, now and now.question == "pending"),
        ):
            if belongs:
                ids[record.id] = None
            else:
                ids.pop(record.id, None)
