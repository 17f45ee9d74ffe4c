"""One running PTY on the host's event loop. Nothing here waits for the program or a viewer."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from terminado.management import PtyWithClients

from jupyter_orca.terminals.answers import answer
from jupyter_orca.terminals.events import Exited, PasteReady, StatusSignal, TerminalEvent
from jupyter_orca.terminals.output import OutputLog
from jupyter_orca.terminals.pacing import Batcher, Pacer
from jupyter_orca.terminals.protocol import MAX_INPUT
from jupyter_orca.terminals.recorder import Recorder
from jupyter_orca.terminals.scanner import PasteOn, Scanner, Status, Token
from jupyter_orca.terminals.screen import DEFAULT_SIZE, Cursor, size_mark
from jupyter_orca.terminals.unread import Receipts

WATCHED_BATCH = 64 << 10
UNWATCHED_BATCH = 16 << 10
# More than a PTY holds, so that the leader's last words are read even if its children flood on.
FINAL_BATCH = 256 << 10
READ_BYTES = 4096
REPAINT_SECONDS = 0.1

log = logging.getLogger(__name__)


class Audience(Protocol):
    """A viewer, as its terminal sees it."""

    size: tuple[int | None, int | None]
    # Whether it gets output now, and whether the program should wait for it.
    live: bool
    congested: bool

    def show(self, output: bytes) -> None: ...

    def show_size(self, rows: int, columns: int) -> None: ...


class Terminal:
    def __init__(
        self,
        folder: Path,
        pty: PtyWithClients,
        pacer: Pacer,
        log_grew: Callable[[int], None],
        on_event: Callable[[], None],
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self.folder = folder
        self.pid: int = pty.ptyproc.pid
        self.viewers: list[Audience] = pty.clients
        self.exit_code: asyncio.Future[int] = self._loop.create_future()
        self.has_room = asyncio.Event()
        self._pty = pty
        self._fd: int = pty.ptyproc.fd
        self._pacer = pacer
        self.recorder = Recorder(folder, log_grew, on_event)
        self._size = DEFAULT_SIZE
        self._scanner = Scanner()
        self.modes = self._scanner.modes
        self._cursor = Cursor()
        self._log = OutputLog(
            folder, lambda: size_mark(*self._size) + self.modes.sequences(), log_grew
        )
        self._batcher = Batcher(self._show)
        self._input = bytearray()
        self.last_step = ""
        self._receipts: Receipts | None = None
        self._last_status: Status | None = None
        self._paste_ready = False
        self._disk_failed = False
        self._reading = False
        self._pause: asyncio.TimerHandle | None = None
        self.has_room.set()
        self.update_reading()

    @property
    def queued(self) -> int:
        return len(self._input)

    def write(self, data: bytes) -> None:
        """Queue input. Callers keep to `has_room`."""
        if data and not self.exit_code.done():
            self._input += data
            self._send_input()

    def expect_reading(self, data: bytes, receipt: str) -> None:
        self._receipts = self._receipts or Receipts(self._fd)
        self._receipts.add(data, receipt)

    def record(self, event: TerminalEvent) -> None:
        # Whoever hears of an event may read the screen, so the output goes first.
        self._batcher.flush()
        self.recorder.add(event)

    def fit_viewers(self) -> None:
        if self.exit_code.done():
            return
        self._batcher.flush()
        self._pty.resize_to_smallest()
        if (size := self._pty.ptyproc.getwinsize()) != self._size:
            self._size = size
            self.modes.margins = b""
            with self._despite_disk_errors():
                self._log.append(size_mark(*size))
        for viewer in self.viewers:
            viewer.show_size(*size)

    def complete_replay(self) -> None:
        """Have a full-screen program draw again if the log has lost the start of its screen."""
        if self.modes.alternate_screen and self._log.truncated and not self.exit_code.done():
            # Most programs ignore a SIGWINCH that leaves the size as it was.
            rows, columns = self._size
            self._pty.ptyproc.setwinsize(rows, max(columns - 1, 1))
            self._loop.call_later(REPAINT_SECONDS, self._restore_size)

    def update_reading(self) -> None:
        wanted = not (
            self.exit_code.done() or self._pause or any(v.congested for v in self.viewers)
        )
        if wanted and not self._reading:
            self._loop.add_reader(self._fd, self._on_readable)
        elif self._reading and not wanted:
            self._loop.remove_reader(self._fd)
        self._reading = wanted

    def finish_if_exited(self) -> bool:
        """The end of the output is no sign of this: children can keep the PTY open."""
        process = self._pty.ptyproc
        if process.isalive():
            return False
        self._read(FINAL_BATCH)
        self._batcher.add(self._scanner.flush())
        self._batcher.flush()
        code = 128 + process.signalstatus if process.signalstatus else process.exitstatus
        self.exit_code.set_result(code)
        self.update_reading()
        self._loop.remove_writer(self._fd)
        self.has_room.set()
        unread = self._receipts.close(bytes(self._input)) if self._receipts else []
        process.close()
        with self._despite_disk_errors():
            self._log.close()
        self.record(Exited(time.time(), code, unread))
        return True

    def _on_readable(self) -> None:
        watched = any(viewer.live for viewer in self.viewers)
        size = self._read(WATCHED_BATCH if watched else UNWATCHED_BATCH)
        if not size:
            # No process has the PTY open, which reads as ready for ever. One may open it again.
            self._pause = self._loop.call_later(0.1, self._resume)
        elif not watched and (delay := self._pacer.delay(size)) > 0.0005:
            self._pause = self._loop.call_later(delay, self._resume)
        self.update_reading()

    def _resume(self) -> None:
        self._pause = None
        self.update_reading()

    def _restore_size(self) -> None:
        if not self.exit_code.done():
            self._pty.ptyproc.setwinsize(*self._size)

    def _read(self, limit: int) -> int:
        """Take what the PTY has, up to about `limit` bytes, and return how many there were.

        A PTY gives 4 kB at a time. Each piece is scanned while the system refills it, and all later
        steps are cheaper on a batch.
        """
        size = 0
        tokens: list[Token] = []
        with suppress(OSError):  # EAGAIN, or Linux's EIO for the end of the output
            while size < limit and (piece := os.read(self._fd, READ_BYTES)):
                tokens += self._scanner.feed(piece)
                size += len(piece)
        self._take(tokens)
        return size

    def _take(self, tokens: list[Token]) -> None:
        output: list[bytes] = []
        answers: list[bytes] = []
        events: list[TerminalEvent] = []
        followed = 0
        for token in tokens:
            if isinstance(token, bytes):
                output.append(token)
            elif isinstance(token, Status):
                if token != self._last_status:
                    events.append(StatusSignal(time.time(), *token))
                self._last_status = token
            elif isinstance(token, PasteOn):
                if not self._paste_ready:
                    events.append(PasteReady(time.time()))
                self._paste_ready = True
            elif self.has_room.is_set():
                self._cursor.follow(b"".join(output[followed:]))
                followed = len(output)
                answers.append(answer(token, self._cursor, self._size))
        self._cursor.follow(b"".join(output[followed:]))
        self.write(b"".join(answers))
        self._batcher.add(b"".join(output))
        for event in events:
            self.record(event)

    def _show(self, output: bytes) -> None:
        for viewer in self.viewers:
            viewer.show(output)
        with self._despite_disk_errors():
            self._log.append(output)
        self.update_reading()

    def _send_input(self) -> None:
        try:
            del self._input[: os.write(self._fd, self._input)]
        except BlockingIOError:
            pass
        except OSError:  # nothing has the PTY open to read it
            self._input.clear()
        if self._input:
            self._loop.add_writer(self._fd, self._send_input)
        else:
            self._loop.remove_writer(self._fd)
        if len(self._input) < MAX_INPUT:
            self.has_room.set()
        else:
            self.has_room.clear()

    @contextmanager
    def _despite_disk_errors(self) -> Iterator[None]:
        """A full disk costs the log, not the agent."""
        try:
            yield
        except OSError as error:
            if not self._disk_failed:
                log.error("Can't write to %s: %s", self.folder, error)
            self._disk_failed = True
