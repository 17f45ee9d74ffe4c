"""The base of a worktree's next merge.

What the base has and the worktree lacks lands as a reversal. So earlier merges and hand-overs count
only as far as the files on both sides still bear them out.
"""

import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.commits import stashed
from jupyter_orca.git.rewriting import graft
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.history import HandedOver, Merged
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees import bases
from jupyter_orca.worktrees.landing.landings import Landings
from jupyter_orca.worktrees.landing.plan import would_change

# Landed paths that one side may no longer have, each with its base at the time.
Loose = list[tuple[Snapshot, set[str]]]


class MergeBase(NamedTuple):
    files: Snapshot
    fork: str
    loose: Loose
    way_back: HandedOver | None


def _outside_history(earlier: list[Merged], target: Checkout) -> Loose:
    """The paths that no commit of ours vouches for."""
    loose: Loose = []
    for merged in earlier:
        if bases.is_in_history(merged, target, "HEAD"):
            loose = [(base, paths - set(merged.paths)) for base, paths in loose]
        else:
            loose.append((merged.base, set(merged.paths)))
    return [(base, paths) for base, paths in loose if paths]


def _set_aside(earlier: list[Merged], source: Checkout) -> Loose:
    """The paths that the worktree may lack for a switch, reset or stash, which is no deletion."""
    left = bases.left_behind(earlier, source)
    in_stash = stashed(source) if earlier else set()
    loose = [
        (merged.base, set(merged.paths) if merged in left else in_stash & set(merged.paths))
        for merged in earlier
        if not merged.is_undo
    ]
    return [(base, paths) for base, paths in loose if paths]


class MergeBases:
    def __init__(self, landings: Landings, scratch: Path) -> None:
        self._landings = landings
        self._scratch = scratch

    def of(
        self, record: WorktreeRecord, source: Checkout, target: Checkout, branch: str
    ) -> MergeBase:
        onto = target.head()
        fork = bases.fork_point(record, source, onto)
        earlier = bases.earlier_merges(record, source, branch, onto, fork)
        known = earlier[-1].files if earlier else bases.starting_files(record, source, fork)
        loose = _outside_history(earlier, target)
        base = self._without_discarded(known or Snapshot(source.tree(fork)), loose, target)
        base = self._without_discarded(base, _set_aside(earlier, source), source)
        handed = [entry for entry in record.merges.handed if entry.branch == branch]
        paths = sorted({path for entry in handed for path in entry.paths})
        back = HandedOver(branch=branch, files=base, paths=paths, conflicts=[]) if paths else None
        return MergeBase(self._with_taken_in(base, handed, source), fork, loose, back)

    def _without_discarded(self, landed: Snapshot, loose: Loose, side: Checkout) -> Snapshot:
        """What was landed, less what this side has thrown away since."""
        result, decided = landed, set[str]()
        for base, paths in loose:
            discarded = self.missing(side, (base, landed), paths - decided)
            result = graft(side, result, base, discarded)
            decided |= discarded
        return result

    def _with_taken_in(
        self, base: Snapshot, handed: list[HandedOver], source: Checkout
    ) -> Snapshot:
        """With the target's version of each handed file, unless the worktree backed out of it."""
        for entry in handed:
            change = base, entry.files
            dropped = self.missing(source, change, entry.paths, partly=True, renamed=entry.renamed)
            base = graft(source, base, entry.files, set(entry.paths) - dropped)
        return base

    def missing(
        self,
        side: Checkout,
        change: tuple[Snapshot, Snapshot],
        paths: Collection[str],
        *,
        partly: bool = False,
        renamed: Mapping[str, str] = {},
    ) -> set[str]:
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            old, new, scratch = (Path(folder, name) for name in ("old", "new", "scratch"))
            self._landings.export(side, change[0], sorted(paths), old)
            self._landings.export(side, change[1], sorted(paths), new)
            return would_change(side.path, paths, old, new, scratch, partly=partly, renamed=renamed)
