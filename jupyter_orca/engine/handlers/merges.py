"""Merging worktrees, and acting on several in turn."""

import os
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import merges as ops
from jupyter_orca.api.operations.trash import ArchiveWorktree, RemoveWorktree, RestoreWorktree
from jupyter_orca.api.results.common import Nothing, Outcome
from jupyter_orca.api.results.landings import Landing, Part
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers import trash
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.bases import base_of
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.landing.handover import instructions
from jupyter_orca.worktrees.manager import LISTED
from jupyter_orca.worktrees.ownership import refuse_other_agents

STATES = {
    "merge": ("ready",),
    "remove": trash.REMOVABLE,
    "archive": trash.REMOVABLE,
    "restore": trash.RESTORABLE,
    "pin": LISTED,
    "unpin": LISTED,
}


@handler
def merge(engine: Engine, call: Call, op: ops.MergeWorktree) -> Landing:
    record = engine.worktrees.find(call, op.worktree, op.repo)
    refuse_other_agents(engine.store, call, record, "merge")
    unsaved = engine.events.save(Path(record.path))
    landing = engine.merges.merge(call, record, op)
    landing["message"] = " ".join([landing["message"], *unsaved])
    if landing["conflicts"] and op.on_conflict == "agent":
        landing["message"] += f" {_ask_agent(engine, call, record, landing['conflicts'])}"
    return landing


@handler
def parts(engine: Engine, call: Call, op: ops.ListParts) -> list[Part]:
    record = engine.worktrees.find(call, op.worktree, op.repo)
    source = engine.worktrees.checkout(record)
    base = base_of(record, source)
    change = base, engine.worktrees.files(record, base, keep=True)
    return engine.landings.parts(source, change, record.provisions.left_out, op.paths)


@handler
def locate(engine: Engine, call: Call, op: ops.LocateDocuments) -> list[str]:
    return [path if "\0" in path else os.path.realpath(path) for path in op.paths]


@handler
def touch(engine: Engine, call: Call, op: ops.TouchLink) -> Nothing:
    if os.path.islink(op.path):
        os.utime(op.path, follow_symlinks=False)
    return Nothing()


def _ask_agent(engine: Engine, call: Call, record: WorktreeRecord, conflicts: list[str]) -> str:
    if not (agents := engine.store.agents_in(record.id)):
        return "It has no agent to ask: resolve them yourself, or run one there."
    agent = agents[-1]
    try:
        engine.agents.send(call, agent.id, instructions(conflicts))
    except OrcaError as error:
        return f"{agent.launch.name} could not be asked: {error.message}"
    return f"{agent.launch.name} ({agent.id}) is resolving them."


@handler
def undo(engine: Engine, call: Call, op: ops.UndoMerge) -> Landing:
    try:
        record = engine.worktrees.find(call, op.worktree, op.repo, "ready", "archived")
    except OrcaError as error:
        if error.code != "not_found":
            raise
        record = engine.worktrees.find(call, op.worktree, op.repo, "ready", "removed")
    refuse_other_agents(engine.store, call, record, "undo the merge of")
    return engine.merges.undo(call, record)


def _perform(engine: Engine, call: Call, op: ops.BatchWorktrees, id: str) -> tuple[bool, str]:
    match op.action:
        case "merge":
            request = ops.MergeWorktree(
                worktree=id, into=op.into, squash=op.squash, on_conflict=op.on_conflict
            )
            landing = merge(engine, call, request)
            return not landing["conflicts"], landing["message"]
        case "remove":
            notes = trash.remove(engine, call, RemoveWorktree(worktree=id))["notes"]
            return True, " ".join(["Moved to the trash.", *notes])
        case "archive":
            notes = trash.archive(engine, call, ArchiveWorktree(worktree=id))["notes"]
            return True, " ".join(["Archived.", *notes])
        case "restore":
            restored = trash.restore(engine, call, RestoreWorktree(worktree=id))
            return True, " ".join([f"Restored to {restored['path']}.", *restored["notes"]])
        case "pin" | "unpin":
            engine.store.worktrees.update(id, pinned=op.action == "pin")
            return True, "Pinned." if op.action == "pin" else "Unpinned."


@handler
def batch(engine: Engine, call: Call, op: ops.BatchWorktrees) -> list[Outcome]:
    outcomes = []
    for given in op.worktrees:
        id, name = "", given
        try:
            record = engine.worktrees.find(call, given, op.repo, *STATES[op.action])
            id, name = record.id, record.name
            call.progress(f"{name}: {op.action}")
            ok, message = _perform(engine, call, op, id)
        except (OrcaError, OSError) as error:
            ok, message = False, str(error)
        outcomes.append(Outcome(id=id, name=name, ok=ok, message=message))
    return outcomes
