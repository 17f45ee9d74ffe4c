"""A worktree on a host and its folder here, brought level both ways, with nothing overwritten."""

import os
import secrets
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.configuration import is_on
from jupyter_orca.git.files import copy_file, delete_tree, is_within
from jupyter_orca.git.raw import RawStore
from jupyter_orca.git.veils import VEIL_VARIABLES
from jupyter_orca.remote import listings
from jupyter_orca.remote.listings import Changes, Listing, after, arrived, beneath
from jupyter_orca.remote.mirror.accord import Accord, apart, shared_data
from jupyter_orca.remote.mirror.aside import aside_folder, new_shelf, own_name, shelve
from jupyter_orca.remote.mirror.branches import Branches
from jupyter_orca.remote.mirror.commits import fetch_keepsake, level_commits
from jupyter_orca.remote.mirror.far import Far, repository_key
from jupyter_orca.remote.outpost.folders import Order, Position
from jupyter_orca.remote.secrets import kept_from_check
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Editors
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.unfinished import ASIDE, flag_name


class Mirror:
    def __init__(
        self,
        id: str,
        far: Far,
        store: Store,
        worktrees: Worktrees,
        environments: Environments,
        editors: Editors,
    ) -> None:
        self.id = id
        self.lock = threading.RLock()
        self._far = far
        self._store = store
        self._worktrees = worktrees
        self._environments = environments
        self._editors = editors
        self._file = far.folder / f"{id}.json"
        self._staging = RawStore(far.folder / f"{id}.staging")
        self._token, self._life, self._there = "", "", Listing()
        self._position, self._branches = Position(), Branches(far, self._note)
        self.accord = Accord.read(self._file)

    @property
    def record(self) -> WorktreeRecord:
        return self._store.worktrees[self.id]

    def level(self, *, whole: bool) -> None:
        """Makes the worktree there if need be."""
        if self._exchange(whole) and whole and (unequal := self._exchange(whole)):
            self._note(
                f"{listed(unequal)} kept changing or can't be written, and so differed between "
                f"here and {self._far.name}."
            )

    def _exchange(self, whole: bool) -> list[str]:
        """Returns the paths that still differ."""
        with self.lock:
            checkout = self._worktrees.checkout(self.record)
            if self.accord and not (head := self._survey(whole)):
                self._salvage()
                self._note(f"Its folder on {self._far.name} was deleted or damaged, and made anew.")
                self.accord = None
            if not self.accord:
                self._make(checkout)
                head, whole = self._survey(whole=True), True
            assert self.accord
            if (wary := self.accord.life != self._life) and not whole:
                head, whole = self._survey(whole=True), True
            if not head:
                raise OrcaError("stale", f"Its folder on {self._far.name} has just been deleted.")
            # The flag is up before the conflict markers come, and until they have gone.
            if unfinished := self._position.unfinished:
                self._flag(flag_name(unfinished, self.accord.flag))
            # These two move HEAD to where the branch is not meant to stay.
            if (agreed := self.accord.head) and unfinished not in ("rebase", "bisect"):
                keep, key = partial(self._branches.keep_ours, self.record), self.accord.repository
                now = level_commits(
                    self._far, self.id, checkout, key, agreed, head, keep, wary=wary
                )
                self._agree(replace(self.accord, head=now))
                self._branches.keep_left(self.record, key, self._position)
            unequal = self._level_files(whole, wary=wary)
            if not unfinished:
                self._flag(None)
            return unequal

    def _flag(self, name: str | None) -> None:
        assert self.accord
        root, old = Path(self.record.path), self.accord.flag
        # A lane's work is its files as they were scored.
        if self.record.race:
            return
        if name and not (root / ASIDE / name).exists():
            (aside_folder(root) / name).touch()
        if old and old != name:
            (root / ASIDE / old).unlink(missing_ok=True)
        self._agree(replace(self.accord, flag=name))

    def release(self) -> None:
        """End its programs, fetch what exists only there, and delete it there."""
        with self.lock:
            record, far = self.record, self._far
            if self.accord:
                self._far.folders.halt(self.id)
                if not self._survey(whole=True):
                    self._salvage()
                else:
                    if is_intact(record):
                        self.level(whole=True)
                    self._branches.keep_left(record, self.accord.repository, self._position)
                    self._fetch_rest(self._remains())
                    fetch_keepsake(far, self.id, Checkout.at(record.repo), self.accord.repository)
                    if unfinished := self._position.unfinished:
                        self._note(
                            f"Its unfinished {unfinished} on {far.name} was given up. What that "
                            f"had committed or stashed is under refs/orca/{self.id}/host."
                        )
            self.drop()

    def drop(self) -> None:
        with self.lock:
            self._far.folders.drop(self.id)
            self._file.unlink(missing_ok=True)
            self.accord = None

    def _parent_lane(self) -> str | None:
        lanes = race.lanes if (race := self._store.races.get(self.record.race or "")) else []
        parents = [lane.parent for lane in lanes if lane.worktree == self.id]
        return next((lane.worktree for lane in lanes if lane.name in parents), None)

    def _make(self, checkout: Checkout) -> None:
        far, record = self._far, self.record
        if record.host == far.name and is_on(checkout, "core.sparsecheckout"):
            raise OrcaError(
                "refused",
                f"A sparse checkout can't run on {far.name}: the files that it lacks would count "
                f"as deleted. Run `git sparse-checkout disable` in {record.path}.",
            )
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
            import_folders=self._environments.import_folders(record),
            parent=self._parent_lane(),
        )
        path = far.folders.make(order)
        self._survey(whole=True)
        data, sources = shared_data(record, far.digests)
        far.send({version.digest: sources[name] for name, version in data.items()})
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
        files = self._there.files | data
        self._agree(Accord(path=path, repository=key, head=head, files=files, life=self._life))

    def _survey(self, whole: bool) -> str | None:
        """Learns of the files there. Gives its HEAD, or None if its folder is gone."""
        try:
            survey = self._far.folders.survey(self.id, self._token, whole)
        except OrcaError as error:
            if error.code != "not_found":
                raise
            return None
        files = after(self._there.files if survey.continued else {}, survey.changes)
        self._token, self._there = survey.token, Listing(files, survey.unseen, survey.unreadable)
        self._life, self._position = survey.life, survey.position
        return survey.position.head or "unborn"

    def _level_files(self, whole: bool, *, wary: bool = False, send: bool = True) -> list[str]:
        assert self.accord
        far, record, root, accord = self._far, self.record, Path(self.record.path), self.accord
        here, there = listings.list_folder(root, self._staging, whole=whole), self._there
        settled = arrived(accord.pulling, here.files) | arrived(accord.pushing, there.files)
        # A copy that is only there to be checked has nothing to say.
        agreed = after(accord.files, settled) if record.host == far.name else there.files
        kept = [] if record.host == far.name else kept_from_check(self._worktrees.sites, record)
        plan = listings.reconcile(agreed, here, there, apart(record) + kept)
        if obstacles := listings.obstacles(plan):
            for path in obstacles:
                self._give_way(path, secrets.token_hex(3), os.rename)
            return self._level_files(whole, wary=wary, send=send)
        if wary and (doomed := [p for p, (ours, _) in plan.pull.items() if ours]):
            self._note(
                f"{far.name} came back with {listed(sorted(doomed))} changed or deleted. What was "
                f"here is in {shelve(root, doomed).relative_to(root)}."
            )
        for path in plan.disputed:
            copy = self._give_way(path, here.files[path].digest, copy_file)
            if not is_within(copy, [ASIDE]):
                plan.push[copy] = None, here.files[path]
        push, agreed = plan.push if send else {}, after(agreed, plan.same)
        self._agree(replace(accord, files=agreed, life=self._life, pulling=plan.pull, pushing=push))
        if pulled := self._pull(accord.path, root, plan.pull):
            self._editors.reload([root / path for path in pulled])
        agreed = after(agreed, {path: plan.pull[path] for path in pulled})
        self._agree(replace(self.accord, files=agreed, pulling={}))
        far.send({new.digest: root / path for path, (_, new) in push.items() if new})
        pushed = far.folders.apply(self.id, push) if push else []
        agreed = after(agreed, {path: push[path] for path in pushed})
        self._agree(replace(self.accord, files=agreed, pushing={}))
        return sorted((plan.pull | push).keys() - {*pulled, *pushed})

    def _give_way(self, path: str, mark: str, how: Callable[[Path, Path], None]) -> str:
        copy = own_name(root := Path(self.record.path), path, mark)
        how(root / path, root / copy)
        self._note(f"{path} was changed here and on {self._far.name}. The one from here is {copy}.")
        return copy

    def _pull(self, source: str, target: Path, changes: Changes) -> list[str]:
        sources = {new.digest: f"{source}/{path}" for path, (_, new) in changes.items() if new}
        self._far.receive(sources, self._staging)
        done = listings.apply(target, changes, self._staging)
        if sources:
            delete_tree(self._staging.folder)
            self._staging.folder.mkdir()
        return done

    def _remains(self) -> Listing:
        assert self.accord
        if (left := self._far.folders.remains(self.id)).unreadable:
            raise OrcaError(
                "refused",
                f"{listed(left.unreadable)} in {self.accord.path} on {self._far.name} can't be "
                "read, and so not fetched. Change the permissions there, and try again.",
            )
        return left

    def _salvage(self) -> None:
        """From a folder that git no longer knows. What it lacks was lost, and not deleted."""
        assert self.accord
        left = self._remains()
        if left.files and is_intact(self.record):
            self._token, self._there = "", replace(left, files=self.accord.files | left.files)
            self._level_files(whole=True, wary=True, send=False)
        self._fetch_rest(left)

    def _fetch_rest(self, left: Listing) -> None:
        """Whatever the exchange has not brought here, before it is deleted there."""
        assert self.accord
        far, root = self._far, Path(self.record.path)
        known = self.accord.files.items() if is_intact(self.record) else set()
        parts = [(self.accord.path, dict(left.files.items() - known))]
        parts += [far.folders.histories(self.id, left.repositories)] if left.repositories else []
        if not (paths := sorted(path for _, files in parts for path in files)):
            return
        shelf = new_shelf(root)
        try:
            for source, files in parts:
                pulled = self._pull(source, shelf, listings.differences({}, files))
                if missed := files.keys() - pulled:
                    raise OrcaError(
                        "refused",
                        f"{listed(missed)} could not be fetched from {source} on {far.name}. "
                        "End what writes there, and try again.",
                    )
        except BaseException:
            delete_tree(shelf)
            raise
        self._note(f"{shelf.relative_to(root)} has what only {far.name} had: {listed(paths)}.")

    def _agree(self, accord: Accord) -> None:
        if accord != self.accord:
            accord.write(self._file)
            self.accord = accord

    def _note(self, note: str) -> None:
        self._worktrees.sites.note(self.id, note)
