"""Merge several changes into one snapshot, without any checkout's files."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.commits import stored_version
from jupyter_orca.git.differences import changed_versions
from jupyter_orca.git.files import file_stat, parents
from jupyter_orca.git.raw import SUBMODULE, Version
from jupyter_orca.git.rewriting import tree_with
from jupyter_orca.git.snapshot import Snapshot, Snapshots, tree_files
from jupyter_orca.worktrees.landing.file_merge import Clash, Conflict, Sides, merge_into
from jupyter_orca.worktrees.landing.handover import write_versions


class Change(NamedTuple):
    base: Snapshot
    files: Snapshot
    paths: list[str]


class Combined(NamedTuple):
    """At its `conflicts`, the files hold both versions, as after a hand-over."""

    files: Snapshot
    conflicts: list[str]


def combine(
    snapshots: Snapshots, repo: Checkout, onto: Snapshot, changes: Iterable[Change], scratch: Path
) -> Combined:
    if not (changes := [change for change in changes if change.paths]):
        return Combined(onto, [])
    draft = _Draft(snapshots, repo, onto)
    for change in changes:
        if contested := draft.take_uncontested(change):
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                draft.merge(change, contested, Path(folder))
    return Combined(draft.snapshot(), sorted(draft.conflicts))


class _Draft:
    def __init__(self, snapshots: Snapshots, repo: Checkout, onto: Snapshot) -> None:
        self.conflicts: set[str] = set()
        self._snapshots = snapshots
        self._repo = repo
        self._tree = onto.tree
        self._stored = tree_files(repo, onto.tree)
        self._raw = dict(onto.raw)
        self._unwritten: dict[str, Version | None] = {}

    def take_uncontested(self, change: Change) -> list[str]:
        """Returns the paths that have to be merged by their content."""
        in_trees = changed_versions(self._repo, change.base.tree, change.files.tree)
        contested = []
        for path in change.paths:
            stored = self._stored.get(path)
            old, new = in_trees.get(path, (stored, stored))
            sides = change.base.raw.get(path, old), change.files.raw.get(path, new)
            if self._raw.get(path, stored) in sides:
                self._put(path, new, change.files.raw.get(path))
            elif any(each and each.mode == SUBMODULE for each in (stored, old, new)):
                raise OrcaError("conflict", f"They move the submodule {path} to different commits.")
            else:
                contested.append(path)
        return contested

    def merge(self, change: Change, paths: list[str], folder: Path) -> None:
        versions = change.base, self.snapshot(), change.files
        roots, merged = [folder / name for name in Sides._fields], folder / "merged"
        for snapshot, root in zip(versions, roots, strict=True):
            present = self._snapshots.files(self._repo, snapshot).keys() & paths
            self._snapshots.export(self._repo, snapshot, present, root)
        clashes = []
        for path in paths:
            sides = Sides(*(root / path if file_stat(root, path) else None for root in roots))
            try:
                merge_into(path, sides, merged / path)
            except Conflict as conflict:
                clashes.append(Clash(path, conflict, sides))
        self.conflicts.update(clash.path for clash in clashes)
        for path in {*paths, *write_versions(clashes, merged)}:
            status, is_raw = file_stat(merged, path), any(path in each.raw for each in versions)
            raw = self._snapshots.raw.keep(merged / path, status) if status and is_raw else None
            # A large file that git never held stays out of it.
            in_git = not raw or path in self._stored
            self._put(path, stored_version(self._repo, merged, path) if in_git else None, raw)

    def snapshot(self) -> Snapshot:
        paths = self._stored.keys() | self._raw.keys()
        touched = self._unwritten.keys() & paths
        folders = {parent for path in paths for parent in parents(path)} if touched else set()
        files = (path for path in folders & paths if not self._is_submodule(path))
        if both := sorted(files):
            raise OrcaError("conflict", f"One has a file and another a folder at {listed(both)}.")
        if self._unwritten:
            self._tree, self._unwritten = tree_with(self._repo, self._tree, self._unwritten), {}
        return Snapshot(self._tree, dict(self._raw))

    def _is_submodule(self, path: str) -> bool:
        return path in self._stored and self._stored[path].mode == SUBMODULE

    def _put(self, path: str, stored: Version | None, raw: Version | None) -> None:
        self._unwritten[path] = stored
        for versions, version in ((self._stored, stored), (self._raw, raw)):
            if version:
                versions[path] = version
            else:
                versions.pop(path, None)
