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
    # It waits to go on with a turn that failed, as it has after so many crashes and limits.
    retrying: bool = False
    restarts: int = 0
    limit_tries: int = 0
    # Spare agents that turned out not to be able to take its work, and why.
    unfit: dict[str, str] = {}
    # Its owner needs no more of it, so it isn't started again after a failure.
    settled: bool = False
    # We ended its process because it was idle.
    resting: bool = False


class CooldownRecord(Record, frozen=True, kw_only=True):
    """An account that has reached a limit."""

    account: str
    struck_at: float
    until: float
    # What was said of a limit before this time no longer holds.
    lifted_at: float = 0
    # The vendor named the time. Otherwise it is our guess, which grows with each strike.
    known: bool = False
    strikes: int = 1
