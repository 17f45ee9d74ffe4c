"""Count what each lane spends on a prompt, and stop it at the race's limits."""

import time

from jupyter_orca.agents.manager import Agents
from jupyter_orca.agents.status import status_of
from jupyter_orca.races.lookup import race_of, update_lane
from jupyter_orca.races.scoring.memory import memory_kills
from jupyter_orca.races.standings import UNSETTLED, spent_tokens
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.races import LaneRecord, RaceRecord, Stint
from jupyter_orca.store.records import Record
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers

LONGEST_WAIT = 3600


class Limits:
    def __init__(self, store: Store, agents: Agents) -> None:
        self._store = store
        self._agents = agents
        self._workers = Workers(self._watch)

    def on_change(self, record: Record) -> None:
        if not (race := race_of(self._store, record)):
            return
        # At once and not in a worker, which could miss a short turn altogether.
        for lane in race.lanes if isinstance(record, AgentRecord) else []:
            if lane.agent == record.id:
                self._follow(race, lane)
        limited = race.request.time_limit or race.request.token_limit
        if limited and any(lane.stint for lane in self._store.races[race.id].lanes):
            self._workers.kick(race.id)

    def _follow(self, race: RaceRecord, lane: LaneRecord) -> None:
        agent, now = self._store.agents[lane.agent], time.time()
        status = status_of(agent)
        busy = agent.process != "unborn" and status in UNSETTLED and status != "queued"
        # Waiting for a cluster's worker doesn't use up its time.
        busy &= not (agent.absence and agent.absence.status in ("queued", "lost"))
        if busy and not lane.stint:
            tokens = spent_tokens(lane, agent) or 0
            stint = Stint(started_at=now, tokens=tokens, memory_kills=memory_kills())
            update_lane(
                self._store, race.id, lane.name, stint=stint, halted="", memory_ran_out=False
            )
        elif lane.stint and not busy:
            # The turn may have ended while no engine ran.
            seconds = max(0, (agent.turn_ended_at or now) - lane.stint.started_at)
            update_lane(
                self._store,
                race.id,
                lane.name,
                stint=None,
                seconds=lane.seconds + seconds,
                memory_ran_out=memory_kills() > lane.stint.memory_kills,
            )

    def _overrun(self, id: str) -> dict[str, str]:
        """The lanes that are past a limit, with what to say of each."""
        race, causes = self._store.races[id], {}
        seconds, tokens = race.request.time_limit, race.request.token_limit
        for lane in race.lanes:
            if not lane.stint or not (agent := self._store.agents.get(lane.agent)):
                continue
            if seconds and time.time() >= lane.stint.started_at + seconds:
                causes[lane.name] = f"Stopped at its time limit of {seconds:g} s."
            elif tokens and (spent_tokens(lane, agent) or 0) - lane.stint.tokens >= tokens:
                causes[lane.name] = f"Stopped at its token limit of {tokens:,}."
        return causes

    def _watch(self, id: str) -> None:
        def starts() -> list[float]:
            return [lane.stint.started_at for lane in self._store.races[id].lanes if lane.stint]

        while self._store.races.get(id) and (begun := starts()):
            limit = self._store.races[id].request.time_limit or LONGEST_WAIT
            left = min(min(begun) + limit - time.time(), LONGEST_WAIT)
            self._store.wait_for(
                lambda: self._overrun(id) or not starts(),
                left if self._store.races[id].request.time_limit else None,
            )
            with self._store.transaction():
                causes = self._overrun(id)
                for name, cause in causes.items():
                    update_lane(self._store, id, name, halted=cause)
            if causes:
                lanes = self._store.races[id].lanes
                self._agents.stop([lane.agent for lane in lanes if lane.name in causes])
                return  # their ending brings us back for the other lanes
