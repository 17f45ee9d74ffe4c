"""Results about repositories and their worktrees."""

from typing import Literal, TypedDict

from jupyter_orca.api.results.agents import Agent, AgentChoice
from jupyter_orca.api.results.landings import Collision


class Repository(TypedDict):
    """A main checkout."""

    path: str
    name: str


class Project(Repository):
    """A repository with its agents and the defaults for a new race."""

    branch: str | None
    branches: list[str]
    default_base: str | None
    agents: list[AgentChoice]
    default_agent: str
    check: str | None
    minimize: str | None
    maximize: str | None
    data: list[str]


class Counts(TypedDict):
    """How many files differ from a worktree's base."""

    added: int
    modified: int
    deleted: int


class Worktree(TypedDict):
    """One task's folder and branch. A lane has a `race` and no `branch`.

    `detail` is the progress of its creation, or why that failed. `external` ones were made with
    plain git. `links` are writable paths that lead to your own files. `conflicts` were handed to
    it by a merge. `changes` is the last known count. `reviewed` rises when its comments or
    viewed marks change, and `edited` when its files do. `collisions` are the conflicts last
    foreseen. With a `host`, its programs run there and `path` is its mirror; `unreachable` says
    why that may be behind.
    """

    id: str
    name: str
    path: str
    branch: str | None
    target: str | None
    repo: str
    parent: str | None
    race: str | None
    host: str | None
    unreachable: str | None
    state: Literal["creating", "failed", "ready", "broken", "archived", "removed"]
    detail: str
    external: bool
    pinned: bool
    comment: str
    reviewed: int
    edited: int
    collisions: list[Collision]
    setup: Literal["running", "done", "failed"] | None
    ports: list[int]
    links: list[str]
    conflicts: list[str]
    can_undo: bool
    changes: Counts | None
    created_at: float
    notes: list[str]


class WorktreeActivity(Worktree, Counts):
    """A worktree with its agents and the number of files that differ from its base."""

    agents: list[Agent]


class DiskUse(TypedDict):
    """The bytes that a worktree takes up, in its folder or in the trash."""

    id: str
    name: str
    state: str
    size: int


class FoundFile(TypedDict):
    """A file in a worktree. `worktree` is an id, and `path` is relative."""

    worktree: str
    worktree_name: str
    path: str


class Checkpoint(TypedDict):
    """A worktree's files at one moment."""

    id: str
    worktree: str
    label: str
    cause: Literal["turn", "manual", "restore", "merge", "review"]
    created_at: float


class Removal(TypedDict):
    """A worktree that was archived or went to the trash. A branch with unmerged commits is kept."""

    id: str
    name: str
    branch: str | None
    branch_kept: bool
    archived: bool
    notes: list[str]


class TrashEmptied(TypedDict):
    """The worktrees that were deleted for good."""

    names: list[str]
