"""The two configuration files that apply to a repository."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from jupyter_orca.config.schema import Config, read_config

T = TypeVar("T")


class Settings:
    """Always read from the user's checkout: a worktree's copy is the agent's to edit."""

    def __init__(self, home: Path, root: Path | None) -> None:
        self.home = home
        self.user, unused = read_config(home / "config.yaml")
        self.repository, unused_here = read_config(root / "orca.yaml") if root else (Config(), [])
        self._unused = {"config.yaml": unused, "orca.yaml": unused_here}

    def value(self, select: Callable[[Config], T | None]) -> T | None:
        """The repository's value if it has one, else the user's."""
        own = select(self.repository)
        return select(self.user) if own is None else own

    def metric(self) -> tuple[str | None, str | None]:
        """`minimize` and `maximize`, from one file."""
        own = self.repository.race
        race = own if own.minimize or own.maximize else self.user.race
        return race.minimize, race.maximize

    def notes(self) -> list[str]:
        notes = [
            f"{name} has keys that this version does not act on: {', '.join(keys)}."
            for name, keys in self._unused.items()
            if keys
        ]
        if self.repository.worktree.pool:
            notes.append("`worktree.pool` counts only in your config.yaml, not in orca.yaml.")
        if self.repository.prices:
            notes.append("`prices` counts only in your config.yaml, not in orca.yaml.")
        if self.repository.fleet != Config().fleet:
            notes.append("`fleet` counts only in your config.yaml, not in orca.yaml.")
        own = self.repository.trackers
        if own.hosts or own.linear.api or own.jira.url or own.jira.user or own.bitbucket.user:
            notes.append("Hosts and users in `trackers` count only in your config.yaml.")
        return notes
