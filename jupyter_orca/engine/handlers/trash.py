"""Removing, archiving and restoring."""

from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import trash as ops
from jupyter_orca.api.results.worktrees import Removal, TrashEmptied, Worktree
from jupyter_orca.api.wording import listed
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.races.lookup import find_lane
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.lifecycle.trash import PUT_AWAY
from jupyter_orca.worktrees.ownership import refuse_other_agents
from jupyter_orca.worktrees.views import worktree_view

# With the intents, so that what failed half way can be tried again.
REMOVABLE = ("ready", "archived", "removing")
RESTORABLE = (*PUT_AWAY, "restoring")


@handler
def remove(engine: Engine, call: Call, op: ops.RemoveWorktree) -> Removal:
    record = engine.worktrees.find(call, op.worktree, op.repo, *REMOVABLE)
    refuse_other_agents(engine.store, call, record, "remove")
    return _put_away(engine, call, record, script=op.script)


@handler
def archive(engine: Engine, call: Call, op: ops.ArchiveWorktree) -> Removal:
    record = engine.worktrees.find(call, op.worktree, op.repo, *REMOVABLE)
    refuse_other_agents(engine.store, call, record, "archive")
    return _put_away(engine, call, record, script=op.script, archive=True)


def _put_away(
    engine: Engine, call: Call, record: WorktreeRecord, *, script: bool, archive: bool = False
) -> Removal:
    unsaved = engine.events.save(Path(record.path)) if record.state == "ready" else []
    removal = engine.trash.remove(record, call, script=script, archive=archive)
    removal["notes"] += unsaved
    return removal


@handler
def restore(engine: Engine, call: Call, op: ops.RestoreWorktree) -> Worktree:
    record = engine.worktrees.find(call, op.worktree, op.repo, *RESTORABLE)
    restored, old, notes = engine.trash.restore(record), record.removal.branch, []
    if old and (new := engine.worktrees.checkout(restored).branch()) != old:
        notes.append(
            f"It is now on the branch {new}, as {old} has moved or is in use. "
            f"`git merge {old}` in it brings in what was committed there meanwhile."
        )
    return worktree_view(restored, notes)


@handler
def list_trash(engine: Engine, call: Call, op: ops.ListTrash) -> list[Worktree]:
    scope = engine.worktrees.scope(call, op.repo)
    return list(map(worktree_view, engine.worktrees.select(scope, "removed")))


def _require_collected(race: RaceRecord, lane: WorktreeRecord) -> None:
    """Deleting any lane ends the race's `collect`, which nobody expects of deleting a loser."""
    if race.final or not (race.picked and race.artefacts):
        return
    if find_lane(race, race.picked).worktree != lane.id:
        raise OrcaError(
            "refused",
            f"The winner of {race.name} has files that did not land: "
            f"{listed(sorted(race.artefacts))}. Deleting any lane ends the chance to collect them. "
            "Run `race collect` first, or delete the winner first.",
        )


@handler
def empty_trash(engine: Engine, call: Call, op: ops.EmptyTrash) -> TrashEmptied:
    call.refuse_agents("empty the trash")
    if op.worktree is None:
        repo = engine.worktrees.repository(call, op.repo)
        records = engine.worktrees.select(str(repo.path), "removed")
    else:
        records = [engine.worktrees.find(call, op.worktree, op.repo, "removed")]
    engine.conversations.follower.catch_up_all()
    names, failures = [], []
    for record in records:
        race = engine.store.races.get(record.race or "")
        if race and op.worktree:
            _require_collected(race, record)
        if race is None or race.final or engine.races.delete_if_removed(race):
            call.progress(f"Deleting {record.name}")
            try:
                engine.trash.delete(record)
                names.append(record.name)
            except OrcaError as error:
                failures.append((error.code, f"{record.name} stays in the trash. {error}"))
        elif op.worktree:
            lanes = engine.store.worktrees.select(lane.worktree for lane in race.lanes)
            others = listed(lane.name for lane in lanes if lane.state != "removed")
            raise OrcaError(
                "refused",
                f"The race {race.name} still has other lanes. Remove those first: {others}.",
            )
    engine.trash.sweep()
    if failures:
        deleted = [f"Deleted: {listed(names)}."] if names else []
        raise OrcaError(failures[0][0], " ".join([*(text for _, text in failures), *deleted]))
    return TrashEmptied(names=names)
