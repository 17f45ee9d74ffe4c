"""What a service that hosts pull requests does for us. GitLab's merge requests count as such.

Every method blocks, and fails with an `OrcaError` that gives the next step: `unavailable` (no
program, or an outage), `unauthorized`, `forbidden`, `not_found`, `rate_limited`, `timeout`,
`unreachable` or `refused`. A write that may have happened is never repeated: it fails with
`interrupted`. All text from a service is other people's.
"""

from collections.abc import Sequence
from typing import Literal, Protocol

from msgspec import Struct

ForgeKind = Literal["github", "gitlab", "bitbucket"]
PullState = Literal["open", "merged", "closed"]
CheckState = Literal["pending", "passed", "failed", "skipped"]
Verdict = Literal["comment", "approve", "request_changes"]
MergeMethod = Literal["merge", "squash", "rebase"]


class Project(Struct, frozen=True):
    """A repository on a forge."""

    service: ForgeKind
    host: str
    # `owner/name`, with any subgroups between.
    path: str

    @property
    def url(self) -> str:
        return f"https://{self.host}/{self.path}"


class Conventions(Struct, frozen=True, kw_only=True):
    default_branch: str
    # Those that the project allows, the usual one first.
    merge_methods: list[MergeMethod]


class Pull(Struct, frozen=True, kw_only=True):
    number: int
    url: str
    title: str
    # Empty in a batch of statuses.
    body: str
    state: PullState
    draft: bool
    author: str
    branch: str
    # The branch's last commit. Bitbucket gives only its first 12 digits.
    head: str
    base: str
    # The path of the fork that holds the branch, if one does.
    fork: str | None
    # What to fetch from the project to get `head`. None for a fork on Bitbucket: fetch `branch`
    # from the fork.
    ref: str | None
    merge_commit: str | None
    updated: str


class Check(Struct, frozen=True, kw_only=True):
    # For `check_log`.
    id: str
    name: str
    state: CheckState
    url: str | None


class Review(Struct, frozen=True, kw_only=True):
    author: str
    verdict: Verdict


class PullStatus(Struct, frozen=True, kw_only=True):
    pull: Pull
    # Each reviewer's latest.
    reviews: list[Review]
    # Those of `pull.head`.
    checks: list[Check]
    comments: int
    # None while the service hasn't worked it out, or where it doesn't say.
    conflicts: bool | None


class ReviewComment(Struct, frozen=True, kw_only=True):
    id: str
    author: str
    body: str
    # Neither is set for a review's summary or a remark on the whole pull request.
    path: str | None = None
    line: int | None = None
    resolved: bool = False
    url: str | None = None


class LineComment(Struct, frozen=True, kw_only=True):
    """To be submitted. Services accept only lines that their own diff shows."""

    path: str
    body: str
    # Counted in the file at `head`, or with `side="old"` in the file before the change.
    line: int
    side: Literal["old", "new"] = "new"
    # For an unchanged line on the new side, its number before the change. GitLab needs both.
    old_line: int | None = None
    old_path: str | None = None


class Forge(Protocol):
    project: Project

    def conventions(self) -> Conventions: ...

    def list_pulls(
        self,
        text: str = "",
        state: PullState | None = "open",
        branch: str | None = None,
        limit: int = 50,
    ) -> list[Pull]:
        """The latest first. `state=None` is any, and `branch` includes forks' of that name."""

    def get_pull(self, number: int) -> Pull: ...

    def open_pull(
        self,
        *,
        branch: str,
        base: str,
        title: str,
        body: str,
        draft: bool = False,
        fork: str | None = None,
    ) -> Pull:
        """After `interrupted`, `list_pulls(branch=…)` tells whether it was opened."""

    def statuses(self, numbers: Sequence[int]) -> dict[int, PullStatus]:
        """In a few requests for a hundred. A number that doesn't exist is left out."""

    def check_log(self, check: str) -> str:
        """The end of a check's log as plain text, or its summary where the log is elsewhere."""

    def review_comments(self, number: int) -> list[ReviewComment]:
        """What people wrote, oldest first within a thread."""

    def submit_review(
        self, number: int, head: str, verdict: Verdict, body: str, comments: Sequence[LineComment]
    ) -> None:
        """GitLab and Bitbucket take several writes: a failure after the first is `interrupted`."""

    def merge(self, number: int, head: str, method: MergeMethod) -> Pull:
        """Only if `head` is still its last commit; otherwise `stale`. The branch is kept."""
