"""Worktrees, diffs and the trash."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from jupyter_orca.agents.status import agent_view
from jupyter_orca.api import results
from jupyter_orca.api.operations import worktrees as ops
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import is_intact, worktree_view


@handler
def create(engine: Engine, call: Call, op: ops.CreateWorktree) -> results.Worktree:
    repo = engine.worktrees.repository(call, op.repo)
    parent = engine.worktrees.find(call, op.parent, op.repo) if op.parent else None
    return engine.worktrees.create(call, repo, op.name, op.base, parent)


@handler
def list_worktrees(engine: Engine, call: Call, op: ops.ListWorktrees) -> list[results.Worktree]:
    return list(map(worktree_view, engine.worktrees.select(engine.worktrees.scope(call, op.repo))))


@handler
def ps(engine: Engine, call: Call, op: ops.WorktreeProcesses) -> list[results.WorktreeActivity]:
    agents = engine.store.agents.all()

    def activity(record: WorktreeRecord) -> results.WorktreeActivity:
        counts = Counter(engine.worktrees.changes(record)[1].values() if is_intact(record) else ())
        return results.WorktreeActivity(
            **worktree_view(record),
            agents=[agent_view(agent) for agent in agents if agent.worktree == record.id],
            added=counts["added"],
            modified=counts["modified"],
            deleted=counts["deleted"],
        )

    with ThreadPoolExecutor() as pool:
        return list(
            pool.map(activity, engine.worktrees.select(engine.worktrees.scope(call, op.repo)))
        )


@handler
def merge(engine: Engine, call: Call, op: ops.MergeWorktree) -> results.Landing:
    record = engine.worktrees.find(call, op.worktree, op.repo)
    return engine.merges.merge(call, record, op.into, op.commit)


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
        *(worktree.merged.files for worktree in store.worktrees.all() if worktree.merged),
        *(lane.score.files for race in store.races.all() for lane in race.lanes if lane.score),
    ]
    needed = {version.digest for files in snapshots if files for version in files.raw.values()}
    engine.worktrees.snapshots.raw.sweep(needed)
    return results.TrashEmptied(names=names)


@handler
def diff(engine: Engine, call: Call, op: ops.DiffWorktree) -> results.Diff:
    record = engine.worktrees.find(call, op.worktree, op.repo)
    return engine.diffs.page(record, op.offset, op.limit, op.summary)


@handler
def diff_file(engine: Engine, call: Call, op: ops.DiffFile) -> results.FileDiff:
    return engine.diffs.file(engine.worktrees.find(call, op.worktree, None), op.path)
