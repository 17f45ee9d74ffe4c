"""Results about plans, recipes and the view of a run."""

from typing import Literal, NotRequired, TypedDict

PlanState = Literal[
    "planning",
    "draft",
    "running",
    "needs_you",
    "review",
    "done",
    "failed",
    "stopped",
    "discarded",
]
# Who does a task: an agent, the user, or else the engine.
StepKind = Literal["agent", "gate", "ticket", "pull_request", "report"]
StepStatus = Literal[
    "draft",
    "pending",
    "ready",
    "working",
    "needs_you",
    "blocked",
    "declined",
    "failed",
    "completed",
    "checking",
    "conflict",
    "check_failed",
    "merged",
    "left_out",
]


class Proposal(TypedDict):
    """A task as it is written in a plan. `needs` has the names of those that come first."""

    name: str
    title: NotRequired[str]
    spec: NotRequired[str]
    needs: NotRequired[list[str]]
    agent: NotRequired[str | None]


class Step(TypedDict):
    """A task as it stands. `id` is its name until the plan starts, and `needs` has such ids.

    `worker` is the id of its latest agent. `overlaps` has, for each task that works beside it,
    the files that both have changed.
    """

    id: str
    name: str
    title: str
    spec: str
    needs: list[str]
    kind: StepKind
    agent: str | None
    status: StepStatus
    detail: str
    result: str
    worker: str | None
    worktree: str | None
    attempts: int
    files: list[str]
    overlaps: dict[str, list[str]]
    passed: bool | None
    metrics: dict[str, float]


class Decision(TypedDict):
    """Something in a run that waits for the user.

    A `gate` is resolved and a `question` replied to, by this `id`. The others are settled in the
    run's view.
    """

    id: str
    kind: Literal["gate", "question", "conflict", "check", "failure"]
    task: str | None
    title: str
    text: str
    options: list[str]
    since: float


class Letter(TypedDict):
    """A message in a run's inbox."""

    id: str
    type: str
    task: str | None
    sender: str
    subject: str
    body: str
    time: float


class PlanBrief(TypedDict):
    """A plan, or a run that was made without one, which then has the run's id.

    `worktree` is where the results are merged, and `workers` has each task's latest agent.
    `asking` counts its agents that are at a dialog, and `revision` differs after any change.
    """

    id: str
    name: str
    repo: str
    state: PlanState
    summary: str
    run: str | None
    planner: str | None
    workers: list[str]
    worktree: str | None
    finished: int
    total: int
    asking: int
    decisions: list[Decision]
    created_at: float
    revision: str


class Plan(PlanBrief):
    """The same in full. `inbox` has the latest messages, oldest first."""

    objective: str
    agents: list[str]
    check: str | None
    protected: list[str]
    branch: str | None
    tasks: list[Step]
    inbox: list[Letter]
    notes: list[str]


class RecipeInput(TypedDict):
    """A value that a recipe asks for. One without a `default` is required."""

    name: str
    description: str
    default: str | None


class Recipe(TypedDict):
    """A file of tasks and gates. One that can't be read has a `problem`."""

    name: str
    description: str
    source: Literal["shipped", "user", "repository"]
    path: str
    inputs: list[RecipeInput]
    tasks: list[str]
    problem: str


class GraphNode(TypedDict):
    """A task in the graph. `svg` is drawn at `x`, `y`."""

    id: str
    x: int
    y: int
    svg: str


class GraphEdge(TypedDict):
    """An SVG path from a task to one that needs it."""

    source: str
    target: str
    path: str


class RunBoard(TypedDict):
    """The parts of a run's view as HTML and SVG, in which all of the run's own text is escaped."""

    plan: Plan
    styles: str
    heading: str
    width: int
    height: int
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    outcome: str
    words: dict[str, str]
