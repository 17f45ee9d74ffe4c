"""Run benchmarks and print a table of their results."""

import argparse
import importlib
import os
import platform
import sys
from contextlib import redirect_stdout
from pathlib import Path

from benchmarks.harness import Row

NAMES = [
    "worktrees",
    "races",
    "status",
    "notebooks",
    "review",
    "terminals",
    "dashboard",
    "long_panel",
    "fleet",
    "cluster",
    "scale",
    "startup",
    "sweep",
    "lab_start",
]
HEADINGS = ["Work", "Baseline", "Ours", "Ratio", "Target", "Met"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    parser.add_argument(
        "--notebook-pairs",
        type=Path,
        metavar="FOLDER",
        help="diff its X.before.ipynb and X.after.ipynb files in place of generated notebooks",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in NAMES]:
        parser.error(f"there is no benchmark {unknown[0]!r}; there are: {', '.join(NAMES)}")

    rows: list[Row] = []
    for name in arguments.names or NAMES:
        print(f"Measuring {name}…", file=sys.stderr)
        options = [arguments.notebook_pairs] if name == "notebooks" else []
        with redirect_stdout(sys.stderr):  # the Python API prints progress
            rows += importlib.import_module(f"benchmarks.{name}").measure(*options)
    print(f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(table(rows))


def table(rows: list[Row]) -> str:
    """Markdown that also reads well in a terminal."""
    lines = [HEADINGS, *map(_cells, rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _cells(row: Row) -> list[str]:
    return [
        row.work,
        "" if row.baseline is None else f"{row.baseline_name}: {_amount(row.baseline, row.unit)}",
        _amount(row.ours, row.unit),
        _ratio(row),
        _target(row),
        {True: "yes", False: "NO", None: ""}[row.met],
    ]


def _ratio(row: Row) -> str:
    if row.ratio is None:
        return ""
    if row.goal == "within":
        return f"{row.ratio:.2f}x as much"
    return f"{row.ratio:.2f}x better" if row.ratio >= 1 else f"{1 / row.ratio:.2f}x worse"


def _target(row: Row) -> str:
    if row.target is None:
        return ""
    if row.goal == "under":
        return f"under {row.target:g} {row.unit}"
    if row.goal == "within":
        return f"at most {row.target:g}x"
    return "no worse" if row.target == 1 else f"{row.target:g}x better"


def _amount(value: float, unit: str) -> str:
    return f"{value:,.{0 if value >= 100 else 1}f} {unit}"


if __name__ == "__main__":
    main()
