"""Results as text for people: the CLI prints it, and the Python API's objects show it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from jupyter_orca.api import results
from jupyter_orca.widgets import labels
from jupyter_orca.widgets.labels import harmless

BOLD, DIM, RED, GREEN, AMBER, BLUE, CYAN = "1", "2", "31", "32", "33", "34", "36"
STYLES = {
    **dict.fromkeys(("done", "ok", "added", "better"), GREEN),
    **dict.fromkeys(("failed", "rate_limited", "error", "removed", "worse"), RED),
    **dict.fromkeys(("needs_you", "warning"), AMBER),
    **dict.fromkeys(("starting", "working", "checking"), BLUE),
    **dict.fromkeys(("queued", "idle", "stopped"), DIM),
    "hunk": CYAN,
}
DETAIL_WIDTH = 70
# Text, or text and its style.
Cell = str | tuple[str, str]


class Page:
    """Lines of text. All that is added is made harmless, so only our styles reach a terminal."""

    def __init__(self, colour: bool) -> None:
        self.colour = colour
        self.lines: list[str] = []

    def add(self, text: str = "", style: str = "") -> None:
        self.lines.append(self._styled(harmless(text), style))

    def notes(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.add(f"Note: {note}", AMBER)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        header = [[(heading, BOLD) for heading in headings]] if headings else []
        cells = [[_one_line(cell) for cell in row] for row in (*header, *rows)]
        widths = [max(_width(text) for text, _ in column) for column in zip(*cells, strict=True)]
        for row in cells:
            padded = (
                self._styled(text, style) + " " * (width - _width(text))
                for (text, style), width in zip(row, widths, strict=True)
                if width
            )
            self.lines.append("  ".join(padded).rstrip())

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style and text else text


def render(result_type: Any, result: Any, colour: bool = False) -> str:
    """Any operation's result. A type without a layout of its own becomes a plain table."""
    page = Page(colour)
    if result == []:
        page.add("Nothing to show.")
    else:
        LAYOUTS.get(result_type, _anything)(page, result)
    return "\n".join(page.lines)


def _one_line(cell: Cell) -> tuple[str, str]:
    text, style = (cell, "") if isinstance(cell, str) else cell
    return harmless(text).replace("\n", " ").replace("\t", " "), style


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(2 if east_asian_width(c) in "WF" else 0 if combining(c) else 1 for c in text)


def _brief(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= DETAIL_WIDTH else f"{text[: DETAIL_WIDTH - 1]}…"


def _badge(status: results.Status) -> Cell:
    return f"{labels.GLYPHS[status]} {labels.status_word(status)}", STYLES[status]


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_value, value))
    if isinstance(value, dict):
        return str(value.get("name", value))
    return "" if value is None else str(value)


def _anything(page: Page, result: Any) -> None:
    if isinstance(result, list):
        keys = list(result[0])
        rows = ([_value(record.get(key)) for key in keys] for record in result)
        page.table([key.upper() for key in keys], rows)
    else:
        _fields(page, result, *(key for key in result if key != "notes"))


def _fields(page: Page, record: Mapping[str, Any], *keys: str) -> None:
    values = {key: _value(record[key]) for key in keys}
    page.table((), ([(key, BOLD), value] for key, value in values.items() if value))
    page.notes(record.get("notes", ()))


def _branch(worktree: results.Worktree) -> Cell:
    if worktree["state"] == "broken":
        return "(broken)", RED
    return worktree["branch"] or ("(lane)" if worktree["race"] else "(detached)", DIM)


def _worktrees(page: Page, worktrees: list[results.Worktree]) -> None:
    rows = ([each["name"], _branch(each), each["id"], each["path"]] for each in worktrees)
    page.table(("NAME", "BRANCH", "ID", "PATH"), rows)


def _activity(page: Page, worktrees: list[results.WorktreeActivity]) -> None:
    rows = (
        [
            each["name"],
            _branch(each),
            f"+{each['added']} ~{each['modified']} -{each['deleted']}",
            ", ".join(f"{a['name']} ({labels.status_word(a['status'])})" for a in each["agents"]),
        ]
        for each in worktrees
    )
    page.table(("NAME", "BRANCH", "FILES", "AGENTS"), rows)


def _agents(page: Page, agents: list[results.Agent]) -> None:
    rows = (
        [a["id"], a["name"], _badge(a["status"]), a["terminal"] or "", _brief(a["detail"])]
        for a in agents
    )
    page.table(("ID", "AGENT", "STATUS", "TERMINAL", "DETAIL"), rows)


def _agent(page: Page, agent: results.Agent) -> None:
    _fields(page, agent, "id", "name", "status", "terminal", "worktree", "exit_code")
    if agent["detail"]:
        page.add(f"\n{agent['detail']}")


def _project(page: Page, project: results.Project) -> None:
    agents = [a["name"] + ("" if a["installed"] else " (not installed)") for a in project["agents"]]
    _anything(page, {**project, "agents": agents})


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
                _brief(lane["detail"]),
            ]
        )
    if baseline := race["baseline"]:
        status, detail = _badge(baseline["status"]), _brief(baseline["detail"])
        rows.append([("baseline", DIM), "", status, "", labels.score(baseline), "", detail])
    page.add()
    page.table(("LANE", "", "STATUS", "TIME", labels.score_heading(race), "", "DETAIL"), rows)
    page.add()
    page.add(race["summary"])
    if (landing := race["landing"]) and landing["message"] not in race["summary"]:
        page.add(landing["message"])
    page.notes(f"{lane['name']}: {flag}" for lane in race["lanes"] for flag in lane["flags"])
    page.notes(race["notes"])


def _landing(page: Page, landing: results.Landing) -> None:
    page.add(landing["message"])
    for path in landing["files"]:
        page.add(f"  {path}")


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


def _removal(page: Page, removal: results.Removal) -> None:
    page.add(f"{removal['name']} is in the trash. `worktree restore` brings it back.")
    page.notes(removal["notes"])


def _trash_emptied(page: Page, emptied: results.TrashEmptied) -> None:
    names = ", ".join(emptied["names"])
    page.add(f"Deleted for good: {names}" if names else "The trash was empty.")


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    list[results.Agent]: _agents,
    list[results.Approval]: _approvals,
    list[results.Finding]: _findings,
    list[results.Race]: _races,
    list[results.Worktree]: _worktrees,
    list[results.WorktreeActivity]: _activity,
    results.Agent: _agent,
    results.Diff: _diff,
    results.Landing: _landing,
    results.Project: _project,
    results.Race: _race,
    results.Removal: _removal,
    results.Text: lambda page, result: page.add(result["text"].removesuffix("\n")),
    results.TrashEmptied: _trash_emptied,
    results.Worktree: lambda page, result: _fields(page, result, "name", "branch", "id", "path"),
}
