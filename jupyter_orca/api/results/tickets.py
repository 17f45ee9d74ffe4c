"""Tickets and boards. Their text is other people's."""

from typing import Literal, TypedDict

from jupyter_orca.api.results.worktrees import Worktree

Service = Literal["github", "gitlab", "bitbucket", "linear", "jira"]


TicketKind = Literal["issue", "pull"]


Progress = Literal["started", "in_review", "done"]


class Ticket(TypedDict):
    """An issue, or a pull or merge request."""

    service: Service
    kind: TicketKind
    key: str
    title: str
    url: str
    state: str
    closed: bool
    people: list[str]
    labels: list[str]
    updated: str


class FullTicket(Ticket):
    """With its text, and the branch and prompt that work on it gets."""

    body: str
    branch: str
    prompt: str


class TicketList(TypedDict):
    """The latest tickets that match. `more` is set if the limit left some out."""

    service: Service
    tickets: list[Ticket]
    more: bool


class TicketColumn(TypedDict):
    """One column of a board."""

    name: str
    tickets: list[Ticket]


class TicketBoard(TypedDict):
    """A board, and the names of all that there are. `name` is None if there are none."""

    service: Service
    name: str | None
    boards: list[str]
    columns: list[TicketColumn]
    more: bool


class TicketSource(TypedDict):
    """A service that a repository's tickets can come from."""

    service: Service
    place: str
    kinds: list[TicketKind]


class TicketSources(TypedDict):
    """A repository's services, and whether progress goes back to Linear and Jira."""

    sources: list[TicketSource]
    progress: bool
    notes: list[str]


class TicketWorktree(Worktree):
    """A worktree made from a ticket, with the prompt for it and the agent, if one was started."""

    ticket: Ticket
    prompt: str
    agent: str | None


class TicketLink(TypedDict):
    """The ticket behind a worktree or race. `problem` says why progress didn't get there."""

    id: str
    work: str
    ticket: Ticket
    progress: Progress | None
    problem: str | None
