"""Run parts of the sweep, or all of it on larger inputs."""

import argparse
import os
import sys
from contextlib import redirect_stdout

from benchmarks.__main__ import table
from benchmarks.sweep import PARTS, measure
from benchmarks.sweep.outside import is_isolated

ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "--pid",
    "--fork",
    "--mount-proc",
    "--kill-child",
]
FIRST_PROCESS = ["sh", "-c", 'PATH=/usr/sbin:/sbin:$PATH ip link set lo up && "$@"; exit $?', "sh"]

parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
parser.add_argument("--scale", type=int, default=1, help="10 gives 90,000 files, and so on")
parser.add_argument("--ssh", action="store_true", help="time hosts too, in a network of its own")
arguments = parser.parse_args()
if arguments.ssh and not is_isolated():
    os.execvp("unshare", [*ISOLATED, *FIRST_PROCESS, *sys.orig_argv])
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part {unknown.pop()!r}; there are: {', '.join(PARTS)}")
with redirect_stdout(sys.stderr):  # the Python API prints progress
    rows = measure(arguments.parts or PARTS, arguments.scale)
print(table(rows))
