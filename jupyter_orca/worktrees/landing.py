"""Write a change into a checkout, all or nothing, and take it back.

The files as they are and as they will be are copied aside and the intent is recorded before the
first write. So a failure, or the next engine after a crash, can always put things back.
"""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results import Landing
from jupyter_orca.git import commits
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import (
    blocking_parent,
    copy_file,
    delete_tree,
    file_stat,
    listed,
    parents,
    signature,
)
from jupyter_orca.git.raw import SUBMODULE
from jupyter_orca.git.snapshot import LARGE_FILE, Snapshot, tree_files
from jupyter_orca.store.records import LandingRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call, Editors
from jupyter_orca.worktrees.landing_plan import plan_landing, same_file
from jupyter_orca.worktrees.manager import Worktrees

PARTIAL = ".orca-partial"


def landing_view(record: LandingRecord) -> Landing:
    return Landing(
        committed=record.commit is not None,
        commit=record.commit,
        branch=record.branch,
        files=record.paths,
        conflicts=[],
        message=record.message,
    )


def _write(source: Path, checkout: Path, paths: Collection[str]) -> None:
    """Make the checkout's files at these paths equal to those under `source`."""
    present = {path for path in paths if file_stat(source, path)}
    # Deletions first: a file may be giving way to a folder, or the reverse.
    for path in set(paths) - present:
        if file_stat(checkout, path):
            (checkout / path).unlink()
        if not blocking_parent(checkout, path):
            with suppress(OSError):
                for parent in reversed(list(parents(path))):
                    (checkout / parent).rmdir()
    for path in sorted(present):
        if blocker := blocking_parent(checkout, path):
            raise OrcaError("conflict", f"{blocker} is in the way of {path}. Nothing was changed.")
        partial = (checkout / path).with_name(PARTIAL)
        try:
            copy_file(source / path, partial)
            # Make-like tools and Python's bytecode cache must see the file as new.
            os.utime(partial, follow_symlinks=False)
            partial.replace(checkout / path)
        finally:
            partial.unlink(missing_ok=True)


def _count(paths: Collection[str]) -> str:
    return f"{len(paths)} file{'' if len(paths) == 1 else 's'}"


class Landings:
    def __init__(self, store: Store, worktrees: Worktrees, editors: Editors) -> None:
        self._store = store
        self._worktrees = worktrees
        self._editors = editors

    def folder(self, id: str) -> Path:
        return self._worktrees.home / "landings" / id

    def land(
        self,
        id: str,
        call: Call,
        checkout: Checkout,
        branch: str | None,
        change: tuple[Snapshot, Snapshot],
        *,
        left_out: list[str],
        message: str | None,
        merged: str | None = None,
        private_base: bool = False,
    ) -> LandingRecord:
        """Land the change between two snapshots, committing it if there is a `message`.

        A `private_base` may hold uncommitted work, which must not get into a commit.
        """
        snapshots, folder = self._worktrees.snapshots, self.folder(id)
        with self._session(id, checkout, branch) as notes:
            paths = list(snapshots.changes(checkout, *change, left_out))
            call.progress(f"Merging {_count(paths)}")
            for side, snapshot in zip(("base", "theirs"), change, strict=True):
                files = snapshots.files(checkout, snapshot)
                present = [path for path in paths if path in files]
                if moved := [path for path in present if files[path].mode == SUBMODULE]:
                    raise OrcaError(
                        "refused",
                        f"The change moves the submodule {listed(moved)}, which we can't land. "
                        "Nothing was changed. Merge it with git.",
                    )
                snapshots.export(checkout, snapshot, present, folder / side)
            edited = set(commits.uncommittable(checkout, paths))
            if private_base:
                edited |= commits.differing(checkout, change[0].tree, "HEAD").intersection(paths)
            record = self._prepare(id, checkout, paths, folder / "base", folder / "theirs", merged)
            if not record.paths:
                return self._finish(record, "There was nothing to land: the files are the same.")
            # New large files stay out of git's history unless the agent itself committed them.
            in_git = tree_files(checkout, change[1].tree)
            large = [
                path
                for path in record.paths
                if path not in in_git
                and (status := file_stat(folder / "after", path))
                and status.st_size > LARGE_FILE
            ]
            landed = f"Landed {_count(record.paths)}"
            if large:
                notes.append(f"Left untracked because of their size: {listed(large)}.")
            if message is None or edited:
                reason = (
                    f"your own edits are in {listed(sorted(edited))}" if message else "as asked"
                )
                self._apply(record, checkout, None)
                return self._finish(record, f"{landed} without committing: {reason}.", *notes)
            small = [path for path in record.paths if path not in large]
            record = self._commit(record, call, checkout, small, message)
            if record.commit:
                where = f" on {branch}" if branch else ""
                outcome = f"{landed} as commit {record.commit[:8]}{where}."
            else:
                outcome = f"{landed} without committing: git sees no change in them."
            return self._finish(record, outcome, *notes)

    def reverse(self, id: str, call: Call, landing: LandingRecord, message: str) -> LandingRecord:
        """Take back just this landing, keeping whatever the user has done since."""
        checkout, source, commit = (
            Checkout.at(landing.checkout),
            self.folder(landing.id),
            landing.commit,
        )
        with self._session(id, checkout, landing.branch) as notes:
            newest = commit and checkout.head() == commit and not checkout.is_pushed(commit)
            if newest and (staged := commits.staged(checkout).intersection(landing.paths)):
                raise OrcaError(
                    "refused",
                    f"Nothing was changed: you have staged edits in {listed(sorted(staged))}. "
                    "Commit or unstage them, and undo again.",
                )
            # Large files that were left untracked are no edits of the user's.
            tracked = (
                tree_files(checkout, commit).keys() | tree_files(checkout, landing.head)
                if commit
                else set()
            )
            committed = [path for path in landing.paths if path in tracked]
            edited = commits.uncommittable(checkout, committed)
            record = self._prepare(
                id, checkout, landing.paths, source / "after", source / "before", None, vet=False
            )
            if commit and newest:
                self._apply(record, checkout, lambda: commits.rewind(checkout, commit))
                outcome = f"Took back commit {commit[:8]}."
            elif commit and not edited:
                record = self._commit(record, call, checkout, committed, message)
                outcome = f"Reverted {commit[:8]} with a new commit, as it was built on or pushed."
                outcome = outcome if record.commit else "The change had already been reverted."
            else:
                self._apply(record, checkout, None)
                outcome = f"Took the change out of {_count(record.paths)}"
                outcome += f", uncommitted: you have edits in {listed(edited)}." if edited else "."
            return self._finish(record, outcome, *notes)

    def recover(self, record: LandingRecord) -> None:
        """Settle a landing that was cut short: done if its commit exists, else rolled back."""
        if record.state == "done":
            return
        checkout = Checkout.at(record.checkout)
        if record.merged:
            commits.abandon_merge(checkout, record.merged)
        head = checkout.head()
        moved = commits.differing(checkout, record.head, head).intersection(record.paths)
        if record.state == "committing" and moved and checkout.branch() == record.branch:
            commits.align_index(checkout, moved)
            record = self._store.landings.update(record.id, commit=head)
            self._finish(record, f"Landed {_count(record.paths)} as commit {head[:8]}.")
            return
        # Hours may have passed: a file that is no longer as we wrote it holds the user's work.
        after = self.folder(record.id) / "after"
        ours = [path for path in record.paths if same_file(checkout.path, after, path)]
        self._roll_back(record, checkout, ours)

    def forget(self, id: str) -> None:
        delete_tree(self.folder(id))
        self._store.landings.delete(id)

    @contextmanager
    def _session(self, id: str, checkout: Checkout, branch: str | None) -> Iterator[list[str]]:
        notes = self._editors.save(checkout.path)
        with self._worktrees.lock(checkout):
            if unfinished := checkout.unfinished_operation():
                problem = f"is in the middle of a {unfinished}. Finish or abort that first"
            elif (current := checkout.branch()) != branch:
                names = [name or "a detached HEAD" for name in (current, branch)]
                problem = f"is now on {names[0]}, not on {names[1]}. Switch back first"
            elif (lock := checkout.git_dir / "index.lock").exists():
                problem = f"is locked by another git process. If none is running, delete {lock}"
            else:
                problem = ""
            if problem:
                raise OrcaError("refused", f"Nothing was changed: {checkout.path} {problem}.")
            try:
                yield notes
            finally:
                folder = self.folder(id)
                recorded = self._store.landings.get(id) is not None
                for name in ("base", "theirs") + (() if recorded else ("before", "after")):
                    delete_tree(folder / name)
                with suppress(OSError):
                    folder.rmdir()

    def _prepare(
        self,
        id: str,
        checkout: Checkout,
        paths: list[str],
        base: Path,
        theirs: Path,
        merged: str | None,
        vet: bool = True,
    ) -> LandingRecord:
        root, folder = checkout.path, self.folder(id)
        seen = {path: signature(file_stat(root, path)) for path in paths}
        writes = plan_landing(root, paths, base, theirs, folder / "after", vet=vet)
        for path in writes:
            if seen[path]:
                copy_file(root / path, folder / "before" / path)
        if busy := [path for path in paths if seen[path] != signature(file_stat(root, path))]:
            raise OrcaError(
                "conflict", f"Nothing was changed: {listed(busy)} changed just now. Try again."
            )
        return self._store.landings.put(
            LandingRecord(
                id=id,
                checkout=str(root),
                branch=checkout.branch(),
                head=checkout.head(),
                paths=writes,
                state="writing",
                merged=merged,
            )
        )

    def _commit(
        self, record: LandingRecord, call: Call, checkout: Checkout, paths: list[str], message: str
    ) -> LandingRecord:
        call.progress("Committing")
        head = self._apply(
            record,
            checkout,
            lambda: commits.commit_paths(checkout, paths, message, call.env, record.merged),
        )
        return self._store.landings.update(record.id, commit=head if head != record.head else None)

    def _apply(
        self, record: LandingRecord, checkout: Checkout, move_branch: Callable[[], None] | None
    ) -> str:
        """Write the files and move the branch, or neither. Returns the new HEAD."""
        after = self.folder(record.id) / "after"
        try:
            _write(after, checkout.path, record.paths)
            if move_branch:
                self._store.landings.update(record.id, state="committing")
                move_branch()
        except Exception as error:
            if record.merged:
                commits.abandon_merge(checkout, record.merged)
            displaced = self._roll_back(record, checkout, record.paths)
            cause = (
                error.message if isinstance(error, OrcaError) else f"Nothing was changed: {error}."
            )
            if displaced:
                cause += f"\nFiles that a hook or an editor wrote meanwhile are in {displaced}."
            raise OrcaError(getattr(error, "code", "refused"), cause) from error
        head = checkout.head()
        if head != record.head:
            commits.align_index(checkout, commits.differing(checkout, record.head, head))
        return head

    def _roll_back(
        self, record: LandingRecord, checkout: Checkout, paths: list[str]
    ) -> Path | None:
        """Put the files back. Returns where versions that we didn't know were set aside."""
        root, folder = checkout.path, self.folder(record.id)
        written = [path for path in paths if not same_file(root, folder / "before", path)]
        for path in written:
            if file_stat(root, path) and not same_file(root, folder / "after", path):
                copy_file(root / path, folder / "displaced" / path)
        _write(folder / "before", root, written)
        for path in record.paths:
            if file_stat(root, partial := str(Path(path).with_name(PARTIAL))):
                (root / partial).unlink()
        self._store.landings.delete(record.id)
        return folder / "displaced" if (folder / "displaced").exists() else None

    def _finish(self, record: LandingRecord, *sentences: str) -> LandingRecord:
        self._editors.reload([Path(record.checkout, path) for path in record.paths])
        return self._store.landings.update(record.id, state="done", message=" ".join(sentences))
