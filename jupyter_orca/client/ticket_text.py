"""Text for people about tickets."""

from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results.tickets import (
    FullTicket,
    Ticket,
    TicketBoard,
    TicketLink,
    TicketList,
    TicketSources,
    TicketWorktree,
)
from jupyter_orca.client.page import BOLD, DIM, Cell, Page, brief, fields

MORE = "There are more. Search for some words, or raise `limit`."


def _row(ticket: Ticket) -> list[Cell]:
    state = ticket["state"], DIM if ticket["closed"] else ""
    details = (brief(", ".join(names)) for names in (ticket["people"], ticket["labels"]))
    return [ticket["key"], state, brief(ticket["title"]), *details]


def _list(page: Page, found: TicketList) -> None:
    if not found["tickets"]:
        page.add("No ticket matches.")
        return
    page.table(("KEY", "STATE", "TITLE", "PEOPLE", "LABELS"), map(_row, found["tickets"]))
    page.notes([MORE] * found["more"])


def _board(page: Page, board: TicketBoard) -> None:
    if not board["name"]:
        page.add("There is no board. `ticket list` shows the tickets.")
        return
    others = ", ".join(name for name in board["boards"] if name != board["name"])
    page.table((), [[(board["name"], BOLD), f"(other boards: {others})" if others else ""]])
    for column in board["columns"]:
        page.add()
        page.table((), [[(column["name"], BOLD), f"({len(column['tickets'])})"]])
        page.table((), ([f"  {each['key']}", *_row(each)[2:]] for each in column["tickets"]))
    page.notes([MORE] * board["more"])


def _ticket(page: Page, ticket: FullTicket) -> None:
    fields(page, ticket, "key", "title", "state", "people", "labels", "url", "branch")
    # The bar keeps its lines from passing for ours.
    for line in ticket["body"].splitlines():
        page.add(f"  │ {line}")


def _sources(page: Page, found: TicketSources) -> None:
    rows = ([each["service"], each["place"], ", ".join(each["kinds"])] for each in found["sources"])
    if found["sources"]:
        page.table(("SERVICE", "PLACE", "HAS"), rows)
    else:
        page.add("None. Add a remote on a forge, or set LINEAR_API_KEY or JIRA_URL.")
    if found["progress"]:
        page.add("Progress goes back to Linear and Jira.")
    elif any(each["service"] in ("linear", "jira") for each in found["sources"]):
        page.add("Progress stays here. `ticket set --progress` sends it to Linear and Jira.")
    page.notes(found["notes"])


def _links(page: Page, links: list[TicketLink]) -> None:
    rows = ([each["work"], *_row(each["ticket"])[:3], each["ticket"]["url"]] for each in links)
    page.table(("WORK", "KEY", "STATE", "TITLE", "LINK"), rows)
    stuck = (each for each in links if each["problem"])
    page.notes(f"{each['ticket']['key']} may not have moved: {each['problem']}" for each in stuck)


def _worktree(page: Page, made: TicketWorktree) -> None:
    shown = {**made, "ticket": f"{made['ticket']['key']} {brief(made['ticket']['title'])}"}
    fields(page, shown, "name", "ticket", "branch", "target", "id", "path", "agent")
    if not made["agent"] and made["ticket"]["kind"] == "issue":
        page.add(f"\n`agent run --worktree {made['id']}` gives an agent the ticket.")


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    list[TicketLink]: _links,
    FullTicket: _ticket,
    TicketBoard: _board,
    TicketLink: lambda page, link: _links(page, [link]),
    TicketList: _list,
    TicketSources: _sources,
    TicketWorktree: _worktree,
}
