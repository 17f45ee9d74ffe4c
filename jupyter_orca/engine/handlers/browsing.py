"""A worktree's ports and browser."""

from pathlib import Path

from jupyter_orca.api.operations import browsing as ops
from jupyter_orca.api.results.browsing import ListeningPort
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.listeners import listening_ports


@handler
def list_ports(engine: Engine, call: Call, op: ops.ListPorts) -> list[ListeningPort]:
    record = engine.worktrees.find(call, op.worktree or ".", op.repo)
    return listening_ports(record.id, Path(record.path))
