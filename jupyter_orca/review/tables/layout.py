"""Find the table in a delimited text file: its separator, its header and what stands above it.

DuckDB's reader drops what follows an unclosed quote without a word, so the standard library reads
the whole file first, strictly.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice, zip_longest
from typing import NamedTuple

from jupyter_orca.review.tables.jobs import Unreadable

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
SAMPLE_ROWS, SAMPLE_CHARACTERS = 200, 10**6
LONGEST_ROW = 2**24
NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
YEAR = re.compile(r"(19|20)\d\d")
DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([T ].*)?")
BLANKS = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None")
SPACES = " \xa0"
Row = list[str]


class Layout(NamedTuple):
    """Rows are counted without the blank ones, except in a single column.

    The widest has `width` fields. It is `spaced` if a space follows each separator in the first.
    With `bare_na`, text is quoted and a missing one is written NA, as R does.
    """

    separator: str
    titles: list[str]
    header: Row | None
    columns: int
    width: int
    rows: int
    spaced: bool = False
    bare_na: bool = False


def read_layout(path: str, usual_separator: str) -> Layout:
    csv.field_size_limit(LONGEST_ROW)
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            sample = file.read(SAMPLE_CHARACTERS)
            if "\0" in sample:
                raise Unreadable("it holds NUL bytes, as UTF-16 does. Save it as UTF-8")
            samples = {s: _sample(sample, s) for s in SEPARATORS}
            separator = max(samples, key=lambda s: _fit(samples[s], s == usual_separator))
            file.seek(0)
            widths = _widths(file, separator)
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        raise Unreadable(
            f"it is not UTF-8 (it has the byte {byte:#x}). Save it as UTF-8"
        ) from error
    if not (rows := samples[separator]):
        return Layout(separator, [], None, 0, 0, 0)
    if _lacks_corner(rows):
        rows[0] = ["", *rows[0]]
    start = _start(rows)
    header = rows[start] if _is_header(rows[start:]) else None
    titles = [separator.join(row).strip(separator) for row in rows[:start]]
    first = rows[start]
    spaced = len(first) > 1 and f"{separator} ".join(first) in sample.replace('"', "")
    bare_na = sample.startswith('"') and '"NA"' not in sample
    size = len(first), max(widths), widths.total()
    return Layout(separator, titles, header, *size, spaced, bare_na)


def _is_filled(row: Row) -> bool:
    return bool("".join(row).strip(SPACES))


def _sample(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return list(islice(filter(_is_filled, reader), SAMPLE_ROWS))


def _widths(file: Iterable[str], separator: str) -> Counter[int]:
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = Counter((len(row), _is_filled(row)) for row in reader if row)
    except csv.Error as error:
        raise Unreadable(
            f"a quote is not closed or not doubled, at or before line {reader.line_num} ({error})"
        ) from error
    widths = Counter({width: count for (width, is_filled), count in rows.items() if is_filled})
    return widths + Counter({1: rows[1, False] if widths.keys() == {1} else 0})


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """The most common number of fields, and how many rows have it."""
    counts = Counter(map(len, rows))
    return max(counts.items(), key=lambda item: item[::-1], default=(0, 0))


def _fit(rows: list[Row], is_usual: bool) -> tuple[float, bool]:
    """The separator that cuts the most rows alike. Commas may be decimal, so others win a tie."""
    width, count = _usual_width([row for row in rows if len(row) > 1])
    if count * 2 < len(rows) and not is_usual:
        return 0, False
    return (count / len(rows), False) if width else (0, is_usual)


def _start(rows: list[Row]) -> int:
    """The first row that is no title, comment or `sep=` line."""
    width, _ = _usual_width(rows)
    for index, row in enumerate(rows if width > 1 else ()):
        is_sparse = not any(row[1:]) or (not any(row[2:]) and _has_names(rows[index + 1 :], width))
        is_comment = row[0].startswith("# ") and _has_names(rows[index + 1 :], width)
        if not (is_sparse or is_comment or _names_groups(rows[index : index + 3], width)) and (
            len(row) >= width or (len(row) == width - 1 and width > 3)
        ):
            return index
    return 0


def _names_groups(rows: list[Row], width: int) -> bool:
    """A spreadsheet's merged cells above the header are saved as a label followed by gaps."""
    return (
        len(rows) == 3
        and not all(rows[0][1:])
        and not any(map(_is_figure, rows[0]))
        and _has_names(rows[1:2], width)
        and any(map(_is_figure, rows[2]))
    )


def _has_names(rows: list[Row], width: int) -> bool:
    """Whether one of the next rows would make a better header than a label and its value."""
    return width > 3 and any(
        len(row) == width and all(row) and not any(map(NUMBER.fullmatch, row)) for row in rows[:5]
    )


def _lacks_corner(rows: list[Row]) -> bool:
    """R's `write.table` starts each row with its name, and gives that column no header."""
    first, *body = rows
    return (
        len(first) > 1
        and not any(map(_is_figure, first))
        and {len(row) for row in body} == {len(first) + 1}
        and len({row[0] for row in body}) == len(body)
        and any(row[-1] for row in body)
        and not _is_header(body)
    )


def _is_figure(field: str) -> bool:
    return bool(NUMBER.fullmatch(field) or DATE.fullmatch(field))


def _is_header(rows: list[Row]) -> bool:
    """Whether the first row is unlike those beneath it."""
    first, *rest = rows
    numbers = [name for name in first if NUMBER.fullmatch(name)]
    only_numbers = len(numbers) == sum(map(bool, first))
    # pandas numbers its columns if they have no names.
    if numbers == [str(n) for n in range(len(numbers))] and (only_numbers or len(numbers) > 2):
        return True
    if only_numbers:
        return not first[0] and all(map(YEAR.fullmatch, numbers))  # a pivot table's empty corner
    # Files that were joined end to end repeat their header.
    columns = zip_longest(*(row for row in rest if row != first), fillvalue="")
    named = [
        (name, [value for value in column if value not in BLANKS])
        for name, column in zip(first, columns, strict=False)
    ]
    if figures := [pair for pair in named if pair[1] and all(map(_is_figure, pair[1]))]:
        labels = [name for name, values in figures if not _belongs(name, values)]
        return bool(labels) or not any(name for name, _ in figures)
    return len(first) == 1 or not any(name in values for name, values in named)


def _belongs(field: str, figures: list[str]) -> bool:
    """A year or a date that stands above other numbers is their label."""
    for form in (YEAR, DATE):
        if form.fullmatch(field):
            return all(map(form.fullmatch, figures))
    return field in BLANKS or _is_figure(field)
