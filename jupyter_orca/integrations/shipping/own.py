"""The user's uncommitted work that a lane or worktree began with, and how to do without it."""

from collections.abc import Mapping
from functools import cache, cached_property

from jupyter_orca.git.authoring import store_blob
from jupyter_orca.git.differences import differing
from jupyter_orca.git.files import Region, is_notebook
from jupyter_orca.git.merge import merge_text
from jupyter_orca.git.objects import blob_sizes, read_blobs
from jupyter_orca.git.outgoing import renames
from jupyter_orca.git.raw import EXECUTABLE, REGULAR, Version
from jupyter_orca.git.snapshot import Snapshot, Snapshots, filtered_among, tree_files
from jupyter_orca.integrations.shipping.work import Work, raw_edits, with_raw
from jupyter_orca.notebooks.disputes import NotebookConflict
from jupyter_orca.notebooks.document import BrokenNotebook, parse
from jupyter_orca.notebooks.merge import merge_notebooks
from jupyter_orca.worktrees.bases import starting_files


class Entangled(Exception):
    """The change can't be told apart from the user's uncommitted work."""


def _sources(content: bytes) -> list[tuple[str, str]]:
    return [cell.content for cell in parse(content).cells]


class OwnWork:
    """`began` are the files that the worktree began with, and `committed` the user's commit."""

    def __init__(self, snapshots: Snapshots, work: Work, now: Snapshot) -> None:
        self._work, self._git, self._now = work, work.git, now.tree
        self.began: Mapping[str, Version] = {}
        self.committed: Mapping[str, Version] = {}
        self.paths: set[str] = set()
        # Large untracked files and nested repositories, which no tree of the base has.
        self._unheld: set[str] = set()
        self._merged = cache(self._merge)
        if not (files := work.record.base_files):
            return
        self._commit = work.start
        if not work.replayed and work.target and (tip := work.git.tip(work.target)):
            fork = work.git.merge_base(tip, work.head)
            if fork and work.git.is_ancestor(work.start, fork):
                files, self._commit = starting_files(work.record, work.git, fork) or files, fork
        if files.raw:
            held = files.raw.keys() & tree_files(work.git, files.tree).keys()
            self._unheld = files.raw.keys() - held
            # Edits that the user hides from git are theirs too. A filter is slow, and is spared.
            hidden = held - set(filtered_among(work.git, sorted(held)))
            if paths := hidden | (held & raw_edits(work.git, files, now)):
                files = with_raw(snapshots, work.git, files, paths)
        self._tree = files.tree
        self.began, self.committed = (tree_files(work.git, t) for t in (files.tree, self._commit))
        self.paths = differing(work.git, self._commit, files.tree)

    @cached_property
    def edited(self) -> set[str]:
        """Those that the user did edit: we take outputs and data out of a race's base too."""
        original = self._work.race and self._work.race.original
        paths = self.paths
        if original:
            paths = differing(self._git, self._commit, original.tree) | original.raw.keys()
        ours = Region(self._work.record.provisions.left_out)
        return {path for path in paths & self.paths if path not in ours}

    @cached_property
    def _moved(self) -> set[str]:
        found = renames(self._git, self._tree, self._now) if self.edited else {}
        return {new for new, old in found.items() if old in self.edited}

    @cached_property
    def _private(self) -> set[str]:
        digests = {self.began[path].digest for path in self.edited if path in self.began}
        digests -= {version.digest for version in self.committed.values()}
        return {digest for digest, size in blob_sizes(self._git, digests).items() if size}

    def without(self, path: str, version: Version | None) -> Version | None:
        """The version as it would be had the worktree begun from the user's commit."""
        if path not in self.paths:
            if version and (
                path in self._unheld or path in self._moved or version.digest in self._private
            ):
                raise Entangled
            return version
        began, committed = self.began.get(path), self.committed.get(path)
        if version == began:
            return committed
        if version is None or version == committed:
            return version
        if began and committed and (merged := self._merged(path, began, committed, version)):
            return merged
        raise Entangled

    def _merge(self, path: str, began: Version, committed: Version, now: Version) -> Version | None:
        if {began.mode, committed.mode, now.mode} - {REGULAR, EXECUTABLE}:
            return None
        base, ours, theirs = read_blobs(self._git, [began.digest, committed.digest, now.digest])
        sides = base, ours, theirs
        try:
            merged = merge_notebooks(*sides) if is_notebook(path) else merge_text(*sides)
        except (NotebookConflict, BrokenNotebook):
            return None
        mode = committed.mode if now.mode == began.mode else now.mode
        return None if merged is None else Version(mode, store_blob(self._git, merged))

    def is_in(self, path: str, version: Version | None) -> bool:
        """Whether this version holds some of the user's uncommitted work."""
        try:
            bare = self.without(path, version)
        except Entangled:
            return True
        if bare == version or path not in self.edited:
            return False
        if not (bare and version and is_notebook(path)):
            return True
        # Outputs are looked at apart, and a merge may write the same cells in other bytes.
        try:
            one, other = map(_sources, read_blobs(self._git, [bare.digest, version.digest]))
        except BrokenNotebook:
            return True
        return one != other
