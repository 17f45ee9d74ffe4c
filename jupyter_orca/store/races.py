"""What is stored of a race."""

from typing import Literal

from msgspec import Struct

from jupyter_orca.api.operations.races import Entrant
from jupyter_orca.api.results.common import DataMode, Trust
from jupyter_orca.api.results.races import Race, ScorePoint
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.store.records import Record


def is_cluster(host: str | None) -> bool:
    """A Dask cluster goes by its scheduler's address."""
    return "://" in (host or "")


class Verdict(Struct, frozen=True, kw_only=True):
    """What came of a check. Over several `runs`, the metrics are means."""

    stopped: bool = False
    passed: bool | None = None
    metrics: dict[str, float] = {}
    detail: str = ""
    spread: dict[str, float] = {}
    runs: int = 1
    plots: int = 0
    # A digest of the text that a timed notebook showed, if it was the same in every run.
    printed: str = ""


class ScoreRecord(Verdict, frozen=True, kw_only=True):
    """What the check made of `files`, as they were after the agent's turn number `turn`."""

    turn: int = 0
    files: Snapshot | None = None
    flags: list[str] = []
    changed: bool = False
    # A digest of the state of the ignored files, which the check sees too.
    built: str = ""
    # A digest of the change, by which lanes with the same result are found.
    digest: str | None = None
    holdout: Verdict | None = None


class Stint(Struct, frozen=True, kw_only=True):
    """An agent's present spell of work, and the counts from when it began."""

    started_at: float
    tokens: int
    memory_kills: int


class LaneRecord(Struct, frozen=True, kw_only=True):
    name: str
    worktree: str
    agent: str
    prompt: str = ""
    score: ScoreRecord | None = None
    history: list[ScorePoint] = []
    round: int = 1
    parent: str | None = None
    # What its prompt says of the round before.
    inheritance: str = ""
    threads: int | None = None
    gpu: str | None = None
    host: str | None = None
    resources: dict[str, float] = {}
    # The agent that started it. One that waits for its race gives up its place in the queue.
    starter: str | None = None
    # Prompts that wait for a place under `max_parallel`.
    held: list[str] = []
    stint: Stint | None = None
    seconds: float = 0
    # The tokens of the agents that it had before this one.
    earlier_tokens: int = 0
    # Why we ended its latest stint, and whether memory ran out during it.
    halted: str = ""
    memory_ran_out: bool = False
    # Its files when it went to the trash.
    files: Snapshot | None = None


class RaceRequest(Struct, frozen=True, kw_only=True, omit_defaults=True):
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
    criteria: list[str] = []
    metrics_file: str | None = None
    repeats: int = 1
    max_checks: int = 1
    holdout: str | None = None
    holdout_data: list[str] = []
    time_limit: float | None = None
    token_limit: int | None = None
    max_parallel: int | None = None
    threads: int | None = None
    gpus: list[str] = []
    context: dict[str, str] = {}
    context_files: list[str] = []
    strip_outputs: bool = False
    # Names the race in place of the prompt's first words.
    title: str = ""
    rounds: int = 1
    tags: list[str] = []
    host: str | None = None
    check_host: str | None = None
    cluster_retries: int | None = None
    resources: dict[str, float] = {}


class Rules(Struct, frozen=True, kw_only=True):
    """How lanes are scored. Paths are relative to the repository; the check runs in `folder`."""

    check: str | None
    folder: str
    metric: str | None
    goal: Literal["minimize", "maximize"] | None
    protected: list[str]
    provisions: Provisions
    metrics_file: str | None = None
    # It runs in the request's folder, and its files are `provisions.withheld`.
    holdout: str | None = None
    # What the shell is given: for a notebook, the command that executes it.
    check_command: str | None = None
    holdout_command: str | None = None

    @property
    def unscored(self) -> list[str]:
        """Where a lane's edits have no bearing on its score."""
        return self.protected + ([self.metrics_file] if self.metrics_file else [])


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
    # The user's commit that `base` was taken on.
    head: str = ""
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
    # The scoreboard once the lanes have been deleted.
    final: Race | None = None
    notes: list[str] = []
    # The user's files, where `base` lacks their notebooks' outputs.
    original: Snapshot | None = None
    # Why no more rounds start by themselves.
    rounds_ended: str = ""
    # How often it was stopped, by which a round that was being made meanwhile knows.
    stops: int = 0
    # The keys of the calls that have taken it further.
    steps: list[str] = []
    packages: list[str] = []
    install_commands: list[str] = []

    @property
    def round(self) -> int:
        return max((lane.round for lane in self.lanes), default=1)
