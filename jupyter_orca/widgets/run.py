"""A plan or a run as HTML and SVG.

JupyterLab makes buttons of the graph's nodes and keeps them current. `static_run` joins the same
parts for a saved notebook and for other front ends.
"""

import base64
import time
from unicodedata import east_asian_width

from jupyter_orca.api.results.plans import GraphNode, Plan, RunBoard, Step, StepStatus
from jupyter_orca.api.wording import count
from jupyter_orca.widgets.graph import HEIGHT, WIDTH, lay_out
from jupyter_orca.widgets.labels import harmless
from jupyter_orca.widgets.markup import NO_MATH, escape, part, stylesheet
from jupyter_orca.widgets.scoreboard import codes, fact, prose

# Readable on white and on black, since a saved picture can't follow the theme.
GREY, BLUE, GREEN, AMBER, RED = "#808080", "#2f86d6", "#2a9350", "#c97a0a", "#dd4f4f"
# A status is always a word and a shape as well as a colour.
LOOKS: dict[StepStatus, tuple[str, str, str]] = {
    "needs_you": ("Needs you", "?", AMBER),
    "conflict": ("Conflict", "!", AMBER),
    "check_failed": ("Check failed", "✗", RED),
    "failed": ("Failed", "✗", RED),
    "blocked": ("Blocked", "■", AMBER),
    "working": ("Working", "●", BLUE),
    "checking": ("Merging", "◐", BLUE),
    "ready": ("Queued", "…", GREY),
    "pending": ("Waiting", "○", GREY),
    "draft": ("Draft", "○", GREY),
    "completed": ("Done", "✓", GREEN),
    "merged": ("Merged", "✓", GREEN),
    "declined": ("Declined", "■", GREY),
    "left_out": ("Left out", "■", GREY),
}
TITLE_WIDTH, NOTE_WIDTH = 21, 23
LONGEST_REPORT = 2000


def doer_of(step: Step) -> str:
    return step["agent"] or "" if step["kind"] == "agent" else step["kind"].replace("_", " ")


def run_board(plan: Plan, columns: int) -> RunBoard:
    steps = {step["id"]: step for step in plan["tasks"]}
    layout = lay_out({id: step["needs"] for id, step in steps.items()}, columns)
    return RunBoard(
        plan=plan,
        styles=stylesheet("scoreboard"),
        heading=_heading(plan),
        width=layout.width,
        height=layout.height,
        nodes=[
            GraphNode(id=id, x=x, y=y, svg=_node(steps[id])) for id, (x, y) in layout.places.items()
        ],
        edges=layout.edges,
        outcome=part("summary", escape(plan["summary"]))
        + "".join(part("note", escape(note)) for note in plan["notes"]),
        words={status: look[0] for status, look in LOOKS.items()},
    )


def static_run(plan: Plan) -> str:
    """The graph is a picture and the tasks a table, so both outlast a sanitizer."""
    board = run_board(plan, 5)
    asked = "".join(
        part("flag", f"? {escape(each['title'])}: {escape(each['text'])}")
        for each in plan["decisions"]
    )
    going = plan["state"] in ("planning", "running", "needs_you")
    as_of = part("note", time.strftime("As of %Y-%m-%d %H:%M:%S %Z") if going else "")
    return (
        f'{board["styles"]}<div class="jp-orca-sb jp-orca-sb-saved {NO_MATH}">{board["heading"]}'
        f"{_picture(board) + _table(plan) if plan['tasks'] else ''}"
        f"{part('footer', asked + part('outcome', board['outcome'] + as_of))}</div>"
    )


def _heading(plan: Plan) -> str:
    tag = part("tag", plan["state"].replace("_", " "), "span")
    facts = (
        fact("Agents", escape(", ".join(plan["agents"])))
        + fact("Check", codes([plan["check"]] if plan["check"] else []))
        + fact("Protected", codes(plan["protected"]))
        + fact("Merged on", codes([plan["branch"]] if plan["branch"] else []))
    )
    return part(
        "heading",
        part("title", f"<strong>{escape(plan['name'])}</strong> {tag}")
        + prose("prompt", plan["objective"] * (plan["objective"] != plan["name"]))
        + part("facts", facts),
    )


def _fitted(text: str, room: int) -> str:
    """SVG has no ellipsis of its own."""
    text, used = " ".join(harmless(text[: 4 * room]).split()), 0.0
    for index, letter in enumerate(text):
        wide = east_asian_width(letter) in "WF" or letter in "MWmw@"
        used += 1.8 if wide else 1.25 if letter.isupper() else 0.55 if letter in "ijlft .," else 1
        if used > room:
            return escape(f"{text[: index - 1]}…")
    return escape(text)


def _node(step: Step) -> str:
    word, glyph, colour = LOOKS[step["status"]]
    note = " · ".join(filter(None, [word, "overlaps" if step["overlaps"] else doer_of(step)]))
    dashes = ' stroke-dasharray="4 3"' if step["status"] in ("pending", "left_out") else ""
    corner = 5 if step["kind"] == "agent" else 14
    return (
        # The tooltip, and the name that a screen reader gives it.
        f"<title>{escape(step['title'])}: {word}</title>"
        # JupyterLab fills the first with the page's colour, so that lines pass behind it.
        f'<rect width="{WIDTH}" height="{HEIGHT}" rx="{corner}" fill="none"/>'
        f'<rect width="{WIDTH}" height="{HEIGHT}" rx="{corner}" stroke="{colour}" fill="{colour}" '
        f'fill-opacity="0.1"{dashes}/>'
        f'<text x="10" y="17" font-size="12" fill="currentColor">'
        f"{_fitted(step['title'], TITLE_WIDTH)}</text>"
        f'<text x="10" y="33" font-size="11" fill="currentColor">'
        f'<tspan fill="{colour}">{glyph}</tspan> {_fitted(note, NOTE_WIDTH)}'
        "</text>"
    )


def _picture(board: RunBoard) -> str:
    lines = "".join(edge["path"] for edge in board["edges"])
    nodes = "".join(
        f'<g transform="translate({node["x"]} {node["y"]})">{node["svg"]}</g>'
        for node in board["nodes"]
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{board["width"]}" '
        f'height="{board["height"]}" color="{GREY}" font-family="system-ui, sans-serif">'
        f'<path d="{lines}" fill="none" stroke="{GREY}"/>{nodes}</svg>'
    )
    data = base64.b64encode(svg.encode(errors="replace")).decode()
    alt = f"The graph of {count(len(board['nodes']), 'task')}"
    return part("chart", f'<img alt="{alt}" src="data:image/svg+xml;base64,{data}">')


def _table(plan: Plan) -> str:
    names = {step["id"]: step["name"] for step in plan["tasks"]}
    titles = "".join(f'<th scope="col">{title}</th>' for title in ("Task", "Status", "By", "Needs"))
    rows = []
    for step in plan["tasks"]:
        word, glyph, _ = LOOKS[step["status"]]
        needs = ", ".join(names[need] for need in step["needs"])
        cells = [f"<strong>{escape(step['title'])}</strong>", f"{glyph} {word}"]
        cells += [escape(doer_of(step)), escape(needs)]
        said = prose("note", (step["detail"] or step["result"] or step["spec"])[:LONGEST_REPORT])
        row = "".join(f"<td>{cell}</td>" for cell in cells)
        rows.append(part("row", f'<tr>{row}</tr><tr><td colspan="4">{said}</td></tr>', "tbody"))
    return f"<table><thead><tr>{titles}</tr></thead>{''.join(rows)}</table>"
