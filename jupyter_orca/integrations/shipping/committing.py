"""Make the commit that a survey found: in the worktree, or for a lane on a branch of its own."""

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.shipping import ShippedFile
from jupyter_orca.git import authoring, linked
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.commits import align_index, set_entries
from jupyter_orca.git.differences import differing
from jupyter_orca.git.files import is_within
from jupyter_orca.git.outgoing import outgoing
from jupyter_orca.git.snapshot import tree_files
from jupyter_orca.integrations.shipping.selection import Selection, named_paths
from jupyter_orca.integrations.shipping.work import Work, note
from jupyter_orca.store.pulls import PullRecord, Replay
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.landing.handover import require_resolved
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.untrusted import require_trusted_commit


class Committer:
    def __init__(self, store: Store, worktrees: Worktrees) -> None:
        self._store = store
        self._worktrees = worktrees
        # Where merges have their passing checkouts, which an engine clears away when it starts.
        self._aside = worktrees.home / "merging"

    def commit(self, call: Call, work: Work, selection: Selection, message: str) -> str:
        require_resolved(work.record)
        require_trusted_commit(self._store, work.repo, work.record)
        call.progress("Committing")
        paths = differing(work.git, work.head, selection.tree)
        note(self._store, work.record.id, committing=sorted(paths), committing_on=work.head)
        try:
            if work.replayed:
                return self._replay(call, work, selection, message)
            commit = self._in_worktree(call, work, selection, message)
            align_index(work.git, paths | differing(work.git, work.head, commit))
            return commit
        finally:
            note(self._store, work.record.id, committing=[], committing_on="")

    def _in_worktree(self, call: Call, work: Work, selection: Selection, message: str) -> str:
        if work.git.head() != work.head:
            raise OrcaError("stale", f"{work.record.name} has a new commit. Look at it again.")
        if selection.parent == work.head:
            return authoring.commit_tree(work.git, selection.tree, message, call.env)
        squashed = self._commit_aside(call, work, selection, message)
        work.git.pin(f"{work.record.id}/squashed/{work.head}", selection.tree, [work.head])
        authoring.move_branch(work.git, work.branch, squashed, work.head)
        return squashed

    def _commit_aside(self, call: Call, work: Work, selection: Selection, message: str) -> str:
        folder = self._aside / work.record.id
        with self._worktrees.lock(work.repo):
            return authoring.commit_aside(
                work.repo, folder, selection.parent, selection.tree, message, call.env
            )

    def _replay(self, call: Call, work: Work, selection: Selection, message: str) -> str:
        repo, tip = work.repo, work.repo.tip(work.branch)
        if tip and (not repo.is_ancestor(tip, work.head) or repo.branches()[work.branch]):
            raise OrcaError(
                "refused",
                f"The branch {work.branch} of {work.record.name} is checked out or has other "
                "commits now. Go on with it there, or delete it here and ship it again.",
            )
        branches = repo.line("rev-parse", "--branches").split()
        if any(commit.is_snapshot for commit in outgoing(repo, work.start, branches).commits):
            raise OrcaError(
                "refused",
                f"The race of {work.record.name} began in another lane, whose history is private. "
                "Pick this lane, and ship that one.",
            )
        commit = self._commit_aside(call, work, selection, message)
        repo.pin(f"{work.record.id}/shipped", selection.tree, [commit])
        replay = Replay(branch=work.branch, commit=commit, tree=selection.tree)
        note(self._store, work.record.id, replay=replay)
        authoring.move_branch(repo, work.branch, commit, tip)
        return commit

    def recover(self, link: PullRecord) -> None:
        """A commit may have been made that the index, or a lane's branch, doesn't show yet."""
        record = self._store.worktrees[link.worktree]
        repo = Checkout.at(record.repo)
        linked.drop_passing(self._aside / record.id)
        if replay := link.replay:
            if (tip := repo.tip(replay.branch)) in (None, link.committing_on):
                authoring.move_branch(repo, replay.branch, replay.commit, tip)
        elif is_intact(record) and not record.race:
            git = self._worktrees.checkout(record)
            if git.head() != link.committing_on:
                align_index(git, link.committing)
        note(self._store, link.worktree, committing=[], committing_on="")

    def stage(self, work: Work, paths: list[str] | None, unstage: bool) -> list[ShippedFile]:
        if work.replayed:
            raise OrcaError(
                "refused",
                f"{work.record.name} is on no branch. Choose its files with `paths` instead.",
            )
        git = work.git
        staged = tree_files(git, authoring.staged_tree(git))
        source = tree_files(git, work.head if unstage else work.files(self._worktrees).tree)
        changed = {path for path, _ in source.items() ^ staged.items()}
        if paths is not None:
            chosen = named_paths(paths, {*source, *staged})
            changed = {path for path in changed if is_within(path, chosen)}
        set_entries(git, {path: source.get(path) for path in changed})
        return files_between(git, work.head, authoring.staged_tree(git))


def files_between(git: Checkout, old: str, new: str) -> list[ShippedFile]:
    fields = git.fields("diff-tree", "-r", "-z", "--name-status", old, new)
    return [
        ShippedFile(
            path=path, status="added" if mark == "A" else "deleted" if mark == "D" else "modified"
        )
        for mark, path in zip(fields[::2], fields[1::2], strict=True)
    ]
