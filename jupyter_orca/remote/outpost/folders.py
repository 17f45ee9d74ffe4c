"""The worktrees on this host. Each has the id of its mirror, and is an ordinary worktree here."""

import secrets
import tarfile
import time
from pathlib import Path

from msgspec import Struct

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.browsing import ListeningPort
from jupyter_orca.git import linked, packs
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import delete_tree
from jupyter_orca.git.index import overlook
from jupyter_orca.races.folders import RaceFolder
from jupyter_orca.remote import listings
from jupyter_orca.remote.listings import Changes, Files, Listing
from jupyter_orca.remote.outpost.depot import repository
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.installs import copy_installs, installs_of
from jupyter_orca.worktrees.environment.listeners import listening_ports, ports_open_to
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.lifecycle.trash import Trash
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.names import free_branch

# Pointers are checked out as they are. The files that they stand for are sent like any edit.
NO_DOWNLOADS = {"GIT_LFS_SKIP_SMUDGE": "1"}


class Order(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    repository: str
    commit: str
    branch: str | None
    race: str | None
    left_out: list[str]
    import_folders: list[str]
    # The worktree whose installs it begins with, if that is here.
    parent: str | None


class Position(Struct, frozen=True, kw_only=True):
    """Where git stands. `left` is the tip of the worktree's own branch, if HEAD is not on that."""

    head: str | None = None
    left: str | None = None
    unfinished: str | None = None


class Survey(Struct, frozen=True, kw_only=True):
    """The changes since the survey with the token that was asked for, or else since nothing."""

    token: str
    # Differs once this engine has restarted.
    life: str
    continued: bool
    changes: Changes
    unseen: list[str]
    unreadable: list[str]
    position: Position


class Folders:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        creator: Creator,
        trash: Trash,
        shells: Shells,
        environments: Environments,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._creator = creator
        self._trash = trash
        self._shells = shells
        self._environments = environments
        self._raw = worktrees.snapshots.raw
        self._life = secrets.token_hex(8)
        self._surveyed: dict[str, tuple[str, Files]] = {}

    def make(self, order: Order) -> str:
        """Returns its path. Whatever had its id was never handed over, or has lost its files."""
        if old := self._store.worktrees.get(order.id):
            self._creator.unmake(old)
            self.drop(order.id)
        repo = repository(self._worktrees.home, order.repository)
        with self._worktrees.lock(repo):
            self._worktrees.register(repo)
            record = WorktreeRecord(
                id=order.id,
                name=self._worktrees.free_name(str(repo.path), order.name),
                repo=str(repo.path),
                path=str(self._worktrees.free_path(str(repo.path), order.name)),
                state="creating",
                created_at=time.time(),
                base_commit=order.commit,
                branch=free_branch(repo, order.branch) if order.branch else None,
                # The race itself is not recorded here, so it can't be the worktree's `race`.
                comment=order.race or "",
                provisions=Provisions(data=order.left_out, import_folders=order.import_folders),
            )
            self._store.worktrees.put(record)
            checkout = linked.register_worktree(
                repo, Path(record.path), order.commit, record.branch
            )
        linked.check_out(checkout.with_env(NO_DOWNLOADS), order.commit, None)
        if parent := self._store.worktrees.get(order.parent or ""):
            source, target = map(self._environments.venv, (parent, record))
            copy_installs(source, target, {parent.path: record.path})
        return self._creator.hand_over(record).path

    def overlook(self, id: str, paths: list[str]) -> None:
        record = self._store.worktrees[id]
        with self._worktrees.lock(checkout := self._checkout(id)):
            overlook(checkout, paths, self._environments.venv(record) / "excludes")

    def survey(self, id: str, token: str, whole: bool) -> Survey:
        checkout = self._checkout(id)
        unfinished, head = checkout.unfinished_operation(), checkout.resolve("HEAD")
        branch = self._store.worktrees[id].branch
        left = checkout.tip(branch) if branch and checkout.branch() != branch else None
        listing = listings.list_folder(checkout.path, self._raw, whole=whole)
        # One that began or ended meanwhile may have left its markers in the listing.
        unfinished = unfinished or checkout.unfinished_operation()
        self._checkout(id)  # it may have been deleted while we looked
        last, files = self._surveyed.get(id) or (None, Files())
        self._surveyed[id] = (fresh := secrets.token_hex(8)), listing.files
        return Survey(
            token=fresh,
            life=self._life,
            continued=last == token,
            changes=listings.differences(files if last == token else {}, listing.files),
            unseen=listing.unseen,
            unreadable=listing.unreadable,
            position=Position(head=head, left=left, unfinished=unfinished),
        )

    def apply(self, id: str, changes: Changes) -> list[str]:
        return listings.apply(self._checkout(id).path, changes, self._raw)

    def follow(self, id: str, was: str | None, commit: str) -> bool:
        checkout = self._checkout(id)
        if checkout.resolve("HEAD") != was or checkout.unfinished_operation():
            return False
        packs.follow(checkout, commit)
        return True

    def ports(self, id: str, agent: str | None) -> list[ListeningPort]:
        return ports_open_to(agent, id) if agent else listening_ports(id, self._checkout(id).path)

    def installs(self, id: str) -> tuple[list[str], list[str]]:
        record = self._store.worktrees[id]
        return installs_of(self._environments.venv(record), record.python or "", record.path)

    def halt(self, id: str) -> None:
        self._shells.stop_all(self._shells.of(id))

    def remains(self, id: str) -> Listing:
        """End its programs, and list what it holds, also if git no longer knows it."""
        self.halt(id)
        record = self._store.worktrees.get(id)
        if not (record and Path(record.path).is_dir()):
            return Listing()
        others = (one for one in self._store.worktrees.all() if one.id != id and is_intact(one))
        if any(one.path == record.path for one in others):
            return Listing()
        return listings.list_folder(Path(record.path), self._raw, whole=True)

    def histories(self, id: str, repositories: list[str]) -> tuple[str, Files]:
        """A folder with an archive of each `.git`. Unlike a bundle, that leaves nothing out."""
        record = self._store.worktrees[id]
        delete_tree(folder := self._environments.venv(record) / "histories")
        folder.mkdir(parents=True)
        for path in repositories:
            source = Path(record.path, path, ".git")
            if path and source.is_file():
                pointer = source.read_text(errors="surrogateescape").removeprefix("gitdir: ")
                source = source.parent / pointer.strip()
            if source.is_dir():
                (file := folder / f"{path or record.name}.git.tar").parent.mkdir(0o777, True, True)
                with tarfile.open(file, "w") as archive:
                    archive.add(source, ".git")
        return str(folder), listings.list_folder(folder, self._raw, whole=True).files

    def keepsake(self, id: str) -> str:
        """A commit that leads to all else that git holds of its work: branches, stashes, reflog."""
        checkout = self._checkout(id)
        linked.pin_worktree(checkout, checkout.git_dir, name := f"{id}/last")
        tips = checkout.line("for-each-ref", "--format=%(objectname)", "refs/heads").split()
        tips += (checkout.line_or_none("rev-list", "--walk-reflogs", "refs/stash") or "").split()
        last = f"refs/orca/{name}"
        return checkout.pin(name, checkout.tree(last), [last, *sorted(set(tips))])

    def drop(self, id: str) -> None:
        """Delete it for good. Its mirror has all that it held."""
        self._surveyed.pop(id, None)
        if not (record := self._store.worktrees.get(id)):
            return
        if record.state != "removed":
            self._trash.remove(record, script=False)
        self._trash.delete(record)
        if record.branch:
            Checkout.at(record.repo).attempt("branch", "-D", record.branch)
        race = record.comment
        if race and all(other.comment != race for other in self._store.worktrees.all()):
            folder = RaceFolder(self._worktrees.home, race)
            for path in (folder.holdout, folder.path):
                delete_tree(path)
        self._trash.sweep()

    def _checkout(self, id: str) -> Checkout:
        record = self._store.worktrees.get(id)
        if not (record and is_intact(record)):
            raise OrcaError("not_found", "The worktree's folder on the host is gone.")
        return self._worktrees.checkout(record)
