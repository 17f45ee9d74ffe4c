"""One function for each declared operation. Importing this package registers them all."""

from jupyter_orca.engine.handlers import agents, races, system, worktrees

__all__ = ["agents", "races", "system", "worktrees"]
