"""Tell which of the engine's writes a program never read."""

import ctypes
import os
import termios
import tty
from contextlib import suppress


class Receipts:
    """Holds the program's end of the PTY open, or its input would go when it exits."""

    def __init__(self, master: int) -> None:
        ptsname = ctypes.CDLL(None).ptsname  # `os` has it from Python 3.13 on
        ptsname.restype = ctypes.c_char_p
        self._slave = os.open(ptsname(master), os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        self._last_lines: list[tuple[bytes, str]] = []

    def add(self, data: bytes, receipt: str) -> None:
        self._last_lines.append((data.strip().splitlines()[-1], receipt))

    def close(self, unsent: bytes) -> list[str]:
        """The receipts of the writes whose last line is still waiting, oldest first."""
        waiting = b""
        with suppress(OSError, termios.error):
            tty.setcbreak(self._slave, termios.TCSANOW)  # an unfinished line counts too
            while chunk := os.read(self._slave, 65536):
                waiting += chunk
        os.close(self._slave)
        waiting += unsent
        unread: list[str] = []
        for line, receipt in reversed(self._last_lines):
            waiting, found, _ = waiting.rpartition(line)
            if not found:
                break
            unread.insert(0, receipt)
        return unread
