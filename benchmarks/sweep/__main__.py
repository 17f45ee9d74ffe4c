"""Run parts of the sweep, or all of it on larger inputs."""

import argparse
import sys
from contextlib import redirect_stdout

from benchmarks.__main__ import table
from benchmarks.sweep import PARTS, measure

parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
parser.add_argument("--scale", type=int, default=1, help="10 gives 90,000 files, and so on")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part {unknown.pop()!r}; there are: {', '.join(PARTS)}")
with redirect_stdout(sys.stderr):  # the Python API prints progress
    rows = measure(arguments.parts or PARTS, arguments.scale)
print(table(rows))
