import pytest

from benchmarks.__main__ import table
from benchmarks.harness import Row


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (Row("w", 10, "ms", 100, "git", 10), ["10.00x better", "10x better", "yes"]),
        (Row("w", 200, "ms", 100, "git", 1), ["2.00x worse", "no worse", "NO"]),
        (Row("w", 12, "MB/s", 10, "pty", 1.5, "higher"), ["1.20x better", "1.5x better", "NO"]),
        (Row("w", 50, "ms", 10, "python", 4, "within"), ["5.00x as much", "at most 4x", "NO"]),
        (Row("w", 90, "MB", target=150, goal="under"), ["", "under 150 MB", "yes"]),
        (Row("w", 90, "MB"), ["", "", ""]),
    ],
)
def test_a_row_says_whether_its_target_is_met(row, expected):
    cells = table([row]).splitlines()[-1].split("|")[1:-1]
    assert [cell.strip() for cell in cells[3:]] == expected
