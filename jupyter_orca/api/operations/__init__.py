"""The operations table. A name is `group.verb`, or a single word for a top-level command."""

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations import (
    agents,
    checkpoints,
    diffs,
    kernels,
    merges,
    races,
    repos,
    system,
    terminals,
    trash,
    worktrees,
)

OPERATIONS = Operation.registry

__all__ = [
    "OPERATIONS",
    "agents",
    "checkpoints",
    "diffs",
    "kernels",
    "merges",
    "races",
    "repos",
    "system",
    "terminals",
    "trash",
    "worktrees",
]
