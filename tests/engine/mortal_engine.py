"""The real engine, which kills itself before a request's n-th step.

n is read from the file named on the command line. A step is a git command, a rename or deletion
of anything but a temporary file, or a commit to the store.
"""

import os
import signal
import sqlite3
import sys
import tempfile
import traceback
from pathlib import Path

from jupyter_orca.engine.__main__ import main

COUNTDOWN = Path(sys.argv[1])
TEMPORARY = Path(tempfile.gettempdir())
# Dying before one of these is the same as dying before the step after it.
QUERIES = {"rev-parse", "for-each-ref", "merge-base", "ls-files", "ls-tree", "diff-tree"}


def step(what):
    if not any("engine/handlers" in f.f_code.co_filename for f, _ in traceback.walk_stack(None)):
        return
    if left := COUNTDOWN.read_text():
        COUNTDOWN.write_text(str(int(left) - 1))
        if left == "1":
            print(what, flush=True)
            os.kill(os.getpid(), signal.SIGKILL)


def audit(event, arguments):
    if event == "subprocess.Popen" and QUERIES.isdisjoint(arguments[1]):
        step(arguments[1])
    elif event in ("os.rename", "os.remove", "shutil.rmtree"):
        path = Path(os.fsdecode(arguments[0]))
        if path.is_absolute() and os.path.lexists(path) and path.parent != TEMPORARY:
            step((event, path))


def connect(*arguments, real=sqlite3.connect, **options):
    database = real(*arguments, **options)
    database.set_trace_callback(lambda statement: statement == "COMMIT" and step(statement))
    return database


sqlite3.connect = connect
sys.addaudithook(audit)
main(foreground=True)
