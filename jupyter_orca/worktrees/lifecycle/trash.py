"""The one gate through which worktrees are removed or archived. It moves; only `delete` deletes."""

import logging
import os
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.worktrees import Removal
from jupyter_orca.api.wording import listed
from jupyter_orca.git import linked
from jupyter_orca.git.borrowing import keep_submodule_commits
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import delete_tree
from jupyter_orca.store.history import Removed
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.room import blaming
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.lifecycle.branches import MergeTest, restore_branch, settle_branch
from jupyter_orca.worktrees.lifecycle.moving import move_tree
from jupyter_orca.worktrees.lifecycle.slimming import refill, slim
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.provisions.provisioning import Provisioner

log = logging.getLogger(__name__)
PUT_AWAY = ("removed", "archived")
# A removal is often undone at once, or is one of many.
SLIMMING_DELAY = 5


def _repository(record: WorktreeRecord) -> Checkout | None:
    return Checkout.at(record.repo) if os.path.exists(f"{record.repo}/.git") else None


def _saved_admin(repo: Checkout, record: WorktreeRecord) -> Path:
    """Inside the repository, so that moving git's folder for the worktree is always a rename."""
    return repo.common_dir / "orca" / "removed" / record.id


class Trash:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        shells: Shells,
        environments: Environments,
        provisioner: Provisioner,
    ) -> None:
        # Each gets a last look at a worktree that is about to be put away.
        self.before_removal: list[Callable[[WorktreeRecord], None]] = []
        self.merged_elsewhere: list[MergeTest] = []
        self._store = store
        self._worktrees = worktrees
        self._shells = shells
        self._environments = environments
        self._provisioner = provisioner
        self._locks = Locks()
        self._slimmer = Workers(lambda _: self._slim_all())
        self._called_back: set[str] = set()

    def start(self) -> None:
        self._slimmer.kick("slimming")

    def _folder(self, record: WorktreeRecord) -> Path:
        return self._worktrees.home / "trash" / record.id

    def files_of(self, record: WorktreeRecord) -> Path:
        """Where its files are, less those that git or its race holds the same bytes of."""
        return self._folder(record) / "files" if record.state in PUT_AWAY else Path(record.path)

    def recover(self, record: WorktreeRecord) -> None:
        """Complete what an earlier engine left half done."""
        if record.state == "removing":
            self.remove(record, archive=record.removal.archive)
        elif record.state == "restoring":
            self.restore(record)

    @blaming()
    def remove(
        self,
        record: WorktreeRecord,
        call: Call | None = None,
        *,
        script: bool = True,
        archive: bool = False,
    ) -> Removal:
        with self._locks[record.id]:
            record = self._store.worktrees[record.id]
            if record.state == ("archived" if archive else "removed"):
                place = "archived" if archive else "in the trash"
                raise OrcaError("refused", f"{record.name} is already {place}.")
            repo, notes = _repository(record), []
            if record.state == "ready":
                admin = linked.admin_folder(repo, Path(record.path)) if repo else None
                self._require_removable(record, admin, archive)
                if script and is_intact(record):
                    notes = self._provisioner.tear_down(call, record)
                self._worktrees.sites.release(record)
                for look in self.before_removal:
                    look(record)
                removal = Removed(
                    path=record.path,
                    admin=str(admin or ""),
                    had_files=os.path.lexists(record.path),
                )
            else:
                removal = record.removal
            record = self._store.worktrees.update(
                record.id,
                state="removing",
                removal=replace(removal, time=time.time(), archive=archive),
            )
            self._take_out(repo, record)
            branch = record.branch or self._store.worktrees[record.id].removal.branch
            # Only a branch that we made is ever deleted.
            kept = branch is not None
            if repo and record.branch and not archive:
                with self._worktrees.lock(repo):
                    kept = settle_branch(self._store, repo, record, self.merged_elsewhere)
            self._store.worktrees.update(record.id, state="archived" if archive else "removed")
        self._slimmer.kick("slimming")
        if kept and not archive:
            why = "has unmerged commits or is in use" if record.branch else "is your own"
            notes = [*notes, f"The branch {branch} {why}, so it was kept."]
        return Removal(
            id=record.id,
            name=record.name,
            branch=branch,
            branch_kept=kept,
            archived=archive,
            notes=notes,
        )

    def _require_removable(self, record: WorktreeRecord, admin: Path | None, archive: bool) -> None:
        if admin and (admin / "locked").exists():
            problem = f"is locked. Run `git worktree unlock {record.path}` first"
        elif archive and record.race:
            problem = "is a lane. Discard its race instead"
        elif inner := [
            other.name
            for other in self._worktrees.select(None)
            if other.path.startswith(f"{record.path}/")
        ]:
            problem = f"has other worktrees in its folder. Remove those first: {listed(inner)}"
        else:
            return
        raise OrcaError("refused", f"{record.name} {problem}.")

    def _take_out(self, repo: Checkout | None, record: WorktreeRecord) -> None:
        """Move the files and git's folder for them away, as far as that is still to do."""
        path, files = Path(record.path), self._folder(record) / "files"
        admin = None
        if repo and record.removal.admin and not _saved_admin(repo, record).exists():
            admin = linked.admin_folder(repo, path)
        try:
            self._shells.stop_all(self._shells.of(record.id))
            if repo and admin:
                head, branch = linked.pin_worktree(repo, admin, f"{record.id}/removed")
                self._store.worktrees.amend(record.id, "removal", head=head, branch=branch)
            if record.removal.had_files:
                move_tree(path, files, record.id)
        except BaseException:
            if os.path.lexists(path) and not os.path.lexists(files):
                self._store.worktrees.update(record.id, state="ready")
            raise
        if repo and admin:
            with self._worktrees.lock(repo):
                _saved_admin(repo, record).parent.mkdir(parents=True, exist_ok=True)
                admin.rename(_saved_admin(repo, record))

    @blaming()
    def restore(self, record: WorktreeRecord) -> WorktreeRecord:
        repo, folder = Checkout.at(record.repo), self._folder(record)
        saved = _saved_admin(repo, record)
        self._called_back.add(record.id)
        with self._locks[record.id]:
            self._called_back.discard(record.id)
            record = self._store.worktrees[record.id]
            if record.state == "ready":
                return record
            if record.state == "removing":
                # Only a whole removal can be reversed.
                self.recover(record)
                record = self._store.worktrees[record.id]
            if record.state in PUT_AWAY:
                record = self._begin_restoring(repo, record)
            path = Path(record.path)
            if record.removal.had_files:
                move_tree(folder / "files", path, record.id)
            if os.path.lexists(folder / "files"):
                raise OrcaError("refused", f"Something else is at {path}. Move it aside first.")
            if saved.exists():
                path.mkdir(parents=True, exist_ok=True)
                with self._worktrees.lock(repo):
                    record = restore_branch(self._store, repo, record, saved)
                    was = Path(record.removal.admin), Path(record.removal.path)
                    linked.reattach(repo, saved, path, was)
            if not record.removal.had_files:
                Checkout.at(path).run("checkout-index", "--all", "--index", "--force")
            elif record.removal.slimmed:
                # Or else each `git status` of ours would read every file again.
                Checkout.at(path).attempt("update-index", "-q", "--refresh")
            delete_tree(folder)
            return self._store.worktrees.update(record.id, state="ready", removal=Removed())

    def _begin_restoring(self, repo: Checkout, record: WorktreeRecord) -> WorktreeRecord:
        if not _saved_admin(repo, record).exists():
            files = self._folder(record) / "files"
            left = f"What is left of its files is in {files}." if files.exists() else ""
            if record.branch and repo.tip(record.branch):
                left += f" Its commits are on the branch {record.branch}."
            raise OrcaError(
                "refused",
                f"Git has forgotten {record.name}, so it can't be restored. {left.strip()}".strip(),
            )
        occupied = os.path.lexists(record.path)
        if occupied and record.external:
            raise OrcaError("refused", f"Something else is at {record.path}. Move it aside first.")
        refill(repo, self._folder(record))
        with self._store.transaction():
            name, path = self._store.worktrees[record.id].name, record.path
            if record.state == "removed":
                name = self._worktrees.free_name(record.repo, name)
            if occupied:
                path = str(self._worktrees.free_path(record.repo, name))
            return self._store.worktrees.update(record.id, state="restoring", name=name, path=path)

    def _slim_all(self) -> None:
        for record in self._worktrees.select(None, *PUT_AWAY):
            if record.removal.slimmed or not record.removal.head:
                continue
            delay = 0 if record.removal.archive else SLIMMING_DELAY
            self._store.wait_for(
                lambda: False, min(delay, record.removal.time + delay - time.time())
            )
            try:
                with self._locks[record.id]:
                    self._slim(record)
            except (OrcaError, OSError) as error:
                log.warning("%s keeps all its files: %s", record.name, error)

    def _slim(self, record: WorktreeRecord) -> None:
        current, folder = self._store.worktrees.get(record.id), self._folder(record)
        if not current or current.state not in PUT_AWAY or current.removal != record.removal:
            return
        if not (folder / "files").exists() or not (repo := _repository(record)):
            return
        data = self._worktrees.home / "races" / record.race / "data" if record.race else None

        def wanted() -> bool:
            return not (self._store.closed or record.id in self._called_back)

        if slim(repo, f"refs/orca/{record.id}/removed", data, folder, wanted):
            self._store.worktrees.amend(record.id, "removal", slimmed=True)

    def delete(self, record: WorktreeRecord) -> None:
        """Delete a removed worktree for good, with its agents, terminals and checkpoints."""
        self._called_back.add(record.id)
        with self._locks[record.id]:
            self._called_back.discard(record.id)
            if (record := self._store.worktrees[record.id]).state != "removed":
                return
            # Plain git may have removed it from under them.
            self._shells.stop_all(self._shells.of(record.id))
            if repo := _repository(record):
                saved = _saved_admin(repo, record)
                # A branch that outlives the worktree may point at them.
                keep_submodule_commits(repo, self.files_of(record), saved, record.id)
                # First, so that what a crash leaves of the files is never restored as whole.
                if saved.exists():
                    saved.rename(saved.with_suffix(".deleted"))
                delete_tree(saved.with_suffix(".deleted"))
                repo.unpin(record.id)
            delete_tree(self._folder(record))
            delete_tree(self._environments.venv(record))
            landings = [merged.landing for merged in record.merges.done]
            for landing in landings:
                delete_tree(self._worktrees.home / "landings" / landing)
            for terminal in self._shells.of(record.id):
                self._shells.forget(terminal)
            with self._store.transaction():
                for table in (self._store.agents, self._store.checkpoints):
                    for entry in table.all():
                        if entry.worktree == record.id:
                            table.delete(entry.id)
                for landing in landings:
                    self._store.landings.delete(landing)
                self._store.worktrees.delete(record.id)

    def sweep(self) -> None:
        """Delete the raw copies that no snapshot refers to."""
        needed = {raw.digest for files in self._store.snapshots() for raw in files.raw.values()}
        self._worktrees.snapshots.raw.sweep(needed)
