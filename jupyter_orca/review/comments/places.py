"""Find a place in one version of a file again in another. A text file counts as one cell."""

from contextlib import suppress
from typing import NamedTuple

from rapidfuzz import fuzz, process

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import is_notebook
from jupyter_orca.notebooks.alignment import align
from jupyter_orca.notebooks.document import BrokenNotebook, Cell, parse
from jupyter_orca.store.reviews import Place
from jupyter_orca.text.matching import common_items
from jupyter_orca.text.patch import as_text

SIMILAR_LINE = 50


class Sheet(NamedTuple):
    """A file's text: a notebook's cells, or one cell that stands for all of it."""

    cells: list[Cell]
    is_notebook: bool


class Found(NamedTuple):
    """`text` is None if the code is gone, and `place` is then where it used to be."""

    place: Place
    text: str | None


def read_sheet(path: str, content: bytes) -> Sheet | None:
    """None for a binary file."""
    if is_notebook(path):
        with suppress(BrokenNotebook):
            return Sheet(parse(content).cells, True)
    if b"\0" in content:
        return None
    source = as_text(content).removeprefix("\ufeff")
    return Sheet([Cell({"cell_type": "raw", "source": source})], False)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").split("\n")


def checked_place(path: str, sheet: Sheet, place: Place) -> Place:
    def invalid(cause: str) -> OrcaError:
        return OrcaError("invalid_argument", f"{path} {cause}.")

    if place.cell is not None and not sheet.is_notebook:
        raise invalid("can't be read by cell. Leave out `cell`")
    if place.cell is None and sheet.is_notebook and place.line is not None:
        raise invalid("is a notebook, whose lines count within a cell. Give `cell` too")
    if place.cell is not None and not 0 <= place.cell < len(sheet.cells):
        raise invalid(f"has {len(sheet.cells)} cells, counted from 1, so no cell {place.cell + 1}")
    if place.line is None:
        return place
    count = len(_lines(sheet.cells[place.cell or 0].source))
    end = place.line if place.end_line is None else place.end_line
    if not 1 <= place.line <= end <= count:
        where = "" if place.cell is None else f" in cell {place.cell + 1}"
        raise invalid(f"has lines 1 to {count}{where}, so not {place.line} to {end}")
    return Place(place.cell, place.line, end)


def text_at(sheet: Sheet, place: Place) -> str:
    lines = _lines(sheet.cells[place.cell or 0].source)
    return "\n".join(lines[place.line - 1 : place.end_line] if place.line else lines)


def find_quote(sheet: Sheet, near: Place, quote: str) -> Place | None:
    """The place closest to `near`, and of its kind, that has exactly this text."""
    wanted, found = _lines(quote), []
    for index, cell in enumerate(sheet.cells):
        lines, number = _lines(cell.source), index if sheet.is_notebook else None
        if near.line is None:
            found += [Place(number)] if lines == wanted else []
        else:
            found += [Place(number, n + 1, n + len(wanted)) for n in _occurrences(wanted, lines)]

    def distance(place: Place) -> tuple[int, int]:
        return abs((place.cell or 0) - (near.cell or 0)), abs((place.line or 0) - (near.line or 0))

    return min(found, key=distance, default=None)


def follow(before: Sheet, place: Place, after: Sheet | None) -> Found:
    if after is None or after.is_notebook != before.is_notebook:
        return Found(Place(), None)
    cell = place.cell
    if cell is not None:
        cell = align(before.cells, after.cells).new_index.get(cell)
        if cell is None:
            return Found(Place(), None)
    if place.line is None or place.end_line is None:
        return Found(Place(cell), text_at(after, Place(cell)))
    old, new = _lines(before.cells[place.cell or 0].source), _lines(after.cells[cell or 0].source)
    span = _follow_lines(old, range(place.line - 1, place.end_line), new)
    if not span:
        line = min(span.start + 1, len(new))
        return Found(Place(cell, line, line), None)
    now = Place(cell, span.start + 1, span.stop)
    return Found(now, text_at(after, now))


def _occurrences(wanted: list[str], lines: list[str]) -> list[int]:
    starts = (n for n, line in enumerate(lines) if line == wanted[0])
    return [n for n in starts if lines[n : n + len(wanted)] == wanted]


def _follow_lines(old: list[str], span: range, new: list[str]) -> range:
    # Code that was only indented is still the same code.
    old, new = [line.strip() for line in old], [line.strip() for line in new]
    kept = dict(common_items(old, new))
    if not all(line in kept for line in span):
        taken, wanted = set(kept.values()), old[span.start : span.stop]
        for start in _occurrences(wanted, new) if any(wanted) else ():
            if not taken.issuperset(moved := range(start, start + len(span))):
                return moved
    # The lines that stayed on either side bound whatever took the span's place.
    low = max((j + 1 for i, j in kept.items() if i < span.start), default=0)
    high = min((j for i, j in kept.items() if i >= span.stop), default=len(new))
    inner = [kept[line] for line in span if line in kept]

    def locate(line: int, among: range, otherwise: int) -> int:
        if line in kept:
            return kept[line]
        candidates = {j: new[j] for j in among}
        best = process.extractOne(
            old[line], candidates, scorer=fuzz.ratio, score_cutoff=SIMILAR_LINE
        )
        return best[2] if best else otherwise

    first = locate(span[0], range(low, min(inner, default=high)), low)
    last = locate(span[-1], range(max(inner, default=first - 1) + 1, high), high - 1)
    return range(first, last + 1)
