"""Lines and tables of text that is safe to print on a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from jupyter_orca.api.wording import cut
from jupyter_orca.widgets.labels import harmless

BOLD, DIM, RED, GREEN, AMBER, BLUE, CYAN = "1", "2", "31", "32", "33", "34", "36"
STYLES = {
    **dict.fromkeys(("done", "ok", "added", "better"), GREEN),
    **dict.fromkeys(("failed", "rate_limited", "error", "removed", "worse"), RED),
    **dict.fromkeys(("needs_you", "warning", "unreachable", "lost"), AMBER),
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


def _one_line(cell: Cell) -> tuple[str, str]:
    text, style = (cell, "") if isinstance(cell, str) else cell
    return harmless(text).replace("\n", " ").replace("\t", " "), style


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(2 if east_asian_width(c) in "WF" else 0 if combining(c) else 1 for c in text)


def brief(text: str) -> str:
    return cut(" ".join(text.split()), DETAIL_WIDTH)


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_value, value))
    if isinstance(value, dict):
        return str(value.get("name", value))
    return "" if value is None else str(value)


def anything(page: Page, result: Any) -> None:
    if isinstance(result, list):
        keys = list(result[0])
        rows = ([_value(record.get(key)) for key in keys] for record in result)
        page.table([key.upper() for key in keys], rows)
    else:
        fields(page, result, *(key for key in result if key != "notes"))


def fields(page: Page, record: Mapping[str, Any], *keys: str) -> None:
    values = {key: _value(record[key]) for key in keys}
    page.table((), ([(key, BOLD), value] for key, value in values.items() if value))
    page.notes(record.get("notes", ()))
