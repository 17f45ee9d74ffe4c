"""A race's scoreboard as HTML.

JupyterLab puts buttons between the parts and keeps them current. `static_board` joins the same
parts for a saved notebook, other front ends and the report.
"""

import time
from collections.abc import Mapping

from jupyter_orca.api.results.boards import Board, BoardRow
from jupyter_orca.api.results.common import Status
from jupyter_orca.api.results.races import Lane, Race, Result, Score
from jupyter_orca.widgets import labels
from jupyter_orca.widgets.chart import chart, marker
from jupyter_orca.widgets.markup import NO_MATH, escape, part, stylesheet

LONGEST_UNFOLDED = 320
MARKS = {"best": "★ best", "picked": "✓ picked", "tied": "≈ tied"}


def board_of(race: Race, portable: bool = False) -> Board:
    """A `portable` board also survives a sanitizer, which would take the chart's SVG apart."""
    titles = {
        "name": "Lane",
        "status": "Status",
        "time": "Time",
        "tokens": "Tokens" if any(lane["tokens"] for lane in race["lanes"]) else "",
        "score": escape(labels.score_heading(race)),
        "holdout": "Holdout" if race["holdout"] else "",
    }
    titles = {column: title for column, title in titles.items() if title}
    rows = [_lane_row(race, lane) for lane in race["lanes"]]
    if baseline := race["baseline"]:
        rows.append(_baseline_row(race, baseline))
    for row in rows:
        row["cells"] = {column: row["cells"].get(column, "") for column in titles}
    return Board(
        styles=stylesheet("scoreboard"),
        heading=_heading(race),
        titles=titles,
        rows=rows,
        chart=chart(race, portable),
        outcome=_outcome(race),
    )


def static_board(race: Race, plots: Mapping[str, str], portable: bool = False) -> str:
    """It is a table, to read well where styles are removed. `plots` is HTML, by lane."""
    board = board_of(race, portable)
    titles = "".join(f'<th scope="col">{title}</th>' for title in board["titles"].values())
    rows = "".join(_joined(row, plots.get(row["name"], "")) for row in board["rows"])
    as_of = time.strftime("As of %Y-%m-%d %H:%M:%S %Z") if race["state"] == "running" else ""
    return (
        f'{board["styles"]}<div class="jp-orca-sb jp-orca-sb-saved {NO_MATH}">{board["heading"]}'
        f"<table><thead><tr>{titles}</tr></thead>{rows}</table>{board['chart']}"
        f"{part('footer', part('outcome', board['outcome'] + part('note', as_of)))}</div>"
    )


def _joined(row: BoardRow, plots: str) -> str:
    cells = "".join(f'<td class="jp-orca-sb-{c}">{html}</td>' for c, html in row["cells"].items())
    below = f'<td colspan="{len(row["cells"])}">{row["detail"]}{plots}</td>'
    return part("row", f"<tr>{cells}</tr><tr>{below}</tr>", "tbody", row["mod"])


def codes(values: list[str]) -> str:
    return " ".join(f"<code>{escape(value)}</code>" for value in values)


def fact(label: str, content: str) -> str:
    return f"{part('fact', f'{label} {content}', 'span')} " if content else ""


def prose(name: str, text: str) -> str:
    """The end of a long text is behind a fold."""
    text = text.strip()
    if len(text) <= LONGEST_UNFOLDED:
        return part(name, escape(text))
    cut = max(text.rfind(" ", 0, LONGEST_UNFOLDED), LONGEST_UNFOLDED // 2)
    rest = f"<details><summary>More</summary>{escape(text[cut:].lstrip())}</details>"
    return part(name, escape(text[:cut]) + rest)


def _heading(race: Race) -> str:
    tags = [race["state"], labels.round_of(race), *race["tags"]]
    title = " ".join(part("tag", escape(tag), "span") for tag in tags if tag)
    facts = (
        fact("Check", codes([race["check"]] if race["check"] else []))
        + fact("Mean ± standard deviation of", f"{race['repeats']} runs" * (race["repeats"] > 1))
        + fact("Protected", codes(race["protected"]))
        + fact("Holdout", codes([race["holdout"]] if race["holdout"] else []))
        + fact("Withheld", codes(race["withheld"]))
    )
    criteria = "".join(f"<li>{escape(criterion)}</li>" for criterion in race["criteria"])
    return part(
        "heading",
        part("title", f"<strong>{escape(race['name'])}</strong> {title}")
        + prose("prompt", race["prompt"])
        + part("criteria", criteria, "ul")
        + part("facts", facts),
    )


def _badge(status: Status) -> str:
    glyph = f'<span class="jp-orca-sb-glyph" aria-hidden="true">{labels.GLYPHS[status]}</span>'
    word = labels.status_word(status)
    return f'<span class="jp-orca-badge jp-mod-{status}">{glyph} {word}</span>'


def _score(race: Race, result: Result | None, change: tuple[str, str] = ("", "")) -> str:
    if not result:
        return ""
    failed = "failed" if result["passed"] is False else ""
    value = part("value", labels.score(result), "span", failed)
    spread = part("spread", labels.spread(race, result), "span")
    return f"{value} {spread} {part('change', ' '.join(change).strip(), 'span', change[1])}"


def _scores(race: Race, entry: Score, lane: Lane | None = None) -> dict[str, str]:
    holdout = entry["holdout"]
    changes = [labels.change(race, lane), labels.holdout_change(race, lane)] if lane else []
    cells = {"score": _score(race, entry, *changes[:1])}
    if holdout and holdout["passed"] is None:
        return cells | {"holdout": _badge(holdout["status"])}
    return cells | {"holdout": _score(race, holdout, *changes[1:])}


def _detail(race: Race, entry: Score, said: str, facts: list[str]) -> str:
    holdout = entry["holdout"]
    failure = holdout["detail"] if holdout and not holdout["passed"] else ""
    return (
        part("said", escape(said.strip()), mod="failed" if labels.failed(entry) else "")
        + part("said", escape(failure and f"Holdout: {failure}"), mod="failed")
        + part("note", escape(" · ".join([*labels.other_metrics(race, entry), *facts])))
    )


def _lane_row(race: Race, lane: Lane) -> BoardRow:
    mark = labels.mark(race, lane)
    tag = part("tag", MARKS.get(mark, ""), "span", mark)
    return BoardRow(
        name=lane["name"],
        mod="asking" if lane["status"] == "needs_you" else mark,
        cells={
            "name": f"{marker(race, lane)} <strong>{escape(lane['name'])}</strong> {tag}",
            "status": _badge(lane["status"]),
            "time": labels.elapsed(lane),
            "tokens": labels.tokens(lane),
            **_scores(race, lane, lane),
        },
        detail=prose("explanation", lane["explanation"])
        + _detail(race, lane, labels.detail(lane), labels.settings(lane))
        + "".join(part("flag", f"⚠ {escape(flag)}") for flag in lane["flags"]),
    )


def _baseline_row(race: Race, baseline: Score) -> BoardRow:
    return BoardRow(
        name="baseline",
        mod="baseline",
        cells={
            "name": "baseline",
            "status": _badge(labels.check_status(baseline)),
            **_scores(race, baseline),
        },
        detail=_detail(race, baseline, baseline["detail"] or "Your files, unchanged", []),
    )


def _outcome(race: Race) -> str:
    notes = list(race["notes"])
    if (landing := race["landing"]) and landing["message"] not in race["summary"]:
        notes.insert(0, landing["message"])
    return (
        part("summary", escape(race["summary"]))
        + "".join(part("note", escape(note)) for note in notes)
        + part("facts", fact("Ignored files, not yet copied:", codes(race["artefacts"])))
        + part("facts", fact("It installed", codes(race["packages"])))
        + part("commands", escape("\n".join(race["install_commands"])), "pre")
    )
