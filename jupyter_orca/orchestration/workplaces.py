"""Give an attempt its worktree and its files, and take its result from there.

Each step leaves a mark on the dispatch, so the next engine repeats only the one that was cut short.
"""

from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.worktrees import CreateWorktree
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.raw import SUBMODULE
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.orchestration.graph import lineage
from jupyter_orca.orchestration.inheritance import Inheritance, files_of, refuse_settings
from jupyter_orca.orchestration.origins import Origins
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.runs import DispatchRecord, Placement, Start, Work
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.loans import lend_installs
from jupyter_orca.worktrees.landing.checkpoints import Checkpoints
from jupyter_orca.worktrees.landing.combining import Combined
from jupyter_orca.worktrees.landing.handover import instructions, still_open
from jupyter_orca.worktrees.landing.leftovers import leftovers_of
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.manager import Worktrees, is_intact

MOST_LEFTOVERS = 100


class Workplaces:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        creator: Creator,
        environments: Environments,
        checkpoints: Checkpoints,
        origins: Origins,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._creator = creator
        self._environments = environments
        self._checkpoints = checkpoints
        self._origins = origins
        self._inheritance = Inheritance(store, worktrees)

    def prepare(self, dispatch: DispatchRecord) -> DispatchRecord:
        run = self._store.runs[dispatch.run]
        call = self._origins.call(dispatch.origin, run.repo)
        if dispatch.placement and not dispatch.base:
            self._furnish_new(call, dispatch, dispatch.placement)
        elif not dispatch.base:
            self._furnish_old(dispatch)
        dispatch = self._store.dispatches[dispatch.id]
        worktree = self._store.worktrees[dispatch.worktree or ""]
        # An agent's origin is a worktree's environment, and one that is in use keeps its own.
        if not (dispatch.borrowed or (dispatch.origin.agent and worktree.python)):
            self._environments.refresh(worktree, call)
        if dispatch.placement:
            needed = lineage(self._store, self._store.tasks[dispatch.task].deps)
            lenders = self._store.worktrees.select(t.work.worktree for t in needed if t.work)
            lend_installs(self._environments, lenders, self._store.worktrees[worktree.id])
        else:
            self._checkpoints.before_turn(worktree.id)
        return dispatch

    def changed_so_far(self, dispatch: DispatchRecord) -> list[str]:
        work = self._look(dispatch, keep=False)
        return work.paths if work else []

    def result(self, call: Call, dispatch: DispatchRecord, *, whole: bool) -> Work | None:
        """Its files as they are now, kept. A `whole` one has no conflict left in it."""
        if worktree := self._store.worktrees.get(dispatch.worktree or ""):
            self._worktrees.sites.fetch(worktree, call.abandoned)
            if whole and (left := still_open(Path(worktree.path), dispatch.conflicts)):
                raise OrcaError("conflict", f"The task isn't done yet. {instructions(left)}")
        if (work := self._look(dispatch, keep=True)) and worktree:
            name = f"{dispatch.run}/{dispatch.id}/files"
            checkout = self._worktrees.checkout(worktree)
            checkout.pin(name, work.files.tree, [work.start.commit])
            work = replace(work, leftovers=list(leftovers_of(worktree, checkout))[:MOST_LEFTOVERS])
        return work

    def _look(self, dispatch: DispatchRecord, *, keep: bool) -> Work | None:
        worktree = self._store.worktrees.get(dispatch.worktree or "")
        if not (worktree and is_intact(worktree) and dispatch.start and (base := dispatch.base)):
            return None
        files = self._worktrees.files(worktree, base, keep=keep)
        checkout, left_out = self._worktrees.checkout(worktree), worktree.provisions.left_out
        paths = list(self._worktrees.snapshots.changes(checkout, base, files, left_out))
        return Work(worktree=worktree.id, start=dispatch.start, base=base, files=files, paths=paths)

    def _furnish_new(self, call: Call, dispatch: DispatchRecord, placement: Placement) -> None:
        store, repo = self._store, Checkout.at(call.cwd)
        parent = store.worktrees.get(placement.parent or "")
        parent = parent if parent and is_intact(parent) else None
        # Once there is a worktree, its start is settled.
        wanted = dispatch.start or self._start(repo, dispatch, placement, parent)
        start, merged = self._inheritance.for_new(repo, store.tasks[dispatch.task], wanted)
        inherits = bool(start.files or store.tasks[dispatch.task].deps)
        committed = Snapshot(repo.tree(start.commit)) if inherits else merged.files
        paths = list(self._worktrees.snapshots.changes(repo, committed, merged.files))
        # A run's own start is the user's files.
        fixed = store.runs[dispatch.run].start
        given = fixed.files if fixed and fixed.files else None
        foreign = self._worktrees.snapshots.changes(repo, given, merged.files) if given else paths
        refuse_settings(dispatch, list(foreign))
        if start.files:
            repo.pin(f"{dispatch.run}/{dispatch.id}/start", start.files.tree, [start.commit])
        store.dispatches.update(dispatch.id, start=start)
        worktree = self._built(call, dispatch, placement, start, parent)
        if paths:
            # Only now, so that the setup script has run on files that the user committed.
            self._write(worktree, merged.files, paths)
            repo.pin(f"{worktree.id}/base", merged.files.tree, [])
            if (own := files_of(repo, start)) != merged.files:
                repo.pin(f"{worktree.id}/users", own.tree, [])
                store.worktrees.update(worktree.id, users_files=own)
            worktree = store.worktrees.update(worktree.id, base_files=merged.files)
        if worktree.provisions.script:
            files = self._worktrees.files(worktree, merged.files, keep=True)
            merged = Combined(files, merged.conflicts)
        self._begin_at(repo, dispatch, start, merged, pin=merged.files != committed)

    def _furnish_old(self, dispatch: DispatchRecord) -> None:
        worktree = self._store.worktrees[dispatch.worktree or ""]
        checkout, inheritance = self._worktrees.checkout(worktree), self._inheritance
        now = files_of(checkout, inheritance.start_at(worktree, sandboxed=False))
        lacking = inheritance.lacking_in(worktree.id, self._store.tasks[dispatch.task])
        merged = inheritance.merge(checkout, now, lacking)
        if paths := list(self._worktrees.snapshots.changes(checkout, now, merged.files)):
            refuse_settings(dispatch, paths)
            self._write(worktree, merged.files, paths)
        self._begin_at(checkout, dispatch, Start(commit=worktree.base_commit), merged, pin=True)

    def _start(
        self,
        repo: Checkout,
        dispatch: DispatchRecord,
        placement: Placement,
        parent: WorktreeRecord | None,
    ) -> Start:
        if placement.base:
            if commit := repo.resolve(placement.base):
                return Start(commit=commit)
            raise OrcaError(
                "invalid_argument",
                f"There is no branch or commit {placement.base!r}. "
                f"Choose from: {listed(repo.branches(), 10)}.",
            )
        if fixed := self._store.runs[dispatch.run].start:
            return fixed
        if parent:
            return self._inheritance.start_at(parent, sandboxed=dispatch.origin.sandboxed)
        return Start(commit=repo.head())

    def _built(
        self,
        call: Call,
        dispatch: DispatchRecord,
        placement: Placement,
        start: Start,
        parent: WorktreeRecord | None,
    ) -> WorktreeRecord:
        store, id = self._store, dispatch.worktree or ""
        if not store.worktrees.get(id):
            data = store.runs[dispatch.run].data
            request = CreateWorktree(
                placement.name, start.commit, data=data, background=True, host=placement.host
            )
            id = self._creator.create(
                call, request, parent, setup=placement.setup, detached=start.files is not None
            )[0].id
            is_branch = placement.base and Checkout.at(call.cwd).tip(placement.base)
            with store.transaction():
                store.dispatches.update(dispatch.id, worktree=id)
                store.worktrees.update(id, comment=placement.comment)
                if is_branch and not parent:
                    store.worktrees.update(id, target=placement.base)

        def settled() -> bool:
            now = store.worktrees[id]
            setting_up = now.state == "ready" and now.provisions.setup == "running"
            return now.state != "creating" and not setting_up

        store.wait_for(settled)
        worktree = store.worktrees[id]
        if worktree.state == "failed":
            self._creator.cancel(worktree)
            raise OrcaError("refused", f"Its worktree could not be created. {worktree.detail}")
        if worktree.provisions.setup == "failed":
            raise OrcaError("refused", worktree.provisions.setup_failure)
        return worktree

    def _write(self, worktree: WorktreeRecord, files: Snapshot, paths: list[str]) -> None:
        snapshots, checkout = self._worktrees.snapshots, self._worktrees.checkout(worktree)

        def export(now: Snapshot, folder: Path) -> list[str]:
            wanted = snapshots.files(checkout, files)
            differing = snapshots.changes(checkout, now, files, worktree.provisions.left_out)
            modules = {path for path in paths if path in wanted and wanted[path].mode == SUBMODULE}
            writes = (differing.keys() & paths) - modules
            snapshots.export(checkout, files, writes & wanted.keys(), folder)
            return sorted(writes)

        label = "Before the files that its task starts from"
        self._checkpoints.overwrite(
            worktree, export, worktree.merges.handed, label=label, cause="merge"
        )

    def _begin_at(
        self, repo: Checkout, dispatch: DispatchRecord, start: Start, base: Combined, *, pin: bool
    ) -> None:
        if pin:
            repo.pin(f"{dispatch.run}/{dispatch.id}/base", base.files.tree, [start.commit])
        self._store.dispatches.update(
            dispatch.id, start=start, base=base.files, conflicts=base.conflicts
        )
