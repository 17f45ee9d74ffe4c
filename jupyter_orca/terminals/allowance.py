"""Keeps the logs of all terminals together within a cap on disk, by dropping the oldest."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.terminals import events
from jupyter_orca.terminals.folder import private
from jupyter_orca.terminals.output import RECENT_SEGMENTS, segment, segment_numbers

TOTAL_BYTES = 512 << 20
# A sweep looks at every log, so it makes room for this share of the cap at once.
HEADROOM = 1 / 16
# A log file with an empty first line, and then a line break at which a replay can begin.
DROPPED = b"\n\rThis terminal's output was dropped to make room for newer output.\r\n"
# What an ended terminal keeps of its events, in any case. That takes in its exit code.
LAST_EVENTS_BYTES = 64 << 10

log = logging.getLogger(__name__)


class _Piece(NamedTuple):
    """Files that go together. The `successor` of a terminal's last ones says where they went."""

    written: float
    number: int
    size: int
    files: list[Path]
    successor: Path | None


class Allowance:
    def __init__(self, terminals: Path, running: Callable[[str], bool]) -> None:
        self._terminals = terminals
        self._running = running
        # Nothing is known of the disk until the first sweep.
        self._room = 0
        self._sweeping: asyncio.Task[None] | None = None

    def grew(self, size: int) -> None:
        self._room -= size
        if self._room < 0 and not self._sweeping:
            self._sweeping = asyncio.create_task(self._make_room())

    async def _make_room(self) -> None:
        headroom = int(TOTAL_BYTES * HEADROOM)
        while self._room < 0:
            self._room = used = 0
            try:
                used = await asyncio.to_thread(self._sweep, TOTAL_BYTES - headroom)
            except OSError as error:
                log.error("Can't drop old output: %s", error)
                used = TOTAL_BYTES
            self._room += max(TOTAL_BYTES - used, headroom)
        self._sweeping = None

    def _sweep(self, goal: int) -> int:
        """Returns the bytes that are left. Running terminals keep their screens regardless."""
        pieces = [piece for folder in self._terminals.glob("*/") for piece in self._pieces(folder)]
        used = sum(piece.size for piece in pieces)
        for piece in sorted(piece for piece in pieces if piece.files):
            if used <= goal:
                break
            if piece.files[0].name == events.LOG_NAME:
                used -= self._shorten_events(piece)
                continue
            used -= piece.size
            with suppress(FileNotFoundError):
                if piece.successor:
                    with open(piece.successor, "wb", opener=private) as note:
                        note.write(DROPPED)
                for file in piece.files:
                    file.unlink()
        return used

    def _shorten_events(self, piece: _Piece) -> int:
        """Returns the bytes freed. Until a terminal has exited, another process may be writing."""
        with suppress(FileNotFoundError):
            if events.exit_code(folder := piece.files[0].parent) is not None:
                events.shorten(folder, LAST_EVENTS_BYTES)
                return piece.size - piece.files[0].stat().st_size
        return 0

    def _pieces(self, folder: Path) -> Iterator[_Piece]:
        running = self._running(folder.name)
        with suppress(FileNotFoundError):
            state = (file := folder / events.LOG_NAME).stat()
            spared = running or state.st_size <= 2 * LAST_EVENTS_BYTES
            yield _Piece(state.st_mtime, 0, state.st_size, [] if spared else [file], None)
        numbers = segment_numbers(folder)
        older, recent = numbers[:-RECENT_SEGMENTS], numbers[-RECENT_SEGMENTS:]
        for group in filter(None, [*([number] for number in older), recent]):
            files = [segment(folder, number) for number in group]
            with suppress(FileNotFoundError):
                states = [file.stat() for file in files]
                size = sum(state.st_size for state in states)
                spared = group is recent and (running or size <= len(DROPPED))
                successor = segment(folder, group[-1] + 1) if group is recent else None
                yield _Piece(
                    states[-1].st_mtime, group[0], size, [] if spared else files, successor
                )
