"""Be the one engine of a home: take its lock, announce a socket, and step down cleanly."""

import fcntl
import json
import os
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import PROTOCOL, address_file, engine_socket
from jupyter_orca.api.operations.system import Shutdown
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.exchange import Exchange, Service
from jupyter_orca.engine.listener import Listener
from jupyter_orca.engine.request_folders import RequestFolders, drop_unused_folders
from jupyter_orca.git.files import write_whole
from jupyter_orca.store import room

# It tells `serve` that it was asked to make way, and not to end.
YIELD_FILE = "engine.yield"
ANSWER_SECONDS = 3.0
ROOM_SECONDS = 1.0
# Or else a full disk other than the home's could keep engines restarting.
SHORTEST_LIFE = 10.0
WIND_DOWN_SECONDS = 10.0


def announcement(home: Path) -> dict[str, Any]:
    try:
        found: dict[str, Any] = json.loads(Path(address_file(str(home))).read_bytes())
    except FileNotFoundError:
        return {}
    return found


def connect(home: Path) -> socket.socket | None:
    if path := engine_socket(str(home)):
        connection = socket.socket(socket.AF_UNIX)
        if connection.connect_ex(path) == 0:
            return connection
        connection.close()
    return None


def ask_to_yield(home: Path) -> None:
    """Have a headless engine step down. It answers once it has let go of the lock."""
    if announcement(home).get("headless") and (connection := connect(home)):
        request = {"protocol": PROTOCOL, "operation": Shutdown.operation, "args": {}}
        with connection, suppress(ConnectionError):
            (home / YIELD_FILE).touch()
            connection.sendall(json.dumps(request | {"caller": {"cwd": "/"}}).encode() + b"\n")
            connection.recv(1 << 16)


def require_same_host(home: Path) -> None:
    """Call this when another process has the lock."""
    host = announcement(home).get("host", socket.gethostname())
    if host != socket.gethostname() and not engine_socket(str(home)):
        raise OrcaError(
            "unavailable",
            f"The engine for {home} runs on {host}. Work there, stop it there with "
            "`jupyter-orca shutdown`, or set JUPYTER_ORCA_HOME to a folder for this machine.",
        )


def _remove_socket(path: str | None) -> None:
    if path:
        with suppress(OSError):
            os.unlink(path)
            os.rmdir(os.path.dirname(path))


class Holder:
    def __init__(
        self, home: Path, *, headless: bool, variables: dict[str, str] | None = None
    ) -> None:
        """`variables` are those that the process was started with, if it has dropped some."""
        self._variables = variables
        self.home = home
        self.service: Service | None = None
        self.released = threading.Event()
        # It stepped down after a full disk, so that its successor would catch up.
        self.wants_successor = False
        self._headless = headless
        self._held = ExitStack()
        self._listener: Listener | None = None
        self._guard = threading.Lock()

    def try_hold(self, on_shutdown: Callable[[], None] = lambda: None) -> bool:
        """Start serving, unless another process has the lock."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._guard, ExitStack() as held:
            if self.released.is_set():
                return False
            lock = held.enter_context((self.home / "engine.lock").open("a"))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            _remove_socket(engine_socket(str(self.home)))
            room.ran_out.clear()
            held.callback(self._await_background_work)
            engine = Engine(self.home, self._headless)
            held.callback(engine.close)
            engine.automations.variables.ambient |= self._variables or {}
            service = Service(engine, on_shutdown)
            engine.ssh.hosts.serve = lambda line, *asker: Exchange(service, *asker).run(line)
            drop_unused_folders(engine)
            engine.start()
            held.enter_context(closing(RequestFolders(service)))
            # Not under TMPDIR or the home: a socket's path must be short, and on a local disk.
            path = Path(tempfile.mkdtemp(prefix="orca-", dir="/tmp"), "engine")
            listener = self._listener = held.enter_context(Listener(path, service))
            held.callback(_remove_socket, str(path))
            serve = threading.Thread(target=_accept, args=[listener], name="orca", daemon=True)
            serve.start()
            held.callback(_interrupt, listener)
            self._announce(path)
            self.service, self._held = service, held.pop_all()
            threading.Thread(target=self._await_room, name="orca", daemon=True).start()
            return True

    def release(self, patience: float | None = None) -> None:
        with self._guard:
            if self.service:
                self.service.drain(patience)
            self._held.close()
            self.service = None
            self.released.set()

    def await_answers(self) -> None:
        """Between `release` and the end of the process, so that the last answers go out."""
        if self._listener:
            self._listener.await_answers(ANSWER_SECONDS)

    def _await_room(self) -> None:
        self.released.wait(SHORTEST_LIFE)
        while not self.released.wait(ROOM_SECONDS):
            if room.ran_out.is_set() and room.has_room(self.home):
                self.wants_successor = True
                self.release()

    def _await_background_work(self) -> None:
        """It ends at its next use of the store. The successor may be in this same process."""
        deadline = time.monotonic() + WIND_DOWN_SECONDS
        for thread in threading.enumerate() if self.wants_successor else ():
            if thread.name.startswith("orca-") and thread.is_alive():
                thread.join(max(deadline - time.monotonic(), 0))

    def _announce(self, path: Path) -> None:
        details = {"socket": str(path), "host": socket.gethostname(), "headless": self._headless}
        address, content = address_file(str(self.home)), json.dumps(details).encode()
        try:
            write_whole(address, content)
        except OSError as error:
            if not (room.blame(error) and os.path.exists(address)):
                raise
            # The old file's block is all there is, and it takes an engine to empty the trash.
            with open(address, "r+b", 0) as file:
                file.write(content.ljust(os.path.getsize(address)))


def _accept(listener: Listener) -> None:
    listener.serve_forever(poll_interval=5)


def _interrupt(listener: Listener) -> None:
    """Stop accepting at once: connections wake the loop, which otherwise looks up rarely."""
    stopper = threading.Thread(target=listener.shutdown, daemon=True)
    stopper.start()
    while stopper.is_alive():
        with socket.socket(socket.AF_UNIX) as nudge:
            nudge.connect_ex(str(listener.server_address))
        stopper.join(0.01)
