"""The one gate through which worktrees are removed. It moves; only `empty` deletes."""

import os
import shutil
import time
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results import Removal
from jupyter_orca.git import linked
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import delete_tree
from jupyter_orca.store.history import Removed
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.environments import Environments
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.names import free_branch
from jupyter_orca.worktrees.provisioning import Provisioner
from jupyter_orca.worktrees.shells import Shells


def _repository(record: WorktreeRecord) -> Checkout | None:
    return Checkout.at(record.repo) if os.path.exists(f"{record.repo}/.git") else None


class Trash:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        shells: Shells,
        environments: Environments,
        provisioner: Provisioner,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._shells = shells
        self._environments = environments
        self._provisioner = provisioner
        self._locks = Locks()

    def start(self) -> None:
        """Begin background work."""

    def _folder(self, record: WorktreeRecord) -> Path:
        return self._worktrees.home / "trash" / record.id

    def recover(self, record: WorktreeRecord) -> None:
        """Complete what an earlier engine left half done."""
        if record.state == "removing":
            self.remove(record)
        elif record.state == "restoring":
            self.restore(record)

    def remove(self, record: WorktreeRecord) -> Removal:
        with self._locks[record.id]:
            record = self._store.worktrees[record.id]
            if record.state == "removed":
                raise OrcaError("refused", f"{record.name} is already in the trash.")
            repo, path, folder = _repository(record), Path(record.path), self._folder(record)
            admin = linked.admin_folder(repo, path) if repo else None
            if admin and (admin / "locked").exists():
                raise OrcaError(
                    "refused", f"{record.name} is locked. Run `git worktree unlock {path}` first."
                )
            self._store.worktrees.update(
                record.id, state="removing", removal=replace(record.removal, time=time.time())
            )
            try:
                self._shells.stop_all(self._shells.of(record.id))
                if repo and admin:
                    head, branch = linked.pin_worktree(repo, admin, f"{record.id}/removed")
                    self._store.worktrees.update(
                        record.id, removal=Removed(time=time.time(), head=head, branch=branch)
                    )
                folder.mkdir(parents=True, exist_ok=True)
                if os.path.lexists(path):
                    path.rename(folder / "files")
            except BaseException:
                if os.path.lexists(path):
                    self._store.worktrees.update(record.id, state="ready")
                raise
            kept = False
            if repo:
                with self._worktrees.lock(repo):
                    if admin:
                        delete_tree(folder / "git")  # a copy that a crash cut short
                        shutil.move(admin, folder / "git")
                    kept = self._settle_branch(repo, record)
            self._store.worktrees.update(record.id, state="removed")
        notes = [f"The branch {record.branch} has unmerged commits or is in use, so it was kept."]
        return Removal(
            id=record.id,
            name=record.name,
            branch=record.branch,
            branch_kept=kept,
            notes=notes if kept else [],
        )

    def _settle_branch(self, repo: Checkout, record: WorktreeRecord) -> bool:
        """Delete the branch that we made if nothing needs it. Returns whether it stays."""
        if not record.branch or not (tip := repo.tip(record.branch)):
            return False
        if any(other.target == record.branch for other in self._worktrees.select(record.repo)):
            return True
        merged = tip == record.base_commit or repo.is_ancestor(tip, f"refs/heads/{record.target}")
        return not merged or repo.attempt("branch", "-D", record.branch).code != 0

    def restore(self, record: WorktreeRecord) -> WorktreeRecord:
        repo, folder = Checkout.at(record.repo), self._folder(record)
        with self._locks[record.id], self._worktrees.lock(repo):
            record = self._store.worktrees[record.id]
            if record.state == "ready":
                return record
            if record.state == "removed":
                if not (folder / "git").exists():
                    raise OrcaError(
                        "refused",
                        f"Git had already forgotten {record.name} when it was removed. "
                        f"Any files that it had are in {folder / 'files'}.",
                    )
                occupied = os.path.lexists(record.path)
                record = self._store.worktrees.update(
                    record.id,
                    state="restoring",
                    name=self._worktrees.free_name(record.repo, record.name),
                    path=str(self._worktrees.free_path(record.repo, record.name))
                    if occupied
                    else record.path,
                )
            path = Path(record.path)
            if (folder / "git").exists():
                record = self._restore_branch(repo, record, folder / "git")
                path.parent.mkdir(parents=True, exist_ok=True)
                if os.path.lexists(folder / "files"):
                    (folder / "files").rename(path)
                deleted_by_hand = not path.exists()
                path.mkdir(exist_ok=True)
                linked.reattach(repo, folder / "git", path)
                if deleted_by_hand:
                    Checkout.at(path).run("checkout-index", "--all", "--index")
            delete_tree(folder)
            return self._store.worktrees.update(record.id, state="ready")

    def _restore_branch(
        self, repo: Checkout, record: WorktreeRecord, admin: Path
    ) -> WorktreeRecord:
        """Come back on the same commit: on the same branch if that is still possible."""
        branch, head = record.removal.branch, record.removal.head
        if not branch or not head:
            return record
        if repo.tip(branch) != head or repo.branches()[branch]:
            branch = free_branch(repo, branch)
            repo.run("branch", "--no-track", branch, head)
        (admin / "HEAD").write_bytes(os.fsencode(f"ref: refs/heads/{branch}\n"))
        own = branch if record.branch == record.removal.branch else record.branch
        return self._store.worktrees.update(
            record.id, branch=own, removal=replace(record.removal, branch=branch)
        )

    def delete(self, record: WorktreeRecord) -> None:
        """Delete a removed worktree for good, with its agents and terminals."""
        with self._locks[record.id]:
            if self._store.worktrees[record.id].state != "removed":
                return
            delete_tree(self._folder(record))
            delete_tree(self._environments.venv(record))
            if repo := _repository(record):
                repo.unpin(record.id)
            for terminal in self._shells.of(record.id):
                self._shells.forget(terminal)
            with self._store.transaction():
                for agent in self._store.agents.all():
                    if agent.worktree == record.id:
                        self._store.agents.delete(agent.id)
                self._store.worktrees.delete(record.id)
