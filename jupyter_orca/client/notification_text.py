"""The receivers of notifications as text."""

from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results.notifications import Receiver
from jupyter_orca.client.page import BOLD, Page


def _receivers(page: Page, receivers: list[Receiver]) -> None:
    rows = (
        [
            (receiver["id"], BOLD),
            receiver["name"],
            "details" if receiver["details"] else "name and status",
            receiver["problem"] or ("arrived" if receiver["sent_at"] else "none sent yet"),
        ]
        for receiver in receivers
    )
    page.table(["ID", "TO", "SENDS", "LAST ONE"], rows)


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    Receiver: lambda page, receiver: _receivers(page, [receiver]),
    list[Receiver]: _receivers,
}
