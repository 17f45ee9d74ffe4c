"""What happened in a terminal, as JSON lines on disk.

Later releases read these logs: keep the tags and fields, and give new fields a default.
"""

import errno
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from jupyter_orca.terminals.folder import private

LOG_NAME = "events.jsonl"
# Beyond this size, its older half goes.
LOG_BYTES = 8 << 20


class StatusSignal(msgspec.Struct, tag="status", frozen=True):
    """An OSC 7501 report. One with an `id` is about a child, such as a subagent or a dialog.

    With the `source` "title" it is the state that a symbol in the window's title stands for.
    """

    time: float
    state: str = ""
    kind: str = ""
    message: str = ""
    id: str = ""
    source: str = ""


class HookEvent(msgspec.Struct, tag="hook", frozen=True):
    """What an agent passed to `hook_command()`, shortened."""

    time: float
    payload: dict[str, Any]


class PasteReady(msgspec.Struct, tag="paste_ready", frozen=True):
    """The program turned bracketed paste on for the first time."""

    time: float


class Exited(msgspec.Struct, tag="exited", frozen=True):
    """The last event of a terminal. A signal gives the code 128 plus its number."""

    time: float
    code: int
    unread: list[str] = []


class Dropped(msgspec.Struct, tag="dropped", frozen=True):
    """The first line of a log that was shortened. Offsets go on counting the `bytes` before it."""

    time: float
    bytes: int


TerminalEvent = StatusSignal | HookEvent | PasteReady | Exited | Dropped
_decoder: msgspec.json.Decoder[TerminalEvent] = msgspec.json.Decoder(TerminalEvent)


def _skip_mark(log: BinaryIO) -> int:
    """Go to the first line that was kept. Returns its offset."""
    if (line := log.readline(100)).startswith(b'{"type":"dropped"'):
        return msgspec.json.decode(line, type=Dropped).bytes
    log.seek(0)
    return 0


def read_lines(folder: Path, offset: int) -> tuple[int, bytes]:
    """Where the complete lines from `offset` on begin, which is later if some were dropped."""
    with suppress(FileNotFoundError), open(folder / LOG_NAME, "rb") as log:
        start = max(first := _skip_mark(log), offset)
        log.seek(start - first, os.SEEK_CUR)
        data = log.read()
        return start, data[: data.rfind(b"\n") + 1]
    return offset, b""


def end_offset(folder: Path) -> int:
    with suppress(FileNotFoundError), open(folder / LOG_NAME, "rb") as log:
        return _skip_mark(log) + os.fstat(log.fileno()).st_size - log.tell()
    return 0


def _begin_at(folder: Path, start: int, lines: bytes) -> None:
    with open(draft := folder / f"{LOG_NAME}.new", "wb", opener=private) as log:
        log.write(msgspec.json.encode(Dropped(time.time(), start)) + b"\n" + lines)
    draft.replace(folder / LOG_NAME)


def shorten(folder: Path, kept: int) -> None:
    """Keep the whole lines among the last `kept` bytes. Only the log's writer may do this."""
    start, lines = read_lines(folder, max(end_offset(folder) - kept - 1, 0))
    cut = lines.find(b"\n") + 1
    _begin_at(folder, start + cut, lines[cut:])


def append_lines(folder: Path, lines: bytes, start: int | None = None) -> None:
    """All of them or none. A copy of another log gives their `start` in that."""
    if start is not None and start > end_offset(folder):
        _begin_at(folder, start, b"")
    with suppress(FileNotFoundError):
        if (folder / LOG_NAME).stat().st_size > LOG_BYTES:
            shorten(folder, LOG_BYTES // 2)
    with open(folder / LOG_NAME, "ab", 0, opener=private) as log:
        size = log.tell()
        if log.write(lines) < len(lines):
            log.truncate(size)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def append_event(folder: Path, event: TerminalEvent) -> int:
    """Returns its size."""
    append_lines(folder, line := msgspec.json.encode(event) + b"\n")
    return len(line)


def read_events(folder: Path, offset: int) -> tuple[list[TerminalEvent], int]:
    """The events on complete lines from `offset` on, and the offset after them."""
    start, lines = read_lines(folder, offset)
    events: list[TerminalEvent] = [Dropped(time.time(), start)] if start > offset else []
    for line in lines.splitlines():
        # A crash can tear a line, and a newer host can write kinds that we don't know.
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            events.append(_decoder.decode(line))
    return events, start + len(lines)


def exit_code(folder: Path) -> int | None:
    """None while the terminal runs, or if its host was killed."""
    events, _ = read_events(folder, 0)
    return next((event.code for event in events if isinstance(event, Exited)), None)
