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
PICTURING = ("snapshot", "screenshot", "computer.screenshot")


class Errands:
    def __init__(
        self,
        far: Far,
        connection: Connection,
        store: Store,
        serve: Serve,
        level: Callable[[str], None],
        folder_there: Callable[[str], str],
    ) -> None:
        self.known: list[str] = []
        self._far = far
        self._connection = connection
        self._store = store
        self._serve = serve
        self._level = level
        self._folder_there = folder_there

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
            here, there = f"{worktree.path}/", f"{self._folder_there(worktree.id)}/"
            _move(request.get("args"), ("url", "output"), there, here)

            def write_with_picture(line: bytes) -> None:
                """A picture is saved here, and its agent will look for it there."""
                answer = json.loads(line)
                if _move(answer.get("result"), ("path", "picture"), here, there):
                    self._level(worktree.id)
                write(json.dumps(answer).encode() + b"\n")

            reply = write_with_picture if request.get("operation") in PICTURING else write
            self._serve(json.dumps(request).encode() + b"\n", reply, is_gone, agent)


def _move(fields: object, names: tuple[str, ...], old: str, new: str) -> bool:
    """Replaces a folder in those of the fields that start with it. Whether any did."""
    moved = False
    for name in names:
        if isinstance(fields, dict) and isinstance(text := fields.get(name), str):
            scheme, _, path = text.rpartition("file://")
            if not scheme and path.startswith(old):
                fields[name], moved = text.replace(old, new, 1), True
    return moved
