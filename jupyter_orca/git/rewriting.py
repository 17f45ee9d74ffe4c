"""Trees and snapshots that differ from another in some files."""

from collections.abc import Collection, Mapping
from pathlib import Path

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.commits import set_entries, stored_version
from jupyter_orca.git.files import is_within
from jupyter_orca.git.raw import RawStore, Version
from jupyter_orca.git.snapshot import Snapshot, tree_files, update_index


def tree_with(checkout: Checkout, base: str, versions: Mapping[str, Version | None]) -> str:
    if not versions:
        return checkout.tree(base)
    with checkout.scratch_index(copy=False) as git:
        git.run("read-tree", base)
        set_entries(git, versions)
        return git.line("write-tree")


def tree_with_files(checkout: Checkout, tree: str, root: Path, paths: Collection[str]) -> str:
    """The tree with these files from under `root`, filtered as git would stage them."""
    versions = {path: stored_version(checkout, root, path) for path in paths}
    return tree_with(checkout, tree, versions)


def graft(checkout: Checkout, base: Snapshot, donor: Snapshot, paths: Collection[str]) -> Snapshot:
    """The base, but as the donor has it at these paths."""
    if not (paths := set(paths)):
        return base
    versions = tree_files(checkout, donor.tree)
    tree = tree_with(checkout, base.tree, {path: versions.get(path) for path in paths})
    raw = {path: version for path, version in base.raw.items() if path not in paths}
    return Snapshot(tree, raw | {path: donor.raw[path] for path in paths & donor.raw.keys()})


def without(checkout: Checkout, snapshot: Snapshot, paths: Collection[str]) -> Snapshot:
    """The snapshot less these files and folders."""
    raw = {path: version for path, version in snapshot.raw.items() if not is_within(path, paths)}
    tree = snapshot.tree
    if paths and (gone := [path for path in tree_files(checkout, tree) if is_within(path, paths)]):
        tree = tree_with(checkout, tree, dict.fromkeys(gone))
    return Snapshot(tree, raw)


def with_files(
    checkout: Checkout, raw: RawStore, snapshot: Snapshot, folder: Path, paths: Collection[str]
) -> Snapshot:
    """The snapshot with some of its files as they are in `folder`, each held as it was before."""
    kept = {
        path: raw.keep(folder / path, (folder / path).lstat())
        for path in paths
        if path in snapshot.raw
    }
    in_tree = tree_files(checkout, snapshot.tree).keys() & set(paths)
    with checkout.scratch_index(copy=False) as index:
        place = {"GIT_DIR": str(checkout.git_dir), "GIT_WORK_TREE": str(folder)}
        git = GitFolder(folder, index.env | place)
        git.run("read-tree", snapshot.tree)
        update_index(git, in_tree)
        return Snapshot(git.line("write-tree"), snapshot.raw | kept)
