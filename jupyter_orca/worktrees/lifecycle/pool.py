"""Checkouts prepared in the background, so that a new worktree is little more than a rename.

A spare is a folder of files with its own index. Git knows nothing of it, so it shows in no list,
runs no hook, and can be deleted at any time.
"""

import hashlib
import logging
import shutil
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.settings import Settings
from jupyter_orca.git import linked
from jupyter_orca.git.authoring import DISARMED
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import Cancelled, GitFolder, with_settings
from jupyter_orca.git.configuration import attribute_files, configuration, is_on
from jupyter_orca.git.files import GIGABYTE, delete_tree
from jupyter_orca.store.records import new_id

DEFAULT_SPARES = 3
MOST_SPARES = 16
MOST_REPOSITORIES = 3
# Below this a checkout is about as quick as a claim.
FEWEST_FILES = 200
EXPIRY_SECONDS = 3600
# Refilling waits this long, so that it doesn't slow the agents that are just starting.
CALM_SECONDS = 1.0
# How often spares are weighed against their age and the free disk.
LOOK_SECONDS = 60.0
# Spares leave this much of the disk free, and take at most this share of what is free.
RESERVE, SHARE = 2 * GIGABYTE, 0.1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Spare:
    folder: Path
    commit: str
    conversions: str


@dataclass
class Shelf:
    repo: Checkout
    used_at: float
    spares: list[Spare] = field(default_factory=list)
    wants_refill: bool = True


def spares_wanted(home: Path) -> int:
    """From the user's own configuration: a repository has no say over their disk."""
    value = (Settings(home, None).user.worktree.pool or str(DEFAULT_SPARES)).lower()
    if value in ("off", "false", "no"):
        return 0
    if not value.isdecimal() or int(value) > MOST_SPARES:
        raise OrcaError(
            "invalid_config",
            f"{home / 'config.yaml'}: `worktree.pool` is 0 to {MOST_SPARES} or off, not {value!r}.",
        )
    return int(value)


def _conversions(checkout: Checkout) -> str | None:
    """A digest of the settings that shape checked-out files. None where a spare can't match."""
    settings, common_dir = configuration(checkout), checkout.common_dir
    config = {key: value for key, value, _ in settings if key.startswith(("core.", "filter."))}
    if is_on(checkout, "core.sparsecheckout") or is_on(checkout, "core.splitindex"):
        return None
    # LFS files are far larger than git says, and may have to be downloaded.
    if any((common_dir / "lfs/objects").glob("*")):
        return None
    attributes = [file.read_bytes() for file in attribute_files(checkout)]
    return hashlib.sha256(ascii((config, attributes)).encode()).hexdigest()


class Pool:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._folder = home / "pool"
        self._shelves: dict[Path, Shelf] = {}
        self._garbage: list[Path] = []
        self._changed = threading.Condition()
        self._closed = False

    def start(self) -> None:
        # What an earlier engine left may be half written.
        self._garbage += self._folder.glob("*")
        threading.Thread(target=self._tend, name="orca-pool", daemon=True).start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def fill(self, repo: Checkout, target: Checkout, commit: str, cancelled: Cancelled) -> None:
        """Give an empty worktree the files of a commit, from a spare if there is a fitting one."""
        wanted = spares_wanted(self._home)
        with self._changed:
            shelf = self._shelves.pop(repo.common_dir, None) or Shelf(repo, 0)
            self._shelves[repo.common_dir] = shelf
            spare = shelf.spares.pop() if shelf.spares and wanted else None
            shelf.used_at = time.monotonic()
        try:
            if not (spare and self._claim(spare, target, commit)):
                linked.check_out(target, commit, cancelled)
            elif spare.commit != commit:
                target.run("read-tree", "-m", "-u", "--no-recurse-submodules", spare.commit, commit)
        finally:
            with self._changed:
                self._garbage += [spare.folder] if spare else []
                shelf.used_at, shelf.wants_refill = time.monotonic(), True
                self._changed.notify()

    def _claim(self, spare: Spare, target: Checkout, commit: str) -> bool:
        try:
            (spare.folder / "ready").unlink()
        except FileNotFoundError:
            return False  # someone cleared the folder
        if _conversions(target) != spare.conversions:
            return False
        if spare.commit != commit:
            # Git rewrites only the files that differ, but new attributes may change the others.
            attributes = ":(glob)**/.gitattributes"
            same = target.attempt(
                "diff-tree", "-r", "--quiet", spare.commit, commit, "--", attributes
            )
            if same.code:
                return False
        files = spare.folder / "files"
        (target.path / ".git").rename(files / ".git")
        files.rename(target.path)
        shutil.move(spare.folder / "index", target.git_dir / "index")
        return True

    def _tend(self) -> None:
        while work := self._next_work():
            try:
                if isinstance(work, Path):
                    delete_tree(work)
                else:
                    self._refill(work)
            except (OrcaError, OSError) as error:
                if not self._closed:
                    log.info("No checkout was prepared: %s", error)

    def _next_work(self) -> Path | Shelf | None:
        with self._changed:
            while not self._closed:
                now, shelves = time.monotonic(), list(self._shelves.values())
                for rank, shelf in enumerate(reversed(shelves)):
                    if rank >= MOST_REPOSITORIES or now - shelf.used_at >= EXPIRY_SECONDS:
                        self._discard(shelf, keep=0)
                        del self._shelves[shelf.repo.common_dir]
                due = [shelf for shelf in self._shelves.values() if shelf.wants_refill]
                if shelves and (calm := shelves[-1].used_at + CALM_SECONDS - now) > 0:
                    self._changed.wait(calm)
                elif self._garbage:
                    return self._garbage.pop()
                elif due:
                    due[-1].wants_refill = False
                    return due[-1]
                else:
                    self._changed.wait(LOOK_SECONDS if shelves else None)
                    if (
                        shelves
                        and not self._closed
                        and shutil.disk_usage(self._home).free < RESERVE
                    ):
                        for shelf in shelves:
                            self._discard(shelf, keep=0)
        return None

    def _discard(self, shelf: Shelf, keep: int) -> None:
        with self._changed:
            self._garbage += [spare.folder for spare in shelf.spares[keep:]]
            del shelf.spares[keep:]

    def _refill(self, shelf: Shelf) -> None:
        repo = shelf.repo
        commit, conversions = repo.head(), _conversions(repo)
        sizes = repo.line("ls-tree", "-r", "--format=%(objectsize)", commit).split()
        size = sum(int(size) for size in sizes if size.isdecimal())
        room = (shutil.disk_usage(self._home).free + size * len(shelf.spares) - RESERVE) * SHARE
        wanted = max(0, min(spares_wanted(self._home), int(room // max(size, 1))))
        if conversions is None or len(sizes) < FEWEST_FILES:
            wanted = 0
        outdated = any(spare.conversions != conversions for spare in shelf.spares)
        self._discard(shelf, keep=0 if outdated else wanted)
        if conversions and len(shelf.spares) < wanted:
            spare = Spare(self._folder / new_id("spare"), commit, conversions)
            try:
                self._prepare(repo, spare)
            except BaseException:
                self._garbage.append(spare.folder)
                raise
            with self._changed:
                (spare.folder / "ready").touch()
                shelf.spares.insert(0, spare)
                shelf.wants_refill = True

    def _prepare(self, repo: Checkout, spare: Spare) -> None:
        files, index = spare.folder / "files", spare.folder / "index"
        files.mkdir(parents=True)
        places = {"GIT_DIR": repo.git_dir, "GIT_WORK_TREE": files, "GIT_INDEX_FILE": index}
        env = {name: str(path) for name, path in places.items()}
        git = GitFolder(files, with_settings(env, DISARMED))
        linked.check_out(git, spare.commit, lambda: self._closed)
        # Git reads every file again that is as young as its index, to the second. Settle that now.
        time.sleep(max(0, int(index.stat().st_mtime) + 1.05 - time.time()))
        git.run("update-index", "--refresh", "--force-write-index")
