"""What becomes of a worktree's branch when it is removed, and when it comes back."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.names import free_branch

# Tells whether a branch's tip was merged in a way that git can't see, as by a squash.
MergeTest = Callable[[Checkout, WorktreeRecord, str], bool]


def settle_branch(
    store: Store, repo: Checkout, record: WorktreeRecord, merged_elsewhere: list[MergeTest]
) -> bool:
    """Delete the branch that we made if nothing needs it. Returns whether it stays."""
    if not record.branch or not (tip := repo.tip(record.branch)):
        return False
    merged = repo.is_ancestor(tip, f"refs/heads/{record.target}") or (
        tip == record.base_commit and _is_held_elsewhere(repo, tip)
    )
    if not (merged or any(knows(repo, record, tip) for knows in merged_elsewhere)):
        return True
    with store.transaction():
        others = [other for other in store.worktrees.all() if other.repo == record.repo]
        waiting = [other for other in others if other.target == record.branch]
        if any(other.parent != record.id or not record.target for other in waiting):
            return True
        for child in waiting:
            store.worktrees.update(child.id, target=record.target)
        orphans = record.removal.orphans + [child.id for child in waiting]
        store.worktrees.amend(record.id, "removal", orphans=orphans)
    return repo.attempt("branch", "-D", record.branch).code != 0


def _is_held_elsewhere(repo: Checkout, tip: str) -> bool:
    """The branch that a worktree started from may be gone, and then its own is the last."""
    if repo.is_ancestor(tip, "HEAD"):
        return True
    kinds = "refs/heads", "refs/remotes", "refs/tags"
    return len(repo.line("for-each-ref", "--count=2", "--contains", tip, *kinds).splitlines()) > 1


def restore_branch(
    store: Store, repo: Checkout, record: WorktreeRecord, admin: Path
) -> WorktreeRecord:
    """Come back on the same commit: on the same branch if that is still possible."""
    branch, head = record.removal.branch, record.removal.head
    if not branch or not head:
        return record
    if repo.tip(branch) != head or repo.branches()[branch]:
        branch = free_branch(repo, branch)
        record = store.worktrees.update(
            record.id,
            branch=branch if record.branch == record.removal.branch else record.branch,
            removal=replace(record.removal, branch=branch),
        )
        repo.run("branch", "--no-track", branch, head)
    (admin / "HEAD").write_bytes(os.fsencode(f"ref: refs/heads/{branch}\n"))
    for child in store.worktrees.select(record.removal.orphans):
        store.worktrees.update(child.id, target=record.branch)
    return record
