"""Stay in contact with a host while it is needed, and say so when that fails."""

import logging
import os
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.remote.ssh.install import install
from jupyter_orca.remote.ssh.link import Link, NotInstalled
from jupyter_orca.store.hosts import HostRecord
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Workers
from jupyter_orca.terminals.client import HostClient
from jupyter_orca.terminals.protocol import address_file, host_socket
from jupyter_orca.worktrees.calls import inheritable

T = TypeVar("T")
LONGEST_PAUSE = 20
# Logins that were refused can get an address banned.
REFUSED_PAUSE = 600
LINGER_SECONDS = 300

log = logging.getLogger(__name__)


class Connection:
    """`tend` is called over and over with the open link, and `on_state` when contact changes."""

    def __init__(
        self,
        id: str,
        folder: Path,
        store: Store,
        memory: HostClient,
        needed: Callable[[], bool],
        tend: Callable[[Link], None],
        on_state: Callable[[Link | None, OrcaError | None], None],
    ) -> None:
        self.link: Link | None = None
        self.problem: OrcaError | None = None
        self.wake = threading.Event()
        self._id = id
        self._folder = folder
        self._store = store
        self._memory = memory
        self._needed = needed
        self._tend = tend
        self._on_state = on_state
        self._changed = threading.Condition()
        self._begun = self._ended = 0
        self._used = -LINGER_SECONDS - 1.0
        self._closed = self._outdated = False
        self._keeper = Workers(lambda _: self._keep())

    @property
    def host(self) -> HostRecord:
        return self._store.hosts[self._id]

    @property
    def env(self) -> dict[str, str]:
        """For `ssh` alone: its agent, and whatever a ProxyCommand needs."""
        return self._memory.recall(self._id) or inheritable(dict(os.environ))

    def supply(self, env: dict[str, str]) -> None:
        if "PATH" in env:
            self._memory.remember(self._id, env, lasting=True)

    def want(self) -> None:
        """Connect in the background."""
        self._used = time.monotonic()
        self._keeper.kick(self._id)
        if self.link:
            self.wake.set()

    def require(self) -> Link:
        """Try now if there is no contact, and raise why if that fails."""
        with self._changed:
            begun = self._begun
            self.want()
            self.wake.set()
            self._changed.wait_for(lambda: self.link or self._ended > begun or self._closed)
            if self.link:
                return self.link
            raise self.problem or self._silence()

    def ask(self, method: str, values: list[Any]) -> Any:
        if not (link := self.link):
            raise self._silence()
        return link.ask(method, values)

    def persist(self, work: Callable[[], T], cancelled: Callable[[], bool]) -> T | None:
        """Repeat the work until no loss of contact cuts it short. None if it was cancelled."""
        while not cancelled():
            if self._store.closed:
                raise StoreClosed
            if self._closed:
                raise OrcaError("unavailable", "Its host was removed.")
            self.want()
            try:
                return work()
            except OrcaError as error:
                if error.code != "unreachable":
                    raise
            with self._changed:
                self._changed.wait(1)
        return None

    def renew(self) -> None:
        """Have the next connection install afresh, with the host's present settings."""
        self._outdated = True
        if link := self.link:
            link.close()
            self.wake.set()
            with self._changed:
                self._changed.wait_for(lambda: self.link is not link)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self.wake.set()
        if link := self.link:
            link.close()

    def _silence(self) -> OrcaError:
        cause = self.problem.message if self.problem else "There is no connection to the host yet."
        return OrcaError("unreachable", cause)

    def _is_wanted(self) -> bool:
        recent = time.monotonic() - self._used < LINGER_SECONDS
        return not self._closed and (recent or self._needed())

    def _keep(self) -> None:
        pause = 0.0
        while self._is_wanted():
            began = time.monotonic()
            try:
                self._hold()
                problem = None
            except OrcaError as error:
                problem = error
            except Exception as error:
                if not isinstance(error, OSError):
                    log.exception("The connection to a host failed")
                problem = OrcaError("unreachable", f"The connection failed: {error}.")
            self._announce(None, problem)
            lasted = time.monotonic() - began > 2 * LONGEST_PAUSE
            pause = min(1 if lasted else pause * 2 or 1, LONGEST_PAUSE)
            if problem:
                self.wake.wait(pause if problem.code == "unreachable" else REFUSED_PAUSE)

    def _hold(self) -> None:
        with self._changed:
            self._begun += 1
            self.wake.clear()
        link = self._open()
        try:
            if left := host_socket(self._folder):  # by an engine that was killed
                shutil.rmtree(Path(left).parent, ignore_errors=True)
            address_file(self._folder).write_text(str(link.terminals))
            self._announce(link, None)
            while self._is_wanted():
                if not link.is_open:
                    raise link.failure()
                self._tend(link)
        finally:
            link.close()

    def _open(self) -> Link:
        if self.host.python and not self._outdated:
            with suppress(NotInstalled):
                return Link(self.host, self.env)
        self._store.hosts.update(self._id, state="setting_up", detail="Installing jupyter-orca")
        self._store.hosts.update(self._id, python=install(self.host, self.env))
        self._outdated = False
        return Link(self.host, self.env)

    def _announce(self, link: Link | None, problem: OrcaError | None) -> None:
        try:
            self.link, self.problem = link, problem
            if not self._closed:
                state = "connected" if link else "unreachable" if problem else "idle"
                self._store.hosts.update(self._id, state=state, detail=str(problem or ""))
                self._on_state(link, problem)
        finally:
            with self._changed:
                self._ended = self._begun
                self._changed.notify_all()
