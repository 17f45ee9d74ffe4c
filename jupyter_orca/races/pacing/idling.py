"""End the processes of workers that have long been idle. They take memory, and can be resumed."""

import time

from jupyter_orca.agents.status import has_conversation, status_of
from jupyter_orca.races.pacing.alarm import Alarm
from jupyter_orca.races.pacing.policy import PolicyFile
from jupyter_orca.store.queues import place_id
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers
from jupyter_orca.worktrees.environment.shells import Shells


class Idling:
    def __init__(self, store: Store, shells: Shells, policy: PolicyFile) -> None:
        self._store = store
        self._shells = shells
        self._policy = policy
        # Since when each has been idle. It belongs to the store's lock.
        self._since: dict[str, float] = {}
        self._sweeper = Workers(self._sweep)
        self._stopper = Workers(self._stop)
        self._alarm = Alarm(lambda: self._sweeper.kick("idle"))

    def close(self) -> None:
        self._alarm.set(None)

    def follow(self, id: str) -> None:
        place, agent = self._store.places.get(place_id(id)), self._store.agents.get(id)
        dispatch = self._store.dispatches.get(place.owner) if place else None
        if place and agent and place.resting and agent.process == "live" and agent.stopping:
            # An earlier engine may have got no further than this.
            self._stopper.kick(id)
        if (
            place
            and agent
            and agent.process == "live"
            and not (agent.stopping or (dispatch and dispatch.retained))
            and status_of(agent) in ("done", "idle", "failed")
            # What can't be resumed is kept for as long as it may be needed.
            and (place.settled or has_conversation(agent))
        ):
            self._since.setdefault(id, time.time())
        elif self._since.pop(id, None) is None:
            return
        self._set_alarm()

    def _set_alarm(self) -> None:
        oldest = min(self._since.values(), default=None)
        self._alarm.set(oldest and oldest + self._policy.current().idle_seconds)

    def _sweep(self, _: str) -> None:
        with self._store.transaction():
            before = time.time() - self._policy.current().idle_seconds
            for id in [id for id, since in self._since.items() if since <= before]:
                self._store.places.update(place_id(id), resting=True)
                self._store.agents.update(id, stopping=True)
            self._set_alarm()

    def _stop(self, id: str) -> None:
        if (agent := self._store.agents.get(id)) and agent.stopping and agent.terminal:
            self._shells.stop(agent.terminal)
