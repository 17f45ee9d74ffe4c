"""What a service that holds tickets does for us. It fails as a forge does."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.tickets import Progress, Ticket

T = TypeVar("T")
# Of a ticket's comments, this many of the latest are read.
LATEST_COMMENTS = 50


class Remark(NamedTuple):
    author: str
    body: str


class Details(NamedTuple):
    ticket: Ticket
    body: str
    # The service's own name for a branch, if it has one.
    branch: str | None = None
    # Oldest first. Not those that are hidden or restricted, nor on a forge those of passers-by.
    comments: Sequence[Remark] = ()


class Board(NamedTuple):
    name: str
    # Of all the boards that there are.
    names: list[str]
    columns: list[str]
    # Each with its column. Pages are fetched as they are reached.
    cards: Iterator[tuple[str, Ticket]]


class Tracker(Protocol):
    def search(self, text: str, mine: bool, closed: bool) -> Iterator[Ticket]:
        """The latest first, closed ones too if asked. Pages are fetched as they are reached."""

    def get(self, key: str) -> Details: ...

    def board(self, name: str | None) -> Board | None:
        """The board of that name, or else the first. None if there are no boards."""


class Workflow(Protocol):
    """A tracker whose tickets move through states. A forge closes its own with the merge."""

    def set_progress(self, key: str, progress: Progress) -> str:
        """Move a ticket forward, never back. Returns the state that it is in afterwards."""


def choose_board(boards: Iterable[tuple[str, T]], name: str | None) -> tuple[str, T] | None:
    known = list(boards)
    matching = [each for each in known if not name or each[0].casefold() == name.casefold()]
    if name and not matching:
        choices = ", ".join(each[0] for each in known[:30]) or "none"
        raise OrcaError("not_found", f"There is no board {name!r}. There are: {choices}.")
    return next(iter(matching), None)
