"""What is stored of runs: their tasks, the attempts at them, messages and gates."""

from msgspec import Struct

from jupyter_orca.api.results.common import DataMode, Trust
from jupyter_orca.api.results.runs import (
    MessageType,
    Overlap,
    Priority,
    QuestionStatus,
    TaskOutcome,
    TaskStatus,
    WorkerState,
)
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.agents import Launch
from jupyter_orca.store.records import Record

# The states in which an attempt has its task.
OPEN: tuple[WorkerState, ...] = ("starting", "running")


class Requested(Record, frozen=True, kw_only=True):
    created_at: float
    # A digest of the call that made it, which tells a repeat from another use of the same key.
    request: str = ""


class PartOfRun(Requested, frozen=True, kw_only=True):
    run: str


class Origin(Struct, frozen=True, kw_only=True):
    """Who asked for work that starts later. The terminal host has their variables under `key`."""

    key: str
    python: str
    kept_variables: dict[str, str] = {}
    # If an agent asked: its id, its preset, and the most trust that it can pass on.
    agent: str | None = None
    preset: str | None = None
    trust: Trust | None = None
    sandboxed: bool = False


class Start(Struct, frozen=True, kw_only=True):
    """A commit, and the files if they aren't as it has them."""

    commit: str
    files: Snapshot | None = None


class Work(Struct, frozen=True, kw_only=True):
    """What an attempt made: the change from `base` to `files`.

    `base` is `start` with the results of its task's dependencies.
    """

    worktree: str
    start: Start
    base: Snapshot
    files: Snapshot
    paths: list[str]
    # The largest of its worktree's files that are ignored or among its data, and so stay there.
    leftovers: list[str] = []


class RunRecord(Requested, frozen=True, kw_only=True):
    repo: str
    objective: str
    origin: Origin
    # The agent that coordinates it, if the person doesn't, and the terminal that last chose it.
    coordinator: str | None = None
    terminal: str | None = None
    # When the person, and its coordinator, last chose it.
    used_at: float = 0
    coordinated_at: float = 0
    # The parent of its workers' worktrees. They start from that as it is, or else from `start`.
    worktree: str | None = None
    start: Start | None = None
    # The queue gives its ready tasks to these agents, or without any to the configured ones.
    automatic: bool = False
    agents: list[str] = []
    max_parallel: int | None = None
    trust: Trust | None = None
    allow_exact: list[str] = []
    host: str | None = None
    # By their paths in the repository. None is what is configured.
    data: dict[str, DataMode] | None = None
    # Its tasks are blocked until it is resumed.
    paused: bool = False
    paused_by_user: bool = False

    def snapshots(self) -> list[Snapshot]:
        return [self.start.files] if self.start and self.start.files else []


class TaskRecord(PartOfRun, frozen=True, kw_only=True):
    title: str
    spec: str
    # For its worktree.
    name: str | None = None
    deps: list[str] = []
    parent: str | None = None
    status: TaskStatus = "pending"
    detail: str = ""
    # It stays blocked until it is retried or reopened, whatever its gates say.
    held: bool = False
    # The queue gives it to nobody: whoever made it settles it.
    manual: bool = False
    agent: str | None = None
    model: str | None = None
    effort: str | None = None
    # Its dispatches and its gates, oldest first.
    attempts: list[str] = []
    gates: list[str] = []
    # Attempts in a row that ended without a report.
    crashes: int = 0
    result: str = ""
    work: Work | None = None
    ended_at: float | None = None
    # The key of the last update, so that a repeat of it does nothing.
    updated_by: str | None = None


class Placement(Struct, frozen=True, kw_only=True):
    """The worktree that is to be made for an attempt."""

    name: str
    parent: str | None = None
    base: str | None = None
    comment: str = ""
    host: str | None = None
    setup: bool = True


class DispatchRecord(PartOfRun, frozen=True, kw_only=True):
    task: str
    launch: Launch
    origin: Origin
    state: WorkerState = "starting"
    detail: str = ""
    retry_of: str | None = None
    # The queue started it, and nobody chose to.
    unasked: bool = False
    # Without one, it works in a worktree that was there before.
    placement: Placement | None = None
    worktree: str | None = None
    start: Start | None = None
    # The files that it began with. Once they are set, the worktree is prepared.
    base: Snapshot | None = None
    # Tells whether the results of its dependencies are still those that went into `base`.
    inherited: str = ""
    conflicts: list[str] = []
    agent: str | None = None
    # Its agent was running before, and may get the task as a message.
    borrowed: bool = False
    by_mail: bool = False
    started_at: float | None = None
    ended_at: float | None = None
    heard_at: float | None = None
    # How many of its agent's turns have been dealt with, and whether it was asked to report.
    turns_seen: int = 0
    reminded: bool = False
    retained: bool = False
    # Its agent is to be ended, and has been. The user may start it again after that.
    released: bool = False
    dismissed: bool = False
    circuit_broken: bool = False
    # The message with which its worker settled it.
    report: str | None = None
    work: Work | None = None

    def snapshots(self) -> list[Snapshot]:
        kept = self.start and self.start.files, self.base, self.work and self.work.files
        return [each for each in kept if each]


class MessageRecord(PartOfRun, frozen=True, kw_only=True):
    type: MessageType = "status"
    # Handles. A worker's messages wait in its task's `box`, so that a later attempt gets them.
    sender: str
    to: str
    box: str
    subject: str
    body: str = ""
    priority: Priority = "normal"
    thread: str | None = None
    payload: str | None = None
    task: str | None = None
    dispatch: str | None = None
    outcome: TaskOutcome | None = None
    files_modified: list[str] = []
    files_claimed: list[str] = []
    overlaps: list[Overlap] = []
    report_path: str | None = None
    phase: str | None = None
    options: list[str] = []
    question: QuestionStatus | None = None
    # The message that answers it.
    reply: str | None = None
    delivery: str | None = None
    acknowledged: bool = False
    # Its reader knows that it is there.
    nudged: bool = False


class GateRecord(PartOfRun, frozen=True, kw_only=True):
    task: str
    question: str
    options: list[str] = []
    # The agent that may decide it, beside the user.
    decider: str | None = None
    resolution: str | None = None
    approved: bool | None = None
    resolved_at: float | None = None
