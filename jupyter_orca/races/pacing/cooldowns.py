"""Which accounts have reached a limit, and until when, as learnt from any agent that uses them."""

import time

from jupyter_orca.agents.accounts import USUAL
from jupyter_orca.agents.status import status_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.races.pacing.claims import Seat
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.conversations import ConversationRecord
from jupyter_orca.store.queues import CooldownRecord
from jupyter_orca.store.records import Record
from jupyter_orca.store.tables import Store

# Where the vendor names no time, the wait doubles with each try.
FIRST_WAIT = 60
LONGEST_WAIT = 3600


def _id(account: str) -> str:
    return f"cooldown/{account}"


class Cooldowns:
    def __init__(self, store: Store) -> None:
        self._store = store
        # When each agent's open turn began, and the agents that are at a limit we know of.
        self._began: dict[str, float] = {}
        self._limited = {a.id for a in store.agents.all() if status_of(a) == "rate_limited"}
        store.listeners.append(self._on_change)

    def active(self) -> dict[str, CooldownRecord]:
        now = time.time()
        return {one.account: one for one in self._store.cooldowns.all() if one.until > now}

    def lift(self, account: str) -> None:
        if account not in (active := self.active()):
            known = ", ".join(active) or "none"
            raise OrcaError("not_found", f"{account!r} isn't at a limit. These are: {known}.")
        self._clear(account)

    def _clear(self, account: str) -> None:
        # The record stays, so that older word of the limit isn't taken for news.
        self._store.cooldowns.update(_id(account), lifted_at=time.time(), until=0, strikes=0)

    def _on_change(self, record: Record) -> None:
        if isinstance(record, AgentRecord):
            self._hear_agent(record)
        elif isinstance(record, ConversationRecord):
            self._hear_conversation(record)

    def _hear_agent(self, agent: AgentRecord) -> None:
        status, account, now = status_of(agent), Seat.of(agent.launch).account, time.time()
        old = self._store.cooldowns.get(_id(account))
        if status != "rate_limited":
            self._limited.discard(agent.id)
        elif agent.id not in self._limited:
            self._limited.add(agent.id)
            if not old or old.until <= now:
                strikes = old.strikes + 1 if old and now - old.until < LONGEST_WAIT else 1
                wait = min(FIRST_WAIT * 2 ** min(strikes - 1, 10), LONGEST_WAIT)
                self._store.cooldowns.put(
                    CooldownRecord(
                        id=_id(account),
                        account=account,
                        lifted_at=old.lifted_at if old else 0,
                        struck_at=now,
                        until=now + wait,
                        strikes=strikes,
                    )
                )
        if agent.turn != "none":
            self._began.setdefault(agent.id, now)
            return
        # Only a turn that began after the limit was reached shows that it is over.
        began = self._began.pop(agent.id, 0)
        if old and old.strikes and status == "done" and began > old.struck_at:
            self._clear(account)

    def _hear_conversation(self, record: ConversationRecord) -> None:
        for limit in record.limits:
            # Only a refusal counts: with credits, an account goes on past a full gauge.
            refused = limit.reached and limit.used_percent is None
            if not (refused and limit.resets_at and limit.resets_at > time.time()):
                continue
            account = Seat("", record.preset or record.name, limit.account or USUAL).account
            old = self._store.cooldowns.get(_id(account))
            if old and (
                limit.seen_at <= old.lifted_at or (old.known and old.until >= limit.resets_at)
            ):
                continue
            self._store.cooldowns.put(
                CooldownRecord(
                    id=_id(account),
                    account=account,
                    lifted_at=old.lifted_at if old else 0,
                    struck_at=limit.seen_at,
                    until=limit.resets_at,
                    known=True,
                )
            )
