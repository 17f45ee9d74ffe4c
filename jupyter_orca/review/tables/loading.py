"""Load a file into DuckDB. Its columns are `c0`, `c1`, … there: their names never enter SQL."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from duckdb import DuckDBPyConnection as Database

from jupyter_orca.review.tables.jobs import Source, Unreadable
from jupyter_orca.review.tables.layout import BLANKS, SPACES, Layout, read_layout
from jupyter_orca.review.tables.stacking import stacked

MOST_COLUMNS = 2000
FIRST_ROWS = 500
WHOLE = r"[-+]?(0|[1-9]\d*)"
EXPONENT = r"([eE][-+]?\d+)?"
DAY = r"\d{4}-\d\d-\d\d"
# A column of text has the first of these forms that all its values have.
FORMS = {
    "integer": WHOLE,
    "thousands or decimals": r"[-+]?(0|[1-9]\d{0,2})|[-+]?[1-9]\d{0,2},\d{3}",
    "number": rf"({WHOLE}(\.\d*)?|[-+]?\.\d+){EXPONENT}|[-+]?(?i:inf|infinity)",
    "decimal comma": rf"{WHOLE}(,\d+)?{EXPONENT}",
    "boolean": "(?i:true|false)",
    "date": DAY,
    "timestamp": rf"{DAY}([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d(:?\d\d)?)?)?",
}
FIGURE = re.compile(
    r"[-+$€£]? ?\d[\d\s.,/:'-]* ?[^\d\s]{0,3}|(\d\d?[ -]\w{3,9}|\w{3,9} \d\d?,)[ -]\d{2,4}"
)
NUMERIC = re.compile(r"u?(tiny|small|big|huge)?int(eger)?|float|double|decimal\(\d+,\d+\)")
NESTED = re.compile(r"(struct|map|union)\(.*|.*\]|blob", re.DOTALL)


@dataclass(frozen=True)
class Column:
    """SQL for the field as it is `written`, shown as `text`, and ordered and summed up."""

    name: str
    type: str
    written: str
    text: str
    value: str
    is_number: bool = False
    is_ordered: bool = True


@dataclass
class Table:
    """`rows` is SQL for a relation with the columns, and the position `n`."""

    rows: str
    count: int = 0
    columns: list[Column] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    bare_na: bool = False


def first_row(db: Database, query: str) -> tuple[Any, ...]:
    return db.execute(query).fetchall()[0]


def load(db: Database, side: str, source: Source) -> Table:
    if source["format"] == "parquet":
        return _parquet(db, f"{side}_side", source["path"])
    layout = read_layout(source["path"], "\t" if source["format"] == "tsv" else ",")
    return _delimited(db, f"{side}_side", source["path"], layout)


def _require_narrow(width: int) -> None:
    if width > MOST_COLUMNS:
        raise Unreadable(f"it has {width:,} columns, and the limit is {MOST_COLUMNS:,}")


def _create(db: Database, name: str, width: int, query: str, parameters: list[Any]) -> int:
    """In a database beside the file. A group of rows and a block for each column fit in memory."""
    rows, block = 2048 * max(1, min(60, 600 // width)), 2**18 if width < 50 else 2**14
    file = f"{parameters[0]}.db".replace("'", "''")  # a name of ours; ATTACH takes no parameters
    db.execute(f"ATTACH '{file}' AS {name} (ROW_GROUP_SIZE {rows}, BLOCK_SIZE {block})")
    count: int = db.execute(f"CREATE TABLE {name}.rows AS {query}", parameters).fetchall()[0][0]
    return count


def _parquet(db: Database, name: str, path: str) -> Table:
    file = "read_parquet(?, hive_partitioning = false)"
    described = db.execute(f"DESCRIBE FROM {file}", [path]).fetchall()
    _require_narrow(len(described))
    aliases = ", ".join(f"c{i}" for i in range(len(described)))
    count = _create(db, name, len(described), f"FROM {file} AS file({aliases})", [path])
    table = Table(f"(SELECT rowid AS n, * FROM {name}.rows)", count)
    for i, (title, sql_type, *_) in enumerate(described):
        kind = sql_type if NESTED.fullmatch(sql_type.lower()) else sql_type.lower()
        value = f"nullif(c{i}, 'NaN')" if kind in ("float", "double") else f"c{i}"
        text = f"c{i}::VARCHAR"
        if re.fullmatch(r"decimal\((\d+),\1\)", kind):  # DuckDB writes these without their 0
            text = f"replace({text}, '.', '0.')"
        table.columns.append(
            Column(
                title,
                kind,
                text,
                text,
                value,
                is_number=bool(NUMERIC.fullmatch(kind)),
                is_ordered=not NESTED.fullmatch(kind.lower()),
            )
        )
    return table


def _delimited(db: Database, name: str, path: str, layout: Layout) -> Table:
    if not layout.rows:
        return Table("(SELECT 0 AS n WHERE false)")
    _require_narrow(layout.width)
    fields = [f"c{i}" for i in range(layout.width)]
    # Alone in its row, a missing value is written as "", which is no empty row.
    is_alone = layout.width == 1
    filled = f"trim(concat({', '.join(fields)}), '{SPACES}') <> ''"
    query = f"""
        FROM read_csv(?, delim = ?, columns = ?, quote = '"', escape = '"', header = false,
            auto_detect = false, strict_mode = false, null_padding = true, parallel = false,
            hive_partitioning = false, allow_quoted_nulls = {not is_alone})
        WHERE {"c0 IS NOT NULL" if is_alone else filled}
    """
    types = dict.fromkeys(fields, "VARCHAR")
    count = _create(db, name, layout.width, query, [path, layout.separator, types])
    if count != layout.rows:
        raise Unreadable("its quotes can be read in two ways, or it is being written")
    first = (
        first_row(db, f"SELECT min(rowid) FROM {name}.rows WHERE {filled}")[0] if is_alone else 0
    )
    above = first + len(layout.titles) + (layout.header is not None)
    table = Table(f"(SELECT rowid - {above} AS n, * FROM {name}.rows WHERE rowid >= {above})")
    table.count, table.titles, table.bare_na = count - above, layout.titles, layout.bare_na
    if layout.titles:
        table.notes.append(
            f"The lines above the table were skipped, from {layout.titles[0][:80]!r}."
        )
    if not layout.header:
        table.notes.append(
            "The first row looks like the others, so it was not taken as the header."
        )
    names = _names(db, table, layout)
    fields = [f"nullif(ltrim({sql}), '')" if layout.spaced else sql for sql in fields[: len(names)]]
    firsts = _first_values(db, table, fields)
    forms = _forms(db, table, dict(zip(fields, firsts, strict=True)))
    for title, sql, form, values in zip(names, fields, forms, firsts, strict=True):
        table.columns.append(_column(title, sql, form, layout.bare_na))
        if form == "thousands or decimals":
            table.notes.append(
                f"{title!r} is compared as text: the comma in 1,234 may be a decimal mark or not."
            )
        elif form == "text" and (odd := _odd_value(values)):
            table.notes.append(f"{title!r} is compared as text, because it holds {odd[:40]!r}.")
    return table


def _odd_value(values: list[str]) -> str | None:
    """What keeps a column of mostly figures from being one of numbers or of dates."""
    if sum(map(bool, map(FIGURE.fullmatch, values))) * 2 <= len(values):
        return None
    # Codes with leading zeros are text on purpose.
    odd = (v for v in values if not re.fullmatch(rf"\d+|{FORMS['number']}|{DAY}", v, re.ASCII))
    return next(odd, None)


def _names(db: Database, table: Table, layout: Layout) -> list[str]:
    """One for each column, and all different. Separators at the ends of rows make no column."""
    header = [name.strip() for name in layout.header or []]
    named = max((i + 1 for i, name in enumerate(header) if name), default=1)
    width = layout.width
    if width > named:
        counts = ", ".join(f"min(n) FILTER (trim(c{i}) <> '')" for i in range(named, width))
        firsts = first_row(db, f"SELECT {counts} FROM {table.rows}")
        used = {i: first for i, first in enumerate(firsts, named) if first is not None}
        if beyond := [first for i, first in used.items() if i >= layout.columns]:
            raise Unreadable(
                f"row {min(beyond) + 1} has more than the {layout.columns} fields of the first. "
                f"Put quotes around values that hold a {layout.separator!r}"
            )
        width = max(used, default=named - 1) + 1
    names, seen = [], Counter[str]()
    for i in range(width):
        name = (header[i] if i < len(header) else "") or f"(column {i + 1})"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} (column {i + 1})")
    if repeated := [repr(name) for name, count in seen.items() if count > 1]:
        table.notes.append(f"Several columns are named {', '.join(repeated[:5])}.")
    return names


def present(sql: str) -> str:
    return f"CASE WHEN trim({sql}) NOT IN {BLANKS} THEN trim({sql}) END"


def without_na(sql: str) -> str:
    return f"nullif({sql}, 'NA')"


def _first_values(db: Database, table: Table, fields: list[str]) -> list[list[str]]:
    rows = db.execute(f"SELECT {', '.join(fields)} FROM {table.rows} LIMIT {FIRST_ROWS}").fetchall()
    columns = (((row[i] or "").strip(" ") for row in rows) for i in range(len(fields)))
    return [[value for value in column if value not in BLANKS] for column in columns]


def _forms(db: Database, table: Table, firsts: dict[str, list[str]]) -> list[str]:
    """The first rows rule out most forms, so that few are tried on all of them."""
    possible = {
        sql: [
            form
            for form, pattern in FORMS.items()
            if all(map(re.compile(pattern, re.ASCII).fullmatch, values))
        ]
        if values or table.count > FIRST_ROWS
        else ["empty"]
        for sql, values in firsts.items()
    }
    doubtful = [sql for sql in firsts if possible[sql] and table.count > FIRST_ROWS]
    while doubtful:
        tests = (
            f"regexp_full_match({present(sql)}, '{FORMS[possible[sql][0]]}')" for sql in doubtful
        )
        verdicts: dict[int, bool | None] = {}
        for cells in stacked(table.rows, enumerate(tests)):
            verdicts |= db.execute(f"SELECT i, bool_and(v) FROM {cells} GROUP BY i").fetchall()
        tried, doubtful = doubtful, []
        for place, sql in enumerate(tried):
            if not (holds := verdicts[place]):
                possible[sql] = ["empty"] if holds is None else possible[sql][1:]
                doubtful += [sql] if holds is False and possible[sql] else []
    return [forms[0] if forms else "text" for forms in possible.values()]


def _column(name: str, sql: str, form: str, bare_na: bool) -> Column:
    if form in ("integer", "number", "decimal comma"):
        plain = f"replace({sql}, ',', '.')" if form == "decimal comma" else sql
        kind, sql_type = ("integer", "BIGNUM") if form == "integer" else ("number", "DOUBLE")
        value = f"({present(plain)})::{sql_type}"
        return Column(name, kind, sql, f"trim({plain})", value, is_number=True)
    if form in ("text", "thousands or decimals"):
        # A file's line ends are also those within its values.
        text = f"replace({sql}, chr(13) || chr(10), chr(10))"
        return Column(name, "text", text, text, without_na(text) if bare_na else text)
    value = f"lower({present(sql)})" if form == "boolean" else present(sql)
    return Column(name, form, sql, sql, value)
