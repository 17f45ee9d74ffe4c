"""Results about pull requests. GitLab's merge requests count as such."""

from typing import Literal, TypedDict

CheckOutcome = Literal["pending", "passed", "failed", "skipped"]
ReviewVerdict = Literal["comment", "approve", "request_changes"]
PullMethod = Literal["merge", "squash", "rebase"]


class PullCheck(TypedDict):
    """A check of a pull request's latest commit."""

    id: str
    name: str
    state: CheckOutcome
    url: str | None


class PullReview(TypedDict):
    """A reviewer's latest verdict."""

    author: str
    verdict: ReviewVerdict


class PullRequest(TypedDict):
    """A worktree's pull request, as the service last told of it. `head` is its latest commit.

    `label` is `#12`, or `!12` on GitLab. `problem` says why it may be out of date.
    """

    id: str
    worktree: str
    worktree_name: str
    number: int
    label: str
    url: str
    title: str
    author: str
    state: Literal["open", "merged", "closed"]
    draft: bool
    branch: str
    base: str
    head: str
    checks: list[PullCheck]
    reviews: list[PullReview]
    comment_count: int
    conflicts: bool | None
    problem: str
    notes: list[str]


class PullComment(TypedDict):
    """What someone wrote on a pull request. Without a `path` it is on the whole."""

    id: str
    author: str
    body: str
    path: str | None
    line: int | None
    resolved: bool


class PullDetails(PullRequest):
    """With its comments, and the ways to merge it that the project allows, the usual one first."""

    comments: list[PullComment]
    methods: list[PullMethod]
