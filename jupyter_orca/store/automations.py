"""What is stored of automations and their runs. These are a file format."""

from msgspec import Struct

from jupyter_orca.api.results.agents import Tokens
from jupyter_orca.api.results.automations import AutomationKind, FiringCause, FiringStatus
from jupyter_orca.api.results.common import DataMode, Trust
from jupyter_orca.store.records import Record

# The states of a run that isn't over.
UNFINISHED: tuple[FiringStatus, ...] = ("pending", "dispatching", "dispatched")


class Timing(Struct, frozen=True, kw_only=True):
    trigger: str = ""
    time: str = ""
    day: str = ""
    timezone: str = ""
    # The wall-clock time from which an RRULE counts.
    start: str = ""


class Job(Struct, frozen=True, kw_only=True):
    """An automation's other settings, named as its arguments are."""

    missed_run_grace_minutes: float = 720
    max_backlog: int = 30
    prompt: str = ""
    provider: str = ""
    model: str = ""
    effort: str = ""
    account: str = ""
    agents: list[str] = []
    check: str = ""
    minimize: str = ""
    maximize: str = ""
    protect: list[str] | None = None
    recipe: str = ""
    inputs: dict[str, str] = {}
    trust: Trust | None = None
    allow: list[str] = []
    network: bool = False
    data: list[str] | dict[str, DataMode] | None = None
    workspace: str = ""
    base_branch: str = ""
    host: str = ""
    reuse_session: bool = False
    precheck: str = ""
    precheck_timeout: float = 60

    @property
    def kind(self) -> AutomationKind:
        return "recipe" if self.recipe else "race" if self.agents else "prompt"


class AutomationRecord(Record, frozen=True, kw_only=True):
    name: str
    repo: str
    # Where in the repository it was made, which its paths and commands are relative to.
    folder: str = ""
    timing: Timing = Timing()
    job: Job = Job()
    enabled: bool = True
    next_at: float | None = None
    # All that we store of its maker's environment. The terminal host remembers the rest.
    python: str = ""
    kept_variables: dict[str, str] = {}


class FiringRecord(Record, frozen=True, kw_only=True):
    automation: str
    # What it starts is given this name, by which the next engine finds it and starts no second.
    name: str
    status: FiringStatus = "pending"
    cause: FiringCause
    scheduled_at: float
    started_at: float
    ended_at: float | None = None
    detail: str = ""
    output: str = ""
    notes: list[str] = []
    worktree: str | None = None
    agent: str | None = None
    race: str | None = None
    plan: str | None = None
    tokens: Tokens | None = None
    # What a conversation that it goes on in had used before.
    earlier_tokens: Tokens | None = None
    # Of the cell's call that began it.
    keys: list[str] = []
