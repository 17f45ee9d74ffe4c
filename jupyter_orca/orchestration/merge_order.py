"""A task's worktree lands only its own change, so those of its dependencies have to land first."""

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.orchestration.graph import lineage
from jupyter_orca.orchestration.inheritance import files_of
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.landing.merge_base import MergeBases


def require_dependencies(
    store: Store, bases: MergeBases, record: WorktreeRecord, target: Checkout, branch: str
) -> None:
    made_for = (d for d in store.dispatches.all() if d.placement and d.worktree == record.id)
    if not ((dispatch := next(made_for, None)) and dispatch.start and record.base_files):
        return
    unmerged: dict[str, tuple[str, set[str]]] = {}
    for task in lineage(store, store.tasks[dispatch.task].deps):
        if not task.work or task.work.worktree == record.id:
            continue
        other = store.worktrees.get(task.work.worktree)
        # After a merge, whatever is missing was left out or changed on purpose.
        if not (other and other.merges.can_undo and other.merges.done[-1].branch == branch):
            name = other.name if other else f"{task.id} (its worktree is gone)"
            unmerged.setdefault(task.work.worktree, (name, set()))[1].update(task.work.paths)
    if not (paths := {path for _, changed in unmerged.values() for path in changed}):
        return
    inherited = files_of(target, dispatch.start), record.base_files
    if missing := bases.missing(target, inherited, paths):
        first = [name for name, changed in unmerged.values() if changed & missing]
        raise OrcaError(
            "refused",
            f"Nothing was changed: {record.name} builds on changes to {listed(sorted(missing))} "
            f"that {branch} lacks. First merge, in this order: {listed(first, 10)}. Or merge the "
            f"whole run with `plan integrate --plan {dispatch.run}`. With `take`, what you choose "
            "lands without them.",
        )
