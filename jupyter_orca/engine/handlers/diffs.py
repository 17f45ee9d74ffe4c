"""Diffs."""

from jupyter_orca.api import results
from jupyter_orca.api.operations import diffs as ops
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.worktrees.calls import Call


@handler
def diff(engine: Engine, call: Call, op: ops.DiffWorktree) -> results.Diff:
    record = engine.worktrees.find(call, op.worktree, op.repo)
    return engine.diffs.page(record, op.offset, op.limit, op.summary)


@handler
def diff_file(engine: Engine, call: Call, op: ops.DiffFile) -> results.FileDiff:
    return engine.diffs.file(engine.worktrees.find(call, op.worktree, None), op.path)
