"""Tickets, and worktrees made from them."""

from typing import Annotated

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations.common import Data, HostName, RepoFolder, TrustLevel
from jupyter_orca.api.results.common import Text
from jupyter_orca.api.results.tickets import (
    FullTicket,
    Progress,
    Service,
    TicketBoard,
    TicketKind,
    TicketLink,
    TicketList,
    TicketSources,
    TicketWorktree,
)

Reference = Annotated[str, "A link, a key such as ENG-123, or a number in the repository's project"]
Source = Annotated[Service | None, "Where to look (default: the first of `ticket sources`)"]
KeySource = Annotated[Service | None, "Where to look, if a key could be Linear's or Jira's"]
Place = Annotated[str | None, "A Linear team's or Jira project's key, or a forge's OWNER/NAME"]
RepoOrProject = Annotated[
    str | None, "A folder in the repository, or a forge's OWNER/NAME (default: the working folder)"
]
Name = Annotated[str | None, "The name of the worktree and its branch (default: from the ticket)"]
Base = Annotated[str | None, "The branch or commit to start from (default: the current one)"]
Starting = Annotated[str | None, "An agent to start on the ticket at once"]
Instructions = Annotated[str, "Your own instructions, which go with the ticket's text"]
Limit = Annotated[int, "The most tickets to fetch, up to 1000"]


class ListTickets(Operation[TicketList], operation="ticket.list", access="execute"):
    """Search a service's issues or pull requests."""

    search: Annotated[str, "Words to look for, or a ticket's key or link"] = ""
    kind: Annotated[TicketKind, "Issues, or pull and merge requests"] = "issue"
    service: Source = None
    project: Place = None
    mine: Annotated[bool, "Only issues that are assigned to you"] = False
    closed: Annotated[bool, "Closed ones too"] = False
    limit: Limit = 50
    repo: RepoOrProject = None


class ShowBoard(Operation[TicketBoard], operation="ticket.board", access="execute"):
    """Show a board's columns with their tickets."""

    name: Annotated[str | None, "The board, or in Linear the team's key (default: the first)"] = (
        None
    )
    search: Annotated[str, "Words that a ticket's key, title, labels or people must have"] = ""
    service: Source = None
    project: Place = None
    limit: Limit = 200
    repo: RepoOrProject = None


class ShowTicket(Operation[FullTicket], operation="ticket.show", access="execute"):
    """Show a ticket, with the branch and the prompt that work on it would get."""

    ticket: Reference
    service: KeySource = None
    repo: RepoOrProject = None


class ListSources(Operation[TicketSources], operation="ticket.sources", access="execute"):
    """List the services that a repository's tickets can come from."""

    repo: RepoOrProject = None


class SetTickets(Operation[TicketSources], operation="ticket.set", access="execute"):
    """Change how a repository's tickets are handled."""

    progress: Annotated[
        bool | None, "Move Linear and Jira tickets to started, in review and done as work goes on"
    ] = None
    repo: RepoOrProject = None


class ListLinks(Operation[list[TicketLink]], operation="ticket.links", access="read"):
    """List the tickets behind the repository's worktrees and races."""

    repo: RepoFolder = None


class ReportProgress(Operation[TicketLink], operation="ticket.report", access="execute"):
    """Move the Linear or Jira ticket of a worktree or race forward now."""

    work: Annotated[str, "The worktree's or race's name or id"]
    progress: Annotated[Progress | None, "How far (default: as far as the work has come)"] = None
    repo: RepoFolder = None


class TicketPrompt(Operation[Text], operation="ticket.prompt", access="read", internal=True):
    """The prompt that a worktree's first agent gets; empty if there is none."""

    worktree: Annotated[str, "The worktree's id"]


class FromTicket(Operation[TicketWorktree], operation="worktree.from_ticket", access="execute"):
    """Create a worktree for a ticket from any service, or for a pull request."""

    ticket: Reference
    service: KeySource = None
    name: Name = None
    base: Base = None
    agent: Starting = None
    prompt: Instructions = ""
    trust: TrustLevel = None
    repo: RepoOrProject = None
    parent: Annotated[str | None, "A worktree to start from and merge back into"] = None
    current_files: Annotated[bool, "Start from the files as they are, uncommitted ones too"] = False
    data: Data = None
    host: HostName = None
    background: Annotated[bool, "Return once the ticket is read; not with `agent`"] = False


class FromIssue(Operation[TicketWorktree], operation="worktree.from_issue", access="execute"):
    """Create a worktree for a GitHub or GitLab issue."""

    issue: Annotated[str | int, "Its number, or its link"]
    repo: RepoOrProject = None
    name: Name = None
    base: Base = None
    agent: Starting = None
    prompt: Instructions = ""
    trust: TrustLevel = None


class FromLinear(Operation[TicketWorktree], operation="worktree.from_linear", access="execute"):
    """Create a worktree for a Linear issue, on the branch that Linear names."""

    task: Annotated[str | int, "Its key such as ENG-123, its link, or with `project` its number"]
    project: Annotated[str | None, "The team's key, such as ENG"] = None
    repo: RepoOrProject = None
    name: Name = None
    base: Base = None
    agent: Starting = None
    prompt: Instructions = ""
    trust: TrustLevel = None
