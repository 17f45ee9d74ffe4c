"""Bring a worktree here and its copy on a host to the same commit."""

import re
from collections.abc import Callable

from jupyter_orca.git import packs
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.remote.mirror.far import Far

COMMIT = "[0-9a-f]{40,64}"


def level_commits(
    far: Far,
    id: str,
    checkout: Checkout,
    key: str,
    agreed: str,
    theirs: str,
    keep: Callable[[str], None],
    *,
    wary: bool,
) -> str:
    """Gives what both now agree on. `keep` gets a commit of ours that HEAD is about to leave."""
    ours = checkout.resolve("HEAD")
    if not (ours and re.fullmatch(COMMIT, theirs)):
        return agreed
    if ours == theirs:
        return ours
    if checkout.unfinished_operation():
        return agreed
    if theirs != agreed:
        far.receive_objects(checkout, key, theirs, [agreed])
    if theirs == agreed or (ours != agreed and checkout.is_ancestor(theirs, ours)):
        far.send_objects(checkout, key, ours)
        return ours if far.folders.follow(id, theirs, ours) else agreed
    if (wary or ours != agreed) and not checkout.is_ancestor(ours, theirs):
        keep(ours)
    if checkout.resolve("HEAD") != ours:
        return agreed
    packs.follow(checkout, theirs)
    return theirs


def fetch_keepsake(far: Far, id: str, repo: Checkout, key: str) -> None:
    """Its other branches and stashes there, beside those from an earlier stay on a host."""
    far.receive_objects(repo, key, tip := far.folders.keepsake(id), [])
    earlier = repo.resolve(f"refs/orca/{id}/host")
    repo.pin(f"{id}/host", repo.tree(tip), [tip, *filter(None, [earlier])])
