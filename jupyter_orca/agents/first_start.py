"""Let one process of a CLI set up the database that they all share, before the others start."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from jupyter_orca.agents.presets import preset_of
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks


class FirstStarts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._locks = Locks()
        self._deadlines: dict[str, float] = {}

    @contextmanager
    def turn_of(self, agent: AgentRecord) -> Iterator[None]:
        """Within it, the agent's process may be started."""
        preset = preset_of(agent.launch)
        if not (preset and preset.first_starts_alone):
            yield
            return
        database = self._database_of(agent)

        def running() -> list[AgentRecord]:
            live = (other for other in self._store.agents.all() if other.process == "live")
            return [other for other in live if self._database_of(other) == database]

        def is_free() -> bool:
            others = running()
            return not others or any(other.signal or other.headless for other in others)

        with self._locks[database]:
            self._store.wait_for(is_free, self._deadlines.get(database, 0) - time.monotonic())
            if not running():
                # It may never report, as when it asks for a login.
                self._deadlines[database] = time.monotonic() + preset.silence_seconds
            yield

    def _database_of(self, agent: AgentRecord) -> str:
        worktree = self._store.worktrees.get(agent.worktree)
        return f"{agent.launch.preset} {worktree and worktree.host} {agent.launch.account_folder}"
