"""Results as text for people: the CLI prints it, and the Python API's objects show it."""

from collections.abc import Callable
from typing import Any

from jupyter_orca.api import results
from jupyter_orca.client import worktree_text
from jupyter_orca.client.page import (
    BLUE,
    BOLD,
    DIM,
    GREEN,
    STYLES,
    Cell,
    Page,
    anything,
    brief,
    fields,
)
from jupyter_orca.widgets import labels


def render(result_type: Any, result: Any, colour: bool = False) -> str:
    """Any operation's result. A type without a layout of its own becomes a plain table."""
    page = Page(colour)
    if result == []:
        page.add("Nothing to show.")
    else:
        LAYOUTS.get(result_type, anything)(page, result)
    return "\n".join(page.lines)


def _badge(status: results.Status) -> Cell:
    return f"{labels.GLYPHS[status]} {labels.status_word(status)}", STYLES[status]


def _agents(page: Page, agents: list[results.Agent]) -> None:
    rows = (
        [a["id"], a["name"], _badge(a["status"]), a["terminal"] or "", brief(a["detail"])]
        for a in agents
    )
    page.table(("ID", "AGENT", "STATUS", "TERMINAL", "DETAIL"), rows)


def _agent(page: Page, agent: results.Agent) -> None:
    fields(page, agent, "id", "name", "status", "terminal", "worktree", "exit_code")
    if agent["detail"]:
        page.add(f"\n{agent['detail']}")


def _project(page: Page, project: results.Project) -> None:
    agents = [a["name"] + ("" if a["installed"] else " (not installed)") for a in project["agents"]]
    branches = project["branches"][:10]
    if rest := len(project["branches"]) - len(branches):
        branches.append(f"and {rest} more")
    anything(page, {**project, "agents": agents, "branches": branches})


def _races(page: Page, races: list[results.Race]) -> None:
    rows = ([each["name"], each["id"], each["state"], each["summary"]] for each in races)
    page.table(("NAME", "ID", "STATE", "SUMMARY"), rows)


def _race(page: Page, race: results.Race) -> None:
    page.add(f"{race['name']} ({race['state']}, id {race['id']})", BOLD)
    if race["check"]:
        page.add(f"Check: {race['check']}")
    if race["protected"]:
        page.add(f"Protected: {', '.join(race['protected'])}")
    rows: list[list[Cell]] = []
    for lane in race["lanes"]:
        difference, verdict = labels.change(race, lane)
        rows.append(
            [
                lane["name"],
                (labels.mark(race, lane), GREEN),
                _badge(lane["status"]),
                labels.elapsed(lane),
                labels.score(lane),
                (f"{difference} {verdict}".strip(), STYLES.get(verdict, "")),
                brief(lane["detail"]),
            ]
        )
    if baseline := race["baseline"]:
        status, detail = _badge(baseline["status"]), brief(baseline["detail"])
        rows.append([("baseline", DIM), "", status, "", labels.score(baseline), "", detail])
    page.add()
    page.table(("LANE", "", "STATUS", "TIME", labels.score_heading(race), "", "DETAIL"), rows)
    page.add()
    page.add(race["summary"])
    if (landing := race["landing"]) and landing["message"] not in race["summary"]:
        page.add(landing["message"])
    page.notes(f"{lane['name']}: {flag}" for lane in race["lanes"] for flag in lane["flags"])
    page.notes(race["notes"])


def _diff(page: Page, diff: results.Diff) -> None:
    page.add(labels.diff_heading(diff), BOLD)
    files = diff["files"]
    if not any("patch" in file or "cells" in file or file["note"] for file in files):
        page.table((), map(_file_heading, files))
        return
    for file in files:
        page.add()
        page.table((), [_file_heading(file)])
        page.notes([file["note"]] if file["note"] else [])
        _patch(page, file.get("patch", ""))
        for cell in file.get("cells", ()):
            page.add(f"── {labels.cell_heading(cell)}", BLUE)
            _patch(page, cell["patch"])


def _file_heading(file: results.FileDiff) -> list[Cell]:
    lines = f"+{file['additions']} -{file['deletions']}"
    size = labels.file_size_change(file) if file["kind"] == "binary" else lines
    return [(file["path"], BOLD), file["status"], size]


def _patch(page: Page, patch: str) -> None:
    for kind, line in labels.patch_lines(patch):
        page.add(line, STYLES.get(kind, ""))


def _approvals(page: Page, approvals: list[results.Approval]) -> None:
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


def _findings(page: Page, findings: list[results.Finding]) -> None:
    rows = (((f["level"], STYLES[f["level"]]), f["subject"], f["detail"]) for f in findings)
    page.table((), rows)


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    list[results.Agent]: _agents,
    list[results.Approval]: _approvals,
    list[results.Finding]: _findings,
    list[results.Race]: _races,
    results.Agent: _agent,
    results.Diff: _diff,
    results.Project: _project,
    results.Race: _race,
    results.Text: lambda page, result: page.add(result["text"].removesuffix("\n")),
    **worktree_text.LAYOUTS,
}
