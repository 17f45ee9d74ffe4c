"""Results about notifications."""

from typing import Literal, TypedDict


class Receiver(TypedDict):
    """Where notifications go. `name` has no secret; `problem` is why the last one didn't arrive."""

    id: str
    kind: Literal["push", "apprise"]
    name: str
    details: bool
    problem: str
    sent_at: float | None
