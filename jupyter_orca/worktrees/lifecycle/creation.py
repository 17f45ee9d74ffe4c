"""Create worktrees: at once or in the background, and so that a failure leaves nothing behind."""

import dataclasses
import logging
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.worktrees import CreateWorktree
from jupyter_orca.api.wording import listed
from jupyter_orca.config.settings import Settings
from jupyter_orca.git import linked
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import delete_tree
from jupyter_orca.git.remotes import fetch_branch, remote_branch
from jupyter_orca.git.snapshot import hide_edits
from jupyter_orca.store.records import WorktreeRecord, WorktreeRequest, new_id
from jupyter_orca.store.room import DiskFull
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.worktrees.anchors import Anchor, anchor_of
from jupyter_orca.worktrees.calls import Call, Editors
from jupyter_orca.worktrees.lifecycle.pool import Pool, spares_wanted
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.names import checked_name, free_branch
from jupyter_orca.worktrees.provisions.provisioning import Provisioner
from jupyter_orca.worktrees.sites import LOCAL
from jupyter_orca.worktrees.untrusted import require_trusted_start

log = logging.getLogger(__name__)


class Creator:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        pool: Pool,
        provisioner: Provisioner,
        editors: Editors,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._pool = pool
        self._provisioner = provisioner
        self._editors = editors
        self._cancelled: set[str] = set()

    def create(
        self,
        call: Call,
        request: CreateWorktree,
        parent: WorktreeRecord | None,
        *,
        setup: bool = True,
        detached: bool = False,
    ) -> tuple[WorktreeRecord, list[str]]:
        """The worktree, and notes for the user. Bad input is refused before anything is made."""
        name = checked_name(request.name, "A worktree")
        if request.base and request.current_files:
            raise OrcaError("invalid_argument", "Give `base` or `current_files`, not both.")
        host = self._worktrees.sites.admit(call, request.host)
        folder = call.path(request.repo)
        here = Checkout.containing(folder)
        repo = self._worktrees.main_checkout(here)
        if here is not repo:
            # The caller's environment may lead into this checkout, so it must be known.
            for refresh in self._worktrees.refreshers:
                refresh(str(repo.path))
        settings = Settings(self._worktrees.home, repo.path)
        spares_wanted(self._worktrees.home)
        start = (
            self._worktrees.checkout(parent) if parent else here if request.current_files else repo
        )
        commit, base, anchor = start.head(), request.base, self._anchor(start)
        current_files = request.current_files or bool(anchor and not base)
        if not (base or parent or current_files):
            base = settings.value(lambda config: config.project.worktree_base)
        if base and not remote_branch(repo, base):
            commit = self._resolve(repo, base, None)
        source = start if current_files else repo
        require_trusted_start(self._store, repo, source, commit)
        provisions, notes = self._provisioner.plan(
            call, source, here.relative(folder), request.data, copies=1
        )
        if not setup:
            provisions = replace(provisions, script=None, setup=None)
        target = anchor.target if anchor else start.branch()
        record = self.reserve(
            repo,
            name,
            base_commit=commit,
            detached=detached,
            target=base if base and not parent and repo.tip(base) else target,
            parent=parent and parent.id,
            host=host,
            stays=request.host == LOCAL,
            provisions=provisions,
            request=WorktreeRequest(
                source=str(source.path), base=base, current_files=current_files
            ),
        )
        notes = settings.notes() + notes
        if request.background:
            self._in_background(call, record)
            return record, notes
        try:
            notes += self._complete(call, record)
        except BaseException:
            self.unmake(self._store.worktrees.get(record.id) or record)
            raise
        return self._store.worktrees[record.id], notes

    def retry(self, call: Call, record: WorktreeRecord) -> None:
        if record.state == "ready" and record.provisions.setup == "failed":
            self._provisioner.set_up(call, record)
            return
        with self._store.transaction():
            if self._store.worktrees[record.id].state != "failed":
                raise OrcaError("refused", f"Nothing has failed for {record.name}.")
            record = self._store.worktrees.update(record.id, state="creating", detail="")
        self._in_background(call, record)

    def cancel(self, record: WorktreeRecord) -> None:
        def state() -> str | None:
            current = self._store.worktrees.get(record.id)
            return current.state if current else None

        if record.race and record.state == "creating":
            raise OrcaError("refused", f"{record.name} is a lane. Discard its race instead.")
        self._cancelled.add(record.id)
        try:
            self._store.wait_for(lambda: state() != "creating")
        finally:
            self._cancelled.discard(record.id)
        if state() == "failed":
            self._store.worktrees.delete(record.id)
        elif state():
            raise OrcaError(
                "refused", f"{record.name} has been created already. Remove it instead."
            )

    def recover(self, record: WorktreeRecord) -> None:
        """Take back a creation that an earlier engine didn't finish."""
        if record.state == "creating":
            self.unmake(record)

    def reserve(self, repo: Checkout, name: str, **fields: Any) -> WorktreeRecord:
        """Take a name and a folder for a worktree that is about to be built."""
        with self._store.transaction():
            self._worktrees.register(repo)
            name = self._worktrees.free_name(str(repo.path), name)
            record = WorktreeRecord(
                id=new_id("wt"),
                name=name,
                repo=str(repo.path),
                path=str(self._worktrees.free_path(str(repo.path), name)),
                state="creating",
                created_at=time.time(),
                **fields,
            )
            return self._store.worktrees.put(record)

    def build(self, call: Call, repo: Checkout, record: WorktreeRecord, source: Path) -> Checkout:
        """Check out a reserved worktree and provide for it from `source`."""
        call.progress(f"Checking out {record.name}")
        path, commit, files = Path(record.path), record.base_commit, record.base_files
        with self._worktrees.lock(repo):
            if not (record.race or record.detached):
                record = self._store.worktrees.update(
                    record.id, branch=free_branch(repo, record.name)
                )
            checkout = linked.register_worktree(repo, path, commit, record.branch)
        checkout.env |= call.env | checkout.env
        self._pool.fill(repo, checkout, commit, call.cancelled)
        if files and not record.race:
            # The user's uncommitted work stays uncommitted here too.
            linked.check_out(checkout, files.tree, call.cancelled)
            checkout.run("read-tree", "--reset", commit)
        for file, version in (files.raw if files else {}).items():
            self._worktrees.snapshots.raw.write(version, path / file)
        if files and files.raw and record.race:
            hide_edits(checkout, files.raw)
        linked.run_checkout_hook(checkout, commit, call.cancelled)
        self._provisioner.provide(call, record, source)
        return checkout

    def hand_over(self, record: WorktreeRecord) -> WorktreeRecord:
        """From here on it may hold someone's work, and only the trash may take it away."""
        return self._store.worktrees.update(record.id, state="ready", detail="")

    def unmake(self, record: WorktreeRecord) -> None:
        """Take back the creation of a worktree that was never handed to anyone."""
        if record.state == "creating":
            self._clear(record)
            self._store.worktrees.delete(record.id)

    def _clear(self, record: WorktreeRecord) -> None:
        delete_tree(Path(record.path))
        delete_tree(self._worktrees.home / "environments" / record.id)
        if os.path.exists(f"{record.repo}/.git"):
            repo = Checkout.at(record.repo)
            with self._worktrees.lock(repo):
                if admin := linked.admin_folder(repo, Path(record.path)):
                    delete_tree(admin)
                if record.branch and repo.tip(record.branch) == record.base_commit:
                    repo.attempt("branch", "-D", record.branch)
            repo.unpin(record.id)

    def _anchor(self, source: Checkout) -> Anchor | None:
        is_main = source.git_dir == source.common_dir
        return None if is_main else anchor_of(self._store, self._worktrees.at(source.path))

    def _resolve(self, repo: Checkout, base: str, problem: str | None) -> str:
        if commit := repo.resolve(base):
            return commit
        cause = f", and it could not be fetched ({problem})" if problem else ""
        raise OrcaError(
            "invalid_argument",
            f"There is no branch or commit {base!r} in {repo.path}{cause}. "
            f"Choose from: {listed(repo.branches(), 10)}.",
        )

    def _complete(self, call: Call, record: WorktreeRecord) -> list[str]:
        id, request, report = record.id, record.request, call.progress
        assert request

        def progress(message: str) -> None:
            report(message)
            self._store.worktrees.update(id, detail=message)

        call = dataclasses.replace(call, progress=progress, cancelled=lambda: id in self._cancelled)
        repo, notes = Checkout.at(record.repo), []
        if request.base and (remote := remote_branch(repo, request.base)):
            call.progress(f"Fetching {request.base}")
            problem = fetch_branch(repo, *remote, call.env, call.cancelled)
            commit = self._resolve(repo, request.base, problem)
            target = remote[1] if repo.tip(remote[1]) and not record.parent else record.target
            record = self._store.worktrees.update(id, base_commit=commit, target=target)
            notes += [f"{request.base} is as last fetched: {problem}."] if problem else []
        if request.current_files:
            source = Checkout.at(request.source)
            notes += self._editors.save(source.path)
            files = self._worktrees.snapshots.take(source, left_out=record.provisions.left_out)
            repo.pin(f"{id}/base", files.tree, [])
            commit = anchor.commit if (anchor := self._anchor(source)) else source.head()
            record = self._store.worktrees.update(id, base_commit=commit, base_files=files)
        self.build(call, repo, record, Path(request.source))
        if call.cancelled():
            raise OrcaError("cancelled", "It was cancelled.")
        self._provisioner.set_up(dataclasses.replace(call, progress=report), self.hand_over(record))
        return notes

    def _in_background(self, call: Call, record: WorktreeRecord) -> None:
        def work() -> None:
            try:
                notes = self._complete(dataclasses.replace(call, progress=lambda _: None), record)
                self._store.worktrees.update(record.id, detail=" ".join(notes))
            except StoreClosed:
                pass  # the next engine takes it back
            except Exception as error:
                if not isinstance(error, OrcaError | OSError):
                    log.exception("Could not create %s", record.name)
                with suppress(DiskFull, StoreClosed):  # likewise
                    self._fail(self._store.worktrees[record.id], str(error))

        threading.Thread(target=work, name=f"orca-{record.id}", daemon=True).start()

    def _fail(self, record: WorktreeRecord, cause: str) -> None:
        if record.state != "creating":
            self._store.worktrees.update(record.id, detail=cause)
            return
        try:
            self._clear(record)
        finally:
            self._store.worktrees.update(record.id, state="failed", detail=cause, branch=None)
