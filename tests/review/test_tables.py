import datetime
import random
from collections import Counter
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from jupyter_orca.review.tables.__main__ import answer

CLEAN = 'id,name,zip,price\n1,Zoë,01234,1.5\n2,"b; c, d",99999,20.25\n3,Åke,00001,\n'
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "byte-order mark": f"\ufeff{CLEAN}",
    "semicolons and decimal commas": (
        'id;name;zip;price\n1;Zoë;01234;1,5\n2;"b; c, d";99999;20,25\n3;Åke;00001;\n'
    ),
    "tabs": "id\tname\tzip\tprice\n1\tZoë\t01234\t1.5\n2\tb; c, d\t99999\t20.25\n3\tÅke\t00001\t",
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title rows": f"Prices, 2024\n\n{CLEAN}",
    "a spreadsheet's title": f"Prices,,,\nExported:,today,,\n,,,\n{CLEAN}",
    "merged cells as a title": f"Customer,,Order,\n{CLEAN}",
    "comments as a title": f"# by, me, on, Monday\n# in EUR\n{CLEAN}",
    "a row of no-break spaces": f"{CLEAN}\xa0,,,\n",
    "separators at the ends": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "padded numbers": CLEAN.replace("1.5", "1.50"),
}


@pytest.fixture
def diff(tmp_path_factory):
    def compare(before, after):
        folder = tmp_path_factory.mktemp("table")
        job = {"folder": str(folder), "before": None, "after": None}
        for side, content in (("before", before), ("after", after)):
            path = folder / side
            if isinstance(content, pa.Table):
                pq.write_table(content, path)
                job[side] = {"path": str(path), "format": "parquet"}
            elif content is not None:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
                job[side] = {"path": str(path), "format": "csv"}
        return answer(job)

    return compare


def counts(table):
    return table["rows_added"], table["rows_removed"], table["rows_modified"]


def statuses(table):
    return {column["name"]: column["status"] for column in table["columns"]}


def test_schema_summaries_and_rows(diff):
    after = "id,zip,price,paid\n4,00002,3,true\n2,99999,7.5,false\n1,01234,1.5,true\n"
    table = diff(CLEAN, after)
    assert (table["key"], counts(table)) == ("id", (1, 1, 1))
    assert list(statuses(table).values()) == ["modified"] * 3 + ["added", "removed"]
    assert table["columns"][2]["before"] == {
        "type": "number",
        "missing": 1,
        "distinct": 2,
        "min": "1.5",
        "max": "20.25",
        "mean": "10.875",
    }
    assert table["rows"][0] == {
        "status": "modified",
        "before": ["2", "99999", "20.25", None, "b; c, d"],
        "after": ["2", "99999", "7.5", "false", None],
        "changed": [2],
    }


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(diff, form):
    table = diff(CLEAN, SAVED[form])
    assert (table["error"], table["rows_after"], counts(table)) == (None, 3, (0, 0, 0))
    assert all(column["before"] == column["after"] for column in table["columns"])
    assert bool(table["notes"]) == ("title" in form)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("latin-1"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN + '4,"open,1,1\n5,e,1,1\n', "quote is not closed"),
        (CLEAN + "4,d,e,1,1\n", "row 4 has more than the 4 fields"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(diff, content, cause):
    error = diff(CLEAN, content)["error"]
    assert "new version" in error
    assert cause in error


def test_what_is_ambiguous_stays_text_and_says_so(diff):
    table = diff(None, 'a,a,size,day\n1,2,"1,234",01/02/2024\n3,4,"5,678",02/03/2024\n')
    assert list(statuses(table)) == ["a", "a (column 2)", "size", "day"]
    assert [column["after"]["type"] for column in table["columns"][2:]] == ["text", "text"]
    assert [note.split("'")[1] for note in table["notes"]] == ["a", "size", "day"]


def test_dates_with_the_month_s_name_stay_text_and_say_so(diff):
    notes = diff(None, 'a,b\n15 Jan 2024,"March 5, 2024"\n')["notes"]
    assert [note.split("'")[3] for note in notes] == ["15 Jan 2024", "March 5, 2024"]


def test_a_late_value_decides_the_type(diff):
    rows = "".join(f"{n},{n},{n}\n" for n in range(600))
    table = diff(f"a,b,c\n{rows}", f"a,b,c\n{rows}600,0.5,none of these\n")
    assert [column["after"]["type"] for column in table["columns"]] == ["integer", "number", "text"]


def test_parquet_values_and_names_stay_as_they_are(diff):
    name = 'x"); DROP TABLE new_side.rows; --'
    columns = {
        name: pa.array([2**63 - 1, 2**63 - 2]),
        "f": [float("nan"), float("inf")],
        "d": [Decimal("0.10000000000000000001"), None],
        "t": [datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC), None],
        "nested": [{"a": [1, 2]}, None],
        "bytes": [b"\xff", b""],
    }
    table = diff(pa.table(columns), pa.table(columns | {"nested": [{"a": [1, 3]}, None]}))
    assert (table["key"], counts(table)) == (name, (0, 0, 1))
    assert [name for name, status in statuses(table).items() if status != "unchanged"] == ["nested"]
    assert table["rows"][0]["after"] == [
        "9223372036854775807",
        "nan",
        "0.10000000000000000001",
        "2024-01-02 00:00:00+00",
        "{'a': [1, 3]}",
        "\\xFF",
    ]
    assert table["columns"][1]["after"]["missing"] == 1


def test_rows_are_counted_as_a_multiset(diff):
    chance = random.Random(4)
    for _ in range(12):
        sides = [
            [f"{chance.choice('ab')},{chance.randrange(3)}\n" for _ in range(chance.randrange(7))]
            for _ in range(2)
        ]
        added, removed, modified = counts(diff(*("x,y\n" + "".join(rows) for rows in sides)))
        before, after = map(Counter, sides)
        assert added + modified == (after - before).total()
        assert removed + modified == (before - after).total()


def test_another_order_is_said_and_is_no_changed_row(diff):
    table = diff("a,b\n1,x\n2,y\n", "b,a\ny,2\nx,1\n")
    assert counts(table) == (0, 0, 0)
    assert table["notes"] == ["The columns are in another order.", "The rows are in another order."]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("id;p\n1;1,5\n2;2,5\n", "id;p\n1;1,5\n2;2,5\n3;unknown\n", (1, 0, 0)),
        ("id;p\n1;1,234\n", "id;p\n1;1,234\n2;2,5\n", (1, 0, 0)),
        ('a,b\n1,"x\ny"\n', 'a,b\r\n1,"x\r\ny"\r\n', (0, 0, 0)),
        (",v,w\n0,a,1\n1,a,2\n2,b,2\n", ",v,w\n0,a,2\n1,b,2\n", (0, 1, 0)),
        (",v,w\n0,a,1\n1,a,1\n", ",v,w\n0,a,1\n1,b,1\n2,b,1\n", (1, 0, 1)),
        ("y\n1\n2\n", ' \ny\n1\n\n""\n2\n', (1, 0, 0)),
    ],
    ids=["to text", "to numbers", "crlf in a value", "new index", "kept index", "missing value"],
)
def test_only_rows_that_changed_are_counted(diff, before, after, expected):
    assert counts(diff(before, after)) == expected


def test_a_header_may_hold_years_and_a_changed_title_is_said(diff):
    table = diff(*(f"Sales\nin {unit}\n,2019,2020\nOslo,1,2\n" for unit in ("EUR", "USD")))
    assert list(statuses(table)) == ["(column 1)", "2019", "2020"]
    assert "The lines above the table changed." in table["notes"]


PANDAS = "city,n,paid,rate,day\nOslo,100000,True,0.0001,2024-01-02\n,,False,,\nBern,3,True,2.5,\n"
R_ROWS = '"1","Oslo",1e+05,TRUE,1e-04,2024-01-02\n"2",NA,NA,FALSE,NA,NA\n"3","Bern",3,TRUE,2.5,NA\n'
R_NAMES = '"city","n","paid","rate","day"\n'


@pytest.mark.parametrize("corner", ['"",', ""], ids=["write.csv", "write.table"])
def test_a_file_from_r_equals_that_from_pandas(diff, corner):
    written = corner + R_NAMES + R_ROWS
    table = diff(PANDAS, written)
    assert (table["error"], table["notes"], counts(table)) == (None, [], (0, 0, 0))
    assert [column["after"]["missing"] for column in table["columns"]] == [0, 1, 1, 0, 1, 2]
    renumbered = f'{corner}{R_NAMES}"1",NA,NA,FALSE,NA,NA\n"2","Bern",3,TRUE,2.5,NA\n'
    assert counts(diff(written, renumbered)) == (0, 1, 0)


@pytest.mark.parametrize(
    ("first", "rest", "is_header"),
    [
        ("5.1,3.5,setosa", "4.9,3,setosa\n7,3.2,versicolor", False),
        ("2024-01-01,NA,Oslo", "2024-01-02,4,Bern", False),
        ("Ada,1815,London", "Alan,1912,London", False),
        ("ham,See you", "spam,Win now\nham,Thanks", False),
        ("city,2019,2020", "Oslo,1.5,2", True),
        ("city,2024-01-01", "Oslo,7", True),
        ("id,0,1,2", "a,5,6,7", True),
        (",city", "0,Oslo\n1,Bern", True),
        ("a,b", "x,y\na,b\nz,y", True),
    ],
)
def test_a_first_row_like_the_others_is_no_header(diff, first, rest, is_header):
    table = diff(None, f"{first}\n{rest}\n")
    assert table["rows_after"] == len(rest.splitlines()) + (not is_header)
    assert any("not taken as the header" in note for note in table["notes"]) != is_header


def test_each_column_of_a_wide_table_keeps_its_own_values(diff):
    rows = [[f"{'x' * (c % 2)}{r * c}" for c in range(450)] for r in range(1, 4)]
    before = "\n".join(map(",".join, [[f"v{c}" for c in range(450)], *rows]))
    table = diff(before, before.replace(",x1347", ",y"))
    assert [name for name, status in statuses(table).items() if status != "unchanged"] == ["v449"]
    assert table["rows"][0]["before"] == rows[2]
    assert [c["before"]["max"] for c in table["columns"][::2]] == rows[2][::2]
