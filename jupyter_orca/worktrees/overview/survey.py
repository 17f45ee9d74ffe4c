"""Everything on disk that a worktree's files, as git sees them, depend on."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git import registry
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import signature, stamp
from jupyter_orca.worktrees.overview.watching import Watcher

# These count even where they are ignored.
RULE_FILES = (".gitignore", ".gitattributes")


class Stamps(dict[tuple[str, ...], list[tuple[int, ...]]]):
    """The state of groups of files, each read once: a repository's worktrees share theirs."""

    def __missing__(self, paths: tuple[str, ...]) -> list[tuple[int, ...]]:
        return self.setdefault(paths, list(map(stamp, paths)))


class Survey:
    """Make one before reading a checkout. What was read is right for as long as it `holds`.

    What is in `left_out` is not covered unless it is `include`d, nor without `ignored` what git
    ignores.
    """

    def __init__(
        self, watcher: Watcher, checkout: Checkout, left_out: Iterable[str], ignored: bool = False
    ) -> None:
        self._covers_ignored = ignored
        self._watcher = watcher
        self._root = str(checkout.path)
        self._inode = os.stat(self._root).st_ino
        self._left_out = {f"{self._root}/{path}" for path in left_out}
        self._folders: dict[str, Collection[str]] = {}
        self._files: list[str] = []
        # By their status, since they are often links, or in a home on a network's disk.
        self._settings = tuple(registry.settings_files(checkout))
        self._stamps = Stamps()[self._settings]
        self.watch = watcher.begin()
        try:
            self._add_checkout(checkout)
        except BaseException:
            self.release()
            raise

    def include(self, paths: Iterable[str]) -> None:
        self._add_files([f"{self._root}/{path}" for path in paths])

    def holds(self, stamps: Stamps) -> bool:
        """As of the watcher's last `drain`."""
        try:
            # Inotify is silent when a folder further up is replaced.
            in_place = self.watch.holds and os.stat(self._root).st_ino == self._inode
        except OSError:
            return False
        return in_place and stamps[self._settings] == self._stamps

    def fingerprint(self, also: Iterable[str]) -> int:
        """A cheap hint of change where nothing is watched. File times are too coarse for proof."""
        states = list(map(stamp, (*self._files, *self._settings, *also)))
        for folder, muted in self._folders.items():
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    quiet = entry.name in muted or entry.is_dir(follow_symlinks=False)
                    status = None if quiet else entry.stat(follow_symlinks=False)
                    states.append((hash(entry.name), *signature(status)))
        return hash(tuple(states))

    def release(self) -> None:
        self._watcher.release(self.watch)

    def _add_files(self, paths: list[str]) -> None:
        self._files += paths
        self._watcher.add_files(self.watch, paths)

    def _add_checkout(self, checkout: Checkout) -> None:
        root, state = str(checkout.path), registry.state_files(checkout)
        self._add_files(state)
        ignored = set() if self._covers_ignored else registry.ignored_paths(checkout)
        quiet: dict[str, set[str]] = {}
        for path in (*(f"{root}/{path}" for path in ignored), *self._left_out):
            folder, name = os.path.split(path)
            if name not in RULE_FILES:
                quiet.setdefault(folder, set()).add(name)
        pending = [root]
        while pending:
            folder = pending.pop()
            muted = self._folders[folder] = quiet.get(folder, ())
            # Watched before it is listed, so that no new folder slips between the two.
            self._watcher.add_folder(self.watch, folder, muted)
            try:
                with os.scandir(folder) as scan:
                    entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
            except OSError:
                self.watch.holds = False
                continue
            if ".git" in entries and folder != root and (nested := _checkout_at(folder)):
                self._add_checkout(nested)
                continue
            pending += (
                f"{folder}/{name}"
                for name, is_folder in entries.items()
                if is_folder and name != ".git" and name not in muted
            )
        # The branch or the rules may have changed before their files were watched.
        if state != registry.state_files(checkout) or (
            ignored and not ignored <= registry.ignored_paths(checkout)
        ):
            self.watch.holds = False


def _checkout_at(folder: str) -> Checkout | None:
    with suppress(OrcaError):
        if (checkout := Checkout.at(folder)).path == Path(folder):
            return checkout
    return None
