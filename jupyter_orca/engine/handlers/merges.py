"""Merging worktrees."""

from jupyter_orca.api import results
from jupyter_orca.api.operations import merges as ops
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.worktrees.calls import Call


@handler
def merge(engine: Engine, call: Call, op: ops.MergeWorktree) -> results.Landing:
    record = engine.worktrees.find(call, op.worktree, op.repo)
    return engine.merges.merge(call, record, op.into, op.commit)
