"""Read-only mounts of the user's data, which bubblewrap makes for each program that we start."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.files import file_stat, is_within, stamp
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.worktrees.calls import Call

# Each is three arguments, and bubblewrap takes 9,000.
MOUNT_LIMIT = 500
# Ctrl-C reaches the whole process group. It is for the program, and would end bubblewrap.
SIGNALS = "INT,QUIT"


def find_mounter(call: Call) -> list[str]:
    """Empty without bubblewrap, or where the system allows it no namespace."""
    env, bwrap = call.which("env"), call.which("bwrap")
    if env and bwrap:
        mounter = [env, f"--ignore-signal={SIGNALS}", bwrap, "--dev-bind", "/", "/"]
        with suppress(OSError, subprocess.SubprocessError):
            subprocess.run([*mounter, env], env={}, capture_output=True, timeout=20, check=True)
            return mounter
    return []


@lru_cache(maxsize=65_536)
def _listing(folder: str, _stamp: tuple[int, ...]) -> tuple[list[str], list[str]]:
    """Its links and its folders. Remembered, since each program's start asks about all the data."""
    with os.scandir(folder) as entries:
        others = [entry for entry in entries if not entry.is_file(follow_symlinks=False)]
    links = [entry.path for entry in others if entry.is_symlink()]
    return links, [entry.path for entry in others if entry.is_dir(follow_symlinks=False)]


def _links_under(top: Path) -> Iterator[Path]:
    pending = [str(top)]
    while pending:
        folder = pending.pop()
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            links, folders = _listing(folder, stamp(folder))
            pending += folders
            yield from map(Path, links)


def real_places(provisions: Provisions) -> list[str]:
    """Where the data really is. A link inside a mount would otherwise be a way to write."""
    paths, places = provisions.mounts, set[Path]()
    pending = [Path(provisions.source, path) for path in (*paths, *provisions.read_only)]
    while pending:
        place = Path(os.path.realpath(link := pending.pop()))
        if os.path.exists(place) and places.isdisjoint((place, *place.parents)):
            if place in link.parents:
                raise OrcaError("invalid_argument", f"The data has a loop of links at {link}.")
            places.add(place)
            pending += _links_under(place)
    outer = sorted(str(place) for place in places if places.isdisjoint(place.parents))
    if len(paths) + len(outer) > 2 * MOUNT_LIMIT:
        raise OrcaError(
            "too_large",
            f"The data {listed(paths)} leads to too many places to mount. Link to folders in place "
            "of files, or make the worktree with `copy` or `link`.",
        )
    return outer


def require_sound_links(provisions: Provisions) -> None:
    """Refuse too many, or one that climbs out with `..` and so leads elsewhere in a mount."""
    real_places(provisions)
    source = Path(provisions.source)
    for path in provisions.mounts:
        for link in _links_under(source / path):
            if os.path.isabs(target := os.readlink(link)) or not os.path.exists(link):
                continue
            name, real = link.relative_to(source), os.path.realpath(link)
            seen = os.path.normpath(name.parent / target)
            if not is_within(seen, provisions.given) or os.path.realpath(source / seen) != real:
                raise OrcaError(
                    "invalid_argument",
                    f"{name} is a link to {target}, which would lead elsewhere once {path} is "
                    f"mounted. Make it a link to {real}, or choose `{path}=copy` or `{path}=link`.",
                )


def with_mounts(provisions: Provisions, folder: Path, argv: list[str]) -> list[str]:
    """For the data as it is now: the user may have added links to it, or deleted a part."""
    if not provisions.mounts:
        return argv
    source = Path(provisions.source)
    pairs = [(place, place) for place in real_places(provisions)]
    for path in provisions.mounts:
        if (source / path).exists():
            pairs.append((str(source / path), str(folder / path)))
        elif (status := file_stat(folder, path)) and not status.st_size:
            # The place for the mount would be read as an empty file of data.
            (folder / path).unlink(missing_ok=True)
    binds = [word for pair in pairs for word in ("--ro-bind", *pair)]
    restore = [provisions.mounter[0], f"--default-signal={SIGNALS}"]
    return [*provisions.mounter, *binds, "--", *restore, *argv]
