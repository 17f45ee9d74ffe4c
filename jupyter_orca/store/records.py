"""What is stored. These are a file format: renaming or retyping a field needs a migration."""

import secrets
from typing import Literal

from msgspec import Struct

from jupyter_orca.api.results.landings import Collision
from jupyter_orca.api.results.worktrees import Counts
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.history import Merges, Removed
from jupyter_orca.store.provisions import Provisions


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(5)}"


class Record(Struct, frozen=True, kw_only=True):
    id: str


class RepositoryRecord(Record, frozen=True, kw_only=True):
    """Its id is the checkout's path."""

    approved: list[str] = []
    # Taken off the panel by the user. Its approvals are kept.
    hidden: bool = False


class WorktreeRequest(Struct, frozen=True, kw_only=True):
    """What a worktree starts from, so that a failed creation can be tried again."""

    source: str
    base: str | None
    current_files: bool


class Absence(Struct, frozen=True, kw_only=True):
    """Why nothing is heard of work on another machine. It is shown in place of its status."""

    status: Literal["unreachable", "lost", "queued"]
    detail: str


class WorktreeRecord(Record, frozen=True, kw_only=True):
    name: str
    repo: str
    path: str
    # The states in -ing are intents, which the next engine completes after a crash.
    state: Literal["creating", "failed", "ready", "removing", "removed", "archived", "restoring"]
    detail: str = ""
    request: WorktreeRequest | None = None
    external: bool = False
    pinned: bool = False
    comment: str = ""
    # Counts the changes to its review, so that views know when to fetch it again.
    reviewed: int = 0
    created_at: float
    base_commit: str
    # The user's files, for a lane and for a worktree that began with uncommitted ones.
    base_files: Snapshot | None = None
    # The same without other tasks' results, where a worker began with some.
    users_files: Snapshot | None = None
    # Made without a branch, so that what its agent commits of `base_files` is never pushed.
    detached: bool = False
    # The branch that we made. `checked_out` is the one that git has there if that is another,
    # and empty when detached.
    branch: str | None = None
    checked_out: str | None = None
    # Tells git's entry for it from others, so that `git worktree move` can be followed.
    registration: str | None = None
    target: str | None = None
    parent: str | None = None
    race: str | None = None
    # Where its programs run, if not on this machine, and what they ask of a cluster.
    host: str | None = None
    resources: dict[str, float] = {}
    # This machine was asked for by name, so a full queue doesn't send it to another.
    stays: bool = False
    absence: Absence | None = None
    provisions: Provisions = Provisions()
    merges: Merges = Merges()
    removal: Removed = Removed()
    # What the last look at its files found.
    changes: Counts | None = None
    warnings: list[str] = []
    edited: int = 0
    collisions: list[Collision] = []
    # All that we store of the environment: see `Environments`.
    python: str | None = None
    kept_variables: dict[str, str] = {}
    given_variables: list[str] = []
    # Of the cell's call that made it.
    keys: list[str] = []


class CheckpointRecord(Record, frozen=True, kw_only=True):
    worktree: str
    label: str
    cause: Literal["turn", "manual", "restore", "merge", "review"]
    created_at: float
    files: Snapshot
    # The newest commit of the target branch that the worktree had.
    fork: str | None = None
    merges: Merges = Merges()
    # The agent's turn that it follows, so that each turn gets just one.
    agent: str | None = None
    turn: int = 0


class TerminalRecord(Record, frozen=True, kw_only=True):
    worktree: str | None
    title: str
    host: str | None = None
    # It runs here, and stands in for a program on that host.
    relays: str | None = None
    running: bool = True
    exit_code: int | None = None
    # How much of the terminal's event log has been applied.
    offset: int = 0


class LandingRecord(Record, frozen=True, kw_only=True):
    """The journal of one write to a checkout. Its folder has the files `before` and `after`."""

    checkout: str
    branch: str | None
    head: str
    paths: list[str]
    state: Literal["writing", "committing", "done"]
    merged: str | None = None
    commit: str | None = None
    message: str = ""
