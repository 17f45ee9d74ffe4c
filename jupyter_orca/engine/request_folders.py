"""Serve the operations to agents whose sandbox blocks sockets. `api/home.py` has the protocol.

Only an agent can write to its folder, which is how we know who asks. It can put anything there,
so nothing is opened through a link, and nothing is made.
"""

import logging
import os
import re
import select
import selectors
import shutil
import stat
import threading
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from jupyter_orca.api.home import BELL, UNLISTED, request_folder
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.exchange import REQUEST_LIMIT, Exchange, Service
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.records import Record

NAME = re.compile(rb"^[0-9a-f]{16}$", re.MULTILINE)
NAME_LINE = 17
MOST_AT_ONCE = 32
SAFELY = os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY

log = logging.getLogger(__name__)


def drop_unused_folders(engine: Engine) -> None:
    for folder in Path(request_folder(str(engine.home), "")).glob("*"):
        agent = engine.store.agents.get(folder.name)
        if not (agent and agent.process == "live"):
            _open_up(folder)
            shutil.rmtree(folder, ignore_errors=True)


def _open_up(folder: Path) -> None:
    """Or not even its owner could remove it."""
    with suppress(OSError):
        folder.chmod(0o700)


class RequestFolders:
    """Listens at the bell of each live agent, in one thread."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._store = service.engine.store
        self._home = service.engine.home
        self._selector = selectors.DefaultSelector()
        self._bells: dict[str, int] = {}
        self._live: set[str] = set()
        self._closed = False
        self._woken, self._waker = os.pipe()
        os.set_blocking(self._waker, False)
        self._selector.register(self._woken, selectors.EVENT_READ)
        self._thread = threading.Thread(target=self._listen, name="orca-requests", daemon=True)
        with self._store.changed:
            self._store.listeners.append(self._on_change)
            for agent in self._store.agents.all():
                self._on_change(agent)
        self._thread.start()

    def close(self) -> None:
        with self._store.changed:
            self._store.listeners.remove(self._on_change)
            self._closed = True
            self._wake()
        self._thread.join()
        for descriptor in (*self._bells.values(), self._woken, self._waker):
            os.close(descriptor)
        self._selector.close()

    def _on_change(self, record: Record) -> None:
        if isinstance(record, AgentRecord):
            now = self._store.agents.get(record.id)
            if bool(now and now.process == "live") != (record.id in self._live):
                self._live ^= {record.id}
                self._wake()

    def _wake(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._waker, b".")

    def _listen(self) -> None:
        while not self._closed:
            for key, _ in self._selector.select():
                if key.fd == self._woken:
                    os.read(self._woken, 65536)
                    self._follow_agents()
                    break  # the other descriptors may have been closed
                agent, room = key.data
                with suppress(BlockingIOError):
                    for name in NAME.findall(os.read(key.fd, NAME_LINE * MOST_AT_ONCE)):
                        self._begin(agent, room, name.decode())

    def _follow_agents(self) -> None:
        with self._store.changed:
            live = set(self._live)
        for agent in self._bells.keys() - live:
            self._selector.unregister(self._bells[agent])
            os.close(self._bells.pop(agent))
            _open_up(Path(request_folder(str(self._home), agent)))
        for agent in live - self._bells.keys():
            try:
                self._open_bell(agent)
            except OSError as error:
                log.warning("Agent %s can't send requests from a sandbox: %s", agent, error)

    def _open_bell(self, agent: str) -> None:
        path = Path(request_folder(str(self._home), agent), BELL)
        path.parent.mkdir(UNLISTED, parents=True, exist_ok=True)
        path.parent.chmod(UNLISTED)
        path.unlink(missing_ok=True)
        os.mkfifo(path, 0o600)
        # For writing too, or it would read as ended whenever no request is under way.
        bell = os.open(path, os.O_RDWR | SAFELY)
        try:
            os.fchmod(bell, stat.S_IWUSR)  # the names are rung here
            self._selector.register(
                bell, selectors.EVENT_READ, (agent, threading.Semaphore(MOST_AT_ONCE))
            )
        except OSError:
            os.close(bell)
            raise
        self._bells[agent] = bell

    def _begin(self, agent: str, room: threading.Semaphore, name: str) -> None:
        # A request that gets no answer is made again.
        if room.acquire(blocking=False):
            threading.Thread(target=self._serve, args=[agent, room, name], daemon=True).start()

    def _serve(self, agent: str, room: threading.Semaphore, name: str) -> None:
        path = os.path.join(request_folder(str(self._home), agent), name)
        with suppress(OSError), ExitStack() as held:
            held.callback(room.release)
            answer = os.open(f"{path}.answer", os.O_WRONLY | SAFELY)
            held.callback(os.close, answer)
            with open(os.open(f"{path}.request", os.O_RDONLY | SAFELY), "rb") as request:
                modes = os.fstat(request.fileno()).st_mode, os.fstat(answer).st_mode
                if not (stat.S_ISREG(modes[0]) and stat.S_ISFIFO(modes[1])):
                    return
                # Whichever of us removes it decides whether it is performed.
                os.unlink(f"{path}.request")
                line = request.readline(REQUEST_LIMIT)
            os.set_blocking(answer, True)
            writer = open(answer, "wb", closefd=False)  # noqa: SIM115

            def write(data: bytes) -> None:
                writer.write(data)
                writer.flush()

            with closing(writer):
                sender = self._store.agents.get(agent)
                if sender:
                    Exchange(self._service, write, lambda: _has_no_reader(answer), sender).run(line)


def _has_no_reader(pipe: int) -> bool:
    poll = select.poll()
    poll.register(pipe, select.POLLERR | select.POLLHUP)
    return bool(poll.poll(0))
