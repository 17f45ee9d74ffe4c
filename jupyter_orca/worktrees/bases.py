"""What a worktree's files are compared with."""

from itertools import takewhile

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.differences import differing
from jupyter_orca.git.merge import carry
from jupyter_orca.git.rewriting import graft
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.history import Merged
from jupyter_orca.store.records import WorktreeRecord


def base_of(record: WorktreeRecord, checkout: Checkout) -> Snapshot:
    """For a diff: what the target branch has of the worktree's work is no longer a change."""
    if record.base_files and record.race:
        return record.base_files
    onto = checkout.tip(record.target) if record.target else None
    fork = onto and checkout.merge_base(onto, checkout.head())
    base = None
    if onto and fork:
        earlier = earlier_merges(record, checkout, record.target, onto, fork)
        for merged in reversed(earlier):
            if not checkout.is_ancestor(fork, merged.tip):
                break
            if (
                merged.is_undo
                or is_in_history(merged, checkout, onto)
                or differing(checkout, merged.files.tree, onto).isdisjoint(merged.paths)
            ):
                base = merged.files
                for left in reversed(left_behind(earlier, checkout)):
                    absent = set(left.paths) - differing(checkout, left.base.tree, "HEAD")
                    base = graft(checkout, base, left.base, absent)
                break
    if not (base := base or starting_files(record, checkout, fork)):
        start = record.base_commit
        if fork and (checkout.is_ancestor(start, fork) or not checkout.is_ancestor(start, "HEAD")):
            start = fork
        base = Snapshot(checkout.tree(start))
    return with_handed_over(record, checkout, record.target, base)


def starting_files(record: WorktreeRecord, checkout: Checkout, fork: str | None) -> Snapshot | None:
    """The user's files that it began with, if any, plus the commits that it has taken in since."""
    files, start = record.base_files, record.base_commit
    if files and fork and fork != start and checkout.is_ancestor(start, fork):
        return carry(checkout, files, start, fork)[0]
    return files


def fork_point(record: WorktreeRecord, checkout: Checkout, onto: str) -> str:
    if fork := checkout.merge_base(onto, checkout.head()):
        return fork
    raise OrcaError("refused", f"{record.name} has no history in common with that branch.")


def is_in_history(merged: Merged, checkout: Checkout, onto: str) -> bool:
    return merged.commit is not None and checkout.is_ancestor(merged.commit, onto)


def earlier_merges(
    record: WorktreeRecord, checkout: Checkout, branch: str | None, onto: str, fork: str
) -> list[Merged]:
    """The merges that bear on this branch, unless what git knows the two to share is newer."""
    found = [
        merged
        for merged in record.merges.done
        if (merged.branch == branch or is_in_history(merged, checkout, onto))
        and any(checkout.is_ancestor(c, "HEAD") for c in (merged.fork, merged.tip) if c)
    ]
    return found if found and checkout.is_ancestor(fork, found[-1].tip) else []


def left_behind(earlier: list[Merged], checkout: Checkout) -> list[Merged]:
    """The latest merges, as far as the worktree has left the commits that they were made from."""
    left = takewhile(lambda merged: not checkout.is_ancestor(merged.tip, "HEAD"), earlier[::-1])
    return [merged for merged in left if not merged.is_undo][::-1]


def with_handed_over(
    record: WorktreeRecord, checkout: Checkout, branch: str | None, base: Snapshot
) -> Snapshot:
    for handed in record.merges.handed:
        if handed.branch == branch:
            base = graft(checkout, base, handed.files, handed.paths)
    return base
