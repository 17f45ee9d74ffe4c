"""What is stored of the queue. These are a file format."""

from typing import Literal

from jupyter_orca.store.records import Record


def place_id(agent: str) -> str:
    return f"place/{agent}"


class PlaceRecord(Record, frozen=True, kw_only=True):
    """A worker's or an automation's agent, which the queue starts and looks after."""

    agent: str
    kind: Literal["worker", "automation"]
    title: str
    # The dispatch, or the automation's run, that it works for.
    owner: str
    # The agent that waits for its work.
    parent: str | None = None
    # Its whole task, for a process that has to begin again, and the prompts that await a place.
    task: str = ""
    prompts: list[str] = []
    since: float = 0
    restarts: int = 0
    # Its prompts wait because its account reached a limit, so it may be moved.
    limited: bool = False
    # How many of the agent's turns had ended when the queue last dealt with a failure.
    handled: int = 0
    # Its owner needs no more of it, so it isn't started again after a failure.
    settled: bool = False


class CooldownRecord(Record, frozen=True, kw_only=True):
    """An account that has reached a limit."""

    account: str
    since: float
    until: float
    # The vendor named the time. Otherwise it is our guess, which grows with each strike.
    known: bool = False
    strikes: int = 1
