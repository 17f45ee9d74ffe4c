"""The queue and automations as text."""

import time
from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results.automations import Automation, AutomationRun
from jupyter_orca.api.results.queues import QueueStatus
from jupyter_orca.client.page import AMBER, BLUE, BOLD, DIM, GREEN, RED, Cell, Page, brief, fields

RUN_STYLES = {"completed": GREEN, "failed": RED, "dispatch_failed": RED, "dispatched": BLUE}


def _when(moment: float | None) -> str:
    return time.strftime("%a %Y-%m-%d %H:%M %Z", time.localtime(moment)) if moment else ""


def _queue(page: Page, queue: QueueStatus) -> None:
    rows: list[list[Cell]] = [
        [
            (entry["state"], BLUE if entry["state"] == "running" else DIM),
            entry["kind"],
            brief(entry["title"]),
            entry["agent"],
            entry["account"],
            entry["host"] or "here",
            entry["id"],
            entry["reason"],
        ]
        for entry in queue["entries"]
    ]
    if rows:
        page.table(("STATE", "KIND", "WORK", "AGENT", "ACCOUNT", "HOST", "ID", "WHY"), rows)
    else:
        page.add("Nothing runs or waits.")
    page.add()
    limits = queue["limits"]
    page.table((), ([(one["name"], BOLD), f"{one['used']} of {one['limit']}"] for one in limits))
    for one in queue["cooldowns"]:
        event = "resets" if one["known"] else "is tried again"
        page.add(f"{one['account']} is at its usage limit, and {event} {_when(one['until'])}.", RED)
    page.notes(queue["notes"])


def _status(run: AutomationRun | None) -> Cell:
    if not run:
        return "never"
    if run["needs_you"]:
        return "needs_you", AMBER
    return run["status"], RUN_STYLES.get(run["status"], DIM)


def _next(automation: Automation) -> str:
    if not automation["enabled"]:
        return "disabled"
    return _when(automation["upcoming"][0]) if automation["upcoming"] else "no more"


def _automations(page: Page, automations: list[Automation]) -> None:
    rows: list[list[Cell]] = [
        [one["name"], one["kind"], one["schedule"], _next(one), _status(one["last_run"]), one["id"]]
        for one in automations
    ]
    page.table(("NAME", "KIND", "SCHEDULE", "NEXT", "LAST RUN", "ID"), rows)


def _automation(page: Page, automation: Automation) -> None:
    last = automation["last_run"]
    shown: dict[str, Any] = {
        **automation,
        "next": ", ".join(map(_when, automation["upcoming"])) or _next(automation),
        "last_run": last and f"{last['status']}, {_when(last['started_at'])}",
        "inputs": [f"{name}={value}" for name, value in automation["inputs"].items()],
        "data": list(automation["data"] or []),
        "network": automation["network"] or None,
        "reuse_session": automation["reuse_session"] or None,
    }
    keys = (
        *("name", "id", "repo", "schedule", "next", "last_run", "precheck", "prompt", "recipe"),
        *("inputs", "provider", "agents", "model", "effort", "account", "check", "minimize"),
        *("maximize", "protect", "trust", "allow", "network", "data", "workspace", "base_branch"),
        *("host", "reuse_session", "missed_run_grace_minutes", "max_backlog"),
    )
    fields(page, shown, *keys)


def _tokens(run: AutomationRun) -> str:
    if not (tokens := run["tokens"]):
        return ""
    cost = "" if tokens["cost"] is None else f" (${tokens['cost']:.2f})"
    return f"{tokens['input'] + tokens['output']:,}{cost}"


def _runs(page: Page, runs: list[AutomationRun]) -> None:
    rows: list[list[Cell]] = [
        [
            _when(run["scheduled_at"]),
            run["name"],
            _status(run),
            run["cause"].replace("_", "-"),
            _tokens(run),
            brief(run["detail"] or run["output"].rpartition("\n")[2]),
        ]
        for run in runs
    ]
    page.table(("DUE", "RUN", "STATUS", "CAUSE", "TOKENS", "DETAIL"), rows)


def _run(page: Page, run: AutomationRun) -> None:
    page.table((), [[(run["name"], BOLD), _status(run)]])
    keys = ("id", "detail", "worktree", "agent", "race", "plan", "tokens")
    fields(page, {**run, "tokens": _tokens(run)}, *keys)
    if run["output"]:
        page.add(f"\n{run['output']}")


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    QueueStatus: _queue,
    Automation: _automation,
    list[Automation]: _automations,
    AutomationRun: _run,
    list[AutomationRun]: _runs,
}
