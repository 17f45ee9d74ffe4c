"""The operations table. A name is `group.verb`, or a single word for a top-level command."""

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations import agents, races, system, terminals, worktrees

OPERATIONS = Operation.registry

__all__ = ["OPERATIONS", "agents", "races", "system", "terminals", "worktrees"]
