"""A terminal's latest output on disk, in two numbered files.

The first line of each holds the sequences that restore the size and modes at its start.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from jupyter_orca.terminals.folder import private

SEGMENT_BYTES = 512 << 10
TAIL_BYTES = 4096
SEQUENCES = re.compile(
    r"\x1b(\[[0-?]*[ -/]*[@-~]?|[\]P_^X][^\x07\x1b]*\x07?|[ -/]*[0-~]?)"
    r"|[\x00-\x08\x0e-\x1f\x7f-\x9f]"
)


class OutputLog:
    def __init__(self, folder: Path, state: Callable[[], bytes]) -> None:
        self._folder = folder
        self._state = state
        self._number = 0
        self._begin(0)

    @property
    def truncated(self) -> bool:
        return self._number >= 2

    def append(self, output: bytes) -> None:
        """`state` must already describe the terminal after this output."""
        self._size += self._file.write(output)
        if self._size >= SEGMENT_BYTES:
            full = self._file
            self._begin(self._number + 1)
            full.close()
            (self._folder / f"output.{self._number - 2}").unlink(missing_ok=True)

    def close(self) -> None:
        self._file.close()

    def _begin(self, number: int) -> None:
        file = open(self._folder / f"output.{number}", "wb", 0, opener=private)  # noqa: SIM115
        file.write(self._state() + b"\n")
        self._file, self._number, self._size = file, number, 0


def read_tail(folder: Path) -> list[str]:
    """The last lines that aren't blank, without escape sequences."""
    tail = b""
    for path in sorted(folder.glob("output.*"), key=lambda path: int(path.suffix[1:])):
        with suppress(FileNotFoundError), path.open("rb") as file:
            file.seek(max(len(file.readline()), path.stat().st_size - TAIL_BYTES))
            tail += file.read(TAIL_BYTES)
    lines = SEQUENCES.sub("", tail.decode(errors="replace")).splitlines()
    return list(filter(None, map(str.strip, lines)))


def read_output(folder: Path) -> bytes:
    """What brings a fresh terminal to this one's screen. Safe while the host is writing."""
    while True:
        numbers = sorted(int(path.suffix[1:]) for path in folder.glob("output.*"))[-2:]
        if not numbers:
            return b""
        # Under a flood, a file can be gone by the time we open it.
        with suppress(FileNotFoundError):
            files = [(folder / f"output.{n}").read_bytes().partition(b"\n") for n in numbers]
            break
    state = files[0][0]
    output = b"".join(body for _, _, body in files)
    # The cut can fall inside a character or a sequence.
    boundary = re.search(rb"[\x1b\r\n]", output[:4096]) if numbers[0] else None
    return state + output[boundary.start() if boundary else 0 :]
