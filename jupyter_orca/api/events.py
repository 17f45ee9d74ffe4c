"""What the engine pushes to subscribers. A subscription starts with one `State`."""

from typing import Literal, TypedDict

from jupyter_orca.api.results.agents import Agent
from jupyter_orca.api.results.hosts import Host
from jupyter_orca.api.results.plans import PlanBrief
from jupyter_orca.api.results.pulls import PullRequest
from jupyter_orca.api.results.races import Race
from jupyter_orca.api.results.terminals import Terminal
from jupyter_orca.api.results.tickets import TicketLink
from jupyter_orca.api.results.worktrees import Repository, Worktree


class Changes(TypedDict):
    repositories: list[Repository]
    worktrees: list[Worktree]
    agents: list[Agent]
    terminals: list[Terminal]
    races: list[Race]
    plans: list[PlanBrief]
    pulls: list[PullRequest]
    links: list[TicketLink]
    hosts: list[Host]


class State(Changes):
    """Everything there is. It replaces what the subscriber knew."""

    type: Literal["state"]


class Changed(Changes):
    """The items that are new or different, and the ids of those that no longer exist."""

    type: Literal["changed"]
    gone: list[str]


class Progress(TypedDict):
    """How far the request with this `call` id has come."""

    type: Literal["progress"]
    call: str
    message: str


class SaveDocuments(TypedDict):
    """Editors save what they have open under `folder`, then call `documents.saved`."""

    type: Literal["save_documents"]
    request: str
    folder: str


class FilesWritten(TypedDict):
    """We changed these files (absolute paths), so editors should load them again."""

    type: Literal["files_written"]
    paths: list[str]


class ServerInfo(TypedDict):
    """Sent to browsers by the Jupyter server: the real path of its root folder."""

    type: Literal["server"]
    root: str


class Unavailable(TypedDict):
    """Sent to browsers by the Jupyter server when it can't reach an engine."""

    type: Literal["unavailable"]
    message: str


Event = State | Changed | Progress | SaveDocuments | FilesWritten | ServerInfo | Unavailable
