"""Perform what agents on a host ask of us, such as a worker's report, with a sandbox's rights."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.remote.connection import Connection
from jupyter_orca.remote.mirror.far import Far
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.tables import Store

# Takes a request's line, where its answer goes, whether its client is gone, and who asks.
Serve = Callable[[bytes, Callable[[bytes], object], Callable[[], bool], AgentRecord], None]


class Errands:
    def __init__(
        self,
        far: Far,
        connection: Connection,
        store: Store,
        serve: Serve,
        level: Callable[[str], None],
    ) -> None:
        self.known: list[str] = []
        self._far = far
        self._connection = connection
        self._store = store
        self._serve = serve
        self._level = level

    def take_up(self, waiting: list[str]) -> None:
        fresh, self.known = set(waiting) - set(self.known), waiting
        for id in fresh:
            threading.Thread(target=self._run, args=[id], name="orca-errand", daemon=True).start()

    def _run(self, id: str) -> None:
        def is_gone() -> bool:
            return id not in self.known or self._store.closed

        def write(line: bytes) -> None:
            with suppress(OrcaError):
                self._connection.persist(partial(self._far.post.answer, id, line), is_gone)

        with suppress(OrcaError):
            if not (letter := self._connection.persist(partial(self._far.post.take, id), is_gone)):
                return
            (agent_id, request), agents = letter, self._store.agents
            worktree = (
                self._store.worktrees.get(agent.worktree)
                if (agent := agents.get(agent_id))
                else None
            )
            # A host speaks only for the agents that run on it.
            if not (agent and worktree and worktree.host == self._far.name):
                write(
                    json.dumps(
                        OrcaError("forbidden", "No such agent runs there.").envelope()
                    ).encode()
                )
                return
            self._level(worktree.id)
            request["caller"] = {"cwd": worktree.path}
            self._serve(json.dumps(request).encode() + b"\n", write, is_gone, agent)
