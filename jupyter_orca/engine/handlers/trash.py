"""Removing, archiving and restoring."""

from jupyter_orca.api import results
from jupyter_orca.api.operations import trash as ops
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.views import worktree_view


@handler
def remove(engine: Engine, call: Call, op: ops.RemoveWorktree) -> results.Removal:
    return engine.trash.remove(engine.worktrees.find(call, op.worktree, op.repo))


@handler
def restore(engine: Engine, call: Call, op: ops.RestoreWorktree) -> results.Worktree:
    record = engine.worktrees.find(call, op.worktree, op.repo, "removed")
    return worktree_view(engine.trash.restore(record))


@handler
def list_trash(engine: Engine, call: Call, op: ops.ListTrash) -> list[results.Worktree]:
    scope = engine.worktrees.scope(call, op.repo)
    return list(map(worktree_view, engine.worktrees.select(scope, "removed")))


@handler
def empty_trash(engine: Engine, call: Call, op: ops.EmptyTrash) -> results.TrashEmptied:
    store, names = engine.store, []
    for record in engine.worktrees.select(
        str(engine.worktrees.repository(call, op.repo).path), "removed"
    ):
        race = store.races.get(record.race or "")
        if race is None or engine.races.delete_if_removed(race):
            call.progress(f"Deleting {record.name}")
            engine.trash.delete(record)
            names.append(record.name)
    snapshots: list[Snapshot | None] = [
        *(worktree.base_files for worktree in store.worktrees.all()),
        *(worktree.merges.last.files for worktree in store.worktrees.all() if worktree.merges.last),
        *(lane.score.files for race in store.races.all() for lane in race.lanes if lane.score),
    ]
    needed = {version.digest for files in snapshots if files for version in files.raw.values()}
    engine.worktrees.snapshots.raw.sweep(needed)
    return results.TrashEmptied(names=names)
