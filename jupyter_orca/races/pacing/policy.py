"""The user's `fleet` settings, as numbers and seats."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from jupyter_orca.agents import accounts
from jupyter_orca.agents.catalog import Catalog, canonical
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.settings import Settings
from jupyter_orca.races.pacing.claims import Seat
from jupyter_orca.store.races import is_cluster

# Agents mostly wait for their models, so even a small machine takes several.
CLUSTER_PLACES = 500
LEAST_DEFAULT = 8
SAVE_SECONDS = 1


def _limit_key(key: str) -> str:
    agent, slash, login = key.partition("/")
    return f"{canonical(agent)}{slash}{login}"


class Policy:
    def __init__(self, home: Path, settings: Settings) -> None:
        section = settings.user.fleet
        self._home = home
        self._catalog = Catalog(settings, home, ())
        self.agents = section.agents
        self.restarts = int(section.restarts)
        self.idle_seconds = int(section.idle_seconds)
        self.limits = {_limit_key(key): int(text) for key, text in section.limits.items()}
        self.hosts = {host: int(text) for host, text in section.hosts.items()}
        self._overall = int(section.max_agents or max(LEAST_DEFAULT, os.cpu_count() or 1))
        self._logins = {canonical(name): each for name, each in section.spare_accounts.items()}
        self._spare_agents = [self.seat(name) for name in section.spare_agents]

    def seat(self, name: str) -> Seat:
        """Going by the user's own configuration."""
        known = name if name in self._catalog.names else canonical(name)
        try:
            return Seat.of(self._catalog.configured(known))
        except OrcaError:
            return Seat(name, name, accounts.USUAL)  # starting it will say what is wrong

    def places(self, host: str | None) -> int:
        # A cluster has its own queue, which must see all the work to grow with it.
        return self.hosts.get(host or "", CLUSTER_PLACES if is_cluster(host) else self._overall)

    def spares(self, seat: Seat, other_vendors: bool) -> Iterator[Seat]:
        """Where the user lets work go that can't use its own seat, the nearest first."""
        others = [one for one in self._spare_agents if other_vendors and one.vendor != seat.vendor]
        for each in (seat, *others):
            if each != seat:
                yield each
            if logins := self._logins.get(each.vendor):
                added = {accounts.USUAL, *accounts.listed(self._home, each.vendor)} - {each.login}
                yield from (each._replace(login=login) for login in logins if login in added)


class PolicyFile:
    """Follows config.yaml. While that is broken, the last good settings hold."""

    def __init__(self, home: Path) -> None:
        self.problem = ""
        self._home = home
        self._version: tuple[int, int] | None = None
        self._empty_since: float | None = None
        # As without a file.
        self._policy = Policy(home, Settings(Path(os.devnull), None))

    def current(self) -> Policy:
        if version := self._look():
            self._empty_since = None
        elif self._version:
            # An editor empties or moves the file as it saves it, which must not lift the limits.
            self._empty_since = self._empty_since or time.monotonic()
            if time.monotonic() - self._empty_since < SAVE_SECONDS:
                return self._policy
        if version != self._version:
            try:
                settings = Settings(self._home, None)
                if self._look() != version:
                    return self._policy
                self._policy, self.problem = Policy(self._home, settings), ""
            except (OrcaError, OSError) as error:
                self.problem = f"The queue keeps its earlier settings. {error}"
            self._version = version
        return self._policy

    def _look(self) -> tuple[int, int] | None:
        try:
            stat = (self._home / "config.yaml").stat()
        except OSError:
            return None
        return (stat.st_mtime_ns, stat.st_size) if stat.st_size else None
