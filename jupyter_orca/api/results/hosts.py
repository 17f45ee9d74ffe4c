"""Results about SSH hosts."""

from typing import Literal, TypedDict


class Host(TypedDict):
    """A machine that runs worktrees. It is `idle` while nothing needs a connection to it.

    `detail` is the progress of its setup, or why it is unreachable. One with a `recipe` is
    short-lived.
    """

    id: str
    name: str
    destination: str
    state: Literal[
        "creating", "setting_up", "idle", "connected", "unreachable", "destroying", "failed"
    ]
    detail: str
    python: str | None
    recipe: str | None


class HostRemoved(TypedDict):
    """A host that is no longer used. `notes` say what was left there."""

    name: str
    notes: list[str]
