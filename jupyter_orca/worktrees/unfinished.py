"""Keep files from landing while git is in the middle of a merge, a rebase or the like.

Git here doesn't know of one on a host, and would take its conflict markers for edits. So the
worktree's mirror gets a flag, which stays if the host's copy is given up or lost.
"""

import secrets
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.store.records import WorktreeRecord

# In a worktree that has been on a host. It is ignored, and never exchanged.
ASIDE = ".orca-host"
FLAG = "unfinished-"


def flag_name(operation: str, own: str | None) -> str:
    """Each copy on a host has its own, so that it takes down no flag of an earlier copy."""
    stem = f"{FLAG}{operation}."
    return own if own and own.startswith(stem) else stem + secrets.token_hex(3)


def require_finished_on_host(record: WorktreeRecord) -> None:
    for flag in Path(record.path, ASIDE).glob(f"{FLAG}*"):
        raise OrcaError(
            "refused",
            f"{record.name} is in the middle of a {flag.stem.removeprefix(FLAG)} on "
            f"{record.host or 'a host'}. Finish that first. If git there no longer knows of it, "
            "the files may have conflict markers, or lack the branch's later commits and what "
            f"was stashed. Put them right, and delete {flag}.",
        )


def require_finished(record: WorktreeRecord, checkout: Checkout) -> None:
    if unfinished := checkout.unfinished_operation():
        raise OrcaError(
            "refused", f"{record.name} is in the middle of a {unfinished}. Finish that first."
        )
    require_finished_on_host(record)
