"""Ordinary work on many worktrees and agents, through kills, a full disk and dropped sockets.

Exits with 1 if anything is lost, if memory or descriptors rise, or if a process is left over.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

# The disk and the processes are ours alone, and end with us. The shell adopts the orphans.
UNSHARE = ["unshare", "--map-root-user", "--mount-proc", "--pid", "--fork", "--kill-child"]
FIRST_PROCESS = ["sh", "-c", '"$@"; exit $?', "sh"]


def summary(trial):
    ledger = trial.ledger
    print("\n| Operation | Done | Errors in faults | Median | Longest |\n|---|---|---|---|---|")
    for name, seconds in sorted(ledger.seconds.items()):
        errors = sum(count for (failed, _), count in ledger.errors.items() if failed == name)
        times = f"{statistics.median(seconds):.2f} s | {max(seconds):.1f} s"
        print(f"| {name} | {len(seconds)} | {errors} | {times} |")
    print("\n| Gauge | Before the calm | After it |\n|---|---|---|")
    for key, before in trial.before.items():
        print(f"| {', '.join(key)} | {before} | {trial.after[key]} |")
    print(f"\nagents at work: {statistics.mean(trial.working):.0f}, at most {max(trial.working)}")
    for name, count in sorted(ledger.counts.items()):
        print(f"{name}: {count}")
    print(f"problems: {len(ledger.problems)}", *ledger.problems, sep="\n")


def main():
    parser = argparse.ArgumentParser("python -m tests.load", description=__doc__)
    parser.add_argument("--worktrees", type=int, default=400)
    parser.add_argument("--agents", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=1200)
    parser.add_argument("--folder", type=Path, help="a new folder, in which the logs are kept")
    parser.add_argument("--forked", action="store_true", help="start servers as the tests do")
    parser.add_argument(
        "--only",
        choices=["kill_engine", "stop_server", "kill_host", "fill_disk"],
        help="repeat just this fault",
    )
    options = parser.parse_args()
    if os.getppid() != 1 or os.getpid() > 2:
        command = [sys.executable, "-m", "tests.load", *sys.argv[1:]]
        os.execvp("unshare", [*UNSHARE, *FIRST_PROCESS, *command])

    from tests.load.ledger import Ledger
    from tests.load.stage import Stage
    from tests.load.trial import Trial
    from tests.support import forks

    folder = (options.folder or Path(tempfile.mkdtemp(prefix="orca-load-"))).resolve()
    folder.mkdir(exist_ok=True)
    ledger = Ledger(Stage(folder))
    ledger.say(f"the logs are in {folder}")
    trial = Trial(ledger, options.worktrees, options.agents, options.seconds, options.only)
    try:
        with ExitStack() as stack:
            if options.forked:
                forks.install(stack.enter_context(forks.serving(os.environ["PATH"])), setattr)
            trial.run()
        trial.inspect_remains()
    finally:
        for log in trial.logs():
            shutil.copy(log, folder)
    summary(trial)
    sys.exit(1 if ledger.problems else 0)


if __name__ == "__main__":
    main()
