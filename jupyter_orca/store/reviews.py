"""What is stored of a review."""

from typing import Literal

from msgspec import Struct

from jupyter_orca.api.results.reviews import Element, Side
from jupyter_orca.store.records import Record


class Place(Struct, frozen=True):
    """Where in a file. Without a line it is the whole cell, or the whole file."""

    cell: int | None = None
    line: int | None = None
    end_line: int | None = None


class CommentRecord(Record, frozen=True, kw_only=True):
    worktree: str
    path: str
    side: Side
    # `place` is in the text that was commented on, which is kept under the digest `seen`.
    place: Place
    seen: str | None
    quote: str
    # A digest of what the worktree's own file had there.
    counterpart: str
    text: str
    created_at: float
    state: Literal["draft", "waiting", "sent", "resolved"] = "draft"
    sent_at: float | None = None
    # While it waits: the agent, and a digest of the prompt in its queue.
    agent: str | None = None
    prompt: str | None = None
    # Its `picture` is the name that the picture is kept under.
    element: Element | None = None
    # The keys of the cells' calls that added and sent it.
    steps: list[str] = []


class MarksRecord(Record, frozen=True, kw_only=True):
    """The version of each file of a worktree that was marked as viewed."""

    worktree: str
    viewed: dict[str, str] = {}
