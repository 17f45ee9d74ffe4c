"""How fast output is read and passed on, so that floods are quick and typing stays so."""

import asyncio
import time
from collections.abc import Callable


class Pacer:
    """Shares a byte rate between unwatched terminals, so that floods leave the CPU to typing."""

    BYTES_PER_SECOND = 16 << 20
    # Many small reads cost as much as a few large ones.
    SMALLEST_CHARGE = 2048

    def __init__(self) -> None:
        self._free_at = 0.0

    def delay(self, size: int) -> float:
        now = time.monotonic()
        cost = max(size, self.SMALLEST_CHARGE) / self.BYTES_PER_SECOND
        self._free_at = max(self._free_at, now) + cost
        return self._free_at - now


class Batcher:
    """Joins a flood's small reads, as every process on the way to a browser pays by the message.

    A trickle, such as the echo of keys, and the first output after a pause go on at once.
    """

    BYTES = 256 << 10
    SECONDS = 0.008
    TRICKLE_BYTES = 1024

    def __init__(self, deliver: Callable[[bytes], None]) -> None:
        self._deliver = deliver
        self._pieces: list[bytes] = []
        self._size = 0
        self._flooding_until = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def add(self, output: bytes) -> None:
        self._pieces.append(output)
        self._size += len(output)
        if self._size >= self.BYTES or time.monotonic() >= self._flooding_until:
            self.flush()
        elif not self._timer:
            self._timer = asyncio.get_running_loop().call_later(self.SECONDS, self.flush)

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        output = b"".join(self._pieces)
        self._pieces, self._size, self._timer = [], 0, None
        flooding = len(output) > self.TRICKLE_BYTES
        self._flooding_until = time.monotonic() + self.SECONDS if flooding else 0.0
        if output:
            self._deliver(output)
