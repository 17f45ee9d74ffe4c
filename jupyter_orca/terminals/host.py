"""The terminals of one home, and the requests that act on them."""

import asyncio
import logging
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.terminals import protocol
from jupyter_orca.terminals.allowance import Allowance
from jupyter_orca.terminals.events import HookEvent
from jupyter_orca.terminals.folder import terminal_folder, terminals_folder
from jupyter_orca.terminals.hooks import hook_payload, install_hook
from jupyter_orca.terminals.launch import launch
from jupyter_orca.terminals.modes import BRACKETED_PASTE
from jupyter_orca.terminals.pacing import Pacer
from jupyter_orca.terminals.peers import sandbox_terminal
from jupyter_orca.terminals.processes import end_processes, session_members, sessions_of
from jupyter_orca.terminals.protocol import MAX_INPUT, MAX_LINE, Reply, encode
from jupyter_orca.terminals.recorder import Recorder
from jupyter_orca.terminals.terminal import Terminal
from jupyter_orca.terminals.viewer import Viewer

EXIT_SECONDS = 5.0

log = logging.getLogger(__name__)


class Host:
    def __init__(self, home: Path, greeting: protocol.Greeting) -> None:
        self._home = home
        self._greeting = encode(greeting)
        self._running: dict[str, Terminal] = {}
        self._starting: dict[str, asyncio.Task[None]] = {}
        # For each terminal that ended here, what its leader left behind in its session.
        self._ended: dict[str, set[psutil.Process]] = {}
        # Those of them whose end isn't in their log yet. They pass for running, and not for lost.
        self._unrecorded: dict[str, Recorder] = {}
        self._memory: dict[str, dict[str, str]] = {}
        self._watchers: set[asyncio.StreamWriter] = set()
        self._connections = 0
        self._engine: int | None = None
        self._closing = False
        self.holds_lasting = False
        self._pacer = Pacer()
        self._allowance = Allowance(
            terminals_folder(home), lambda name: name in self._starting or name in self._running
        )

    @property
    def busy(self) -> bool:
        return bool(self._running or self._connections)

    def reap(self) -> None:
        for name, terminal in list(self._running.items()):
            if terminal.finish_if_exited():
                del self._running[name]
                self._ended[name] = session_members(terminal.pid)
                if terminal.recorder.waiting:
                    self._unrecorded[name] = terminal.recorder

    async def stop_all(self) -> None:
        self._closing = True
        await self._stop([*self._starting, *self._running, *self._ended])

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._connections += 1
        try:
            writer.write(self._greeting)
            request = protocol.decode(await reader.readline(), protocol.Request)
            if isinstance(request, protocol.Hook):
                await self._hook(request.terminal, reader)
            elif sandbox_terminal(writer.get_extra_info("socket"), self._home):
                writer.write(encode(Reply(error=("forbidden", "A sandbox can't use terminals."))))
            elif isinstance(request, protocol.Watch):
                await self._watch(reader, writer)
            elif isinstance(request, protocol.Attach):
                terminal = self._running.get(request.terminal)
                writer.write(encode(Reply(terminal is not None)))
                if terminal:
                    await Viewer(terminal, reader, writer).serve()
            else:
                writer.write(encode(await self._reply(request)))
        except (ConnectionError, asyncio.CancelledError):
            pass
        finally:
            self._connections -= 1
            writer.close()

    async def _reply(self, request: protocol.Request) -> Reply:
        try:
            return Reply(await self._perform(request))
        except OrcaError as error:
            return Reply(error=(error.code, error.message))
        except OSError as error:
            return Reply(error=("unavailable", f"The system refused the terminal host: {error}."))
        except Exception as error:
            log.exception("%s failed", type(request).__name__)
            return Reply(error=("internal", f"The terminal host failed: {error}"))

    async def _perform(self, request: protocol.Request) -> Any:
        match request:
            case protocol.Spawn(name):
                if self._closing:
                    raise OrcaError("unavailable", "The terminals are being shut down. Try again.")
                if name not in self._starting:
                    self._starting[name] = asyncio.create_task(self._spawn(request))
                await self._starting[name]
            case protocol.Write(name, data, receipt, step):
                self._write(name, data, receipt, step)
            case protocol.Stop(names, caller):
                self._engine = caller
                await self._stop(names)
            case protocol.Running():
                self._unrecorded = {n: one for n, one in self._unrecorded.items() if one.waiting}
                return [*self._running, *self._unrecorded]
            case protocol.Inspect(name) if terminal := self._running.get(name):
                cwd = ""
                with suppress(psutil.Error):
                    cwd = psutil.Process(terminal.pid).cwd()
                return protocol.Inspection(bool(terminal.modes.get(BRACKETED_PASTE)), cwd)
            case protocol.Remember(key, value, lasting):
                self._memory[key] = value
                self.holds_lasting |= lasting
            case protocol.Recall(key):
                return self._memory.get(key)
        return None

    async def _spawn(self, request: protocol.Spawn) -> None:
        name = request.terminal
        try:
            folder = terminal_folder(self._home, name)
            if name in self._running or name in self._ended or folder.exists():
                return
            terminals_folder(self._home).mkdir(0o700, exist_ok=True)
            folder.mkdir(0o700)
            pty = None
            try:
                install_hook(self._home, folder)
                pty = await asyncio.to_thread(launch, request, folder)
                self._running[name] = Terminal(
                    folder, pty, self._pacer, self._allowance.grew, lambda: self._tell(name)
                )
            except Exception:
                if pty:
                    await asyncio.to_thread(end_processes, [folder], [pty.ptyproc.pid], None)
                    pty.ptyproc.close()
                shutil.rmtree(folder, ignore_errors=True)
                raise
            # Its SIGCHLD may have come before it was on the list.
            self.reap()
        finally:
            del self._starting[name]

    def _write(self, name: str, data: bytes, receipt: str, step: str) -> None:
        if not (terminal := self._running.get(name)):
            raise protocol.ended(name)
        if step and step == terminal.last_step:
            return
        if terminal.queued + len(data) > MAX_INPUT:
            raise OrcaError(
                "too_large",
                f"The program in terminal {name} isn't reading its input. Open it to see why.",
            )
        if receipt:
            terminal.expect_reading(data, receipt)
        terminal.last_step = step or terminal.last_step
        terminal.write(data)

    async def _stop(self, names: list[str]) -> None:
        starting = [self._starting[name] for name in names if name in self._starting]
        await asyncio.gather(*starting, return_exceptions=True)
        folders = [terminal_folder(self._home, name) for name in names]
        running = [self._running[name] for name in names if name in self._running]
        left = [process for name in names for process in self._ended.get(name, ())]
        sessions = {terminal.pid for terminal in running} | sessions_of(left)
        await asyncio.to_thread(end_processes, folders, sessions, self._engine)
        if running:
            exits = [terminal.exit_code for terminal in running]
            _, spared = await asyncio.wait(exits, timeout=EXIT_SECONDS)
            if spared:
                raise OrcaError(
                    "refused", "That terminal's program is the engine itself. Quit it from there."
                )
        for name in names:
            self._unrecorded.pop(name, None)

    async def _hook(self, name: str, reader: asyncio.StreamReader) -> None:
        try:
            await reader.readexactly(MAX_LINE)
        except asyncio.IncompleteReadError as end:
            payload = hook_payload(end.partial)
            if payload is not None and name in self._running:
                self._running[name].record(HookEvent(time.time(), payload))

    async def _watch(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(encode(Reply()))
        self._watchers.add(writer)
        try:
            await reader.read()
        finally:
            self._watchers.discard(writer)

    def _tell(self, name: str) -> None:
        for watcher in self._watchers:
            if watcher.transport.get_write_buffer_size() > 1 << 20:
                # It catches up on everything when it connects again.
                watcher.transport.abort()
            elif not watcher.is_closing():
                watcher.write(f"{name}\n".encode())
