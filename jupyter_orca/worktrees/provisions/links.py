"""Repoint a repository's links that would lead from a worktree back to the user's files."""

import os
from collections.abc import Iterable
from pathlib import Path

from jupyter_orca.git.files import blocking_parent
from jupyter_orca.store.provisions import Provisions


def repoint(
    folder: Path, links: Iterable[str], provisions: Provisions, checkouts: Iterable[str]
) -> list[str]:
    """Lead each link to the counterpart of its target in `folder`. Returns those that changed."""
    if not (links := list(links)):
        return []
    source = Path(provisions.source)
    # Data may itself be a link, so that its real place is outside the checkout.
    places = {Path(root).resolve(): "" for root in (provisions.source, *checkouts)}
    places |= {(source / path).resolve(): path for path in provisions.given}
    changed = []
    for path in links:
        link = folder / path
        if blocking_parent(folder, path) or not link.is_symlink() or path in provisions.links:
            continue
        text = os.readlink(link)
        target = os.path.normpath(os.path.join(os.path.dirname(path), text))
        if not f"{target}/".startswith(("/", "../")):
            continue
        real = Path(os.path.realpath((source / path).parent / text))
        if place := next((place for place in (real, *real.parents) if place in places), None):
            link.unlink()
            counterpart = folder / places[place] / real.relative_to(place)
            link.symlink_to(os.path.relpath(counterpart, link.parent))
            changed.append(path)
    return changed
