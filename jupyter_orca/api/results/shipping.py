"""Results about committing and pushing."""

from typing import Literal, TypedDict

ExposureKind = Literal["own", "secret", "data", "large", "outputs", "commits", "remote"]
Treatment = Literal["left_out", "cleaned", "published"]


class Exposure(TypedDict):
    """Something that you may not expect a push to publish, and what is done about it.

    What is uncommitted is `left_out` or `cleaned`, unless its path is given as `include`. What
    `commits` already hold is `published`. `detail` never has a secret's value.
    """

    kind: ExposureKind
    path: str | None
    detail: str
    treatment: Treatment
    commits: list[str]


class ShippedCommit(TypedDict):
    """A commit, with the first line of its message."""

    id: str
    subject: str
    author: str


class ShippedFile(TypedDict):
    """A file of a commit."""

    path: str
    status: Literal["added", "modified", "deleted"]


class Shipment(TypedDict):
    """What shipping would do: commit `files`, then push `commits` and that one to `url`.

    `confirmation` stands for exactly this, and must be given back if it `needs_confirmation`.
    A remote branch that has `diverged` has commits that only `force` replaces.
    `message` and `title` are what is used unless you give your own.
    """

    worktree: str
    branch: str
    remote: str | None
    url: str | None
    base: str | None
    diverged: bool
    commits: list[ShippedCommit]
    files: list[ShippedFile]
    exposures: list[Exposure]
    confirmation: str
    needs_confirmation: bool
    message: str
    title: str
    notes: list[str]


class Shipped(TypedDict):
    """`commit` was made from `files`, if any. With a `remote`, `head` is now its `branch` there."""

    worktree: str
    branch: str
    head: str
    commit: str | None
    files: list[ShippedFile]
    remote: str | None
    notes: list[str]


TREATMENTS: dict[Treatment, str] = {
    "published": "Would be published",
    "left_out": "Left out altogether",
    "cleaned": "Shipped without this",
}


def exposure_line(exposure: Exposure) -> str:
    path = f"{exposure['path']}: " if exposure["path"] else ""
    commits = ", ".join(commit[:8] for commit in exposure["commits"][:3])
    more = " and more" * (len(exposure["commits"]) > 3)
    return f"{path}{exposure['detail']}" + (f" (in {commits}{more})" if commits else "")
