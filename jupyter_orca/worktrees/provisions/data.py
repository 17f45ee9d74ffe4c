"""Decide how each path of the user's data reaches a worktree, and put it there."""

import os
import shutil
from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.common import DataMode
from jupyter_orca.api.wording import format_size
from jupyter_orca.config.schema import data_modes
from jupyter_orca.git.command import Cancelled
from jupyter_orca.git.files import COPY_LIMIT, is_within, outermost, parents
from jupyter_orca.git.raw import LINK, Version
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.copies import Meter, clear, copy_paths
from jupyter_orca.worktrees.environment.mounts import MOUNT_LIMIT, find_mounter, real_places


def repository_paths(paths: Iterable[str], root: Path, folder: Path, what: str) -> list[str]:
    """Paths given from `folder`, made relative to the repository, without those inside others."""
    found = set()
    for given in paths:
        absolute = Path(os.path.normpath(folder / os.path.expanduser(given)))
        # The repository may have been reached through a link, while the path itself may be one.
        ancestor = next((p for p in reversed(absolute.parents) if p.resolve() == root), None)
        if ancestor is None or ".git" in absolute.relative_to(ancestor).parts:
            raise OrcaError(
                "invalid_argument",
                f"{what} {given!r} is not a file or folder inside {root}. "
                "Move it there, or link to it from there.",
            )
        if not absolute.exists():
            advice = (
                " Paths start from the working folder: give `repo` to start from another."
                if (root / given).exists()
                else ""
            )
            raise OrcaError(
                "invalid_argument", f"{what} {given!r} does not exist: {absolute}.{advice}"
            )
        found.add(absolute.relative_to(ancestor).as_posix())
    return outermost(found)


def requested_modes(
    data: list[str] | Mapping[str, DataMode], root: Path, folder: Path
) -> dict[str, DataMode]:
    modes: dict[str, DataMode] = {}
    for given, mode in data_modes(data, folder):
        [path] = repository_paths([given], root, folder, "The data")
        for other in modes:
            if modes[other] != mode and (is_within(path, [other]) or is_within(other, [path])):
                raise OrcaError(
                    "invalid_argument",
                    f"The data {other}={modes[other]} and {path}={mode} overlap. "
                    "Give each part of the folder its own mode.",
                )
        modes[path] = mode
    return {path: modes[path] for path in outermost(modes)}


def choose_modes(
    call: Call, provisions: Provisions, modes: dict[str, DataMode], copies: int, home: Path
) -> Provisions:
    """Settle `auto`, and refuse what the disk or the system can't provide."""
    source, meter, free = Path(provisions.source), Meter(home), shutil.disk_usage(home).free
    costs = {path: meter.cost(source / path) for path in modes if modes[path] in ("auto", "copy")}
    included = sum(meter.cost(source / path) for path in provisions.included)
    if included > COPY_LIMIT:
        raise OrcaError(
            "too_large",
            f".worktreeinclude matches {format_size(included)}, more than the "
            f"{format_size(COPY_LIMIT)} that we copy. Give the large part as `data` instead.",
        )
    needed = included + sum(cost for path, cost in costs.items() if modes[path] == "copy")
    if needed * copies > free:
        raise OrcaError(
            "too_large",
            f"The copies of the data need {format_size(needed * copies)}, but {home} has "
            f"{format_size(free)} free. Make room, or use the mode `mount` or `link`.",
        )
    budget = room = min(COPY_LIMIT, free // copies - needed)
    mounts = [path for path in modes if modes[path] == "mount"]
    for path in sorted((path for path in costs if modes[path] == "auto"), key=costs.__getitem__):
        if costs[path] <= room:
            room -= costs[path]
        else:
            mounts.append(path)
    links = [path for path in modes if modes[path] == "link"]
    provisions = replace(provisions, data=list(modes), links=provisions.links + links)
    if not mounts:
        return provisions
    if not (mounter := find_mounter(call)):
        path = mounts[0]
        choices = (
            f"Choose `{path}=link` (shared and writable, so a write reaches your files), "
            f"`{path}=copy` (whatever its size) or a part of it, or install bubblewrap."
        )
        if path not in costs:
            raise OrcaError(
                "unavailable", f"Mounting {path} needs bubblewrap, which can't run here. {choices}"
            )
        raise OrcaError(
            "too_large",
            f"The data {path} ({format_size(costs[path])}) is past the {format_size(budget)} that "
            f"we copy in all, and neither reflinks nor bubblewrap work here. {choices}",
        )
    provisions = replace(provisions, mounts=mounts, mounter=mounter)
    return replace(provisions, read_only=real_places(provisions))


def around_tracked(provisions: Provisions, tracked: Mapping[str, Version]) -> Provisions:
    """Narrow the paths to their untracked parts, so that tracked files stay ordinary work."""
    source, given = Path(provisions.source), set(provisions.given)
    # A tracked link is replaced all the same: it may lead to the user's data.
    files = {path for path in tracked if tracked[path].mode != LINK and is_within(path, given)}
    folders = {parent for path in files for parent in parents(path)}

    def parts(paths: list[str]) -> list[str]:
        return [part for path in paths for part in _untracked(source, path, files, folders)]

    mounts = parts(provisions.mounts)
    return replace(
        provisions,
        data=parts(provisions.data),
        included=parts(provisions.included),
        links=parts(provisions.links),
        # With that many, the tracked files are read-only with the rest.
        mounts=mounts if len(mounts) <= MOUNT_LIMIT else provisions.mounts,
    )


def _untracked(
    source: Path, path: str, files: Container[str], folders: Container[str]
) -> Iterator[str]:
    if path in folders and (source / path).is_dir():
        for name in sorted(os.listdir(source / path)):
            yield from _untracked(source, f"{path}/{name}", files, folders)
    elif path not in files and path not in folders:
        yield path


def place(provisions: Provisions, copied_from: Path, folder: Path, cancelled: Cancelled) -> None:
    source = Path(provisions.source)
    copy_paths(copied_from, provisions.copies, folder, cancelled)
    for path in provisions.links:
        clear(folder, path).symlink_to(source / path)
    for path in provisions.mounts:
        if not (source / path).is_dir():
            clear(folder, path).touch()
        elif path in provisions.data:
            clear(folder, path).mkdir()
