"""What a browser and a display have in common: each runs in a thread until it has been idle."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SECONDS = 15


class Running:
    def __init__(self, idle_seconds: float) -> None:
        self.used_at = time.monotonic()
        self.stopping = threading.Event()
        self._idle_seconds = idle_seconds
        self._users = 0
        self._guard = threading.Lock()
        self._thread = threading.Thread(target=self._live, name="orca-screen", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def claim(self) -> bool:
        """Keep it from stopping for being idle, unless it is stopping already."""
        with self._guard:
            self.used_at = time.monotonic()
            return not self.stopping.is_set()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._guard:
            self._users += 1
        try:
            yield
        finally:
            with self._guard:
                self._users -= 1
                self.used_at = time.monotonic()

    def stop_if_idle(self, seconds: float | None = None) -> None:
        with self._guard:
            limit = self._idle_seconds if seconds is None else seconds
            if not self._users and time.monotonic() - self.used_at > limit:
                self.stopping.set()

    def join(self) -> None:
        self._thread.join(STOP_SECONDS)

    def _live(self) -> None:
        raise NotImplementedError
