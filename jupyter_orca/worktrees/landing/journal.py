"""Write files into a checkout, all or nothing.

The files as they are and as they will be are copied aside and the intent is recorded before the
first write. So a failure, or the next engine after a crash, can always put things back.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import count, listed
from jupyter_orca.git import commits, marks
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.differences import differing
from jupyter_orca.git.files import (
    PARTIAL,
    blocking_parent,
    copy_file,
    delete_tree,
    file_stat,
    parents,
    replace_file,
    signature,
)
from jupyter_orca.store.records import LandingRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Editors
from jupyter_orca.worktrees.landing.plan import same_file
from jupyter_orca.worktrees.manager import Worktrees

# Fills the given folder with the files as they will be, and returns the paths that change.
Plan = Callable[[Path], list[str]]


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
        # Make-like tools and Python's bytecode cache must see the file as new.
        replace_file(source / path, checkout / path, touch=True)


def _commit_of(record: LandingRecord, checkout: Checkout) -> str | None:
    """The commit that the landing made, if HEAD has it: never one that the user made since."""
    commit = marks.moved_to(checkout, record.id)
    # A hook's own `git stash` or `git reset` leaves the mark too, at the old commit.
    if commit and commit != record.head and checkout.is_ancestor(commit, checkout.head()):
        return commit
    return None


class Journal:
    def __init__(self, store: Store, worktrees: Worktrees, editors: Editors) -> None:
        self._store = store
        self._worktrees = worktrees
        self._editors = editors

    def folder(self, id: str) -> Path:
        return self._worktrees.home / "landings" / id

    @contextmanager
    def workspace(self, id: str) -> Iterator[Path]:
        """The entry's folder. Its `scratch` is cleared afterwards, and more if nothing was done."""
        folder = self.folder(id)
        try:
            yield folder / "scratch"
        finally:
            self._tidy(id)

    def write(self, id: str, checkout: Checkout, paths: Collection[str], plan: Plan) -> None:
        """Change files only: neither the branch nor the index."""
        record = self._prepare(id, checkout, paths, plan)
        self._apply(record, checkout, None)
        self._finish(record)

    def recover(self, record: LandingRecord) -> None:
        """Settle a landing that was cut short: done if its commit exists, else rolled back."""
        if record.state == "done":
            return
        checkout = Checkout.at(record.checkout)
        if record.state == "committing":
            marks.end_commit(record.id)
        if record.merged:
            commits.abandon_merge(checkout, record.merged)
        moved = differing(checkout, record.head, checkout.head()).intersection(record.paths)
        if record.state == "committing" and moved and (commit := _commit_of(record, checkout)):
            # What the user has staged since is theirs.
            commits.align_index(checkout, moved - commits.staged_paths(checkout, record.head))
            record = self._adopt_commit(record, checkout, commit)
            landed = f"Landed {count(len(record.paths), 'file')} as commit {commit[:8]}."
            self._finish(record, landed)
            return
        # Hours may have passed: a file that was changed or committed since is the user's work.
        after = self.folder(record.id) / "after"
        ours = [path for path in record.paths if same_file(checkout.path, after, path)]
        self._roll_back(record, checkout, [path for path in ours if path not in moved])

    def settled(self, id: str | None) -> LandingRecord | None:
        """The landing once it is done. None if it never began, or had to be rolled back."""
        if record := self._store.landings.get(id or ""):
            self.recover(record)
        return self._store.landings.get(id or "")

    def is_unsettled_in(self, checkout: Path) -> bool:
        unsettled = (each for each in self._store.landings.all() if each.state != "done")
        return any(Path(each.checkout) == checkout.resolve() for each in unsettled)

    def forget(self, id: str) -> None:
        delete_tree(self.folder(id))
        self._store.landings.delete(id)

    def sweep(self) -> None:
        """Delete the working copies that a crash left behind."""
        for folder in self.folder("").glob("*"):
            self._tidy(folder.name)

    def _tidy(self, id: str) -> None:
        recorded = self._store.landings.get(id) is not None
        for name in ("scratch",) + (() if recorded else ("before", "after", "index")):
            delete_tree(self.folder(id) / name)
        with suppress(OSError):
            self.folder(id).rmdir()

    def _adopt_commit(
        self, record: LandingRecord, checkout: Checkout, commit: str
    ) -> LandingRecord:
        """What a hook rewrote and had committed is part of the change, for `undo` to take out."""
        after = self.folder(record.id) / "after"
        if rewritten := [p for p in record.paths if not same_file(checkout.path, after, p)]:
            users = differing(checkout, commit, checkout.head())
            users.update(commits.uncommittable(checkout, rewritten))
            for path in set(rewritten) - users:
                if file_stat(checkout.path, path):
                    copy_file(checkout.path / path, after / path)
                else:
                    (after / path).unlink()
        return self._store.landings.update(record.id, commit=commit)

    def _prepare(
        self,
        id: str,
        checkout: Checkout,
        paths: Collection[str],
        plan: Plan,
        merged: str | None = None,
    ) -> LandingRecord:
        root, folder = checkout.path, self.folder(id)
        seen = {path: signature(file_stat(root, path)) for path in paths}
        writes = plan(folder / "after")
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
            commits.align_index(checkout, differing(checkout, record.head, head))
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
