"""Create and find worktrees, and tell what has changed in them."""

import hashlib
import os
import time
from pathlib import Path
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results import Worktree
from jupyter_orca.config.settings import Settings
from jupyter_orca.git import linked
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import delete_tree, listed, parents
from jupyter_orca.git.snapshot import ChangeStatus, Snapshot, Snapshots
from jupyter_orca.store.records import RepositoryRecord, WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.data import copy_data, repository_paths, require_room_for_data
from jupyter_orca.worktrees.names import checked_name, slug, unique


def is_intact(record: WorktreeRecord) -> bool:
    return record.state == "ready" and os.path.exists(f"{record.path}/.git")


def worktree_view(record: WorktreeRecord, notes: list[str] | None = None) -> Worktree:
    return Worktree(
        id=record.id,
        name=record.name,
        path=record.path,
        branch=record.branch,
        repo=record.repo,
        parent=record.parent,
        race=record.race,
        state="removed" if record.state != "ready" else "ready" if is_intact(record) else "broken",
        created_at=record.created_at,
        notes=notes or [],
    )


def free_branch(repo: Checkout, title: str) -> str:
    # Lower case, because macOS would take `Fix` and `fix` for one ref.
    existing = {branch.lower() for branch in repo.branches()}
    taken = existing | {folder for branch in existing for folder in parents(branch)} | {"head"}
    usable = repo.is_valid_branch(title) and not existing.intersection(parents(title.lower()))
    name = title if usable and len(title.encode()) < 200 else slug(title, "worktree")
    return unique(name, lambda candidate: candidate.lower() in taken)


class Worktrees:
    def __init__(self, home: Path, store: Store) -> None:
        self.home = home
        self.snapshots = Snapshots(home / "raw")
        self._store = store
        self._locks = Locks()

    def lock(self, repo: Checkout) -> Any:
        """Held while we change a repository's worktrees, branches or files."""
        return self._locks[str(repo.common_dir)]

    def repository(self, call: Call, repo: str | None) -> Checkout:
        """The user's checkout around a folder. From one of our worktrees, the one it came from."""
        checkout = Checkout.containing(call.cwd / os.path.expanduser(repo or "."))
        ours = self.at(checkout.path)
        return Checkout.at(ours.repo) if ours else checkout

    def scope(self, call: Call, repo: str | None) -> str | None:
        """The repository that a listing covers, or None for all of them."""
        try:
            return str(self.repository(call, repo).path)
        except OrcaError as error:
            if repo or error.code != "not_a_repository":
                raise
            return None

    def at(self, path: Path) -> WorktreeRecord | None:
        return next((record for record in self.select(None) if record.path == str(path)), None)

    def select(self, scope: str | None, state: str = "ready") -> list[WorktreeRecord]:
        records = self._store.worktrees.all()
        return [r for r in records if r.state == state and scope in (None, r.repo)]

    def find(self, call: Call, name: str, repo: str | None, state: str = "ready") -> WorktreeRecord:
        """By id, name or path; a lane also by its name in the race, if that is unambiguous."""
        if (record := self._store.worktrees.get(name)) and record.state == state:
            return record
        here = self.select(self.scope(call, repo), state)
        path = os.path.realpath(call.cwd / name)
        matches = (
            [record for record in here if record.name == name]
            or [record for record in self.select(None, state) if record.path == path]
            or [record for record in here if record.race and record.name.endswith(f"/{name}")]
        )
        if not matches:
            place = " in the trash" if state == "removed" else ""
            known = listed((record.name for record in here), 20) or "none"
            raise OrcaError("not_found", f"No worktree {name!r}{place}. There are: {known}.")
        # The trash may hold one name many times; the latest is meant.
        if len({(record.repo, record.name) for record in matches}) > 1:
            choices = listed(f"{record.name} ({record.id})" for record in matches)
            raise OrcaError("ambiguous", f"{name!r} could be {choices}. Use its id.")
        return max(matches, key=lambda record: record.removed_at)

    def checkout(self, record: WorktreeRecord) -> Checkout:
        if not is_intact(self._store.worktrees[record.id]):
            raise OrcaError(
                "refused",
                f"The folder of {record.name} is gone. If it was removed, bring it back with "
                "`worktree restore`; if it was deleted by hand, clean up with `worktree remove`.",
            )
        return Checkout.at(record.path)

    def create(
        self, call: Call, repo: Checkout, name: str, base: str | None, parent: WorktreeRecord | None
    ) -> Worktree:
        name = checked_name(name, "A worktree")
        settings = Settings(self.home, repo.path)
        start = self.checkout(parent) if parent else repo
        head, target = start.head(), start.branch()
        base = base or (None if parent else settings.value(lambda c: c.project.worktree_base))
        commit = repo.resolve(base) if base else head
        if commit is None:
            raise OrcaError(
                "invalid_argument",
                f"There is no branch or commit {base!r} in {repo.path}. "
                f"Fetch it, or choose from: {listed(repo.branches(), 10)}.",
            )
        if base and not parent and repo.tip(base):
            target = base
        data, notes = self.configured_data(settings, repo)
        require_room_for_data(repo.path, data, 1, self.home)
        with self.lock(repo):
            record = self.add(
                call,
                repo,
                self.free_name(str(repo.path), name),
                data_source=repo.path,
                base_commit=commit,
                branch=free_branch(repo, name),
                target=target,
                parent=parent and parent.id,
                data=data,
            )
        return worktree_view(record, settings.notes() + notes)

    def configured_data(self, settings: Settings, repo: Checkout) -> tuple[list[str], list[str]]:
        """The data paths of the configuration that exist, and notes on those that don't."""
        paths = settings.value(lambda config: config.worktree.data) or []
        missing = [path for path in paths if not (repo.path / path).exists()]
        present = [path for path in paths if path not in missing]
        notes = [f"The configured data {path!r} does not exist here." for path in missing]
        return repository_paths(present, repo.path, repo.path, "The configured data"), notes

    def free_name(self, repo: str, name: str) -> str:
        return unique(name, {record.name for record in self.select(repo)}.__contains__)

    def free_path(self, repo: str, name: str) -> Path:
        digest = hashlib.sha256(os.fsencode(repo)).hexdigest()[:6]
        folder = self.home / "worktrees" / f"{slug(Path(repo).name, 'repo')}-{digest}"
        # Removed worktrees keep their paths: agents' conversations and installs refer to them.
        taken = {record.path for record in self._store.worktrees.all()}
        stem = "-".join(slug(part, "worktree") for part in name.rsplit("/", 1))
        return folder / unique(
            stem, lambda leaf: str(folder / leaf) in taken or os.path.lexists(folder / leaf)
        )

    def add(
        self, call: Call, repo: Checkout, name: str, *, data_source: Path, **fields: Any
    ) -> WorktreeRecord:
        """Check out a new worktree. A failure leaves nothing behind."""
        call.progress(f"Checking out {name}")
        with self.lock(repo):
            path = self.free_path(str(repo.path), name)
            record = WorktreeRecord(
                id=new_id("wt"),
                name=name,
                repo=str(repo.path),
                path=str(path),
                state="creating",
                created_at=time.time(),
                **fields,
            )
            with self._store.transaction():
                self.register(repo)
                self._store.worktrees.put(record)
            try:
                linked.add_worktree(
                    repo, path, record.base_commit, new_branch=record.branch, env=call.env
                )
                for file, version in (record.base_files.raw if record.base_files else {}).items():
                    self.snapshots.raw.write(version, path / file)
                if record.data:
                    call.progress(f"Copying data into {name}")
                    copy_data(data_source, record.data, path)
            except BaseException:
                self.unmake(record)
                raise
            return self._store.worktrees.update(record.id, state="ready")

    def approved(self, repo: Checkout) -> list[str]:
        known = self._store.repositories.get(str(repo.path))
        return known.approved if known else []

    def register(self, repo: Checkout) -> RepositoryRecord:
        with self._store.transaction():
            known = self._store.repositories.get(str(repo.path))
            return known or self._store.repositories.put(RepositoryRecord(id=str(repo.path)))

    def unmake(self, record: WorktreeRecord) -> None:
        """Take back the creation of a worktree that was never handed to anyone."""
        delete_tree(Path(record.path))
        if os.path.exists(f"{record.repo}/.git"):
            repo = Checkout.at(record.repo)
            if admin := linked.admin_folder(repo, Path(record.path)):
                delete_tree(admin)
            if record.branch and repo.tip(record.branch) == record.base_commit:
                repo.attempt("branch", "-D", record.branch)
        self._store.worktrees.delete(record.id)

    def base(self, record: WorktreeRecord, checkout: Checkout, onto: str | None = None) -> Snapshot:
        """What the worktree's files are compared with: for a merge `onto` a commit, or a diff."""
        if record.base_files:
            return record.base_files
        target = onto or (checkout.tip(record.target) if record.target else None)
        fork = target and checkout.merge_base(target, checkout.head())
        if onto and not fork:
            raise OrcaError("refused", f"{record.name} has no history in common with that branch.")
        merged = record.merged
        if (
            merged
            and target
            and fork
            and checkout.is_ancestor(merged.commit, target)
            and checkout.is_ancestor(fork, merged.tip)
        ):
            return merged.files
        if fork and (onto or checkout.is_ancestor(record.base_commit, fork)):
            return Snapshot(checkout.tree(fork))
        return Snapshot(checkout.tree(record.base_commit))

    def files(self, record: WorktreeRecord, base: Snapshot, *, keep: bool) -> Snapshot:
        """The worktree's files now, committed or not, apart from the data that we put there."""
        return self.snapshots.take(
            self.checkout(record), left_out=record.data, base=base, keep=keep
        )

    def changes(self, record: WorktreeRecord) -> tuple[Snapshot, dict[str, ChangeStatus]]:
        checkout = self.checkout(record)
        base = self.base(record, checkout)
        now = self.files(record, base, keep=False)
        return base, self.snapshots.changes(checkout, base, now, record.data)
