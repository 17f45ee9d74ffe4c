"""Scoreboards and reports."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import boards as ops
from jupyter_orca.api.operations.diffs import DiffWorktree
from jupyter_orca.api.operations.races import ShowRace
from jupyter_orca.api.reports import BEGINNING
from jupyter_orca.api.results.boards import Board, DrawnDiff, Report
from jupyter_orca.api.results.races import Race
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.races import answer, refuse_lanes
from jupyter_orca.git.files import write_whole
from jupyter_orca.widgets.diff import diff_html
from jupyter_orca.widgets.previews import with_previews
from jupyter_orca.widgets.report import beginning_of, report_html
from jupyter_orca.widgets.scoreboard import board_of
from jupyter_orca.worktrees.calls import Call


@handler
def board(engine: Engine, call: Call, op: ops.DrawBoard) -> Board:
    return board_of(answer(engine, call, engine.races.find(call, op.race).id, []))


@handler
def draw_diff(engine: Engine, call: Call, op: ops.DrawDiff) -> DrawnDiff:
    ask = partial(engine.perform, call)
    diff = ask(DiffWorktree(op.worktree, offset=op.offset, limit=op.limit))
    return DrawnDiff(html=diff_html(*with_previews(diff, ask)), total=diff["total"])


@handler
def report(engine: Engine, call: Call, op: ops.WriteReport) -> Report:
    refuse_lanes(call)

    ask = partial(engine.perform, call)
    race = ask(ShowRace(op.race))
    name = op.output or _default_name(call.cwd, race)
    path = call.real_path(name)
    content = report_html(race, ask, call.progress).encode(errors="replace")
    try:
        _write(path, content)
    except OSError as error:
        raise OrcaError("refused", f"{path} can't be written: {error.strerror}.") from error
    return Report(path=str(path), size=len(content))


def _default_name(folder: Path, race: Race) -> str:
    """Names come back, and the report of a deleted race may be all that is left of it."""
    stem = re.sub(r"\W+", "-", f"{race['name']} report").strip("-")
    usual = folder / f"{stem}.html"
    with suppress(OSError):
        if _begins(usual, BEGINNING) and not _begins(usual, beginning_of(race)):
            return f"{stem}-{race['id']}.html"
    return usual.name


def _begins(path: Path, text: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(text)) == text.encode()


def _write(path: Path, content: bytes) -> None:
    if path.exists() and not _begins(path, BEGINNING):
        raise OrcaError("refused", f"{path} exists and is no race report. Give another `output`.")
    write_whole(path, content)
