"""Writes a terminal's events. On a full disk they wait: its agent's status rests on them."""

import asyncio
from collections import deque
from collections.abc import Callable
from pathlib import Path

from jupyter_orca.terminals.events import TerminalEvent, append_event

RETRY_SECONDS = 0.5
MOST_WAITING = 1000


class Recorder:
    def __init__(
        self, folder: Path, grew: Callable[[int], None], on_written: Callable[[], None]
    ) -> None:
        self._grew = grew
        self._folder = folder
        self._on_written = on_written
        self.waiting: deque[TerminalEvent] = deque(maxlen=MOST_WAITING)

    def add(self, event: TerminalEvent) -> None:
        self.waiting.append(event)
        if len(self.waiting) == 1:
            self._write()

    def _write(self) -> None:
        before = len(self.waiting)
        try:
            while self.waiting:
                self._grew(append_event(self._folder, self.waiting[0]))
                self.waiting.popleft()
        except FileNotFoundError:  # the terminal was forgotten
            self.waiting.clear()
        except OSError:
            asyncio.get_running_loop().call_later(RETRY_SECONDS, self._write)
        if len(self.waiting) < before:
            self._on_written()
