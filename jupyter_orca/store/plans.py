"""What is stored of a plan: its tasks, its planner, and the merging of its run's results."""

from typing import Literal

from msgspec import Struct

from jupyter_orca.api.results.common import DataMode, Trust
from jupyter_orca.api.results.plans import StepKind
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.races import Rules, Verdict
from jupyter_orca.store.records import Record
from jupyter_orca.store.runs import Origin


class Item(Struct, frozen=True, kw_only=True):
    """A task as planned. A gate's `spec` is its question."""

    name: str
    title: str
    spec: str
    needs: list[str] = []
    kind: StepKind = "agent"
    agent: str | None = None
    # Its id in the run, once the plan has started.
    task: str | None = None


class Merge(Struct, frozen=True, kw_only=True):
    """One task's way onto the integration branch. `merging` and `undoing` are intents."""

    state: Literal["merging", "conflict", "checking", "broken", "merged", "undoing", "left_out"]
    since: float
    # The task's change, and the files of an earlier attempt whose place it takes.
    base: Snapshot | None = None
    files: Snapshot | None = None
    earlier: Snapshot | None = None
    landing: str | None = None
    reversal: str | None = None
    detail: str = ""
    verdict: Verdict | None = None
    # What it changed of the files that the check takes from the user.
    unchecked: list[str] = []
    # An agent is repairing what the check found. Afterwards it runs again.
    fixing: bool = False


class Integration(Struct, frozen=True, kw_only=True):
    rules: Rules
    origin: Origin
    # By task, in the order in which they were taken up.
    merges: dict[str, Merge] = {}
    # Whether the check passed before the merge at hand. None until it has first run.
    passing: bool | None = None
    # The commands that would give the user the packages which the workers installed.
    installs: list[str] = []
    # How often the user had landed the worktree when the latest result came in.
    landed: int = 0


class PlanRecord(Record, frozen=True, kw_only=True):
    """A run that was made without a plan gets one with its own id, and with no items."""

    name: str
    repo: str
    # The folder of the call, whose checkout the work starts from.
    folder: str
    objective: str
    state: Literal["planning", "failed", "draft", "started", "discarded"]
    created_at: float
    since: float
    # The call that attaches to this plan, and the edits and revisions that it has had.
    key: str | None = None
    arguments: str = ""
    applied: list[str] = []
    items: list[Item] = []
    agents: list[str] = []
    trust: Trust | None = None
    data: list[str] | dict[str, DataMode] | None = None
    # Where its workers run. Planning and merging happen on this machine.
    host: str | None = None
    check: str | None = None
    protect: list[str] | None = None
    # The recipe's name, if the check is from one that needs approval.
    check_from: str | None = None
    # The check is meant from the repository's root, not from `folder`.
    check_at_root: bool = False
    # The agent that asked for it, if the user didn't.
    owner: str | None = None
    # Who plans, in which worktree, and how often it was corrected since it was last asked.
    planner: str | None = None
    study: str | None = None
    corrections: int = 0
    run: str | None = None
    # Where the results are merged.
    worktree: str | None = None
    integration: Integration | None = None
    detail: str = ""
    notes: list[str] = []
