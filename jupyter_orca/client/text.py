"""Results as text for people: the CLI prints it, and the Python API's objects show it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, get_args

from jupyter_orca.api.results.common import Text
from jupyter_orca.api.results.system import Approval, Finding
from jupyter_orca.api.results.worktrees import Project
from jupyter_orca.client.page import (
    BOLD,
    STYLES,
    Page,
    anything,
)

# For a module of results, the one with their layouts. The CLI has no time to import them all.
LAYOUT_MODULES = {
    "accounts": "account_text",
    "agents": "agent_text",
    "automations": "fleet_text",
    "boards": "race_text",
    "browsing": "browser_text",
    "clusters": "cluster_text",
    "common": "worktree_text",
    "comparisons": "diff_text",
    "conversations": "account_text",
    "diffs": "diff_text",
    "history": "history_text",
    "hosts": "host_text",
    "landings": "worktree_text",
    "notifications": "notification_text",
    "plans": "plan_text",
    "pulls": "shipping_text",
    "queues": "fleet_text",
    "races": "race_text",
    "reviews": "review_text",
    "runs": "run_text",
    "shipping": "shipping_text",
    "terminals": "terminal_text",
    "tickets": "ticket_text",
    "worktrees": "worktree_text",
}


def render(result_type: Any, result: Any, colour: bool = False) -> str:
    """Any operation's result. A type without a layout of its own becomes a plain table."""
    page = Page(colour)
    if result == []:
        page.add("Nothing to show.")
    else:
        _layout(result_type)(page, result)
    return "\n".join(page.lines)


def _layout(result_type: Any) -> Callable[[Page, Any], None]:
    record, *_ = get_args(result_type) or [result_type]
    module = LAYOUT_MODULES.get(record.__module__.rpartition(".")[2])
    layouts = LAYOUTS | (import_module(f"jupyter_orca.client.{module}").LAYOUTS if module else {})
    return layouts.get(result_type, anything)


def _project(page: Page, project: Project) -> None:
    agents = [a["name"] + ("" if a["installed"] else " (not installed)") for a in project["agents"]]
    branches = project["branches"][:10]
    if rest := len(project["branches"]) - len(branches):
        branches.append(f"and {rest} more")
    anything(page, {**project, "agents": agents, "branches": branches})


def _approvals(page: Page, approvals: list[Approval]) -> None:
    for approval in approvals:
        state = "approved" if approval["approved"] else "not approved"
        page.table((), [[(approval["subject"], BOLD), f"({state})"]])
        _quote(page, approval["text"])
        for path, text in approval["files"].items():
            page.table((), [["It names the file", (path, BOLD)]])
            _quote(page, text)


def _quote(page: Page, text: str) -> None:
    # The bar keeps a script's lines from passing for ours.
    for line in text.removesuffix("\n").split("\n"):
        page.add(f"  │ {line}")


def _findings(page: Page, findings: list[Finding]) -> None:
    rows = (((f["level"], STYLES[f["level"]]), f["subject"], f["detail"]) for f in findings)
    page.table((), rows)


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    list[Approval]: _approvals,
    list[Finding]: _findings,
    Project: _project,
    Text: lambda page, result: page.add(result["text"].removesuffix("\n")),
}
