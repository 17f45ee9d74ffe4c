"""What is stored. These are a file format: renaming or retyping a field needs a migration."""

import secrets
from typing import Literal

from msgspec import Struct

from jupyter_orca.api.operations.races import Entrant
from jupyter_orca.api.results import Counts, DataMode, Race, Status, Trust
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
    created_at: float
    base_commit: str
    # The user's files, for a lane and for a worktree that began with uncommitted ones.
    base_files: Snapshot | None = None
    # The branch that we made. `checked_out` is the one that git has there if that is another,
    # and empty when detached.
    branch: str | None = None
    checked_out: str | None = None
    # Tells git's entry for it from others, so that `git worktree move` can be followed.
    registration: str | None = None
    target: str | None = None
    parent: str | None = None
    race: str | None = None
    provisions: Provisions = Provisions()
    merges: Merges = Merges()
    removal: Removed = Removed()
    # What the last look at its files found.
    changes: Counts | None = None
    warnings: list[str] = []
    # All that we store of the environment: see `Environments`.
    python: str | None = None
    kept_variables: dict[str, str] = {}
    given_variables: list[str] = []


class CheckpointRecord(Record, frozen=True, kw_only=True):
    worktree: str
    label: str
    cause: Literal["turn", "manual", "restore", "merge"]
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
    running: bool = True
    exit_code: int | None = None
    # How much of the terminal's event log has been applied.
    offset: int = 0


class Launch(Struct, frozen=True, kw_only=True):
    """How an agent is started: a preset's program, or a custom command with placeholders."""

    name: str
    preset: str | None
    command: list[str]
    trust: Trust
    model: str | None = None
    # Commands that it may run unasked: exactly, and with any arguments.
    allow_exact: list[str] = []
    allow: list[str] = []
    network: bool = False
    # The command comes from orca.yaml, so it runs only as approved.
    from_repository: bool = False


class AgentRecord(Record, frozen=True, kw_only=True):
    worktree: str
    launch: Launch
    started_at: float
    process: Literal["unborn", "live", "exited"] = "unborn"
    terminal: str | None = None
    exit_code: int | None = None
    # The last state that the program itself reported, and the dialogs it has open, by id.
    signal: str = ""
    dialogs: dict[str, str] = {}
    takes_paste: bool = False
    turn: Literal["none", "sent", "running"] = "none"
    turns_ended: int = 0
    turn_ended_at: float | None = None
    outcome: Status = "idle"
    detail: str = ""
    rate_limited: bool = False
    stopping: bool = False
    queue: list[str] = []
    session: str | None = None
    resumable: bool = False
    transcript: str | None = None


class ScoreRecord(Struct, frozen=True, kw_only=True):
    """What the check made of `files`, as they were after the agent's turn number `turn`."""

    turn: int = 0
    files: Snapshot | None = None
    stopped: bool = False
    passed: bool | None = None
    metrics: dict[str, float] = {}
    detail: str = ""
    flags: list[str] = []
    changed: bool = False
    # A digest of the state of the ignored files, which the check sees too.
    built: str = ""


class LaneRecord(Struct, frozen=True, kw_only=True):
    name: str
    worktree: str
    agent: str
    prompt: str = ""
    score: ScoreRecord | None = None


class RaceRequest(Struct, frozen=True, kw_only=True):
    """What the user asked for, from `folder`, apart from the values of `env`."""

    folder: str
    prompt: str
    agents: list[Entrant]
    check: str | None
    minimize: str | None
    maximize: str | None
    data: list[str] | dict[str, DataMode] | None
    protect: list[str] | None
    trust: Trust | None
    allow: list[str]
    network: bool
    check_timeout: float


class Rules(Struct, frozen=True, kw_only=True):
    """How lanes are scored. Paths are relative to the repository; the check runs in `folder`."""

    check: str | None
    folder: str
    metric: str | None
    goal: Literal["minimize", "maximize"] | None
    protected: list[str]
    provisions: Provisions


class RaceRecord(Record, frozen=True, kw_only=True):
    name: str
    repo: str
    # Where the files came from and the winner goes: `repo`, or one of its worktrees.
    checkout: str
    # The call that attaches to this race, and a digest of its arguments.
    key: str | None
    arguments: str
    request: RaceRequest
    rules: Rules
    branch: str | None
    base: Snapshot
    created_at: float
    lanes: list[LaneRecord]
    baseline: ScoreRecord | None = None
    state: Literal["open", "picking", "picked", "undoing", "discarded"] = "open"
    picked: str | None = None
    # Its lanes are on their way to the trash.
    closing: bool = False
    landing: str | None = None
    reversal: str | None = None
    # The sizes of the winner's ignored files that the user doesn't have yet.
    artefacts: dict[str, int] = {}
    # The scoreboard, which is all that is left once the lanes have been deleted.
    final: Race | None = None
    notes: list[str] = []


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
