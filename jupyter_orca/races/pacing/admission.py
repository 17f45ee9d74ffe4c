"""The one queue. Races, workers and automations post their claims, and it says when each starts.

It stores nothing: claims follow from their posters' records, so the next engine has the same.
"""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.queues import Cooldown, QueueEntry, QueueLimit, QueueStatus
from jupyter_orca.races.pacing.alarm import Alarm
from jupyter_orca.races.pacing.claims import Claim, Seat
from jupyter_orca.races.pacing.cooldowns import Cooldowns
from jupyter_orca.races.pacing.policy import PolicyFile
from jupyter_orca.races.pacing.seating import HERE, Admit, Seating, Wait
from jupyter_orca.store.queues import CooldownRecord
from jupyter_orca.store.records import Record
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Workers

# While work waits, a limit that was raised in config.yaml is noticed this soon.
LOOK_SECONDS = 2
log = logging.getLogger(__name__)


class Admission:
    def __init__(self, home: Path, store: Store) -> None:
        self.policy = PolicyFile(home)
        self.cooldowns = Cooldowns(store)
        self.listeners: list[Callable[[], None]] = []
        # For each task, the length of the longest chain of tasks that wait for it.
        self.chains: dict[str | None, int] = {}
        self._store = store
        # All of these belong to the store's lock.
        self._posted: dict[str, list[Claim]] = {}
        self._waits: dict[str, Wait] = {}
        self._turns: dict[str, Seat] = {}
        self._forced: set[str] = set()
        self._open = False
        self._changed = False
        self._reviewer = Workers(lambda _: self.review())
        self._alarm = Alarm(self._kick)
        store.listeners.append(self._on_change)

    def open(self) -> None:
        """Call it once all that already runs has been posted."""
        self._open = True
        self._kick()

    def close(self) -> None:
        self._open = False
        self._alarm.set(None)

    def post(self, key: str, claims: list[Claim]) -> None:
        """Replace what was posted under this key. Call it with the store locked."""
        if claims != self._posted.get(key, []):
            self._posted[key], self._changed = claims, True
            if not claims:
                del self._posted[key]
            self._kick()

    def has_place(self, claim: Claim) -> bool:
        """Whether it could start now, without passing anything that waits."""
        with self._store.changed:
            self.review()
            return isinstance(self._seating().decide(claim, None), Admit)

    def has_waiting(self) -> bool:
        return bool(self._waits)

    def reason(self, id: str) -> str:
        return self._waits.get(id, Wait("")).reason

    def crowded_out(self, host: str | None) -> list[str]:
        """The ids of the claims that lack only a place on this host, oldest first."""
        with self._store.changed:
            here = sorted((c for c in self._claims() if c.host == host), key=lambda c: c.since)
            return [claim.id for claim in here if self._waits.get(claim.id, Wait("")).for_place]

    def free(self, host: str | None) -> int:
        with self._store.changed:
            return max(0, self.policy.current().places(host) - self._seating().on_host[host])

    def force(self, id: str) -> None:
        with self._store.changed:
            waiting = (c for c in self._claims() if c.state in ("waiting", "preparing"))
            if not (claim := next((claim for claim in waiting if claim.id == id), None)):
                raise OrcaError("not_found", f"{id!r} isn't waiting. See `queue list`.")
            self._forced.add(claim.task or id)
            self.review()

    def review(self) -> None:
        """Start all that has a place, and tell the rest why not."""
        with self._store.changed:
            if not self._open:
                return
            seating, self._waits = self._seating(), {}
            for claim in seating.waiting(self.chains):
                try:
                    self._consider(seating, claim)
                except StoreClosed:
                    raise
                except Exception:
                    log.exception("The queue passes over %s", claim.id)
            changed, self._changed = self._changed, False
            ends = [cooldown.until for cooldown in self.cooldowns.active().values()]
            look = (time.time() // LOOK_SECONDS + 1) * LOOK_SECONDS
            self._alarm.set(min([look, *ends]) if self._waits else None)
        for listener in self.listeners if changed else ():
            listener()

    def status(self) -> QueueStatus:
        with self._store.changed:
            self.review()
            seating, policy = self._seating(), self.policy.current()
            running = [claim for claim in self._claims() if claim.state == "running"]
            preparing = [claim for claim in self._claims() if claim.state == "preparing"]
            waiting = sorted(
                seating.waiting(self.chains) + preparing, key=lambda claim: claim.kind == "task"
            )
            entries = [self._entry(seating, claim) for claim in running + waiting]
        hosts = dict.fromkeys([None, *policy.hosts, *seating.on_host])
        limits = [(host or HERE, seating.on_host[host], policy.places(host)) for host in hosts]
        limits += [(key, seating.in_use[key], limit) for key, limit in policy.limits.items()]
        return QueueStatus(
            entries=entries,
            limits=[QueueLimit(name=name, used=used, limit=most) for name, used, most in limits],
            cooldowns=[
                Cooldown(account=one.account, until=one.until, known=one.known)
                for one in self.cooldowns.active().values()
            ],
            notes=[self.policy.problem] if self.policy.problem else [],
        )

    def _consider(self, seating: Seating, claim: Claim) -> None:
        decision = seating.decide(claim, self._turns.get(claim.group))
        if (key := claim.task or claim.id) in self._forced:
            decision = Admit(claim.seats[0], claim.seats[0])
            if claim.kind != "task":
                self._forced.remove(key)
        if isinstance(decision, Wait):
            self._waits[claim.id] = decision
            claim.delay(decision.reason)
            return
        if len(claim.seats) > 1:
            self._turns[claim.group] = decision.turn
        seating.take(claim, decision.seat)
        claim.admit(*decision)

    def _entry(self, seating: Seating, claim: Claim) -> QueueEntry:
        state: Literal["running", "lending", "waiting"] = "running"
        reason = ""
        if claim.state == "waiting":
            state, reason = "waiting", self.reason(claim.id)
        elif claim.state == "preparing":
            state, reason = "waiting", "Its worktree is being made."
        elif claim.id in seating.lenders:
            state, reason = "lending", "It waits for work that it started."
        elif claim.id in seating.unanswered:
            state, reason = "lending", "It has long waited for an answer."
        return QueueEntry(
            id=claim.id,
            kind=claim.kind,
            title=claim.title,
            state=state,
            agent=" or ".join(seat.agent for seat in claim.seats),
            account=" or ".join(dict.fromkeys(seat.login for seat in claim.seats)),
            host=claim.host,
            since=claim.since,
            reason=reason,
        )

    def _claims(self) -> list[Claim]:
        return [claim for claims in self._posted.values() for claim in claims]

    def _seating(self) -> Seating:
        return Seating(self._claims(), self.policy.current(), self.cooldowns.active())

    def _kick(self) -> None:
        if self._open and (self._posted or self._changed):
            self._reviewer.kick("queue")

    def _on_change(self, record: Record) -> None:
        if isinstance(record, CooldownRecord):
            self._kick()
