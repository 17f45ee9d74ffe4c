"""The engine's side of the terminal host. Calls block, and may come from any thread."""

import logging
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec
import psutil

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.terminals import protocol
from jupyter_orca.terminals.connection import TIMEOUT_SECONDS, Connection, connect
from jupyter_orca.terminals.events import TerminalEvent, read_events
from jupyter_orca.terminals.folder import terminal_folder, terminals_folder
from jupyter_orca.terminals.output import RECENT_SEGMENTS, last_written, read_output, read_tail
from jupyter_orca.terminals.processes import end_processes, is_alive
from jupyter_orca.terminals.reading import read_text
from jupyter_orca.terminals.screen import plain_text

# The host lives long, so it gets what Python needs to find us and none of the caller's secrets.
HOST_VARIABLES = (
    "HOME",
    "PYTHONHOME",
    "PYTHONNOUSERSITE",
    "PYTHONPATH",
    "PYTHONUSERBASE",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
)
# How soon a watch finds a host that another process started.
RECONNECT_SECONDS = 2.0
_NO_HOST: Any = object()

log = logging.getLogger(__name__)


class HostClient:
    def __init__(self, home: Path) -> None:
        self._home = home.resolve()
        self._start_lock = threading.Lock()
        self._look_again = threading.Event()
        self._closed = False
        self._watching: Connection | None = None

    def pid(self) -> int | None:
        """None if no host runs."""
        if not (host := connect(self._home)):
            return None
        host.close()
        return host.greeting.pid

    def spawn(self, terminal: str, argv: list[str], cwd: Path, env: dict[str, str]) -> None:
        """Run `argv` with `env` as its whole environment. Does nothing for an id used before."""
        terminal_folder(self._home, terminal)
        self._call_or_start(protocol.Spawn(terminal, argv, str(cwd.absolute()), env))

    def write(self, terminal: str, data: bytes, receipt: str = "", step: str = "") -> None:
        """Queue input for the program: all of it, or none."""
        if len(data) > protocol.MAX_INPUT:
            limit = protocol.MAX_INPUT >> 20
            raise OrcaError("too_large", f"A terminal takes {limit} MB at once. Pass a file.")
        if self._call(protocol.Write(terminal, data, receipt, step)) is _NO_HOST:
            raise protocol.ended(terminal)

    def stop(self, terminal: str) -> None:
        """End every process that the terminal started, and wait until they are gone."""
        if terminal_folder(self._home, terminal).exists():
            self._stop([terminal])

    def running(self) -> set[str]:
        """A terminal leaves this set after its `Exited` event, or when its host is killed."""
        names = self._call(protocol.Running())
        return set() if names is _NO_HOST else set(names)

    def text(self, terminal: str) -> str:
        """Recent scrollback and the screen. Empty for a terminal without logs."""
        return plain_text(read_output(terminal_folder(self._home, terminal), RECENT_SEGMENTS))

    def screen(self, terminal: str) -> str:
        """The visible rows alone."""
        return read_text(terminal_folder(self._home, terminal), 0, None, screen=True).text

    def last_output_at(self, terminal: str) -> float:
        """When it last printed, or 0 for a terminal without logs."""
        return last_written(terminal_folder(self._home, terminal))

    def inspect(self, terminal: str) -> protocol.Inspection | None:
        """None unless it runs."""
        found = self._call(protocol.Inspect(terminal))
        return None if found in (None, _NO_HOST) else msgspec.convert(found, protocol.Inspection)

    def last_lines(self, terminal: str) -> list[str]:
        """The end of the output, read without building a screen."""
        return read_tail(terminal_folder(self._home, terminal))

    def events(self, terminal: str, offset: int) -> tuple[list[TerminalEvent], int]:
        """The events from a byte offset on, and the offset to ask for next."""
        return read_events(terminal_folder(self._home, terminal), offset)

    def watch(self, on_change: Callable[[str | None], None]) -> None:
        """From a thread, report each terminal with new events, and None when any may have some."""
        threading.Thread(
            target=self._watch, args=(on_change,), name="orca-terminals", daemon=True
        ).start()

    def close(self) -> None:
        """End the watch. The host and its terminals go on."""
        self._closed = True
        self._look_again.set()
        if host := self._watching:
            host.hang_up()

    def remember(self, key: str, value: dict[str, str], *, lasting: bool = False) -> None:
        """Keep a value in the host's memory, never on disk."""
        self._call_or_start(protocol.Remember(key, value, lasting))

    def recall(self, key: str) -> dict[str, str] | None:
        value = self._call(protocol.Recall(key))
        return None if value is _NO_HOST else value

    def forget(self, terminal: str) -> None:
        """Delete an ended terminal's logs."""
        folder = terminal_folder(self._home, terminal)
        if terminal in self.running():
            raise OrcaError("refused", f"Terminal {terminal} is still running. Stop it first.")
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)

    def shutdown(self) -> None:
        """Stop all terminals and the host, of whatever version, and wait until it is gone."""
        # The host tries again on its way out, and must go even if a process won't.
        with suppress(OrcaError):
            folders = terminals_folder(self._home).glob("[!.]*")
            self._stop([folder.name for folder in folders])
        if (pid := self.pid()) is None:
            return
        with suppress(psutil.NoSuchProcess):
            host = psutil.Process(pid)
            host.terminate()
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while is_alive(host):
                if time.monotonic() > deadline:
                    raise OrcaError("timeout", f"The terminal host won't exit. Kill process {pid}.")
                time.sleep(0.005)

    def _stop(self, terminals: list[str]) -> None:
        if terminals and self._call(protocol.Stop(terminals, os.getpid())) is _NO_HOST:
            folders = [terminal_folder(self._home, terminal) for terminal in terminals]
            end_processes(folders, (), os.getpid())

    def _call(self, request: protocol.Request) -> Any:
        if host := connect(self._home):
            with closing(host), suppress(ConnectionError):
                return host.call(request)
        return _NO_HOST

    def _call_or_start(self, request: protocol.Request) -> None:
        if self._call(request) is _NO_HOST:
            complaint = self._start_host()
            if self._call(request) is _NO_HOST:
                raise OrcaError("unavailable", f"The terminal host didn't start: {complaint}")
        self._look_again.set()

    def _start_host(self) -> str:
        """Returns once a host answers or has failed, with the last line that it printed."""
        with self._start_lock:
            if self.pid() is not None:
                return "it exited at once."
            env = {name: os.environ[name] for name in HOST_VARIABLES if name in os.environ}
            try:
                started = subprocess.run(
                    [sys.executable, "-P", "-Xutf8", "-m", "jupyter_orca.terminals", self._home],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    cwd="/",
                    env=env,
                    start_new_session=True,
                    timeout=TIMEOUT_SECONDS,
                    errors="replace",
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                return str(error)
            return started.stderr.strip().rpartition("\n")[2] or "it exited at once."

    def _watch(self, on_change: Callable[[str | None], None]) -> None:
        def report(terminal: str | None) -> None:
            try:
                if not self._closed:
                    on_change(terminal)
            except Exception:
                log.exception("Could not handle a change in terminal %s", terminal)

        while not self._closed:
            with suppress(OrcaError, ConnectionError):
                self._follow(report)
            self._look_again.wait(RECONNECT_SECONDS)
            self._look_again.clear()

    def _follow(self, report: Callable[[str | None], None]) -> None:
        if not (host := connect(self._home)):
            return
        with closing(host):
            self._watching = host
            if self._closed:
                return
            host.call(protocol.Watch())
            report(None)
            with suppress(ConnectionError):
                for terminal in host.lines():
                    report(terminal)
        report(None)
