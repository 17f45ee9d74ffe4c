"""A worktree as users see it."""

from jupyter_orca.api.results.worktrees import Worktree
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.manager import is_intact


def worktree_view(record: WorktreeRecord, notes: list[str] | None = None) -> Worktree:
    state, absence = record.state, record.absence
    return Worktree(
        id=record.id,
        name=record.name,
        path=record.path,
        branch=record.branch if record.checked_out is None else record.checked_out or None,
        target=record.target,
        repo=record.repo,
        parent=record.parent,
        race=record.race,
        host=record.host,
        unreachable=absence.detail if absence and absence.status == "unreachable" else None,
        state="removed"
        if state == "removing" or state == "restoring"
        else "broken"
        if state == "ready" and not is_intact(record)
        else state,
        detail=record.detail,
        external=record.external,
        pinned=record.pinned,
        comment=record.comment,
        setup=record.provisions.setup,
        ports=record.provisions.ports,
        links=record.provisions.links,
        conflicts=record.merges.conflicts,
        can_undo=record.merges.can_undo,
        changes=record.changes,
        reviewed=record.reviewed,
        edited=record.edited,
        collisions=record.collisions,
        created_at=record.created_at,
        notes=(notes or []) + record.provisions.notes + record.warnings,
    )
