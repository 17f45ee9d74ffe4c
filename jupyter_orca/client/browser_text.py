"""Pages, ports and displays as text."""

import json
from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results import browsing as results
from jupyter_orca.client.page import BOLD, DIM, STYLES, Page


def _where(page: Page, where: results.WebPage) -> None:
    device = "" if where["device"] == "fit" else f"({where['device']})"
    page.table((), [[(where["title"], BOLD), where["url"], (device, DIM)]])


def _outline(page: Page, outline: results.PageOutline) -> None:
    _where(page, outline)
    page.add(outline["snapshot"])
    if outline["picture"]:
        page.add(f"Picture: {outline['picture']}")


def _value(page: Page, evaluated: results.Evaluated) -> None:
    value = evaluated["value"]
    page.add(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=1))


def _console(page: Page, entries: list[results.ConsoleEntry]) -> None:
    for entry in entries:
        page.add(f"[{entry['level']}] {entry['text']}", STYLES.get(entry["level"], ""))


def _ports(page: Page, ports: list[results.ListeningPort]) -> None:
    rows = ([str(p["port"]), p["program"], str(p["pid"]), p["url"]] for p in ports)
    page.table(("PORT", "PROGRAM", "PID", "URL"), rows)


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    results.WebPage: _where,
    results.PageOutline: _outline,
    results.Evaluated: _value,
    list[results.ConsoleEntry]: _console,
    list[results.ListeningPort]: _ports,
}
