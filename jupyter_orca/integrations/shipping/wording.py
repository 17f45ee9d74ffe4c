"""Default messages and titles, and the description of a pull request."""

import re

from jupyter_orca.api.results.races import Race, Score
from jupyter_orca.api.results.shipping import TREATMENTS, Exposure, exposure_line
from jupyter_orca.integrations.shipping.work import Work
from jupyter_orca.store.tables import Store
from jupyter_orca.widgets import labels

SUBJECT_LIMIT = 72
SHOWN_EXPOSURES = 20


def first_line(text: str) -> str:
    line = " ".join(text.strip().partition("\n")[0].split())
    return line if len(line) <= SUBJECT_LIMIT else f"{line[: SUBJECT_LIMIT - 3]}..."


def task_of(store: Store, work: Work) -> str:
    if work.race:
        return work.race.request.prompt
    tasks = (agent.task for agent in store.agents_in(work.record.id))
    return next(filter(None, tasks), work.record.name)


def exposure_lines(exposures: list[Exposure]) -> list[str]:
    lines = [f"{TREATMENTS[each['treatment']]}: {exposure_line(each)}." for each in exposures]
    rest = len(lines) - SHOWN_EXPOSURES
    return lines[:SHOWN_EXPOSURES] + [f"And {rest} more: `ship preview` lists them."] * (rest > 0)


def code_span(text: str) -> str:
    """Markdown in which no text is a link, a mention or HTML."""
    text = " ".join(text.split())
    fence = "`" * max(len(run) + 1 for run in re.findall("`*", text))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _cell(text: str) -> str:
    return code_span(text).replace("|", "\\|") if text else ""


def scoreboard(race: Race, shipped: str, caveats: list[str]) -> str:
    """Names and numbers only: prompts, logs and paths stay on this machine."""
    columns = ["Lane", "Agent", _cell(labels.score_heading(race)), "Against the baseline"]
    columns += ["Holdout"] * bool(race["holdout"])

    def row(name: str, agent: str, entry: Score, change: str) -> list[str]:
        score = f"{labels.score(entry)} {labels.spread(race, entry)}".strip()
        holdout = labels.score(entry["holdout"]) if entry["holdout"] else ""
        return [name, agent, score or labels.status_word(entry["status"]), change, holdout]

    rows = []
    for lane in race["lanes"]:
        marks = [labels.mark(race, lane), "**this pull request**" * (lane["name"] == shipped)]
        name = ", ".join(filter(None, [_cell(lane["name"]), *marks]))
        agent = _cell(f"{lane['agent_name']} {lane['model'] or ''}")
        rows.append(row(name, agent, lane, " ".join(labels.change(race, lane)).strip()))
    if race["baseline"]:
        rows.append(row("baseline", "", race["baseline"], ""))
    table = [columns, ["---"] * len(columns), *rows]
    lines = "\n".join(f"| {' | '.join(cells[: len(columns)])} |" for cells in table)
    return "\n\n".join(["### Scoreboard", lines, *caveats])
