"""What the tests of runs share: the command line, and a worker that does as its spec says."""

import json
import subprocess
import sys

import jupyter_orca as orca
from tests.support import shell_agents, wait_for

# The first line of a spec is a shell command. `$PROMPT` is all that the worker was told.
WORKER = """
PROMPT=$1
o() { orca orchestration "$@" --json; }
report() { o send --type worker_done --outcome "${2:-succeeded}" --subject "${1:-Done}"; }
eval "$(printf '%s' "$1" | head -n 1)"
"""


def install_worker(home):
    shell_agents(home, worker=WORKER)


def cli(*words, ok=True):
    """The result of `orchestration WORDS`, or with `ok=False` the error."""
    command = [sys.executable, "-m", "jupyter_orca", "orchestration", *words, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == (not ok), done.stdout + done.stderr
    return json.loads(done.stdout)["result" if ok else "error"]


def reaches(task, status):
    def shown():
        now = orca.orchestration.task_show(task)
        return now if now["status"] == status else None

    return wait_for(shown)


def do(spec, **named):
    """Create a task, and wait until a worker has completed it."""
    task = orca.orchestration.task_create(spec, **named)
    orca.orchestration.worker_start(task, "worker")
    return reaches(task, "completed")
