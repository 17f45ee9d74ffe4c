"""Compare two loaded tables: their columns, and their rows as a multiset."""

import re
from typing import Any, Literal, NamedTuple

from duckdb import DuckDBPyConnection as Database

from jupyter_orca.api.results.tables import ColumnDiff, ColumnSummary, RowDiff, TableDiff
from jupyter_orca.api.wording import cut
from jupyter_orca.review.tables.jobs import failure
from jupyter_orca.review.tables.layout import BLANKS
from jupyter_orca.review.tables.loading import Column, Table, first_row, present, without_na
from jupyter_orca.review.tables.stacking import as_list, stacked

SAMPLE = 10
LONGEST_VALUE = 200
EXACT_ROWS = 10**6
KEYS_TRIED = 3
KEY_NAME = re.compile(r"(?i:(.*[_ ])?(id|key|uuid))|.*[a-z]I[dD]")
INDEX = "(column 1)"
NO_TABLE = Table("(SELECT 0 AS n WHERE false)")


class Shared(NamedTuple):
    """A column of both sides, with SQL for what is compared on each."""

    name: str
    old: str
    new: str


def compare(db: Database, before: Table | None, after: Table | None) -> TableDiff:
    old, new = before or NO_TABLE, after or NO_TABLE
    diff = failure(None)
    diff["rows_before"], diff["rows_after"] = (t.count if t else None for t in (before, after))
    diff["notes"] = list(dict.fromkeys(old.notes + new.notes))
    was, now = ({column.name: column for column in table.columns} for table in (old, new))
    names = list(now | was)
    common = [name for name in now if name in was]
    shared = [_shared(was[name], now[name], old.bare_na or new.bare_na) for name in common]
    if is_numbered := len(shared) > 1 and _is_numbered(db, old) and _is_numbered(db, new):
        shared = [column for column in shared if column.name != INDEX]
    summaries = _summaries(db, old), _summaries(db, new)

    _find_unmatched(db, old, new, shared)
    diff["key"] = _pair(db, old, new, shared, was | now, by_place=is_numbered)
    gone, come, paired = (
        first_row(db, f"SELECT count(*) FROM {t}")[0] for t in ("gone", "come", "pairs")
    )
    diff["rows_added"], diff["rows_removed"] = come - paired, gone - paired
    diff["rows_modified"] = paired
    edited = _edited_columns(db, old, new, shared) if paired else set()
    for name in names:
        sides = summaries[0].get(name), summaries[1].get(name)
        status = _status(*sides, edited=name in edited, same_rows=not (gone or come))
        diff["columns"].append(
            ColumnDiff(name=name, status=status, before=sides[0], after=sides[1])
        )
    diff["rows"] = _sample(db, old, new, names, shared)
    if [name for name in was if name in now] != common:
        diff["notes"].append("The columns are in another order.")
    if old.titles and new.titles and old.titles != new.titles:
        diff["notes"].append("The lines above the table changed.")
    if shared and not gone and not come and _is_reordered(db):
        diff["notes"].append("The rows are in another order.")
    return diff


def _is_numbered(db: Database, table: Table) -> bool:
    """Whether its first column is pandas' or R's row numbers, which a dropped row changes."""
    if (first := table.columns[0]).name != INDEX:
        return False
    tests = (f"bool_and({first.text} IS NOT DISTINCT FROM (n + {i})::VARCHAR)" for i in (0, 1))
    return any(first_row(db, f"SELECT {', '.join(tests)} FROM {table.rows}"))


def _shared(old: Column, new: Column, bare_na: bool) -> Shared:
    """Programs differ in how they spell numbers, truth and a missing value."""

    def compared(column: Column) -> str:
        if old.is_number and new.is_number:
            return _plain_number(column)
        if old.type == new.type == "boolean":
            return f"lower({present(column.written)})"
        if "text" not in (old.type, new.type) and "varchar" not in (old.type, new.type):
            return present(column.written)
        return without_na(column.written) if bare_na else column.written

    return Shared(new.name, compared(old), compared(new))


def _plain_number(column: Column) -> str:
    """1.50 is 1.5, 1.0 is 1 and 1e+05 is 100000. As text, no digit is lost to a float."""
    text = column.text
    if column.type == "integer":
        return f"CASE WHEN {text} NOT IN {BLANKS} THEN {text} END"
    plain = r"regexp_replace({}, '\.0*$|(\.\d*[1-9])0+$', '\1')".format
    return f"""CASE WHEN {text} IN {BLANKS} THEN NULL
        WHEN contains({text}, 'e') OR contains({text}, 'E')
            THEN {plain(f"({text})::DOUBLE::VARCHAR")}
        WHEN suffix({text}, '0') THEN {plain(text)} ELSE {text} END"""


def _summaries(db: Database, table: Table) -> dict[str, ColumnSummary]:
    found: dict[int, Any] = {}
    for kind, one in {column.type: column for column in table.columns}.items():
        values = ((i, c.value) for i, c in enumerate(table.columns) if c.type == kind)
        for cells in stacked(table.rows, values):
            query = f"SELECT i, {_figures(one, 'v', table.count)} FROM {cells} GROUP BY i"
            found |= {i: figures for i, *figures in db.execute(query).fetchall()}
    summaries = {}
    for i, column in enumerate(table.columns):
        filled, distinct, low, high, mean = found.get(i, (0, 0, None, None, None))
        summaries[column.name] = ColumnSummary(
            type=column.type,
            missing=table.count - filled,
            distinct=min(distinct, filled),
            min=_brief(low),
            max=_brief(high),
            mean=None if mean is None else f"{mean:.6g}",
        )
    return summaries


def _figures(column: Column, value: str, rows: int) -> str:
    hashed = f"CASE WHEN {value} IS NOT NULL THEN hash({value}) END"
    if rows <= EXACT_ROWS:
        distinct = f"count(DISTINCT {hashed})"
    else:
        distinct = f"approx_count_distinct({hashed})"
    ends = f"min({value})::VARCHAR, max({value})::VARCHAR" if column.is_ordered else "NULL, NULL"
    mean = f"avg({value}::DOUBLE)" if column.is_number else "NULL"
    return f"count({value}), {distinct}, {ends}, {mean}"


def _brief(text: str | None) -> str | None:
    return text and cut(text, LONGEST_VALUE)


def _find_unmatched(db: Database, old: Table, new: Table, shared: list[Shared]) -> None:
    """Fill `gone` and `come` with the positions of the rows that the other side has fewer of."""
    if not shared:
        db.execute(f"CREATE TABLE gone AS SELECT n FROM {old.rows}")
        db.execute(f"CREATE TABLE come AS SELECT n FROM {new.rows}")
        return
    for name, table, fields in (
        ("old_hashes", old, [column.old for column in shared]),
        ("new_hashes", new, [column.new for column in shared]),
    ):
        row = as_list([f"coalesce({sql}, chr(30))" for sql in fields])
        db.execute(
            f"CREATE TABLE {name} AS "
            f"SELECT n, md5_number_lower(array_to_string({row}, chr(31))) AS h FROM {table.rows}"
        )
    # A row that is the same in the same place is settled, which tells repeated rows apart.
    db.execute("""
        CREATE TABLE displaced AS
        SELECT coalesce(o.n, w.n) AS n, o.h AS old_h, w.h AS new_h
        FROM old_hashes o POSITIONAL JOIN new_hashes w WHERE o.h IS DISTINCT FROM w.h;
        CREATE TABLE surplus AS
        SELECT h, sum(side) AS extra FROM (
            SELECT old_h AS h, 1 AS side FROM displaced
            UNION ALL SELECT new_h, -1 FROM displaced
        ) WHERE h IS NOT NULL GROUP BY h HAVING extra <> 0;
    """)
    for name, hash, sign in (("gone", "old_h", 1), ("come", "new_h", -1)):
        db.execute(f"""
            CREATE TABLE {name} AS
            SELECT n FROM displaced JOIN surplus ON {hash} = h WHERE extra * {sign} > 0
            QUALIFY row_number() OVER (PARTITION BY h ORDER BY n DESC) <= extra * {sign}
        """)


def _is_reordered(db: Database) -> bool:
    return bool(first_row(db, "SELECT count(*) FROM displaced")[0])


def _pair(
    db: Database,
    old: Table,
    new: Table,
    shared: list[Shared],
    columns: dict[str, Column],
    by_place: bool,
) -> str | None:
    """Fill `pairs` with the rows that were modified. Returns the key that tells, if any."""
    db.execute("CREATE TABLE pairs (old_n BIGINT, new_n BIGINT)")
    if not shared or not all(
        first_row(db, "SELECT (FROM gone LIMIT 1) >= 0, (FROM come LIMIT 1) >= 0")
    ):
        return None
    usable = [c for c in shared if columns[c.name].type not in ("number", "float", "double")]
    for key in sorted(usable, key=lambda c: not KEY_NAME.fullmatch(c.name))[:KEYS_TRIED]:
        if len(shared) > 1 and _is_unique(db, old, key.old) and _is_unique(db, new, key.new):
            db.execute(f"""
                INSERT INTO pairs SELECT o.n, w.n
                FROM (SELECT n, {key.old} AS k FROM {old.rows} SEMI JOIN gone USING (n)) o
                JOIN (SELECT n, {key.new} AS k FROM {new.rows} SEMI JOIN come USING (n)) w USING (k)
            """)
            if KEY_NAME.fullmatch(key.name) or first_row(db, "SELECT count(*) FROM pairs")[0]:
                return key.name
    if by_place or old.count == new.count:
        db.execute("INSERT INTO pairs SELECT n, n FROM gone JOIN come USING (n)")
    return None


def _is_unique(db: Database, table: Table, sql: str) -> bool:
    return bool(first_row(db, f"SELECT count(DISTINCT {sql}) = count(*) FROM {table.rows}")[0])


def _edited_columns(db: Database, old: Table, new: Table, shared: list[Shared]) -> set[str]:
    """Sums of hashes, salted with the pair, need no join of whole rows."""
    sums: tuple[dict[int, int], dict[int, int]] = {}, {}
    for side, table, position in ((0, old, "old_n"), (1, new, "new_n")):
        paired = f"(SELECT * REPLACE (old_n AS n) FROM {table.rows} JOIN pairs ON n = {position})"
        for cells in stacked(paired, enumerate(column[1 + side] for column in shared)):
            query = f"SELECT i, sum(hash(n, v)) FROM {cells} GROUP BY i"
            sums[side].update(db.execute(query).fetchall())
    return {column.name for i, column in enumerate(shared) if sums[0][i] != sums[1][i]}


def _status(
    before: ColumnSummary | None, after: ColumnSummary | None, edited: bool, same_rows: bool
) -> Literal["added", "removed", "retyped", "modified", "unchanged"]:
    if not before or not after:
        return "added" if after else "removed"
    if before["type"] != after["type"]:
        return "retyped"
    return "modified" if edited or (before != after and not same_rows) else "unchanged"


def _fetch(db: Database, table: Table, fields: list[str], positions: list[int]) -> dict[int, Any]:
    if not positions:
        return {}
    wanted = ", ".join(map(str, positions))
    found = db.execute(f"SELECT n, {as_list(fields)} FROM {table.rows} WHERE n IN ({wanted})")
    return dict(found.fetchall())


def _sample(
    db: Database, old: Table, new: Table, names: list[str], shared: list[Shared]
) -> list[RowDiff]:
    places = db.execute(f"""
        (SELECT old_n, new_n FROM pairs ORDER BY new_n LIMIT {SAMPLE}) UNION ALL
        (SELECT n, NULL FROM gone ANTI JOIN pairs ON n = old_n ORDER BY n LIMIT {SAMPLE}) UNION ALL
        (SELECT NULL, n FROM come ANTI JOIN pairs ON n = new_n ORDER BY n LIMIT {SAMPLE})
    """).fetchall()
    sides = []
    for index, table in enumerate((old, new)):
        texts = {column.name: column.text for column in table.columns}
        fields = [texts.get(name, "NULL") for name in names] + [c[1 + index] for c in shared]
        sides.append(_fetch(db, table, fields, [p[index] for p in places if p[index] is not None]))
    rows, width, number = [], len(names), {name: i for i, name in enumerate(names)}
    for old_n, new_n in places:
        before, after = sides[0].get(old_n), sides[1].get(new_n)
        compared = (
            zip(shared, before[width:], after[width:], strict=True) if before and after else ()
        )
        rows.append(
            RowDiff(
                status="modified" if before and after else "added" if after else "removed",
                before=before and list(map(_brief, before[:width])),
                after=after and list(map(_brief, after[:width])),
                changed=[number[column.name] for column, a, b in compared if a != b],
            )
        )
    return rows
