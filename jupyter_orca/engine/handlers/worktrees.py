"""Creating and describing worktrees."""

from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import worktrees as ops
from jupyter_orca.api.results.worktrees import Worktree
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.tickets import from_pasted_link
from jupyter_orca.engine.repeats import once
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import LISTED
from jupyter_orca.worktrees.names import checked_name
from jupyter_orca.worktrees.views import worktree_view

COMMENT_LIMIT = 2000


@handler
def create(engine: Engine, call: Call, op: ops.CreateWorktree) -> Worktree:
    made: Worktree | None = None

    def make() -> WorktreeRecord:
        nonlocal made
        if not (made := from_pasted_link(engine, call, op)):
            parent = engine.worktrees.find(call, op.parent, op.repo) if op.parent else None
            made = worktree_view(*engine.creator.create(call, op, parent))
        return engine.store.worktrees[made["id"]]

    def is_here(record: WorktreeRecord) -> bool:
        repo = engine.worktrees.repository(call, op.repo)
        return record.state in ("creating", "ready") and record.repo == str(repo.path)

    record = once(call, op.key, engine.store.worktrees, is_here, make)
    return made or worktree_view(record)


@handler
def wait(engine: Engine, call: Call, op: ops.WaitForWorktree) -> Worktree:
    record = engine.worktrees.find(call, op.worktree, op.repo, *LISTED)

    def settled() -> bool:
        now = engine.store.worktrees[record.id]
        return now.state != "creating" and now.provisions.setup != "running"

    deadline = call.deadline(op.timeout)
    call.wait(engine.store.wait_for, settled, deadline, f"{record.name} isn't ready yet.")
    return worktree_view(engine.store.worktrees[record.id])


@handler
def cancel(engine: Engine, call: Call, op: ops.CancelWorktree) -> Worktree:
    record = engine.worktrees.find(call, op.worktree, op.repo, *LISTED)
    engine.creator.cancel(record)
    view = worktree_view(record)
    view["state"], view["detail"] = "removed", "Cancelled."
    return view


@handler
def retry(engine: Engine, call: Call, op: ops.RetryWorktree) -> Worktree:
    record = engine.worktrees.find(call, op.worktree, op.repo, *LISTED)
    engine.creator.retry(call, record)
    return worktree_view(engine.store.worktrees[record.id])


@handler
def set_worktree(engine: Engine, call: Call, op: ops.SetWorktree) -> Worktree:
    record = engine.worktrees.find(call, op.worktree, op.repo, *LISTED)
    parent = engine.worktrees.find(call, op.parent, record.repo, *LISTED) if op.parent else None
    changes: dict[str, Any] = {} if op.pinned is None else {"pinned": op.pinned}
    if op.comment is not None:
        if len(op.comment) > COMMENT_LIMIT:
            raise OrcaError("too_large", f"A comment is at most {COMMENT_LIMIT} characters.")
        changes["comment"] = op.comment
    with engine.store.transaction():
        if op.name is not None and (name := checked_name(op.name, "A worktree")) != record.name:
            if engine.worktrees.free_name(record.repo, name) != name:
                raise OrcaError("invalid_argument", f"Another worktree is named {name!r}.")
            changes["name"] = name
        if op.parent is not None:
            _require_no_loop(engine, record, parent)
            changes["parent"] = parent and parent.id
        return worktree_view(engine.store.worktrees.update(record.id, **changes))


def _require_no_loop(engine: Engine, record: WorktreeRecord, parent: WorktreeRecord | None) -> None:
    while parent:
        if parent.id == record.id or parent.repo != record.repo:
            raise OrcaError(
                "invalid_argument",
                f"{record.name} can't be listed under itself, its children or another repository.",
            )
        parent = engine.store.worktrees.get(parent.parent or "")
