"""Merge an ordinary worktree into a branch, and take that back."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.conflicts import ListConflicts
from jupyter_orca.api.operations.merges import MergeWorktree
from jupyter_orca.api.results.landings import Conflict, Landing
from jupyter_orca.api.wording import listed
from jupyter_orca.git import commits, linked
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.commits import edited_submodules
from jupyter_orca.git.differences import differing
from jupyter_orca.git.files import Region
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.history import Merged, Pending
from jupyter_orca.store.records import WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees import bases
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.holdouts import withheld_in
from jupyter_orca.worktrees.landing.checkpoints import Checkpoints
from jupyter_orca.worktrees.landing.choices import Selected
from jupyter_orca.worktrees.landing.file_merge import Clash
from jupyter_orca.worktrees.landing.handover import hand_over, require_resolved
from jupyter_orca.worktrees.landing.intents import intending, settle
from jupyter_orca.worktrees.landing.landings import ConflictListener, Landings, landing_view
from jupyter_orca.worktrees.landing.leftovers import leftovers_note
from jupyter_orca.worktrees.landing.merge_base import Loose, MergeBases
from jupyter_orca.worktrees.landing.plan import Conflicts
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.unfinished import require_finished
from jupyter_orca.worktrees.untrusted import require_trusted_commit

log = logging.getLogger(__name__)


class Merges:
    def __init__(
        self, store: Store, worktrees: Worktrees, landings: Landings, checkpoints: Checkpoints
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._landings = landings
        self._checkpoints = checkpoints
        self.bases = MergeBases(landings, worktrees.home)
        # Each may refuse a worktree's merge into the checkout of a branch.
        self.guards: list[Callable[[WorktreeRecord, Checkout, str], None]] = []
        self._folder = worktrees.home / "merging"

    def recover(self) -> None:
        for record in self._store.worktrees.all():
            try:
                settle(self._store, self._landings, record.id)
            except (OrcaError, OSError) as error:
                log.warning("Could not settle the merge of %s: %s", record.name, error)
        self._landings.sweep()
        for path in self._folder.glob("*"):
            self._drop_passing(path)

    def merge(self, call: Call, record: WorktreeRecord, request: MergeWorktree) -> Landing:
        """Land the files as one commit. The worktree stays."""
        if record.race:
            raise OrcaError("refused", f"{record.name} is a lane. Land it with `race pick`.")
        repo, source = Checkout.at(record.repo), self._worktrees.checkout(record)
        require_trusted_commit(self._store, repo, record)
        require_finished(record, source)
        if not record.base_files and (edited := edited_submodules(source)):
            raise OrcaError(
                "refused",
                f"{record.name} has uncommitted edits in the submodule {listed(edited)}, which a "
                "merge would leave behind. Commit them there and merge with git, or discard them.",
            )
        branch = self._destination(record, repo, source, request.into)
        if request.on_conflict != "stop" and any(
            (request.take is not None, request.drop, request.resolve, request.edit)
        ):
            raise OrcaError(
                "invalid_argument",
                "Conflicts are handed over only in a merge of everything, with none settled yet. "
                "Leave out `on_conflict`, or `take`, `drop`, `resolve` and `edit`.",
            )
        if not request.commit and self._is_passing(repo.branches()[branch]):
            raise OrcaError("refused", f"Check out {branch} to leave the change uncommitted on it.")
        conflicts: list[str] = []
        with self._worktrees.lock(repo), self._checkout_of(call, repo, branch) as target:
            settle(self._store, self._landings, record.id)
            record = self._store.worktrees[record.id]
            self._checkpoints.require_rest(record, besides=call.agent)
            require_resolved(record)
            for guard in self.guards if request.take is None else ():
                guard(record, target, branch)

            def on_conflict(clashes: list[Clash], renamed: Mapping[str, str]) -> None:
                if request.on_conflict != "stop":
                    tools = self._checkpoints, self._worktrees.snapshots
                    withheld = withheld_in(self._store, target)
                    conflicts.extend(
                        hand_over(*tools, record, target, branch, clashes, renamed, withheld)
                    )

            try:
                return self._land(call, record, request, target, branch, on_conflict)
            except Conflicts as error:
                if request.on_conflict == "stop":
                    hint = "Or have the merge hand the conflicts to you or to the agent."
                    raise OrcaError("conflict", f"{error} {hint}") from error
                if not conflicts:
                    raise
        return Landing(
            committed=False,
            commit=None,
            branch=branch,
            files=[],
            conflicts=conflicts,
            message=f"Nothing was landed. Both versions of {listed(conflicts)} are now in "
            f"{record.path}. Merge again once they are resolved.",
        )

    def _land(
        self,
        call: Call,
        record: WorktreeRecord,
        request: MergeWorktree,
        target: Checkout,
        branch: str,
        on_conflict: ConflictListener,
    ) -> Landing:
        source, left_out = self._worktrees.checkout(record), record.provisions.left_out
        onto, tip, id = target.head(), source.head(), new_id("landing")
        base, fork, loose, way_back = self.bases.of(record, source, target, branch)
        whole = self._worktrees.files(record, base, keep=True)
        files = self._selected(record, (base, whole), request)
        dropped = list(self._worktrees.snapshots.changes(source, files, whole, left_out))
        paths = list(self._worktrees.snapshots.changes(source, base, files, left_out))
        squash = request.squash or dropped or record.base_files or source.is_ancestor(tip, onto)
        withheld = [] if squash else self._withheld(record, target, (fork, tip), loose)
        source.pin(f"{record.id}/{id}/base", base.tree, [])
        source.pin(f"{record.id}/{id}/files", files.tree, [tip])
        if way_back:
            source.pin(f"{record.id}/{id}/way-back", way_back.files.tree, [])
        merged = Merged(
            base=base, files=files, paths=paths, tip=tip, fork=fork, branch=branch, landing=id
        )
        pending = Pending(
            landing=id,
            merged=replace(merged, time=time.time(), way_back=way_back),
            handed=[handed for handed in record.merges.handed if handed.branch != branch],
            settles=bool(request.resolve or request.edit),
        )
        with intending(self._store, self._landings, record.id, pending):
            landing = self._landings.land(
                id,
                call,
                target,
                branch,
                (base, files),
                left_out=left_out,
                message=f"Merge worktree {record.name}" if request.commit else None,
                merged=None if squash or withheld else tip,
                private_base=record.base_files is not None,
                on_conflict=on_conflict,
                resolved=request,
            )
        view = landing_view(landing)
        if dropped:
            view["message"] += f" What you left out of {listed(dropped)} stays in {record.name}."
        if withheld:
            view["message"] += (
                " The branch is not recorded as merged, because what its commits do to "
                f"{listed(withheld)} was not committed here."
            )
        if note := leftovers_note(record, source, target.path):
            view["message"] += f" {note}"
        return view

    def conflicts(
        self, call: Call, record: WorktreeRecord, request: ListConflicts
    ) -> list[Conflict]:
        repo, source = Checkout.at(record.repo), self._worktrees.checkout(record)
        branch = self._destination(record, repo, source, request.into)
        with self._worktrees.lock(repo), self._checkout_of(call, repo, branch) as target:
            base = self.bases.of(record, source, target, branch).files
            whole = self._worktrees.files(record, base, keep=True)
            change = base, self._selected(record, (base, whole), request)
            return self._landings.conflicts(target, change, record.provisions.left_out)

    def _selected(
        self, record: WorktreeRecord, change: tuple[Snapshot, Snapshot], selected: Selected
    ) -> Snapshot:
        source, left_out = self._worktrees.checkout(record), record.provisions.left_out
        shown = partial(bases.base_of, record, source)
        return self._landings.select(source, change, selected, left_out, shown)

    def undo(self, call: Call, record: WorktreeRecord) -> Landing:
        repo = Checkout.at(record.repo)
        with self._worktrees.lock(repo):
            merges = self._store.worktrees[record.id].merges
            if not merges.can_undo:
                raise OrcaError("refused", f"{record.name} has no merge to undo.")
            last, id = merges.done[-1], new_id("landing")
            landing = self._store.landings[last.landing]
            if last.branch not in (branches := repo.branches()):
                raise OrcaError("refused", f"The branch {last.branch} no longer exists.")
            if not landing.commit and self._is_passing(branches[last.branch]):
                raise OrcaError("refused", f"Check out {last.branch} to undo the merge into it.")
            # To later merges, an undo is the landing of the opposite change.
            opposite = replace(last, base=last.files, files=last.base, landing=id, is_undo=True)
            pending = Pending(landing=id, merged=opposite, handed=merges.handed)
            message = f'Revert "Merge worktree {record.name}"\n'
            with (
                self._checkout_of(call, repo, last.branch) as target,
                intending(self._store, self._landings, record.id, pending),
            ):
                return landing_view(self._landings.reverse(id, call, landing, message, target))

    def _destination(
        self, record: WorktreeRecord, repo: Checkout, source: Checkout, into: str | None
    ) -> str:
        branches, branch = repo.branches(), into or record.target or repo.branch()
        parent = self._store.worktrees.get(record.parent or "")
        while not into and branch not in branches and parent:
            branch, parent = parent.target, self._store.worktrees.get(parent.parent or "")
        if branch is None or branch not in branches or branch == source.branch():
            raise OrcaError(
                "invalid_argument",
                f"Can't merge {record.name} into {branch or 'a detached HEAD'}. Choose a branch "
                f"with `into`: {listed((b for b in branches if b != source.branch()), 10)}.",
            )
        for other in self._worktrees.select(record.repo, "archived"):
            if other.removal.branch == branch and not branches[branch]:
                raise OrcaError(
                    "refused",
                    f"{branch} is the branch of {other.name}, which is archived. Restore "
                    f"{other.name} first, or choose another branch with `into`.",
                )
        return branch

    def _withheld(
        self,
        record: WorktreeRecord,
        target: Checkout,
        span: tuple[str, str],
        loose: Loose,
    ) -> list[str]:
        """What its commits change and ours would lack, which rules out a second parent."""
        touched, left_out = differing(target, *span), Region(record.provisions.left_out)
        waiting = touched & {path for _, paths in loose for path in paths}
        uncommitted = commits.uncommittable(target, waiting) if waiting else []
        return sorted({path for path in touched if path in left_out}.union(uncommitted))

    @contextmanager
    def _checkout_of(self, call: Call, repo: Checkout, branch: str) -> Iterator[Checkout]:
        """Where the branch is checked out, or a passing checkout, so that hooks run either way."""
        folder = repo.branches()[branch]
        path = Path(folder or self._folder / new_id("merge"))
        try:
            if not folder:
                linked.add_detached(repo, path, f"refs/heads/{branch}", call.env)
                linked.switch_branch(path, branch)
            yield Checkout.at(path)
        finally:
            if self._is_passing(folder):
                self._drop_passing(path)

    def _is_passing(self, folder: str) -> bool:
        """Whether a branch that is checked out here, or nowhere, has no lasting checkout."""
        return not folder or Path(folder).parent == self._folder.resolve()

    def _drop_passing(self, path: Path) -> None:
        """Unless a landing there was cut short, as by a full disk: settling it needs the files."""
        if not self._landings.is_unsettled_in(path):
            linked.drop_passing(path)
