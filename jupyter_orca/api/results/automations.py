"""Results about automations."""

from typing import Literal, TypedDict

from jupyter_orca.api.results.agents import Tokens
from jupyter_orca.api.results.common import DataMode, Trust

AutomationKind = Literal["prompt", "race", "recipe"]
FiringStatus = Literal[
    "pending",
    "dispatching",
    "dispatched",
    "completed",
    "failed",
    "stopped",
    "dispatch_failed",
    "skipped_precheck",
    "skipped_missed",
    "skipped_overlap",
    "skipped_backlog",
    "skipped_unavailable",
]
FiringCause = Literal["schedule", "catch_up", "manual"]


class AutomationRun(TypedDict):
    """One run of an automation, with the ids of what it started.

    `output` is the end of what the agent or the precheck said. While it is `dispatched`,
    `needs_you` says that it waits for an answer.
    """

    id: str
    automation: str
    name: str
    status: FiringStatus
    needs_you: bool
    cause: FiringCause
    scheduled_at: float
    started_at: float
    ended_at: float | None
    detail: str
    output: str
    worktree: str | None
    agent: str | None
    race: str | None
    plan: str | None
    tokens: Tokens | None
    notes: list[str]


class Automation(TypedDict):
    """Work on a schedule. `schedule` is that in words, and `upcoming` has its next times."""

    id: str
    name: str
    repo: str
    kind: AutomationKind
    enabled: bool
    schedule: str
    upcoming: list[float]
    last_run: AutomationRun | None
    trigger: str
    time: str
    day: str
    timezone: str
    missed_run_grace_minutes: float
    max_backlog: int
    prompt: str
    provider: str
    model: str
    effort: str
    account: str
    agents: list[str]
    check: str
    minimize: str
    maximize: str
    protect: list[str] | None
    recipe: str
    inputs: dict[str, str]
    trust: Trust | None
    allow: list[str]
    network: bool
    data: list[str] | dict[str, DataMode] | None
    workspace: str
    base_branch: str
    host: str
    reuse_session: bool
    precheck: str
    precheck_timeout: float
    notes: list[str]
