"""Operations that show a race."""

from typing import Annotated

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations.common import WorktreeName
from jupyter_orca.api.operations.races import RaceName
from jupyter_orca.api.results.boards import Board, DrawnDiff, Report


class DrawBoard(Operation[Board], operation="race.board", access="read", internal=True):
    """Draw the parts of a race's scoreboard."""

    race: RaceName


class DrawDiff(Operation[DrawnDiff], operation="diff.draw", access="read", internal=True):
    """Draw a worktree's diff as a cell shows it."""

    worktree: WorktreeName
    offset: Annotated[int, "Skip this many files"]
    limit: Annotated[int, "Show at most this many files"]


class WriteReport(Operation[Report], operation="race.report", access="execute"):
    """Write one self-contained HTML file with a race's scores, explanations, diffs and plots."""

    race: RaceName
    output: Annotated[
        str | None, "The file (default: RACE-report.html). Only an earlier report is replaced"
    ] = None
