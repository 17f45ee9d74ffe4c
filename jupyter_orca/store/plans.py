"""What is stored of a plan: its tasks, its planner, and the merging of its run's results."""

from typing import Literal

from msgspec import Struct

from jupyter_orca.api.results.common import Trust
from jupyter_orca.api.results.plans import StepKind
from jupyter_orca.store.races import Rules, Verdict
from jupyter_orca.store.records import Record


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


class Planner(Struct, frozen=True, kw_only=True):
    worktree: str
    agent: str
    # How many turns it had ended when it was last asked, and how often it was corrected since.
    turns: int = 0
    corrections: int = 0


class Merge(Struct, frozen=True, kw_only=True):
    """One task's way onto the integration branch. `merging` and `undoing` are intents."""

    state: Literal["merging", "conflict", "checking", "broken", "merged", "undoing", "left_out"]
    since: float
    landing: str | None = None
    reversal: str | None = None
    detail: str = ""
    verdict: Verdict | None = None
    # The agent that is repairing what the check found.
    fixer: str | None = None


class Integration(Struct, frozen=True, kw_only=True):
    worktree: str
    rules: Rules
    # By task, in the order in which they were taken up.
    merges: dict[str, Merge] = {}
    # Whether the check passed before the latest merge. None until that has been found out.
    passing: bool | None = None
    # The last merge whose failing check the user has accepted.
    accepted: str | None = None


class PlanRecord(Record, frozen=True, kw_only=True):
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
    applied: list[str] = []
    items: list[Item] = []
    agents: list[str] = []
    trust: Trust | None = None
    check: str | None = None
    protect: list[str] | None = None
    # The recipe's name, if the check is from one that needs approval.
    check_from: str | None = None
    planner: Planner | None = None
    run: str | None = None
    integration: Integration | None = None
    stopped: bool = False
    detail: str = ""
    notes: list[str] = []
