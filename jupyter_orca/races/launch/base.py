"""Snapshot what a race's lanes start from, without what they must not see."""

from jupyter_orca.git import veils
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.differences import differing
from jupyter_orca.git.rewriting import without
from jupyter_orca.git.snapshot import Snapshot, tree_files
from jupyter_orca.races.folders import RaceFolder
from jupyter_orca.races.launch.outputs import stripped
from jupyter_orca.store.races import RaceRequest, Rules
from jupyter_orca.worktrees.manager import Worktrees


def take_base(
    worktrees: Worktrees, id: str, checkout: Checkout, head: str, request: RaceRequest, rules: Rules
) -> tuple[Snapshot, Snapshot | None, str]:
    """What lanes start from, the user's files if that lacks their outputs, and its commit."""
    snapshots, provisions = worktrees.snapshots, rules.provisions
    seen = snapshots.take(checkout, left_out=provisions.left_out)
    original = without(checkout, seen, provisions.withheld)
    base, every = original, request.strip_outputs
    if every or rules.holdout:
        base = stripped(snapshots, checkout, original, every=every)
    if base != original:
        checkout.pin(f"{id}/original", original.tree, [])
    # On top of a commit that has what was taken out, a plain `git show` would print it.
    taken_out = differing(checkout, seen.tree, base.tree) if base.tree != seen.tree else set()
    exposed = taken_out and not taken_out.isdisjoint(tree_files(checkout, head))
    commit = checkout.pin(f"{id}/base", base.tree, [] if exposed else [head])
    bare = [] if every else snapshots.changes(checkout, original, base)
    hidden = veils.versions_of(checkout, [*provisions.withheld, *bare])
    hidden |= veils.notebook_versions(checkout) if every else set()
    if hidden:
        veil = veils.weave(checkout, f"{id}/veil", hidden, base.tree)
        RaceFolder(worktrees.home, id).veil.write_bytes(veil)
    return base, None if base == original else original, commit
