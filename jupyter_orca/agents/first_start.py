"""Let one process of a CLI set up the database that they all share, before the others start."""

import time
from typing import NamedTuple

from jupyter_orca.agents.presets import preset_of
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.tables import Store


class HeadStart(NamedTuple):
    agent: str
    # It may never report, as when it asks for a login.
    until: float


class FirstStarts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._heads: dict[str, HeadStart] = {}

    def delay_of(self, id: str) -> float:
        """The longest that it still has to wait, in seconds."""
        database = self._database_of(id)
        if not (head := self._heads.get(database)) or not (first := self._first_on(database)):
            return 0
        if first.id == id or first.signal or first.headless:
            return 0
        return max(head.until - time.monotonic(), 0)

    def await_turn(self, id: str) -> None:
        """Call it without the agent's lock, so that a stop can end the wait."""
        with self._store.changed:
            self._store.wait_for(lambda: not self.delay_of(id), self.delay_of(id))
            if (database := self._database_of(id)) and not self._first_on(database):
                preset = preset_of(self._store.agents[id].launch)
                assert preset
                self._heads[database] = HeadStart(id, time.monotonic() + preset.silence_seconds)

    def _first_on(self, database: str) -> AgentRecord | None:
        head = self._heads.get(database)
        first = self._store.agents.get(head.agent) if head else None
        return first if first and first.process != "exited" else None

    def _database_of(self, id: str) -> str:
        """Empty unless the agent is new, and its CLI has such a database."""
        agent = self._store.agents.get(id)
        preset = preset_of(agent.launch) if agent and agent.process == "unborn" else None
        if not (agent and preset and preset.first_starts_alone):
            return ""
        host = self._store.worktrees[agent.worktree].host
        return f"{agent.launch.preset} {host} {agent.launch.account_folder}"
