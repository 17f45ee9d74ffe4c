"""What is stored of a worktree's shipping. These are a file format."""

from typing import Literal

from msgspec import Struct

from jupyter_orca.api.results.pulls import PullCheck, PullReview
from jupyter_orca.store.records import Record


def pull_id(worktree: str) -> str:
    return f"pull_{worktree}"


class Linked(Struct, frozen=True, kw_only=True):
    """A pull request, as its service last told of it."""

    service: Literal["github", "gitlab", "bitbucket"]
    host: str
    project: str
    number: int
    url: str
    title: str
    author: str
    state: Literal["open", "merged", "closed"]
    draft: bool
    branch: str
    base: str
    head: str
    checks: list[PullCheck] = []
    reviews: list[PullReview] = []
    comments: int = 0
    conflicts: bool | None = None


class Replay(Struct, frozen=True, kw_only=True):
    """A lane's change as a branch. `tree` is what `commit` was given, before any hook ran."""

    branch: str
    commit: str
    tree: str


class PullRecord(Record, frozen=True, kw_only=True):
    """Its id is `pull_id(worktree)`."""

    worktree: str
    # Where it was last pushed or fetched from: a remote's name or a fork's address.
    remote: str | None = None
    branch: str | None = None
    base: str | None = None
    replay: Replay | None = None
    # The pull request's commit, for a worktree that was made from one.
    fetched: str | None = None
    # What the user has agreed to leave out, which isn't asked about again.
    accepted: list[str] = []
    # Intents: the index may lag behind a commit of these paths; the service may have the pull
    # request; it may have a review of these comments.
    committing: list[str] = []
    committing_on: str = ""
    opening: bool = False
    reviewing: list[str] | None = None
    pull: Linked | None = None
    problem: str = ""
