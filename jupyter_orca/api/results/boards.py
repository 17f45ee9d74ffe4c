"""Results that show a race."""

from typing import TypedDict


class BoardRow(TypedDict):
    """A lane or the baseline. `cells`, by column, and `detail` are HTML; `mod` is its look."""

    name: str
    mod: str
    cells: dict[str, str]
    detail: str


class Board(TypedDict):
    """A scoreboard's parts as HTML, in which all of a race's own text is escaped."""

    styles: str
    heading: str
    titles: dict[str, str]
    rows: list[BoardRow]
    chart: str
    outcome: str


class Report(TypedDict):
    """The file that was written, and its `size` in bytes."""

    path: str
    size: int


class DrawnDiff(TypedDict):
    """Some of the `total` changed files as HTML, in which all of a lane's own text is escaped."""

    html: str
    total: int
