"""What a worktree's files are compared with."""

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.records import WorktreeRecord


def base_of(record: WorktreeRecord, checkout: Checkout, onto: str | None = None) -> Snapshot:
    """For a merge `onto` a commit, or else for a diff."""
    if record.base_files:
        return record.base_files
    target = onto or (checkout.tip(record.target) if record.target else None)
    fork = target and checkout.merge_base(target, checkout.head())
    if onto and not fork:
        raise OrcaError("refused", f"{record.name} has no history in common with that branch.")
    merged = record.merges.last
    if (
        merged
        and target
        and fork
        and checkout.is_ancestor(merged.commit, target)
        and checkout.is_ancestor(fork, merged.tip)
    ):
        return merged.files
    if fork and (onto or checkout.is_ancestor(record.base_commit, fork)):
        return Snapshot(checkout.tree(fork))
    return Snapshot(checkout.tree(record.base_commit))
