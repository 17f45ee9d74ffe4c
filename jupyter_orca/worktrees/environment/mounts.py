"""Read-only mounts of the user's data, which bubblewrap makes for each program that we start."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from jupyter_orca.store.provisions import Provisions
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.copies import walk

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


def real_places(source: Path, paths: Iterable[str]) -> list[str]:
    """Where the data really is. A link inside a mount would otherwise be a way to write."""
    places = {
        entry.path.resolve()
        for path in paths
        for entry in walk(source / path)
        if not entry.target and (entry.path == source / path or entry.path.is_symlink())
    }
    return sorted(str(place) for place in places if places.isdisjoint(place.parents))


def with_mounts(provisions: Provisions, folder: Path, argv: list[str]) -> list[str]:
    if not provisions.mounts:
        return argv
    pairs = [(place, place) for place in provisions.read_only]
    pairs += [(f"{provisions.source}/{path}", str(folder / path)) for path in provisions.mounts]
    binds = [word for pair in pairs for word in ("--ro-bind", *pair)]
    restore = [provisions.mounter[0], f"--default-signal={SIGNALS}"]
    return [*provisions.mounter, *binds, "--", *restore, *argv]
