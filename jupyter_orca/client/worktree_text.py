"""Text for people about worktrees: lists, checkpoints, merges and the trash."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from jupyter_orca.api.results.common import Outcome
from jupyter_orca.api.results.landings import Landing
from jupyter_orca.api.results.worktrees import (
    Checkpoint,
    DiskUse,
    FoundFile,
    Removal,
    Repository,
    TrashEmptied,
    Worktree,
    WorktreeActivity,
)
from jupyter_orca.api.wording import count
from jupyter_orca.client import conflict_text
from jupyter_orca.client.page import AMBER, BLUE, DIM, GREEN, RED, Cell, Page, brief, fields
from jupyter_orca.widgets import labels

STATE_STYLES = {"creating": BLUE, "failed": RED, "broken": RED, "archived": DIM, "removed": DIM}
SETUP_STYLES = {"running": BLUE, "failed": RED}
MOST_FILES = 50


def _branch(worktree: Worktree) -> Cell:
    if worktree["branch"] or worktree["state"] in ("creating", "failed"):
        return worktree["branch"] or ""
    return "(lane)" if worktree["race"] else "(detached)", DIM


def _state(worktree: Worktree) -> Cell:
    """Empty for one of ours that is simply ready."""
    state, setup = worktree["state"], worktree["setup"]
    marks: list[tuple[str, str]] = [(state, STATE_STYLES[state])] if state != "ready" else []
    if state == "ready" and setup in SETUP_STYLES:
        marks.append((f"setup {setup}", SETUP_STYLES[setup]))
    if worktree["conflicts"]:
        marks.append((count(len(worktree["conflicts"]), "conflict"), AMBER))
    marks += [("pinned", "")] * worktree["pinned"] + [("external", DIM)] * worktree["external"]
    return ", ".join(text for text, _ in marks), marks[0][1] if marks else ""


def _ports(worktree: Worktree) -> str:
    ports = worktree["ports"]
    return f"{ports[0]}-{ports[-1]}" if ports and worktree["state"] == "ready" else ""


def _notes(worktree: Worktree) -> list[str]:
    notes = [worktree["detail"]] if worktree["detail"] else []
    if worktree["state"] in ("removed", "archived"):
        return notes
    if links := ", ".join(worktree["links"]):
        notes.append(f"Writable links to your own files: {links}.")
    if conflicts := ", ".join(worktree["conflicts"]):
        notes.append(f"Conflicts to resolve: {conflicts}.")
    return notes + worktree["notes"]


def _tree(page: Page, worktrees: Sequence[Worktree], more: Mapping[str, Sequence[Cell]]) -> None:
    """A table with children indented. Columns that nobody fills are left out."""
    depths: dict[str | None, int] = {}
    for each in worktrees:
        depths[each["id"]] = depths.get(each["parent"], -1) + 1
    indents = {id: "  " * (depth - 1) + "└ " if depth else "" for id, depth in depths.items()}
    several = len({each["repo"] for each in worktrees}) > 1
    columns: dict[str, Sequence[Cell]] = {
        "NAME": [indents[each["id"]] + each["name"] for each in worktrees],
        "REPOSITORY": [each["repo"].rpartition("/")[2] * several for each in worktrees],
        "BRANCH": [_branch(each) for each in worktrees],
        "STATE": [_state(each) for each in worktrees],
        **more,
        "COMMENT": [brief(each["comment"]) for each in worktrees],
    }
    filled = {
        heading: cells
        for heading, cells in columns.items()
        if any(cell if isinstance(cell, str) else cell[0] for cell in cells)
    }
    page.table(list(filled), zip(*filled.values(), strict=True))
    page.notes(f"{each['name']}: {note}" for each in worktrees for note in _notes(each))


def _worktrees(page: Page, worktrees: list[Worktree]) -> None:
    more = {
        "PORTS": [_ports(each) for each in worktrees],
        "ID": [each["id"] for each in worktrees],
        "PATH": [
            each["path"] * (each["state"] not in ("removed", "archived")) for each in worktrees
        ],
    }
    _tree(page, worktrees, more)


def _activity(page: Page, worktrees: list[WorktreeActivity]) -> None:
    def files(each: WorktreeActivity) -> str:
        if each["state"] != "ready":
            return ""
        return (
            f"+{each['added']} ~{each['modified']} -{each['deleted']}" if each["changes"] else "?"
        )

    agents = [
        ", ".join(f"{a['name']} ({labels.status_word(a['status'])})" for a in each["agents"])
        for each in worktrees
    ]
    _tree(page, worktrees, {"FILES": list(map(files, worktrees)), "AGENTS": agents})


def _worktree(page: Page, worktree: Worktree) -> None:
    shown = {**worktree, "state": _state(worktree)[0], "ports": _ports(worktree)}
    keys = ("name", "state", "branch", "target", "id", "path", "ports", "comment")
    fields(page, {**shown, "notes": _notes(worktree)}, *keys)


def _checkpoints(page: Page, checkpoints: list[Checkpoint]) -> None:
    rows = ([c["id"], _moment(c["created_at"]), c["cause"], brief(c["label"])] for c in checkpoints)
    page.table(("ID", "TIME", "CAUSE", "LABEL"), rows)


def _checkpoint(page: Page, checkpoint: Checkpoint) -> None:
    _checkpoints(page, [checkpoint])
    flags = f"--worktree {checkpoint['worktree']} --id {checkpoint['id']}"
    purpose = "undoes the restore" if checkpoint["cause"] == "restore" else "goes back to it"
    page.add(f"\n`checkpoint restore {flags}` {purpose}.")


def _moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds))


def _outcomes(page: Page, outcomes: list[Outcome]) -> None:
    marks = {True: ("✓ done", GREEN), False: ("✗ failed", RED)}
    page.table((), ([each["name"], marks[each["ok"]], each["message"]] for each in outcomes))
    if failed := sum(not each["ok"] for each in outcomes):
        page.add(f"{failed} of {len(outcomes)} failed.", RED)


def _size(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6)):
        if size >= scale:
            return f"{size / scale:7.1f} {unit}"
    return f"{size / 1000:7.1f} kB"


def _disk_use(page: Page, uses: list[DiskUse]) -> None:
    rows = [[use["name"], use["state"], _size(use["size"]), use["id"]] for use in uses]
    total = ["total", "", _size(sum(use["size"] for use in uses)), ""]
    page.table(("NAME", "STATE", "      SIZE", "ID"), [*rows, total])


def _found(page: Page, files: list[FoundFile]) -> None:
    page.table(("WORKTREE", "PATH"), ([file["worktree_name"], file["path"]] for file in files))


def _repositories(page: Page, repositories: list[Repository]) -> None:
    page.table(("NAME", "PATH"), ([each["name"], each["path"]] for each in repositories))


def _landing(page: Page, landing: Landing) -> None:
    page.add(landing["message"])
    page.table((), ([("  conflict", AMBER), path] for path in landing["conflicts"]))
    page.table((), ([f"  {path}"] for path in landing["files"][:MOST_FILES]))
    if rest := landing["files"][MOST_FILES:]:
        page.add(f"  and {len(rest):,} more")


def _removal(page: Page, removal: Removal) -> None:
    fate = "was archived" if removal["archived"] else "is in the trash"
    page.add(f"{removal['name']} {fate}. `worktree restore` brings it back.")
    page.notes(removal["notes"])


def _trash_emptied(page: Page, emptied: TrashEmptied) -> None:
    names = ", ".join(emptied["names"])
    page.add(f"Deleted for good: {names}" if names else "The trash was empty.")


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    list[Checkpoint]: _checkpoints,
    list[DiskUse]: _disk_use,
    list[FoundFile]: _found,
    list[Outcome]: _outcomes,
    list[Repository]: _repositories,
    list[Worktree]: _worktrees,
    list[WorktreeActivity]: _activity,
    Checkpoint: _checkpoint,
    Landing: _landing,
    Removal: _removal,
    TrashEmptied: _trash_emptied,
    Worktree: _worktree,
    **conflict_text.LAYOUTS,
}
