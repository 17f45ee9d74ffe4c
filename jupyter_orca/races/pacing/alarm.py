"""Call back at a time of day. Nothing runs while no time is set."""

import threading
import time
from collections.abc import Callable

# Timers stand still while a laptop sleeps, and don't notice when the clock is set.
LONGEST_WAIT = 30


class Alarm:
    """It may ring early. `ring` looks for what is due, and sets it again."""

    def __init__(self, ring: Callable[[], None]) -> None:
        self._ring = ring
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._at: float | None = None

    def set(self, at: float | None) -> None:
        with self._lock:
            if at == self._at:
                return
            if self._timer:
                self._timer.cancel()
            self._at, self._timer = at, None
            if at is not None:
                self._timer = threading.Timer(min(at - time.time(), LONGEST_WAIT), self._go_off)
                self._timer.daemon = True
                self._timer.start()

    def _go_off(self) -> None:
        self.set(None)
        self._ring()
