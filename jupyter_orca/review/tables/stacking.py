"""SQL for many columns at once.

DuckDB takes about a millisecond to plan the expressions of one column, however few rows there are.
So an expression is written once, and applied to a list of all the columns that share it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

FIELD = re.compile(r"\bc\d+\b(::VARCHAR)?")
# So many columns go into one query, which bounds its memory.
COLUMNS_AT_ONCE = 200


def _alike(expressions: Iterable[tuple[int, str]]) -> dict[str, dict[int, str]]:
    """For each expression in terms of `c`, the fields that it is applied to, by their places."""
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    for place, sql in expressions:
        field = FIELD.search(sql)
        groups[FIELD.sub("c", sql)][place] = field[0] if field else "NULL::VARCHAR"
    return groups


def as_list(texts: Sequence[str]) -> str:
    """One list with the values of these expressions, each of which makes a text of one field."""
    groups = _alike(enumerate(texts))
    lists = (f"[{sql} FOR c IN [{', '.join(fields.values())}]]" for sql, fields in groups.items())
    places = [place for fields in groups.values() for place in fields]
    order = sorted(range(1, len(places) + 1), key=lambda index: places[index - 1])
    return f"list_select({' || '.join(lists)}, {order})"


def stacked(rows: str, expressions: Iterable[tuple[int, str]]) -> Iterator[str]:
    """Relations that together have each expression's place `i` and value `v` for each row `n`.

    The fields must be of one type.
    """
    for sql, fields in _alike(expressions).items():
        places = list(fields)
        for start in range(0, len(places), COLUMNS_AT_ONCE):
            some = places[start : start + COLUMNS_AT_ONCE]
            cells = f"unnest({some}) AS i, unnest([{', '.join(map(fields.__getitem__, some))}])"
            yield f"(SELECT n, i, {sql} AS v FROM (SELECT n, {cells} AS c FROM {rows}))"
