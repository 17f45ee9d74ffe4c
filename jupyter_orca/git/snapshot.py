"""A checkout's files at one moment, taken without touching its index, stash or branch."""

import os
import stat
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder, nul_joined
from jupyter_orca.git.configuration import configuration
from jupyter_orca.git.differences import changed_versions
from jupyter_orca.git.files import Region, file_stat, parents, require_room
from jupyter_orca.git.objects import blob_sizes
from jupyter_orca.git.raw import SUBMODULE, RawStore, Version, blob_id
from jupyter_orca.git.trees import is_large
from jupyter_orca.git.trees import tree_files as tree_files
from jupyter_orca.git.warm_index import WarmIndexes

LARGE_FILE = 10 * 10**6
# Left behind by merely running code, in repositories that don't ignore them.
LITTER = ("__pycache__", ".ipynb_checkpoints")
UNTRACKED = ("--others", "--exclude-standard", *(f"--exclude={name}/" for name in LITTER))
# Compressing is most of the cost of adding a file, and `git gc` does it again anyway.
QUICK_ADD = ("-c", "core.safecrlf=false", "-c", "core.looseCompression=0")

ChangeStatus = Literal["added", "deleted", "modified"]


class Snapshot(Struct, frozen=True):
    """A git tree, overlaid with the `raw` files whose bytes on disk it lacks."""

    tree: str
    raw: dict[str, Version] = {}


class IndexEntries(NamedTuple):
    tracked: list[str]
    # Git was told not to see their edits.
    unwatched: list[str]
    submodules: list[str]
    untracked: list[str]


def index_entries(git: GitFolder, *, untracked: bool = False) -> IndexEntries:
    found = IndexEntries([], [], [], [])
    for entry in git.fields("ls-files", "-z", "-v", "--stage", *(UNTRACKED if untracked else ())):
        if (tag := entry[0]) == "?":
            found.untracked.append(entry[2:])
            continue
        found.tracked.append(path := entry.partition("\t")[2])
        if entry.startswith(SUBMODULE, 2):
            found.submodules.append(path)
        elif tag == "S" or tag.islower():
            found.unwatched.append(path)
    return found


def no_longer_tracked(git: GitFolder, tree: str) -> list[str]:
    return git.fields("diff-index", "-z", "--cached", "--name-only", "--diff-filter=D", tree)


def update_index(git: GitFolder, paths: Collection[str]) -> None:
    """Make the index agree with the disk at these paths."""
    gone = {
        path for path in paths if not (file_stat(git.path, path) or _is_repository(git.path / path))
    }
    for selection, options in (
        (gone, ["--force-remove"]),
        (set(paths) - gone, ["--add", "--remove", "--replace"]),
    ):
        if selection:
            command = [*QUICK_ADD, "update-index", *options, "-z", "--stdin"]
            git.run(*command, stdin=nul_joined(sorted(selection)))


def hide_edits(git: GitFolder, paths: Collection[str]) -> None:
    """Have git overlook the edits in these files, as it does in the user's checkout."""
    modified = git.fields("ls-files", "-z", "--modified")
    hidden = nul_joined(path for path in modified if path in paths)
    git.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=hidden)


def ignored_paths(checkout: Checkout) -> list[str]:
    return checkout.fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard")


def ignored_files(checkout: Checkout, left_out: Region) -> dict[str, int]:
    """The size of each file that git ignores, apart from litter."""
    return {
        path: status.st_size
        for path in ignored_paths(checkout)
        if path not in left_out
        and not any(part in LITTER for part in path.split("/"))
        and (status := file_stat(checkout.path, path))
    }


def _is_repository(folder: Path) -> bool:
    return not folder.is_symlink() and os.path.exists(folder / ".git")


def _is_mount_point(path: str, status: os.stat_result) -> bool:
    """While a command runs, an agent's sandbox covers missing settings files with such as these."""
    is_setting = path.startswith(".") or "/" not in path
    return is_setting and not status.st_size and status.st_mode == stat.S_IFREG | 0o444


def _nested_files(root: Path, folder: str) -> Iterator[str]:
    if _is_repository(root / folder):
        for path in GitFolder(root / folder).fields("ls-files", "-z", "--cached", *UNTRACKED):
            nested = f"{folder}/{path}".rstrip("/")
            yield nested
            yield from _nested_files(root, nested)


def filtered_among(checkout: Checkout, paths: list[str], git: GitFolder | None = None) -> list[str]:
    """Files that a filter changes on their way into git. LFS gives the same bytes back.

    `git` is the checkout with another index.
    """
    keys = (one.key for one in configuration(checkout) if one.key.startswith("filter."))
    lossy = {key.split(".", 1)[1].rpartition(".")[0] for key in keys} - {"lfs"}
    if not lossy:
        return []
    git = git or checkout
    fields = git.fields("check-attr", "-z", "--stdin", "filter", stdin=nul_joined(paths))
    return [path for path, name in zip(fields[::3], fields[2::3], strict=True) if name in lossy]


def _read_into_index(checkout: Checkout, git: GitFolder, tree: str, paths: list[str]) -> None:
    """At least these paths of the tree, and the rules by which they are written out."""
    if is_large(checkout) and len(paths) * 4 < len(files := tree_files(checkout, tree)):
        rules = (path for path in files if path.endswith(".gitattributes"))
        wanted = sorted(files.keys() & {*paths, *rules})
        entries = (f"{files[path].mode} {files[path].digest}\t{path}" for path in wanted)
        git.run("update-index", "-z", "--index-info", stdin=nul_joined(entries))
    else:
        git.run("read-tree", tree)


class Snapshots:
    """Takes, compares and writes out snapshots."""

    def __init__(self, raw_folder: Path) -> None:
        self.raw = RawStore(raw_folder)
        self._warm = WarmIndexes()

    def take(
        self,
        checkout: Checkout,
        *,
        left_out: Collection[str] = (),
        base: Snapshot | None = None,
        private: bool = False,
        keep: bool = True,
    ) -> Snapshot:
        """Snapshot a checkout; `base` is the snapshot it was made from, if any.

        A `private` base holds the user's only copy of some files. Tidying up with git, such as
        `rm --cached` or `clean`, must not come back to them as a deletion.
        Without `keep` no raw copies are made: the result can be compared, but not written out.
        """
        root, skipped = checkout.path, Region(left_out)
        raw = set(base.raw) if base else set()
        with checkout.scratch_index(copy=True) as git:
            tracked, unwatched, submodules, untracked = index_entries(git, untracked=True)
            raw.update(unwatched)
            # A submodule's files count only where the base has them to compare with.
            held = {parent for path in raw for parent in parents(path)} if submodules else set()
            nested = [folder for folder in submodules if not base or folder in held]
            small = []
            for path in untracked:
                if path in raw or path.rstrip("/") in skipped:
                    continue
                if path.endswith("/"):
                    nested.append(path.rstrip("/"))
                elif (status := file_stat(root, path)) and status.st_size > LARGE_FILE:
                    raw.add(path)
                elif not (status and _is_mount_point(path, status)):
                    small.append(path)
            if base and private:
                small += no_longer_tracked(git, base.tree)

            def write_tree(added: list[str]) -> str:
                edited = git.fields("diff-files", "-z", "--name-only", "--ignore-submodules=dirty")
                update_index(git, [path for path in edited + added if path not in skipped])
                return git.line("write-tree")

            if keep:
                tree = write_tree(small)
            else:
                tree = self._warm.tree(
                    git,
                    write_tree,
                    added=small,
                    tracked=tracked,
                    unwatched=unwatched,
                    left_out=left_out,
                )
            raw.update(filtered_among(checkout, tracked + small, git))
        raw.update(path for folder in nested for path in _nested_files(root, folder))
        versions = self._versions(root, (path for path in raw if path not in skipped), keep)
        if base and private and (gone := base.raw.keys() - versions.keys()):
            # Git never held these, so to git they were litter.
            gone -= tree_files(checkout, base.tree).keys()
            occupied = Region([*tree_files(checkout, tree), *versions])
            versions |= {path: base.raw[path] for path in gone if path not in occupied}
        return Snapshot(tree, versions)

    def _versions(self, root: Path, paths: Iterable[str], keep: bool) -> dict[str, Version]:
        present = {path: status for path in sorted(paths) if (status := file_stat(root, path))}
        if keep and present:
            largest = sorted(present, key=lambda path: -present[path].st_size)
            require_room(
                f"Files that git doesn't hold ({listed(largest, 3)})",
                sum(status.st_size for status in present.values()),
                1,
                self.raw.folder,
                "Add those that aren't needed to .gitignore.",
            )
        read = self.raw.keep if keep else self.raw.identify
        return {path: read(root / path, status) for path, status in present.items()}

    def files(self, checkout: Checkout, snapshot: Snapshot) -> dict[str, Version]:
        files = tree_files(checkout, snapshot.tree)
        files.update(snapshot.raw)
        return files

    def changes(
        self, checkout: Checkout, old: Snapshot, new: Snapshot, left_out: Iterable[str] = ()
    ) -> dict[str, ChangeStatus]:
        """The paths that differ, in order. `old` must have been kept."""
        if old == new:
            return {}
        if old.raw or new.raw:
            before, after = self.files(checkout, old), self.files(checkout, new)
        else:
            pairs = changed_versions(checkout, old.tree, new.tree).items()
            before = {path: version for path, (version, _) in pairs if version}
            after = {path: version for path, (_, version) in pairs if version}
        skipped = Region(left_out)
        paths = {path for path, _ in before.items() ^ after.items() if path not in skipped}
        paths -= self.only_filtered(checkout, old, before, new, paths)
        return {
            path: "added" if path not in before else "modified" if path in after else "deleted"
            for path in sorted(paths)
        }

    def only_filtered(
        self,
        checkout: Checkout,
        stored: Snapshot,
        files: dict[str, Version],
        other: Snapshot,
        paths: set[str],
    ) -> set[str]:
        """The paths that are raw in `other`, and in `stored` a blob that is written out as that.

        A filter can make a file on disk differ from its blob without anyone having edited it.
        """
        doubtful = {p for p in paths & other.raw.keys() if p in files and p not in stored.raw}
        if not doubtful:
            return set()
        with tempfile.TemporaryDirectory(
            prefix="orca-compare-", ignore_cleanup_errors=True
        ) as folder:
            self.export(checkout, stored, doubtful, Path(folder))
            return {
                path
                for path in doubtful
                if files[path].mode != SUBMODULE
                and other.raw[path] == Version(files[path].mode, blob_id(Path(folder, path)))
            }

    def export(
        self, checkout: Checkout, snapshot: Snapshot, paths: Collection[str], folder: Path
    ) -> None:
        """Write some of a snapshot's files into a folder, as they were on disk."""
        folder.mkdir(parents=True, exist_ok=True)
        if from_tree := [path for path in paths if path not in snapshot.raw]:
            with checkout.scratch_index(copy=False) as git:
                _read_into_index(checkout, git, snapshot.tree, from_tree)
                command = ["checkout-index", "--force", f"--prefix={folder}/", "-z", "--stdin"]
                git.run(*command, stdin=nul_joined(from_tree))
        for path in paths:
            if path in snapshot.raw:
                self.raw.write(snapshot.raw[path], folder / path)

    def sizes(self, checkout: Checkout, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, int]:
        """The size of each of these paths that is a file in a kept snapshot."""
        files, raw = self.files(checkout, snapshot), snapshot.raw
        found = {p: files[p] for p in paths if p in files and files[p].mode != SUBMODULE}
        stored = blob_sizes(checkout, {one.digest for p, one in found.items() if p not in raw})
        return {p: self.raw.size(v) if p in raw else stored[v.digest] for p, v in found.items()}
