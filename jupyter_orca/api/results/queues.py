"""Results about the queue."""

from typing import Literal, TypedDict

WorkKind = Literal["lane", "worker", "automation", "task"]


class QueueEntry(TypedDict):
    """Work that runs or waits. `id` is its agent's, or that of a task which has none yet.

    `reason` says what it waits for. One that is `lending` runs, but takes no place, because it
    waits for other work in the queue.
    """

    id: str
    kind: WorkKind
    title: str
    state: Literal["running", "lending", "waiting"]
    agent: str
    account: str
    host: str | None
    since: float
    reason: str


class QueueLimit(TypedDict):
    """The places of a machine, an agent or an account."""

    name: str
    used: int
    limit: int


class Cooldown(TypedDict):
    """An account at its limit. Unless the time is `known`, it is when the next try is made."""

    account: str
    until: float
    known: bool


class QueueStatus(TypedDict):
    """What runs, and then what waits, in the order in which it would start."""

    entries: list[QueueEntry]
    limits: list[QueueLimit]
    cooldowns: list[Cooldown]
    notes: list[str]
