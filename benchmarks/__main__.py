"""Run benchmarks and print a table of their results."""

import argparse
import importlib
import os
import platform
import sys
from pathlib import Path

from benchmarks.harness import Row

NAMES = ["worktrees", "races", "status", "notebooks", "terminals", "startup"]
HEADINGS = ["Work", "Baseline", "Ours", "Ratio", "Target", "Met"]
RATIO_WORDS = {
    "lower": "x better",
    "higher": "x better",
    "within": "x as much",
    "under": "x better",
}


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
    words = RATIO_WORDS[row.goal]
    if row.target is None:
        target = ""
    elif row.goal == "under":
        target = f"under {row.target:g} {row.unit}"
    else:
        target = f"{'at most ' * (row.goal == 'within')}{row.target:g}{words}"
    return [
        row.work,
        "" if row.baseline is None else f"{row.baseline_name}: {_amount(row.baseline, row.unit)}",
        _amount(row.ours, row.unit),
        "" if row.ratio is None else f"{row.ratio:.2f}{words}",
        target,
        {True: "yes", False: "NO", None: ""}[row.met],
    ]


def _amount(value: float, unit: str) -> str:
    return f"{value:,.{0 if value >= 100 else 1}f} {unit}"


if __name__ == "__main__":
    main()
