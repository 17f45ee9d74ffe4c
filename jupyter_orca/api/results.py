"""What operations return. Paths of folders are absolute; times are seconds since the epoch."""

from typing import Any, Literal, NotRequired, TypedDict

Status = Literal[
    "queued",
    "starting",
    "working",
    "needs_you",
    "checking",
    "done",
    "failed",
    "rate_limited",
    "idle",
    "stopped",
]
DataMode = Literal["auto", "copy", "mount", "link"]
Trust = Literal["suggest", "auto-edit", "full"]


class Repository(TypedDict):
    """A main checkout."""

    path: str
    name: str


class AgentChoice(TypedDict):
    """An agent that can be asked for by name."""

    name: str
    label: str
    installed: bool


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
    it by a merge. `changes` is the last known count.
    """

    id: str
    name: str
    path: str
    branch: str | None
    target: str | None
    repo: str
    parent: str | None
    race: str | None
    state: Literal["creating", "failed", "ready", "broken", "archived", "removed"]
    detail: str
    external: bool
    pinned: bool
    comment: str
    setup: Literal["running", "done", "failed"] | None
    ports: list[int]
    links: list[str]
    conflicts: list[str]
    can_undo: bool
    changes: Counts | None
    created_at: float
    notes: list[str]


class Agent(TypedDict):
    """A CLI in a terminal. `detail` is what it is doing or asking, or its last message."""

    id: str
    name: str
    status: Status
    detail: str
    terminal: str | None
    worktree: str
    exit_code: int | None
    started_at: float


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
    cause: Literal["turn", "manual", "restore", "merge"]
    created_at: float


class Outcome(TypedDict):
    """What became of one worktree in a batch."""

    id: str
    name: str
    ok: bool
    message: str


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


class Landing(TypedDict):
    """A change written to a checkout. `message` says whether it was committed, or why not.

    With `conflicts` nothing was landed: those files were handed over to be resolved.
    """

    committed: bool
    commit: str | None
    branch: str | None
    files: list[str]
    conflicts: list[str]
    message: str


class Terminal(TypedDict):
    """One PTY. `worktree` is an id."""

    id: str
    title: str
    worktree: str
    running: bool
    exit_code: int | None


class Text(TypedDict):
    """Plain text, without escape sequences."""

    text: str


class Score(TypedDict):
    """A check's outcome. `passed` is null until it has run; `score` is the ranking metric."""

    status: Status
    detail: str
    passed: bool | None
    metrics: dict[str, float]
    score: float | None


class Lane(Score):
    """One agent of a race. `agent` and `worktree` are ids; `flags` are warnings about it."""

    name: str
    path: str
    worktree: str
    agent: str
    agent_name: str
    terminal: str | None
    started_at: float
    ended_at: float | None
    flags: list[str]


class Race(TypedDict):
    """One prompt given to several agents. `notes` are things the user should read.

    `artefacts` are the largest of the winner's ignored files that `race.collect` would copy.
    """

    id: str
    name: str
    repo: str
    prompt: str
    state: Literal["running", "finished", "picked", "discarded"]
    check: str | None
    metric: str | None
    goal: Literal["minimize", "maximize"] | None
    protected: list[str]
    baseline: Score | None
    lanes: list[Lane]
    best: str | None
    picked: str | None
    landing: Landing | None
    artefacts: list[str]
    summary: str
    notes: list[str]
    created_at: float


class CellDiff(TypedDict):
    """A changed cell. Indexes count from 0; outputs are nbformat's, and are not to be trusted."""

    status: Literal["added", "removed", "modified", "moved"]
    cell_type: str
    old_index: int | None
    new_index: int | None
    changes: list[Literal["source", "outputs", "metadata"]]
    before: str
    after: str
    patch: str
    outputs_before: NotRequired[list[dict[str, Any]]]
    outputs_after: NotRequired[list[dict[str, Any]]]


class FileDiff(TypedDict):
    """A changed file. `note` says why it isn't shown as its kind usually is."""

    path: str
    status: Literal["added", "deleted", "modified"]
    kind: Literal["text", "notebook", "binary"]
    additions: int
    deletions: int
    size_before: int | None
    size_after: int | None
    note: str | None
    patch: NotRequired[str]
    cells: NotRequired[list[CellDiff]]
    before: NotRequired[str]
    after: NotRequired[str]
    language: NotRequired[str]


class Diff(TypedDict):
    """One page of a worktree's `total` changed files."""

    worktree: str
    name: str
    files: list[FileDiff]
    total: int


class Approval(TypedDict):
    """Something in `orca.yaml` that would run, with the script files it names."""

    digest: str
    subject: str
    text: str
    files: dict[str, str]
    approved: bool


class Finding(TypedDict):
    """One thing that `doctor` looked at."""

    subject: str
    level: Literal["ok", "warning", "error"]
    detail: str


class EngineStatus(TypedDict):
    """The processes that serve this home. `host_pid` is null while no terminal host runs."""

    version: str
    home: str
    engine_pid: int
    host_pid: int | None
    headless: bool
    working_agents: int


class Nothing(TypedDict):
    """The result of an operation that has nothing to report."""
