"""Whose browser or display a call means."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import Worktrees

MAIN_PREFIX = "main_"
# Stands for an agent's id where the agent is one that we didn't start.
OUTSIDER = "mcp-client"


class Given(NamedTuple):
    """Paths of a worktree that stand for the user's own files, as a mount or a link."""

    source: Path = Path()
    paths: tuple[str, ...] = ()
    # Where links inside mounted data led when it was given.
    beyond: tuple[str, ...] = ()


class Site(NamedTuple):
    """A worktree or a main checkout. With `agent`, that sandboxed agent's part of it."""

    id: str
    folder: Path
    agent: str | None = None
    given: Given = Given()

    @property
    def is_main(self) -> bool:
        return self.id.startswith(MAIN_PREFIX)

    def require_worktree(self, subject: str) -> None:
        if self.is_main:
            raise OrcaError("invalid_argument", f"{subject} needs a worktree. Give `worktree`.")


def find_site(
    store: Store,
    worktrees: Worktrees,
    call: Call,
    name: str | None,
    repo: str | None,
    agent: str | None,
) -> Site:
    if call.agent is None and not call.sandboxed:
        site = _named(worktrees, call, name, repo)
        if call.outsider and agent in (None, OUTSIDER):
            return site._replace(agent=OUTSIDER)
        call.refuse_agents("use another agent's browser or display")
        if agent and agent != OUTSIDER and store.agents[agent].worktree != site.id:
            raise OrcaError("not_found", f"The agent {agent} works in another worktree.")
        return site._replace(agent=agent)
    own = worktrees.find(call, store.agents[call.agent or ""].worktree, None)
    names = (None, ".", own.id, own.name, own.name.rpartition("/")[2], own.path)
    if name not in names or agent not in (None, call.agent):
        raise OrcaError(
            "forbidden",
            f"An agent reaches only the browser and display of its own worktree, {own.name}. "
            "Leave out --worktree and --agent.",
        )
    return _of(own)._replace(agent=call.agent if call.sandboxed else None)


def _of(record: WorktreeRecord) -> Site:
    has = record.provisions
    given = Given(Path(has.source), (*has.mounts, *has.links), tuple(has.read_only))
    return Site(record.id, Path(record.path), None, given)


def _named(worktrees: Worktrees, call: Call, name: str | None, repo: str | None) -> Site:
    if name is None or os.path.isabs(name):
        folder = call.path(name or repo).resolve()
        around = [r for r in worktrees.select(None) if folder.is_relative_to(r.path)]
        if not around:
            # A viewer asks with each picture, so git isn't run when the answer is plain.
            plain = (folder / ".git").is_dir()
            root = folder if plain else worktrees.repository(call, str(folder)).path
            return Site(MAIN_PREFIX + hashlib.sha256(os.fsencode(root)).hexdigest()[:10], root)
        record = max(around, key=lambda record: len(record.path))
    else:
        record = worktrees.find(call, name, repo)
    return _of(record)
