"""Results and words that several operations share."""

from typing import Literal, TypedDict

Status = Literal[
    "queued",
    "starting",
    "working",
    "needs_you",
    "checking",
    "done",
    "failed",
    "rate_limited",
    "idle",
    "stopped",
    "unreachable",
    "lost",
]


DataMode = Literal["auto", "copy", "mount", "link"]


Trust = Literal["suggest", "auto-edit", "full"]


class Outcome(TypedDict):
    """What became of one worktree in a batch."""

    id: str
    name: str
    ok: bool
    message: str


class Text(TypedDict):
    """Plain text, without escape sequences."""

    text: str


class Nothing(TypedDict):
    """The result of an operation that has nothing to report."""
