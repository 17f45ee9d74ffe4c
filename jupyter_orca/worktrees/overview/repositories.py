"""The repositories in the panel, and when to look for what plain git did to their worktrees."""

import dataclasses
import logging
import os
import threading
import time
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.worktrees import Repository
from jupyter_orca.git import registry
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.store.records import Record, WorktreeRecord
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.overview.cloning import Clones
from jupyter_orca.worktrees.overview.external import Reconciliation
from jupyter_orca.worktrees.overview.watching import Watch, Watcher

ROUND_SECONDS = 1.0
# After a look, a repository is left alone for this many times the processor time that it took.
REST_FACTOR, LONGEST_REST = 150, 4.0

log = logging.getLogger(__name__)


def repository_view(path: str) -> Repository:
    return Repository(path=path, name=os.path.basename(path))


def _place(record: WorktreeRecord) -> tuple[str, str, str | None]:
    return record.state, record.path, record.branch


class Repositories:
    def __init__(self, store: Store, worktrees: Worktrees) -> None:
        self._store = store
        self._worktrees = worktrees
        self._clones = Clones(worktrees.home)
        self._watcher = Watcher()
        self._watches: dict[str, Watch] = {}
        self._checkouts: dict[str, Checkout] = {}
        # Repositories in which a record's place has changed since the last look at them began.
        self._touched: set[str] = set()
        self._places = {record.id: _place(record) for record in store.worktrees.all()}
        self._locks = Locks()
        self._closed = threading.Event()
        store.listeners.append(self._on_change)
        worktrees.refreshers.append(self.refresh)

    def start(self) -> None:
        unfinished = self._clones.unfinished()
        threading.Thread(
            target=self._tend, args=[unfinished], name="orca-repositories", daemon=True
        ).start()

    def close(self) -> None:
        self._closed.set()
        self._watcher.close()

    def shown(self) -> list[str]:
        return [record.id for record in self._store.repositories.all() if not record.hidden]

    def add(self, call: Call, path: str | None, url: str | None) -> str:
        if url is not None:
            cloning = dataclasses.replace(call, cancelled=self._closed.is_set)
            path = str(self._clones.make(cloning, url, path))
        elif path and "://" in path:
            raise OrcaError("invalid_argument", "`path` is a folder. Give a URL to clone as `url`.")
        record = self._worktrees.register(self._worktrees.repository(call, path))
        self.refresh(record.id)
        return record.id

    def notice(self, repo: Checkout) -> None:
        """Show a repository that was come across, unless the user took it off the panel."""
        with self._store.transaction():
            if not self._store.repositories.get(str(repo.path)):
                self._worktrees.register(repo)

    def hide(self, call: Call, repo: str | None) -> None:
        # By its path first, since the folder may be gone.
        path = os.path.realpath(call.path(repo))
        if not self._store.repositories.get(path):
            path = str(self._worktrees.repository(call, repo).path)
        if not self._store.repositories.get(path):
            raise OrcaError("not_found", f"{path} is not in the panel. `repo list` shows what is.")
        self._store.repositories.update(path, hidden=True)

    def refresh(self, scope: str | None) -> None:
        """Take in what plain git has done so far, in one repository or in all."""
        for path in [scope] if scope else self.shown():
            with self._locks[path]:
                self._watcher.drain()
                old = self._watches.get(path)
                if old and old.holds and path not in self._touched:
                    continue
                self._touched.discard(path)
                watch = self._watches[path] = self._watcher.begin()
                try:
                    self._look(path, watch)
                except BaseException as error:
                    watch.holds = False
                    # A repository that is out of reach keeps its records.
                    if isinstance(error, StoreClosed) or not isinstance(error, OrcaError | OSError):
                        raise
                finally:
                    if old:
                        self._watcher.release(old)

    def _look(self, path: str, watch: Watch) -> None:
        repo = self._checkouts.get(path)
        if not (repo and repo.common_dir.is_dir()):
            repo = self._checkouts[path] = Checkout.at(path)
        reconciliation = Reconciliation(
            self._store, self._worktrees, repo, lambda file: self._watcher.add_files(watch, [file])
        )
        folder = f"{repo.common_dir}/worktrees"
        self._watcher.add_files(watch, [folder])
        if os.path.isdir(folder):
            self._watcher.add_folder(watch, folder)
        entries = []
        for admin in registry.admin_folders(repo.common_dir):
            self._watcher.add_files(watch, registry.registration_files(admin))
            entries.append(registry.registration(admin))
        if not reconciliation.apply(entries):
            watch.holds = False

    def _on_change(self, record: Record) -> None:
        if not isinstance(record, WorktreeRecord):
            return
        before = self._places.pop(record.id, None)
        if self._store.worktrees.get(record.id):
            self._places[record.id] = _place(record)
        if before != self._places.get(record.id):
            self._touched.add(record.repo)

    def _tend(self, unfinished: list[Path]) -> None:
        for intent in unfinished:
            self._clones.discard(intent)
        rest = 0.0
        while not self._closed.wait(max(ROUND_SECONDS, min(rest, LONGEST_REST))):
            began = time.thread_time()
            try:
                self.refresh(None)
            except StoreClosed:
                return
            except Exception:
                log.exception("Could not look for worktrees")
            rest = (time.thread_time() - began) * REST_FACTOR
