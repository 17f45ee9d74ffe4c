"""What a folder holds, by content, and how two machines' copies of it are brought level."""

import os
import stat
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.files import PARTIAL, Region, blocking_parent, delete_tree, file_stat, parents
from jupyter_orca.git.index import ignored_among
from jupyter_orca.git.raw import RawStore, Version
from jupyter_orca.git.snapshot import LITTER

Files = dict[str, Version]
# For each path, what must still be there and what takes its place. None is no file.
Changes = dict[str, tuple[Version | None, Version | None]]

CACHES = (".git", PARTIAL, *LITTER, ".pytest_cache", ".mypy_cache", ".ruff_cache")
# All that a virtual environment has at its top.
VENV_PARTS = {"pyvenv.cfg", "bin", "lib", "lib64", "include", "share", "etc", "man"}
VENV_PARTS |= {".gitignore", ".lock", "CACHEDIR.TAG"}
NODE_MARKS = {".package-lock.json", ".modules.yaml", ".yarn-integrity"}
# Ignored files past this size, such as checkpoints in training, wait for the end of the turn.
BULKY = 20 * 10**6


class Listing(Struct):
    """Nothing is known of what is in or beneath `unseen`, of which some are `unreadable`."""

    files: Files = {}
    unseen: list[str] = []
    unreadable: list[str] = []
    # The folders that are repositories of their own.
    repositories: list[str] = []


def _is_installed(folder: str, names: set[str]) -> bool:
    """It works on its own machine only. One that may also hold someone's code doesn't count."""
    name = folder.rpartition("/")[2]
    return (
        ({"pyvenv.cfg", "bin"} <= names <= VENV_PARTS)
        or "conda-meta" in names
        or (name.startswith("python3") and "site-packages" in names)
        or (name == "node_modules" and bool(names & NODE_MARKS))
    )


def list_folder(root: Path, digests: RawStore, *, whole: bool) -> Listing:
    found: dict[str, os.stat_result] = {}
    unseen, unreadable, repositories, folders = [], [], [], [""]
    while folders:
        folder = folders.pop()
        try:
            entries = list(os.scandir(f"{root}/{folder}"))
        except OSError:
            if not folder:
                raise
            unreadable.append(folder[:-1])
            continue
        names = {entry.name for entry in entries}
        if folder and _is_installed(folder[:-1], names):
            unseen.append(folder[:-1])
            continue
        if ".git" in names:
            repositories.append(folder[:-1])
        for entry in (entry for entry in entries if entry.name not in CACHES):
            with suppress(FileNotFoundError):
                status = entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(status.st_mode):
                    folders.append(f"{folder}{entry.name}/")
                elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                    found[folder + entry.name] = status
    bulky = [] if whole else [path for path in found if found[path].st_size > BULKY]
    postponed, files = ignored_among(GitFolder(root), bulky), {}
    for path in found.keys() - postponed:
        try:
            files[path] = digests.identify(f"{root}/{path}", found[path])
        except OSError:
            unreadable.append(path)
    return Listing(files, [*unseen, *unreadable, *postponed], unreadable, repositories)


def differences(old: Mapping[str, Version], new: Mapping[str, Version]) -> Changes:
    if old == new:
        return {}
    paths = [path for path, version in new.items() if old.get(path) != version]
    return {path: (old.get(path), new.get(path)) for path in (*paths, *old.keys() - new.keys())}


def arrived(changes: Changes, files: Files) -> Changes:
    """Those of an exchange that was cut short which the receiving side shows."""
    return {path: change for path, change in changes.items() if files.get(path) == change[1]}


def after(files: Mapping[str, Version], changes: Changes) -> Files:
    merged = dict(files)
    for path, (_, new) in changes.items():
        if new:
            merged[path] = new
        else:
            merged.pop(path, None)
    return merged


class Plan(Struct):
    """Of the paths in `disputed`, both sides have a new version. The host's takes the name."""

    pull: Changes
    push: Changes
    same: Changes
    disputed: list[str]


def reconcile(agreed: Files, here: Listing, there: Listing, apart: Iterable[str] = ()) -> Plan:
    """An edit always outlives a deletion."""
    plan, unknown = Plan({}, {}, {}, []), Region([*here.unseen, *there.unseen, *apart])
    for path in {*differences(agreed, here.files), *differences(agreed, there.files)}:
        old, ours, theirs = agreed.get(path), here.files.get(path), there.files.get(path)
        if path in unknown:
            continue
        if ours == theirs:
            plan.same[path] = old, ours
        elif theirs == old or (theirs is None and ours != old):
            plan.push[path] = theirs, ours
        else:
            plan.pull[path] = ours, theirs
            plan.disputed += [path] if ours and ours != old else []
    return plan


def obstacles(plan: Plan) -> set[str]:
    """Our new files where the host has a folder, and our folders where it has a new file."""
    ours, theirs = ({p for p, (_, new) in side.items() if new} for side in (plan.push, plan.pull))
    our_folders, their_folders = ({f for p in side for f in parents(p)} for side in (ours, theirs))
    return (ours & their_folders) | (theirs & our_folders)


def is_plain(path: str) -> bool:
    """Whether a path from another machine stays inside its folder, and out of git's own files."""
    parts = path.casefold().split("/")
    return "\0" not in path and all(part not in ("", ".", "..", ".git") for part in parts)


def apply(root: Path, changes: Changes, blobs: RawStore) -> list[str]:
    """Returns the paths that it changed. One that was edited meanwhile stays as it is."""
    done = []
    # Deletions come first, since a file may take a folder's place.
    for path, (old, new) in sorted(changes.items(), key=lambda item: item[1][1] is not None):
        with suppress(FileNotFoundError, IsADirectoryError, PermissionError):
            if (
                is_plain(path)
                and (not new or new.digest.isalnum())
                and _swap(root, path, old, new, blobs)
            ):
                done.append(path)
    return done


def _swap(root: Path, path: str, old: Version | None, new: Version | None, blobs: RawStore) -> bool:
    if blocking_parent(root, path):
        return False
    target, draft = root / path, (root / path).with_name(PARTIAL)
    try:
        if new:
            blobs.write(new, draft)
        status = file_stat(root, path)
        if (status and blobs.identify(target, status)) != old:
            return False
        if new:
            if not status and target.is_dir() and _is_vacant(target, blobs):
                delete_tree(target)
            draft.replace(target)
            return True
    finally:
        draft.unlink(missing_ok=True)
    target.unlink()
    with suppress(OSError):
        for parent in reversed(list(parents(path))):
            (root / parent).rmdir()
    return True


def _is_vacant(folder: Path, digests: RawStore) -> bool:
    """Only caches and empty folders are left in it."""
    return list_folder(folder, digests, whole=True) == Listing()


def beneath(files: Mapping[str, Version], paths: Collection[str]) -> Files:
    region = Region(paths)
    return {path: version for path, version in files.items() if path in region}
