"""Races as text."""

import shlex
import textwrap
import time
from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results.boards import Report
from jupyter_orca.api.results.races import Lane, Plot, Race, Result, Score, SentPrompt
from jupyter_orca.client.agent_text import badge, ways_to_answer
from jupyter_orca.client.page import BOLD, DIM, GREEN, STYLES, Cell, Page, brief
from jupyter_orca.widgets import labels


def _races(page: Page, races: list[Race]) -> None:
    rows = ([each["name"], each["id"], each["state"], each["summary"]] for each in races)
    page.table(("NAME", "ID", "STATE", "SUMMARY"), rows)


def _score(race: Race, result: Result | None) -> str:
    return f"{labels.score(result)} {labels.spread(race, result)}".strip() if result else ""


def _change(change: tuple[str, str]) -> Cell:
    return " ".join(change).strip(), STYLES.get(change[1], "")


def _row(race: Race, entry: Score, lane: Lane | None) -> list[Cell]:
    return [
        lane["name"] if lane else ("baseline", DIM),
        (labels.mark(race, lane), GREEN) if lane else "",
        badge(lane["status"] if lane else labels.check_status(entry)),
        labels.elapsed(lane) if lane else "",
        labels.tokens(lane) if lane else "",
        _score(race, entry),
        _change(labels.change(race, lane)) if lane else "",
        _score(race, entry["holdout"]),
        _change(labels.holdout_change(race, lane)) if lane else "",
        brief(labels.detail(lane) if lane else entry["detail"]),
    ]


def _quote(page: Page, heading: str, text: str) -> None:
    # The bar keeps an agent's lines from passing for ours.
    page.add(heading, BOLD)
    page.add(textwrap.indent(labels.harmless(text), "  │ ", lambda line: True))


def _race(page: Page, race: Race) -> None:
    state = ", ".join(filter(None, (race["state"], labels.round_of(race))))
    page.add(f"{race['name']} ({state}, id {race['id']})", BOLD)
    facts = {
        "Check": race["check"],
        "Protected": ", ".join(race["protected"]),
        "Holdout": race["holdout"],
        "Withheld": ", ".join(race["withheld"]),
    }
    for label, value in facts.items():
        if value:
            page.add(f"{label}: {value}")
    rows = [_row(race, lane, lane) for lane in race["lanes"]]
    if baseline := race["baseline"]:
        rows.append(_row(race, baseline, None))
    headings = ["LANE", "", "STATUS", "TIME", "TOKENS", labels.score_heading(race), ""]
    headings += ["HOLDOUT", "", "DETAIL"]
    page.add()
    page.table([h if any(row[i] for row in rows) else "" for i, h in enumerate(headings)], rows)
    page.add()
    if explained := [lane for lane in race["lanes"] if lane["explanation"].strip()]:
        for lane in explained:
            _quote(page, lane["name"], lane["explanation"].strip())
        page.add()
    for lane in race["lanes"]:
        if question := lane.get("question"):
            _quote(page, f"{lane['name']} asks", question["text"])
            ways_to_answer(page, lane["agent"], question)
            page.add()
    page.add(race["summary"])
    if (landing := race["landing"]) and landing["message"] not in race["summary"]:
        page.add(landing["message"])
    page.notes(f"{lane['name']}: {flag}" for lane in race["lanes"] for flag in lane["flags"])
    page.notes(race["notes"])
    # The answer to a pick has them among its notes.
    commands = race["install_commands"]
    if commands and not any(commands[0] in note for note in race["notes"]):
        _quote(page, f"It installed {', '.join(race['packages'])}", "\n".join(commands))


def next_steps(race: Race) -> list[str]:
    name = race["name"]
    steps = {}
    if race["state"] == "running":
        steps["Follow it"] = ["race", "wait", "--race", name]
    elif race["state"] == "finished" and (lane := race["best"]):
        steps["Read it"] = ["diff", "--worktree", f"{name}/{lane}"]
        steps["Land it"] = ["race", "pick", "--race", name, "--lane", lane]
    return [f"{aim}: jupyter-orca {shlex.join(words)}" for aim, words in steps.items()]


def _plots(page: Page, plots: list[Plot]) -> None:
    rows = ([str(p["cell"]), p["mime_type"], f"{len(p['data']) * 3 // 4:,}"] for p in plots)
    page.table(("CELL", "TYPE", "BYTES"), rows)
    page.add("`race report` shows them, and --json has their data.", DIM)


def _prompts(page: Page, prompts: list[SentPrompt]) -> None:
    for prompt in prompts:
        sent = prompt["sent_at"]
        when = time.strftime("sent %Y-%m-%d %H:%M:%S", time.localtime(sent)) if sent else "queued"
        _quote(page, f"{prompt['lane']}, {when}", prompt["text"])


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    list[Plot]: _plots,
    list[Race]: _races,
    list[SentPrompt]: _prompts,
    Race: _race,
    Report: lambda page, report: page.add(f"Wrote {report['path']}"),
}
