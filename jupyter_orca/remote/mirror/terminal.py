"""A terminal on a host, as its folder here tells it. Whatever is still to be sent is a file too."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from jupyter_orca.remote.outpost.consoles import Cursor, News
from jupyter_orca.terminals import events, output
from jupyter_orca.terminals.events import Exited, HookEvent, StatusSignal, TerminalEvent
from jupyter_orca.terminals.folder import private
from jupyter_orca.worktrees.environment.elsewhere import PROGRAM
from jupyter_orca.worktrees.sites import Program

CANNOT_START = 127
HUNG_UP = 129
AT_WORK = ("working", "blocked")


def _append(file: Path, data: bytes) -> None:
    with open(file, "ab", opener=private) as log:
        log.write(data)


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _may_end_turn(event: TerminalEvent) -> bool:
    if isinstance(event, HookEvent):
        reported = event.payload.get("hook_event_name") == "Report"
        return reported and event.payload.get("state") not in AT_WORK
    if isinstance(event, StatusSignal):
        return not event.id and event.state not in AT_WORK
    return isinstance(event, Exited)


class Console:
    def __init__(self, id: str, worktree: str, folder: Path) -> None:
        self.id = id
        self.worktree = worktree
        self.folder = folder
        self.lost = False
        # Events wait here for the files that they speak of, before they go to the terminal's log.
        self._arrived = folder / "arrived"
        self._arrived.mkdir(exist_ok=True)
        self._lock = threading.Lock()
        self._looked, self._transcripts = 0, dict[str, None]()

    @property
    def is_started(self) -> bool:
        return not (self.folder / PROGRAM).exists()

    @property
    def is_unsent(self) -> bool:
        """The host can't have heard of it."""
        return not (self.is_started or (self.folder / "sent").exists())

    @property
    def is_stopping(self) -> bool:
        return (self.folder / "stop").exists()

    def program(self) -> Program:
        return msgspec.json.decode((self.folder / PROGRAM).read_bytes(), type=Program)

    def note(self, step: str) -> None:
        (self.folder / step).touch()

    def started(self) -> None:
        (self.folder / PROGRAM).unlink(missing_ok=True)

    def end_unstarted(self, code: int, message: str) -> None:
        _append(output.segment(self.folder, 0), f"\n{message}\r\n".encode(errors="replace"))
        events.append_event(self.folder, Exited(time.time(), code))

    def queue_input(self, data: bytes, receipt: str) -> Path:
        _append(
            draft := self.folder / f"draft.{time.time_ns()}",
            msgspec.msgpack.encode((data, receipt)),
        )
        return draft.rename(draft.with_stem("input"))

    def inputs(self) -> list[tuple[Path, tuple[bytes, str]]]:
        files = sorted(self.folder.glob("input.*"))
        return [(file, msgspec.msgpack.decode(file.read_bytes())) for file in files]

    def cursor(self) -> Cursor:
        newest = max(output.segment_numbers(self.folder), default=0)
        arrived = events.end_offset(self._arrived)
        return Cursor(arrived, newest, _size(output.segment(self.folder, newest)))

    def take(self, news: News) -> None:
        for number in sorted(news.output):
            _append(output.segment(self.folder, number), news.output[number])
        for number in output.segment_numbers(self.folder)[: -output.SEGMENTS]:
            with suppress(FileNotFoundError):
                os.unlink(output.segment(self.folder, number))
        events.append_lines(self._arrived, news.events, news.start)
        self.lost = news.lost

    def held_back(self) -> tuple[int, bool]:
        """Up to where events have arrived, and whether those not yet told may end a turn."""
        waiting, end = events.read_events(self._arrived, events.end_offset(self.folder))
        return end, any(map(_may_end_turn, waiting))

    def tell(self, end: int) -> bool:
        """Put the events up to there in its log. Returns whether there were any."""
        with self._lock:
            start, lines = events.read_lines(self._arrived, events.end_offset(self.folder))
            if end > start:
                events.append_lines(self.folder, lines[: end - start], start)
            return end > start

    def transcripts(self) -> list[str]:
        """The paths on the host that its hooks have named."""
        found, self._looked = events.read_events(self._arrived, self._looked)
        for event in found:
            if isinstance(event, HookEvent) and (path := event.payload.get("transcript_path")):
                self._transcripts[str(path)] = None
        return list(self._transcripts)
