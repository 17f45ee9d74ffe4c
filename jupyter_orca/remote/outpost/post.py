"""Requests that agents on this host make. They are for the engine that started those agents."""

import dataclasses
import json
import queue
from collections.abc import Callable, Mapping
from typing import Any

from jupyter_orca.store.records import new_id

LOOK_SECONDS = 0.5


@dataclasses.dataclass
class _Letter:
    agent: str
    request: Mapping[str, Any]
    taken: bool = False
    # None hangs up without an answer, which its client takes as an engine that went away.
    answers: queue.SimpleQueue[bytes | None] = dataclasses.field(default_factory=queue.SimpleQueue)


class Post:
    def __init__(self) -> None:
        self._letters: dict[str, _Letter] = {}

    def forward(
        self,
        agent: str,
        request: Mapping[str, Any],
        progress: Callable[[Mapping[str, Any]], None],
        is_gone: Callable[[], bool],
    ) -> Mapping[str, Any] | None:
        """Waits through a disconnect, for as long as the agent does."""
        letter = self._letters[id := new_id("letter")] = _Letter(agent, request)
        try:
            while not is_gone():
                try:
                    line = letter.answers.get(timeout=LOOK_SECONDS)
                except queue.Empty:
                    continue
                message: Mapping[str, Any] | None = json.loads(line) if line else None
                if not (message and "progress" in message):
                    return message
                progress(message)
            return None
        finally:
            del self._letters[id]

    def waiting(self) -> list[str]:
        return sorted(self._letters)

    def take(self, id: str) -> tuple[str, dict[str, Any]] | None:
        """Once. If it was taken before, whether it was performed is unknown."""
        if not (letter := self._letters.get(id)):
            return None
        if letter.taken:
            letter.answers.put(None)
            return None
        letter.taken = True
        return letter.agent, dict(letter.request)

    def answer(self, id: str, line: bytes) -> None:
        if letter := self._letters.get(id):
            letter.answers.put(line)
