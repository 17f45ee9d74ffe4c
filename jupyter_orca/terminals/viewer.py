"""One connection that shows a terminal and types into it."""

import asyncio
import socket
from contextlib import suppress

from jupyter_orca.terminals.modes import FOCUS_REPORTS
from jupyter_orca.terminals.output import read_output
from jupyter_orca.terminals.protocol import SIZE, Frame, frame, read_frame
from jupyter_orca.terminals.terminal import Terminal

BUFFER_BYTES = 256 << 10
PATIENCE_SECONDS = 1.0


class Viewer:
    """The program waits briefly for a viewer whose buffer is full, so a fast one gets every byte.

    A viewer that takes longer misses output, and starts again from the log once it has caught up.
    """

    def __init__(
        self, terminal: Terminal, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.size: tuple[int | None, int | None] = (None, None)
        self.live = False
        self.congested = False
        self._terminal = terminal
        self._reader = reader
        self._writer = writer
        self._wake = asyncio.Event()
        self._since_replay = 0

    async def serve(self) -> None:
        """Returns when the viewer has left, or has been told of the exit."""
        terminal = self._terminal
        self._writer.transport.set_write_buffer_limits(BUFFER_BYTES)
        # So that a whole batch is sent in one call.
        connection = self._writer.get_extra_info("socket")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER_BYTES)
        terminal.viewers.append(self)
        terminal.exit_code.add_done_callback(self._on_exit)
        tasks = [asyncio.create_task(self._send()), asyncio.create_task(self._receive())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            terminal.exit_code.remove_done_callback(self._on_exit)
            terminal.viewers.remove(self)
            terminal.update_reading()
            terminal.fit_viewers()

    def show(self, output: bytes) -> None:
        if self.live and not self._writer.is_closing():
            self._writer.write(frame(Frame.OUTPUT, output))
            self._since_replay += len(output)
            # A replay that is still on its way is no sign that the viewer can't keep up.
            waiting = min(self._writer.transport.get_write_buffer_size(), self._since_replay)
            if waiting > BUFFER_BYTES:
                self.congested = True
                self._wake.set()

    def show_size(self, rows: int, columns: int) -> None:
        if self.live and self.size[0] and not self._writer.is_closing():
            self._writer.write(frame(Frame.RESIZE, SIZE.pack(rows, columns)))

    def _on_exit(self, _: object) -> None:
        self._wake.set()

    async def _send(self) -> None:
        with suppress(ConnectionError):
            self._replay()
            while not (self.live and self._terminal.exit_code.done()):
                if self.live:
                    await self._wake.wait()
                    self._wake.clear()
                    await self._catch_up()
                else:
                    await self._writer.drain()
                    self._replay()
            self._writer.write(frame(Frame.EXIT, b"%d" % self._terminal.exit_code.result()))

    def _replay(self) -> None:
        # No await between reading the log and going live, or output would be lost or doubled.
        output = read_output(self._terminal.folder)
        self._writer.write(frame(Frame.RESET) + frame(Frame.OUTPUT, output))
        self.live, self._since_replay = True, 0
        self._terminal.complete_replay()

    async def _catch_up(self) -> None:
        if self.congested:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await self._writer.drain()
            except TimeoutError:
                self.live = False
            self.congested = False
            self._terminal.update_reading()

    async def _receive(self) -> None:
        terminal = self._terminal
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            while True:
                kind, payload = await read_frame(self._reader)
                if kind is Frame.RESIZE:
                    self.size = SIZE.unpack(payload)
                    terminal.fit_viewers()
                # xterm.js reports its focus on replaying the request of a program long gone.
                elif payload not in (b"\x1b[I", b"\x1b[O") or terminal.modes.get(FOCUS_REPORTS):
                    await terminal.has_room.wait()
                    terminal.write(payload)
