"""A race as one HTML file that runs nothing and loads nothing."""

import math
import time
from collections.abc import Callable

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.diffs import DiffWorktree
from jupyter_orca.api.reports import BEGINNING
from jupyter_orca.api.results.races import Lane, Race
from jupyter_orca.widgets.diff import diff_html
from jupyter_orca.widgets.markup import Ask, escape, part, stylesheet
from jupyter_orca.widgets.plots import galleries
from jupyter_orca.widgets.previews import with_previews
from jupyter_orca.widgets.scoreboard import static_board

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def beginning_of(race: Race) -> str:
    return f"{BEGINNING}<!-- {race['id']} -->"


def report_html(race: Race, ask: Ask, progress: Callable[[str], None]) -> str:
    sections, winner = [], race["picked"] or race["best"]
    for lane in sorted(race["lanes"], key=lambda lane: lane["name"] != winner):
        progress(f"Reading the diff of {lane['name']}…")
        sections.append(f"<section>{_diff(lane, ask)}</section>")
    started = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(race["created_at"]))
    board = static_board(race, galleries(race, ask, math.inf))
    return (
        f'{beginning_of(race)}\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(race['name'])}: race report</title>{stylesheet('report')}</head>"
        f"<body><main><h1>Race report</h1><p>Started {escape(started)}</p>"
        # On paper nothing can be unfolded.
        f"{board.replace('<details>', '<details open>')}"
        f"<h2>Changes</h2>{''.join(sections)}</main></body></html>\n"
    )


def _diff(lane: Lane, ask: Ask) -> str:
    try:
        return diff_html(*with_previews(ask(DiffWorktree(lane["worktree"])), ask))
    except OrcaError as error:
        return part("note", escape(f"{lane['name']} has no diff. {error.message}"))
