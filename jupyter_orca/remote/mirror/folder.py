"""A worktree on a host and its folder here, brought level both ways, with nothing overwritten."""

import json
import os
import re
import threading
from pathlib import Path

import msgspec
from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git import packs
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import copy_file, delete_tree, listed
from jupyter_orca.git.raw import RawStore
from jupyter_orca.git.veils import VEIL_VARIABLES
from jupyter_orca.remote import listings
from jupyter_orca.remote.listings import Changes, Files, Listing, after, beneath
from jupyter_orca.remote.mirror.far import Far, repository_key
from jupyter_orca.remote.outpost.folders import Order
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Editors
from jupyter_orca.worktrees.copies import walk
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.names import free_branch

# At removal, it takes what the host has in places that here lead to the user's own files.
ASIDE = ".orca-host"
MOST_NOTES = 10


class Accord(msgspec.Struct, frozen=True, kw_only=True):
    """What both sides had when they were last level. `head` is None if commits aren't exchanged."""

    path: str
    repository: str
    head: str | None
    files: Files


def shared_data(record: WorktreeRecord, digests: RawStore) -> Files:
    """The data that the folder here has only as a mount or link. A host needs a copy."""
    provisions, source = record.provisions, Path(record.provisions.source)
    paths = provisions.mounts + [path for path in provisions.links if path in provisions.data]
    return {
        str(entry.path.relative_to(source)): digests.identify(entry.path.resolve(), entry.status)
        for path in paths
        for entry in walk(source / path)
        if entry.is_file
    }


class Mirror:
    def __init__(
        self, id: str, far: Far, store: Store, worktrees: Worktrees, editors: Editors
    ) -> None:
        self.id = id
        self.lock = threading.RLock()
        self._far = far
        self._store = store
        self._worktrees = worktrees
        self._editors = editors
        self._file = far.folder / f"{id}.json"
        self._staging = RawStore(far.folder / f"{id}.staging")
        self._token, self._there = "", Listing()
        self.accord: Accord | None = None
        if self._file.exists():
            self.accord = msgspec.convert(json.loads(self._file.read_bytes()), Accord)

    @property
    def record(self) -> WorktreeRecord:
        return self._store.worktrees[self.id]

    def level(self, *, whole: bool) -> list[str]:
        """Makes the worktree there if need be. Returns the paths that still differ."""
        with self.lock:
            checkout = self._worktrees.checkout(self.record)
            if not self.accord or not (head := self._survey(whole)):
                self._make(checkout)
                head, whole = self._survey(whole=True), True
            self._level_commits(checkout, head)
            return self._level_files(whole)

    def release(self) -> None:
        """End its programs, fetch what exists only there, and delete it there."""
        with self.lock:
            self._far.folders.halt(self.id)
            if (accord := self.accord) and self._survey(whole=True):
                record, repo = self.record, Checkout.at(self.record.repo)
                if unreadable := self._there.unreadable:
                    raise OrcaError(
                        "refused",
                        f"{listed(unreadable)} in {accord.path} on {self._far.name} can't be read, "
                        "and so not fetched. Change the permissions there, and try again.",
                    )
                if not is_intact(record):
                    self._set_aside(self._there.files)
                elif unequal := self.level(whole=True) and self.level(whole=True):
                    raise OrcaError(
                        "refused",
                        f"{listed(unequal)} of {record.name} could not be brought level with "
                        f"{self._far.name}. Move what is in their way here, and try again.",
                    )
                else:
                    there = beneath(self._there.files, self._apart(record))
                    self._set_aside(dict(there.items() - accord.files.items()))
                tip = self._far.folders.keepsake(self.id)
                self._far.receive_objects(repo, accord.repository, tip, [])
                repo.pin(f"{self.id}/host", repo.tree(tip), [tip])
            self.drop()

    def drop(self) -> None:
        with self.lock:
            self._far.folders.drop(self.id)
            self._file.unlink(missing_ok=True)
            self.accord = None

    def _apart(self, record: WorktreeRecord) -> list[str]:
        """Never exchanged. What .worktreeinclude names is often a credential."""
        given = record.provisions
        return given.mounts + given.links + given.included + given.repointed + given.withheld

    def _parent_lane(self) -> str | None:
        lanes = race.lanes if (race := self._store.races.get(self.record.race or "")) else []
        parents = [lane.parent for lane in lanes if lane.worktree == self.id]
        return next((lane.worktree for lane in lanes if lane.name in parents), None)

    def _make(self, checkout: Checkout) -> None:
        far, record = self._far, self.record
        self._file.unlink(missing_ok=True)
        self.accord = None
        head: str | None = checkout.head()
        key, commit = repository_key(record.repo), checkout.head()
        if record.provisions.resources.keys() & VEIL_VARIABLES:
            # The history has what the lane must not see.
            key, head = repository_key(record.repo, record.race or ""), None
            commit = checkout.pin(f"{self.id}/bare", checkout.tree(record.base_commit), [])
        far.send_objects(checkout, key, commit)
        order = Order(
            id=self.id,
            name=record.name,
            repository=key,
            commit=commit,
            branch=checkout.branch(),
            race=record.race,
            left_out=record.provisions.left_out,
            parent=self._parent_lane(),
        )
        path = far.folders.make(order)
        self._survey(whole=True)
        data, source = shared_data(record, far.digests), Path(record.provisions.source)
        far.send({version.digest: (source / name).resolve() for name, version in data.items()})
        changes = listings.differences(beneath(self._there.files, data), data)
        if missed := changes.keys() - (far.folders.apply(self.id, changes) if changes else []):
            raise OrcaError("stale", f"The data {listed(missed)} changed while it was being sent.")
        if record.provisions.left_out:
            far.folders.overlook(self.id, record.provisions.left_out)
        if included := record.provisions.included:
            self._note(
                f"Not sent to {far.name}: {listed(included)}, from .worktreeinclude. Give as "
                "`data` what is needed there."
            )
        if links := record.provisions.links:
            self._note(f"On {far.name} no write reaches your own {listed(links)}.")
        self._agree(Accord(path=path, repository=key, head=head, files=self._there.files | data))

    def _survey(self, whole: bool) -> str | None:
        """Learns of the files there. Gives its HEAD, or None if its folder is gone."""
        try:
            survey = self._far.folders.survey(self.id, self._token, whole)
        except OrcaError as error:
            if error.code != "not_found":
                raise
            if self.accord:
                self._note(
                    f"Its folder on {self._far.name} was deleted. These files took its place."
                )
            return None
        files = after(self._there.files if survey.continued else {}, survey.changes)
        self._token, self._there = survey.token, Listing(files, survey.unseen, survey.unreadable)
        return survey.head or "unborn"

    def _level_commits(self, checkout: Checkout, theirs: str | None) -> None:
        assert self.accord
        far, agreed, key = self._far, self.accord.head, self.accord.repository
        ours = checkout.resolve("HEAD")
        if not (agreed and ours and theirs and re.fullmatch("[0-9a-f]{40,64}", theirs)):
            return
        if ours != theirs and checkout.unfinished_operation():
            return
        if theirs not in (agreed, ours):
            far.receive_objects(checkout, key, theirs, [agreed])
        if ours == theirs:
            head = ours
        elif theirs == agreed or (ours != agreed and checkout.is_ancestor(theirs, ours)):
            far.send_objects(checkout, key, ours)
            head = ours if far.folders.follow(self.id, theirs, ours) else agreed
        else:
            if ours != agreed and not checkout.is_ancestor(ours, theirs):
                self._keep_commits(checkout, ours)
            if checkout.resolve("HEAD") != ours:
                return
            packs.follow(checkout, head := theirs)
        self._agree(replace(self.accord, head=head))

    def _keep_commits(self, checkout: Checkout, commit: str) -> None:
        if self.record.race:
            return  # a lane's commits must be on no branch, and its reflog has them
        branch = free_branch(checkout, f"{self.record.name}-here")
        checkout.run("branch", "--no-track", branch, commit)
        self._note(
            f"Commits were made here and on {self._far.name}. Those from here are on {branch}."
        )

    def _level_files(self, whole: bool) -> list[str]:
        assert self.accord
        far, record, root = self._far, self.record, Path(self.record.path)
        here = listings.list_folder(root, self._staging, whole=whole)
        plan = listings.reconcile(self.accord.files, here, self._there, self._apart(record))
        for path in plan.disputed:
            stem, ending = os.path.splitext(path)
            copy_file(
                root / path, root / (copy := f"{stem}.here-{here.files[path].digest[:6]}{ending}")
            )
            plan.push[copy] = None, here.files[path]
            self._note(f"{path} was changed here and on {far.name}. The one from here is {copy}.")
        pulled = self._pull(root, plan.pull)
        far.send({new.digest: root / path for path, (_, new) in plan.push.items() if new})
        pushed = far.folders.apply(self.id, plan.push) if plan.push else []
        wanted = plan.pull | plan.push
        done = {path: wanted[path] for path in (*pulled, *pushed)}
        if done or plan.same:
            self._agree(replace(self.accord, files=after(self.accord.files, plan.same | done)))
        if pulled:
            self._editors.reload([root / path for path in pulled])
        return sorted(wanted.keys() - done.keys())

    def _pull(self, root: Path, changes: Changes) -> list[str]:
        assert self.accord
        there = self.accord.path
        sources = {new.digest: f"{there}/{path}" for path, (_, new) in changes.items() if new}
        self._far.receive(sources, self._staging)
        done = listings.apply(root, changes, self._staging)
        if sources:
            delete_tree(self._staging.folder)
            self._staging.folder.mkdir()
        return done

    def _set_aside(self, files: Files) -> None:
        if not files:
            return
        (root := Path(self.record.path, ASIDE)).mkdir(parents=True, exist_ok=True)
        (root / ".gitignore").write_text("*\n")
        old = listings.list_folder(root, self._staging, whole=True).files
        changes = listings.differences(beneath(old, files), files)
        if missed := changes.keys() - self._pull(root, changes):
            raise OrcaError("refused", f"{listed(missed)} could not be fetched. Try again.")
        self._note(f"{ASIDE} has what only {self._far.name} had: {listed(sorted(files))}.")

    def _agree(self, accord: Accord) -> None:
        if accord != self.accord:
            # The standard encoder, because file names need not be valid Unicode.
            (draft := self._file.with_suffix(".new")).write_text(
                json.dumps(msgspec.to_builtins(accord))
            )
            draft.replace(self._file)
            self.accord = accord

    def _note(self, note: str) -> None:
        with self._store.transaction():
            provisions = self.record.provisions
            if note not in provisions.shortfalls:
                notes = [*provisions.shortfalls, note][-MOST_NOTES:]
                self._store.worktrees.update(
                    self.id, provisions=replace(provisions, shortfalls=notes)
                )
