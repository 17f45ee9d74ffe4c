"""Lists and boards of tickets."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.tickets import ListTickets, ShowBoard
from jupyter_orca.api.results.tickets import Service, Ticket, TicketBoard, TicketColumn, TicketList
from jupyter_orca.integrations.services.links import is_address
from jupyter_orca.integrations.tickets.desk import Desk, is_reference, pull_ticket

T = TypeVar("T")
MOST_TICKETS = 1000
# GitHub takes no longer one.
LONGEST_SEARCH = 256


def _vet(search: str, limit: int) -> None:
    if not 0 < limit <= MOST_TICKETS:
        raise OrcaError("invalid_argument", f"`limit` is from 1 to {MOST_TICKETS}, not {limit}.")
    if len(search) > LONGEST_SEARCH and not is_reference(search):
        raise OrcaError(
            "too_large", f"A search is at most {LONGEST_SEARCH} characters. Shorten it."
        )


def _first(items: Iterable[T], limit: int) -> tuple[list[T], bool]:
    found = list(islice(items, limit + 1))
    return found[:limit], len(found) > limit


def list_tickets(desk: Desk, op: ListTickets) -> TicketList:
    _vet(search := " ".join(op.search.split()), op.limit)
    if is_address(search):
        ticket = desk.get(search).ticket
        return TicketList(service=ticket["service"], tickets=[ticket], more=False)
    service = op.service or desk.usual(op.kind, op.project)
    if named := _named(desk, service, search, op):
        return TicketList(service=service, tickets=[named], more=False)
    found: Iterable[Ticket]
    if op.kind == "issue":
        found = desk.tracker(service, op.project).search(search, op.mine, op.closed)
    elif op.mine or service in ("linear", "jira"):
        cause = "`mine` is for issues" if op.mine else "Linear and Jira have no pull requests"
        raise OrcaError("invalid_argument", f"{cause}. Leave out `kind` to list issues.")
    else:
        forge = desk.services.forge(project := desk.project(service, op.project))
        pulls = forge.list_pulls(search, None if op.closed else "open", limit=op.limit + 1)
        found = (pull_ticket(project, pull) for pull in pulls)
    tickets, more = _first(found, op.limit)
    return TicketList(service=service, tickets=tickets, more=more)


def _named(desk: Desk, service: Service, search: str, op: ListTickets) -> Ticket | None:
    """The ticket whose key is the search. `404` and `utf-8` may be words as well."""
    if not is_reference(search) or search.isdecimal() or "/" in (op.project or ""):
        return None
    try:
        return desk.get(search.replace("#", "!") if op.kind == "pull" else search, service).ticket
    except OrcaError as error:
        if error.code not in ("not_found", "invalid_argument"):
            raise
        return None


def show_board(desk: Desk, op: ShowBoard) -> TicketBoard:
    _vet(op.search, op.limit)
    service = op.service or desk.usual("issue", op.project)
    if not (board := desk.tracker(service, op.project).board(op.name)):
        return TicketBoard(service=service, name=None, boards=[], columns=[], more=False)
    words = op.search.casefold().split()
    # A search looks further than the limit, since no service filters a board for us.
    cards, more = _first(board.cards, MOST_TICKETS if words else op.limit)
    cards, cut = _first((card for card in cards if _mentions(card[1], words)), op.limit)
    columns: dict[str, list[Ticket]] = {name: [] for name in board.columns}
    for column, ticket in cards:
        columns.setdefault(column, []).append(ticket)
    return TicketBoard(
        service=service,
        name=board.name,
        boards=board.names,
        columns=[TicketColumn(name=name, tickets=tickets) for name, tickets in columns.items()],
        more=more or cut,
    )


def _mentions(ticket: Ticket, words: list[str]) -> bool:
    text = " ".join([ticket["key"], ticket["title"], *ticket["labels"], *ticket["people"]])
    return all(word in text.casefold() for word in words)
