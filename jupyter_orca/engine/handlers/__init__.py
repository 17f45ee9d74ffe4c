"""One function for each declared operation. Importing this package registers them all."""

from jupyter_orca.engine.handlers import (
    agents,
    checkpoints,
    diffs,
    kernels,
    merges,
    races,
    repos,
    system,
    trash,
    worktrees,
)

__all__ = [
    "agents",
    "checkpoints",
    "diffs",
    "kernels",
    "merges",
    "races",
    "repos",
    "system",
    "trash",
    "worktrees",
]
