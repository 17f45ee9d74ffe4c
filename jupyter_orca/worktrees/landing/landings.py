"""Merge a change into a checkout and commit it, all or nothing; and take it back."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.landings import Conflict, Landing, Part
from jupyter_orca.api.wording import count, listed
from jupyter_orca.git import commits
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.differences import differing
from jupyter_orca.git.files import file_stat
from jupyter_orca.git.raw import SUBMODULE
from jupyter_orca.git.snapshot import LARGE_FILE, Snapshot, tree_files
from jupyter_orca.store.records import LandingRecord, new_id
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.holdouts import withheld_in
from jupyter_orca.worktrees.landing.choices import Resolved, Selected
from jupyter_orca.worktrees.landing.conflicts import FileConflicts, Settlement
from jupyter_orca.worktrees.landing.file_merge import Clash
from jupyter_orca.worktrees.landing.journal import Journal
from jupyter_orca.worktrees.landing.parts import Parts
from jupyter_orca.worktrees.landing.plan import Conflicts, followed_renames, plan_landing
from jupyter_orca.worktrees.landing.staging import note_index, plan_unstaging
from jupyter_orca.worktrees.renames import new_names
from jupyter_orca.worktrees.sides import Side

# Gets the clashes, while their three versions are still there, and the renames that were followed.
ConflictListener = Callable[[list[Clash], Mapping[str, str]], None]
SHOWN_DELETIONS = 20


def landing_view(record: LandingRecord) -> Landing:
    return Landing(
        committed=record.commit is not None,
        commit=record.commit,
        branch=record.branch,
        files=record.paths,
        conflicts=[],
        message=record.message,
    )


def _why_uncommitted(edited: list[str], differed: list[str]) -> str:
    reasons = [f"{listed(edited)} already had uncommitted changes"] if edited else []
    if differed := [path for path in differed if path not in edited]:
        reasons.append(f"the work began from another version of {listed(differed)} than HEAD's")
    return ", and ".join(reasons)


def _plan(
    root: Path,
    paths: list[str],
    renamed: Mapping[str, str],
    scratch: Path,
    settlement: Settlement,
    after: Path,
) -> list[str]:
    sides = scratch / "base", scratch / "theirs"
    try:
        writes = plan_landing(
            root, paths, *sides, after, vet=True, renamed=renamed, settle=settlement.settle
        )
    except Conflicts:
        # Answers that no longer fit are the cause, and the conflicts only what follows from it.
        settlement.require_all_used()
        raise
    settlement.require_all_used()
    return writes


class Landings(Journal):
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
        on_conflict: ConflictListener | None = None,
        resolved: Resolved | None = None,
    ) -> LandingRecord:
        """Land the change between two snapshots, committing it if there is a `message`.

        A `private_base` may hold uncommitted work, which must not get into a commit.
        """
        folder = self.folder(id)
        with self._session(checkout, branch) as notes, self.workspace(id) as scratch:
            call.progress("Merging")
            paths, renamed = self._lay_out(checkout, change, left_out, scratch)
            edited = commits.uncommittable(checkout, paths)
            differed = set(paths) if private_base else set()
            differed &= differing(checkout, change[0].tree, "HEAD") if differed else set()
            settlement = Settlement(resolved)
            plan = partial(_plan, checkout.path, paths, renamed, scratch, settlement)
            try:
                record = self._prepare(id, checkout, paths, plan, merged)
            except Conflicts as error:
                if on_conflict:
                    on_conflict(error.clashes, renamed)
                raise
            if not record.paths:
                kept = "Your side of every conflict was kept, so there was nothing to land."
                return self._finish(
                    record, kept if settlement.settled else "There was nothing to land."
                )
            if settlement.settled:
                notes.append(f"Settled {count(settlement.settled, 'conflict')} as you chose.")
            if deleted := [path for path in record.paths if not file_stat(folder / "after", path)]:
                notes.append(f"Deleted: {listed(deleted, SHOWN_DELETIONS)}.")
            # New large files stay out of git's history unless the agent itself committed them.
            in_git = tree_files(checkout, change[1].tree)
            large = [
                path
                for path in record.paths
                if path not in in_git
                and (status := file_stat(folder / "after", path))
                and status.st_size > LARGE_FILE
            ]
            landed = f"Landed {count(len(record.paths), 'file')}"
            if large:
                notes.append(f"Left untracked because of their size: {listed(large)}.")
            if message is None or edited or differed:
                reason = _why_uncommitted(edited, sorted(differed)) if message else "as asked"
                note_index(record, folder, checkout)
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

    def conflicts(
        self, checkout: Checkout, change: tuple[Snapshot, Snapshot], left_out: list[str]
    ) -> list[Conflict]:
        """What `land` would meet."""
        self._editors.save(checkout.path)
        with self._worktrees.lock(checkout), self.workspace(new_id("trial")) as scratch:
            paths, renamed = self._lay_out(checkout, change, left_out, scratch)
            try:
                _plan(checkout.path, paths, renamed, scratch, Settlement(None), scratch / "after")
            except Conflicts as error:
                return [view for clash in error.clashes for view in FileConflicts(clash).views()]
        return []

    def parts(
        self,
        source: Checkout,
        change: tuple[Snapshot, Snapshot],
        left_out: list[str],
        within: list[str] | None,
    ) -> list[Part]:
        with self.workspace(new_id("parts")) as scratch:
            return Parts(self._worktrees.snapshots, source, change, left_out, scratch).listing(
                within
            )

    def select(
        self,
        source: Checkout,
        change: tuple[Snapshot, Snapshot],
        selected: Selected,
        left_out: list[str],
        shown: Callable[[], Snapshot] | None = None,
    ) -> Snapshot:
        """The change's new side, less what isn't to land. `shown` gives the diff's base."""
        base, files = change
        if selected.take is None and not selected.drop:
            return files
        with self.workspace(new_id("parts")) as scratch:
            seen = (shown() if shown else base), files
            parts = Parts(self._worktrees.snapshots, source, seen, left_out, scratch)
            return parts.select(selected, base)

    def reverse(
        self,
        id: str,
        call: Call,
        landing: LandingRecord,
        message: str,
        checkout: Checkout | None = None,
    ) -> LandingRecord:
        """Take back just this landing, keeping whatever the user has done since."""
        checkout = checkout or Checkout.at(landing.checkout)
        source, commit = self.folder(landing.id), landing.commit
        with self._session(checkout, landing.branch) as notes, self.workspace(id) as scratch:
            newest = commit and checkout.head() == commit and not checkout.is_pushed(commit)
            # After `git reset --soft` the index holds the change, and the next commit would too.
            reset = commit and not checkout.is_ancestor(commit, checkout.head())
            if (newest or reset) and (
                staged := commits.staged_paths(checkout).intersection(landing.paths)
            ):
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
            unstage = None if commit else plan_unstaging(landing, source, checkout, scratch)
            plan = partial(
                plan_landing, checkout.path, landing.paths, source / "after", source / "before"
            )
            record = self._prepare(id, checkout, landing.paths, plan)
            if commit and newest:
                self._apply(record, checkout, lambda: commits.rewind(checkout, commit, id))
                outcome = f"Took back commit {commit[:8]}."
            elif commit and not edited:
                record = self._commit(record, call, checkout, committed, message)
                outcome = f"Reverted {commit[:8]} with a new commit, as it was built on or pushed."
                outcome = outcome if record.commit else "The change had already been reverted."
            else:
                self._apply(record, checkout, unstage)
                outcome = f"Took the change out of {count(len(record.paths), 'file')}"
                outcome += f", uncommitted: you have edits in {listed(edited)}." if edited else "."
            return self._finish(record, outcome, *notes)

    def export(self, checkout: Checkout, snapshot: Snapshot, paths: list[str], to: Path) -> None:
        """Write out those of the paths that the snapshot has."""
        files = self._worktrees.snapshots.files(checkout, snapshot)
        present = [path for path in paths if path in files]
        if moved := [path for path in present if files[path].mode == SUBMODULE]:
            raise OrcaError(
                "refused",
                f"The change moves the submodule {listed(moved)}, which we can't land. "
                "Nothing was changed. Merge it with git.",
            )
        self._worktrees.snapshots.export(checkout, snapshot, present, to)

    def _lay_out(
        self, checkout: Checkout, change: tuple[Snapshot, Snapshot], left_out: list[str], to: Path
    ) -> tuple[list[str], dict[str, str]]:
        """Write out both versions of the changed files. Returns their paths, and the renames."""
        paths = list(self._worktrees.snapshots.changes(checkout, *change, left_out))
        base, theirs = to / "base", to / "theirs"
        self.export(checkout, change[0], paths, base)
        self.export(checkout, change[1], paths, theirs)
        snapshots = self._worktrees.snapshots
        old, new = (Side(snapshots, checkout, side) for side in change)

        def ours() -> Side:
            now, withheld = time.time_ns(), withheld_in(self._store, checkout)
            files = snapshots.take(checkout, left_out=withheld, keep=False)
            return Side(snapshots, checkout, files, now)

        renamed = followed_renames(
            [path for path in paths if file_stat(base, path)],
            set(paths),
            (partial(file_stat, checkout.path), partial(file_stat, theirs)),
            (lambda: new_names(old, ours()), lambda: new_names(old, new)),
        )
        return sorted({*paths, *renamed.values()}), renamed

    @contextmanager
    def _session(self, checkout: Checkout, branch: str | None) -> Iterator[list[str]]:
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
            yield notes

    def _commit(
        self, record: LandingRecord, call: Call, checkout: Checkout, paths: list[str], message: str
    ) -> LandingRecord:
        call.progress("Committing")
        head = self._apply(
            record,
            checkout,
            lambda: commits.commit_paths(
                checkout, paths, message, call.env, record.merged, record.id
            ),
        )
        return record if head == record.head else self._adopt_commit(record, checkout, head)
