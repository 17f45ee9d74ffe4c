"""Know a landing's `git commit` after a crash: its process, and where it moved the branch."""

import time
from contextlib import suppress

from jupyter_orca.git.checkout import Checkout

KEEP_REFLOG = ("-c", "core.logAllRefUpdates=true")
VARIABLE = "GIT_REFLOG_ACTION"
PATIENCE = 3


def mark_of(landing: str) -> str:
    return f"jupyter-orca {landing}"


def marked(landing: str) -> dict[str, str]:
    return {VARIABLE: mark_of(landing)}


def moved_to(checkout: Checkout, landing: str) -> str | None:
    """The commit at which the landing left HEAD, if it moved it."""
    search = f"--grep-reflog={mark_of(landing)}"
    return checkout.line("rev-list", "--walk-reflogs", "-1", search, "HEAD", "--") or None


def end_commit(landing: str) -> None:
    """Make sure that a git which outlived its engine commits nothing from now on."""
    import psutil  # slow, and a cluster's workers load this package for each job

    mark, deadline = mark_of(landing), time.monotonic() + PATIENCE
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if "commit" in process.cmdline() and process.environ().get(VARIABLE) == mark:
                while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    if time.monotonic() > deadline:
                        # Git would pass a gentler signal on to its hook, which may have put the
                        # user's edits aside and must live to bring them back.
                        process.kill()
                    time.sleep(0.02)
