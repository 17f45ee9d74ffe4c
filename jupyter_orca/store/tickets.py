"""What is stored about tickets. These are a file format."""

from jupyter_orca.api.results.tickets import Progress, Ticket
from jupyter_orca.store.records import Record


class LinkRecord(Record, frozen=True, kw_only=True):
    """It is written before its worktree or race, so that a kill between the two loses nothing."""

    repo: str
    ticket: Ticket
    branch: str
    prompt: str
    created_at: float
    # The name that the worktree was asked to have, or the prompt as the race was given it.
    asked: str
    # The id of the worktree or race, once it exists.
    work: str = ""
    # How far the work has come, how far the tracker should know of, and how far it does.
    progress: Progress = "started"
    owed: Progress | None = None
    reported: Progress | None = None
    problem: str | None = None


class TrackingRecord(Record, frozen=True, kw_only=True):
    """The user has let progress in this repository go back to Linear and Jira."""

    repo: str
