"""Merge an ordinary worktree into a branch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results import Landing
from jupyter_orca.git import linked
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import delete_tree, listed
from jupyter_orca.store import history
from jupyter_orca.store.records import WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.bases import base_of
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.landing import Landings, landing_view
from jupyter_orca.worktrees.manager import Worktrees


def _drop_checkout(repo: Checkout, path: Path) -> None:
    delete_tree(path)
    if admin := linked.admin_folder(repo, path):
        delete_tree(admin)


class Merges:
    def __init__(self, store: Store, worktrees: Worktrees, landings: Landings) -> None:
        self._store = store
        self._worktrees = worktrees
        self._landings = landings
        self._folder = worktrees.home / "merging"

    def recover(self) -> None:
        for path in self._folder.glob("*"):
            if (path / ".git").exists():
                _drop_checkout(Checkout.at(path), path)

    def merge(self, call: Call, record: WorktreeRecord, into: str | None, commit: bool) -> Landing:
        """One commit, with the worktree's own commits as its second parent. The worktree stays."""
        if record.race:
            raise OrcaError("refused", f"{record.name} is a lane. Land it with `race pick`.")
        repo, source = Checkout.at(record.repo), self._worktrees.checkout(record)
        if unfinished := source.unfinished_operation():
            raise OrcaError(
                "refused", f"{record.name} is in the middle of a {unfinished}. Finish that first."
            )
        branch = into or record.target or repo.branch()
        branches = repo.branches()
        if branch not in branches or branch == source.branch():
            raise OrcaError(
                "invalid_argument",
                f"Can't merge {record.name} into {branch or 'a detached HEAD'}. Choose a branch "
                f"with `into`: {listed((b for b in branches if b != source.branch()), 10)}.",
            )
        if not commit and not branches[branch]:
            raise OrcaError("refused", f"Check out {branch} to leave the change uncommitted on it.")
        with self._worktrees.lock(repo), self._checkout_of(call, repo, branch) as target:
            onto, tip = target.head(), source.head()
            base = base_of(record, source, onto)
            files = self._worktrees.files(record, base, keep=True)
            landing = self._landings.land(
                new_id("landing"),
                call,
                target,
                branch,
                (base, files),
                left_out=record.provisions.left_out,
                message=f"Merge worktree {record.name}" if commit else None,
                merged=None if repo.is_ancestor(tip, onto) else tip,
            )
            if landing.commit:
                repo.pin(f"{record.id}/merged", files.tree, [tip])
                self._store.worktrees.update(
                    record.id,
                    merges=history.Merges(last=history.Merged(files, tip, landing.commit)),
                )
        return landing_view(landing)

    @contextmanager
    def _checkout_of(self, call: Call, repo: Checkout, branch: str) -> Iterator[Checkout]:
        """Where the branch is checked out, or a passing checkout, so that hooks run either way."""
        if folder := repo.branches()[branch]:
            yield Checkout.at(folder)
            return
        path = self._folder / new_id("merge")
        try:
            linked.add_worktree(repo, path, f"refs/heads/{branch}", new_branch=None, env=call.env)
            linked.switch_branch(path, branch)
            yield Checkout.at(path)
        finally:
            _drop_checkout(repo, path)
