"""Shipping and pull requests, as the engine holds them. At rest they do no work."""

import logging

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.integrations.shipping.checkouts import Checkouts
from jupyter_orca.integrations.shipping.merging import Merger
from jupyter_orca.integrations.shipping.reviewing import Reviewer
from jupyter_orca.integrations.shipping.shipper import Shipper
from jupyter_orca.integrations.shipping.tracking import PullTracker
from jupyter_orca.store.pulls import pull_id
from jupyter_orca.store.records import Record, WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.calls import Editors
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.lifecycle.trash import Trash
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.provisions.provisioning import Provisioner

log = logging.getLogger(__name__)


class Shipping:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        creator: Creator,
        provisioner: Provisioner,
        trash: Trash,
        editors: Editors,
    ) -> None:
        self._store = store
        # By worktree, held for all that writes.
        self.locks = Locks()
        self.shipper = Shipper(store, worktrees, editors)
        self.tracker = tracker = PullTracker(store, worktrees)
        self.checkouts = Checkouts(store, worktrees, creator, provisioner, tracker, editors)
        self.reviewer = Reviewer(store, tracker)
        self.merger = Merger(store, tracker)
        trash.merged_elsewhere.append(self.merger.holds)
        store.listeners.append(self._on_change)

    def start(self) -> None:
        for link in self._store.pulls.all():
            try:
                if link.committing_on:
                    self.shipper.committer.recover(link)
            except (OrcaError, OSError) as error:
                log.warning("Could not settle a commit in %s: %s", link.worktree, error)

    def _on_change(self, record: Record) -> None:
        if isinstance(record, WorktreeRecord) and not self._store.worktrees.get(record.id):
            self._store.pulls.delete(pull_id(record.id))
