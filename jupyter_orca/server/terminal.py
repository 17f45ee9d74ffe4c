"""Relays a terminal between a browser and the terminal host.

From the browser come text frames: `["stdin", text]` and `["set_size", rows, columns]`. To it go
binary frames of output, and the text frames `["reset"]`, before each replay, `["exit", code]` and,
once it has given its own size, `["size", rows, columns]` for the one that the terminal has.
"""

import asyncio
import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import ws_authenticated
from tornado.web import HTTPError
from tornado.websocket import WebSocketClosedError

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.server.access import GuardedSocket, authorize
from jupyter_orca.terminals import protocol
from jupyter_orca.terminals.events import exit_code
from jupyter_orca.terminals.folder import terminal_folder
from jupyter_orca.terminals.output import read_output
from jupyter_orca.terminals.protocol import Frame, decode, encode, frame
from jupyter_orca.worktrees.environment.elsewhere import ELSEWHERE

MAX_SIDE = 999
UNSUPPORTED_DATA = 1003
REATTACH_SECONDS = 0.5
NO_CONTACT = b"\r\n\x1b[0;7m Waiting for its host. Keys are not sent meanwhile. \x1b[0m"


class TerminalSocket(GuardedSocket):
    access = "execute"

    def initialize(self, home: Path) -> None:
        self._home = home
        self._host: asyncio.StreamWriter | None = None
        self._relay: asyncio.Task[None] | None = None
        self._attached = asyncio.Event()

    @ws_authenticated
    async def get(self, terminal: str) -> None:
        await authorize(self, self.access)
        # Another origin gets its 403 below, whether or not the terminal exists.
        if self.check_origin() and not await asyncio.to_thread(self._exists, terminal):
            raise HTTPError(404, "There is no such terminal.")
        await super().get(terminal)

    def open(self, *args: str, **kwargs: str) -> None:
        super().open(*args, **kwargs)
        self.set_nodelay(True)
        self._relay = asyncio.create_task(self._run(args[0]))

    async def on_message(self, message: str | bytes) -> None:
        if (request := _host_frame(message)) is None:
            self.close(UNSUPPORTED_DATA, 'Send ["stdin", text] or ["set_size", rows, columns].')
            return
        # Jupyter counts settings with this suffix as use, which keeps idle cullers away.
        self.settings["orca_terminal_last_activity"] = datetime.now(UTC)
        await self._attached.wait()
        if self._host and not self._host.is_closing():
            self._host.write(request)
            with suppress(ConnectionError):
                await self._host.drain()

    def on_close(self) -> None:
        if self._relay:
            self._relay.cancel()
        if self.ping_callback:
            self.ping_callback.stop()

    def _exists(self, terminal: str) -> bool:
        try:
            return terminal_folder(self._home, terminal).is_dir()
        except OrcaError:
            return False

    async def _run(self, terminal: str) -> None:
        try:
            with suppress(WebSocketClosedError):
                await self._say("exit", await self._show(terminal))
        finally:
            self._attached.set()
            if self._host:
                self._host.transport.abort()
            self.close(1000)

    async def _show(self, terminal: str) -> int | None:
        """Send the terminal's output until it ends, and return its exit code."""
        folder, shown = terminal_folder(self._home, terminal), None
        while True:
            elsewhere = await asyncio.to_thread(_elsewhere, folder)
            try:
                with suppress(ConnectionError, FileNotFoundError, asyncio.IncompleteReadError):
                    if reader := await self._attach(elsewhere or self._home, terminal):
                        shown = None
                        return await self._forward(reader)
            except OrcaError as error:
                await self._replay(error.message.encode())
                return None
            finally:
                if self._host:
                    self._host.transport.abort()
            code = await asyncio.to_thread(exit_code, folder)
            output = await asyncio.to_thread(read_output, folder)
            if code is not None or not elsewhere:
                await self._replay(output)
                return code
            # It goes on there. Keys that are typed meanwhile are dropped, and not sent late.
            self._attached.set()
            if output != shown:
                await self._replay((shown := output) + NO_CONTACT)
            await asyncio.sleep(REATTACH_SECONDS)

    async def _attach(self, home: Path, terminal: str) -> asyncio.StreamReader | None:
        """None if no host runs this terminal."""
        if not (path := await asyncio.to_thread(protocol.host_socket, home)):
            return None
        reader, self._host = await asyncio.open_unix_connection(path, limit=256 << 10)
        decode(await reader.readline(), protocol.Greeting).check()
        self._host.write(encode(protocol.Attach(terminal)))
        if not decode(await reader.readline(), protocol.Reply).unwrap():
            return None
        self._attached.set()
        return reader

    async def _forward(self, reader: asyncio.StreamReader) -> int:
        # Waiting for each write passes a slow browser's pace on to the host, which resyncs it.
        while True:
            kind, payload = await protocol.read_frame(reader)
            if kind is Frame.EXIT:
                return int(payload)
            if kind is Frame.RESET:
                await self._say("reset")
            elif kind is Frame.RESIZE:
                await self._say("size", *protocol.SIZE.unpack(payload))
            else:
                await self.write_message(payload, binary=True)

    async def _replay(self, output: bytes) -> None:
        await self._say("reset")
        await self.write_message(output, binary=True)

    async def _say(self, *message: Any) -> None:
        await self.write_message(json.dumps(message))


def _elsewhere(folder: Path) -> Path | None:
    """For a terminal that runs on an SSH host, the folder with the forwarded socket's address."""
    with suppress(FileNotFoundError):
        return Path(place) if (place := (folder / ELSEWHERE).read_text()) else None
    return None


def _host_frame(message: str | bytes) -> bytes | None:
    with suppress(ValueError):
        match json.loads(message):
            case ["stdin", str(text)]:
                return frame(Frame.INPUT, text.encode(errors="replace"))
            case ["set_size", int(rows), int(columns)] if rows > 0 and columns > 0:
                size = protocol.SIZE.pack(min(rows, MAX_SIDE), min(columns, MAX_SIDE))
                return frame(Frame.RESIZE, size)
    return None
