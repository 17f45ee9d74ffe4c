"""Results about races."""

from typing import Literal, NotRequired, TypedDict

from jupyter_orca.api.results.agents import Question
from jupyter_orca.api.results.common import Status
from jupyter_orca.api.results.landings import Landing


class Result(TypedDict):
    """A check's outcome. `passed` is null until it has run; `score` is the ranking metric.

    Over several `runs`, `metrics` are means and `spread` has their standard deviations.
    `plots` counts what `race.plots` has.
    """

    status: Status
    detail: str
    passed: bool | None
    metrics: dict[str, float]
    score: float | None
    spread: dict[str, float]
    runs: int
    plots: int


class Score(Result):
    """The outcome of the check, with that of the holdout if there is one to run."""

    holdout: Result | None


class ScorePoint(TypedDict):
    """One of a lane's scores, at the `time` when it was made."""

    time: float
    passed: bool
    score: float | None
    spread: float | None


class Lane(Score):
    """One agent of a race. `agent` and `worktree` are ids; `flags` are warnings about it.

    `verdict` compares it with the baseline, allowing for noise. `parent` is the lane of an earlier
    round that it began from. `seconds` and `tokens` are what its agents have spent, the former in
    finished turns; the current one began at `working_since`. Lanes with the same `digest` made the
    same change.
    """

    name: str
    path: str
    worktree: str
    agent: str
    agent_name: str
    host: str | None
    terminal: str | None
    started_at: float
    ended_at: float | None
    flags: list[str]
    model: str | None
    effort: str | None
    account: str | None
    round: int
    parent: str | None
    verdict: Literal["better", "tie", "worse"] | None
    explanation: str
    seconds: float
    working_since: float | None
    tokens: int | None
    digest: str | None
    history: list[ScorePoint]
    question: NotRequired[Question | None]


class Plot(TypedDict):
    """An image in base64, from the notebook's `cell`, counted from 1."""

    cell: int
    mime_type: Literal["image/png", "image/jpeg", "image/svg+xml"]
    data: str


class SentPrompt(TypedDict):
    """What a lane was told. Without `sent_at` it is queued, and this is what it would get now."""

    lane: str
    text: str
    sent_at: float | None


class Race(TypedDict):
    """One prompt given to several agents. `notes` are things the user should read.

    `artefacts` are the largest of the winner's files that `race.collect` would copy.
    `tied` are the other lanes within the noise of `best`. `withheld` are the holdout's files.
    `packages` are what the winner installed, and `install_commands` get them. `modules` are the
    absolute paths of the Python files that a pick or an undo changed, which a kernel should reload.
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
    checkout: str
    tags: list[str]
    criteria: list[str]
    repeats: int
    tied: list[str]
    holdout: str | None
    withheld: list[str]
    round: int
    rounds: int
    packages: list[str]
    install_commands: list[str]
    modules: list[str]
