"""SSH hosts as text for people."""

from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results.hosts import Host, HostRemoved
from jupyter_orca.client.page import Page


def _hosts(page: Page, hosts: list[Host]) -> None:
    if not hosts:
        page.add("No hosts. Set one up with `jupyter-orca host add --name HOST`.")
        return
    rows = (
        [
            h["name"],
            h["state"].replace("_", " "),
            h["destination"],
            h["python"] or "",
            h["recipe"] or "",
        ]
        for h in hosts
    )
    page.table(("NAME", "STATE", "DESTINATION", "PYTHON", "RECIPE"), rows)
    page.notes(f"{host['name']}: {host['detail']}" for host in hosts if host["detail"])


def _removed(page: Page, removed: HostRemoved) -> None:
    page.add(f"Removed {removed['name']}.")
    page.notes(removed["notes"])


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    Host: lambda page, host: _hosts(page, [host]),
    list[Host]: _hosts,
    HostRemoved: _removed,
}
