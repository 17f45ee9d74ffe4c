"""Results about runs: their tasks, workers, messages and gates."""

from typing import Literal, TypedDict

from jupyter_orca.api.results.common import Status

TaskStatus = Literal["pending", "ready", "dispatched", "completed", "failed", "blocked"]
DispatchStatus = Literal["pending", "dispatched", "completed", "failed", "circuit_broken"]
WorkerState = Literal[
    "queued", "starting", "running", "succeeded", "failed", "stopped", "abandoned"
]
TerminalState = Literal["active", "reclaimable", "retained", "released"]
MessageType = Literal[
    "status",
    "dispatch",
    "worker_done",
    "merge_ready",
    "escalation",
    "handoff",
    "decision_gate",
    "question",
    "heartbeat",
]
Priority = Literal["normal", "high", "urgent"]
TaskOutcome = Literal["succeeded", "failed"]
QuestionStatus = Literal["pending", "answered", "closed"]
GateStatus = Literal["pending", "resolved"]


class Overlap(TypedDict):
    """A file that several tasks changed, none of which started from the others' results."""

    path: str
    task_ids: list[str]


class Task(TypedDict):
    """`detail` says why it is blocked or has failed, and `result` is its report.

    The ids of a dispatch, an agent and a worktree are those of its latest attempt.
    `files_modified` comes from git.
    """

    id: str
    run_id: str
    title: str
    spec: str
    status: TaskStatus
    detail: str
    deps: list[str]
    parent: str | None
    agent: str | None
    attempts: int
    dispatch_id: str | None
    worker_state: WorkerState | None
    agent_id: str | None
    worktree: str | None
    result: str
    files_modified: list[str]
    created_at: float
    ended_at: float | None


class Dispatch(TypedDict):
    """One attempt at a task, and the worker that makes it. Messages reach it at `handle`.

    `conflicts` are files that its dependencies disagree about, which it was asked to settle.
    """

    id: str
    run_id: str
    task_id: str
    handle: str
    attempt: int
    retry_of: str | None
    status: DispatchStatus
    state: WorkerState
    detail: str
    agent: str
    model: str | None
    effort: str | None
    agent_id: str | None
    agent_status: Status | None
    terminal: str | None
    terminal_state: TerminalState
    worktree: str | None
    path: str | None
    branch: str | None
    files_modified: list[str]
    conflicts: list[str]
    overlaps: list[Overlap]
    preamble: str | None
    created_at: float
    started_at: float | None
    ended_at: float | None
    heard_at: float | None


class WorkerOutput(TypedDict):
    """`cursor` asks for what comes after this."""

    dispatch_id: str
    source: Literal["transcript", "terminal"]
    text: str
    cursor: int


class Message(TypedDict):
    """A question has a `question_status`, and `for_user` if it is the person's to answer.

    In a report `files_modified` comes from git, and `files_claimed` from the worker.
    """

    id: str
    run_id: str
    type: MessageType
    sender: str
    to: str
    subject: str
    body: str
    priority: Priority
    thread_id: str
    payload: str | None
    task_id: str | None
    dispatch_id: str | None
    outcome: TaskOutcome | None
    files_modified: list[str]
    files_claimed: list[str]
    overlaps: list[Overlap]
    report_path: str | None
    phase: str | None
    options: list[str]
    question_status: QuestionStatus | None
    answer: str | None
    for_user: bool
    acknowledged: bool
    created_at: float


class Delivery(TypedDict):
    """A batch of messages. It comes again until `delivery_id` is acknowledged.

    Only then come the `remaining` ones.
    """

    delivery_id: str | None
    messages: list[Message]
    count: int
    remaining: int
    formatted: str | None
    replayed: bool
    acknowledged: str | None
    timed_out: bool


class Answer(TypedDict):
    """`id` is the question's, and `message_id` the reply's."""

    id: str
    answer: str
    answered_by: str
    message_id: str
    thread_id: str


class Gate(TypedDict):
    """A decision that a task waits for. Only one that is `approved` lets it start."""

    id: str
    run_id: str
    task_id: str
    question: str
    options: list[str]
    status: GateStatus
    resolution: str | None
    approved: bool | None
    for_user: bool
    created_at: float
    resolved_at: float | None


class RunSummary(TypedDict):
    """`coordinator` is an agent's id, or null for the person. Messages reach it at `handle`.

    If it is `automatic`, ready tasks are given to its `agents` unasked. `counts` has the tasks by
    status.
    """

    id: str
    handle: str
    objective: str
    repo: str
    coordinator: str | None
    worktree: str | None
    automatic: bool
    agents: list[str]
    max_parallel: int | None
    paused: bool
    counts: dict[str, int]
    unread: int
    created_at: float


class Run(RunSummary):
    """Its tasks have their specs and reports cut short. `questions` are the open ones."""

    tasks: list[Task]
    questions: list[Message]
    gates: list[Gate]
    overlaps: list[Overlap]
