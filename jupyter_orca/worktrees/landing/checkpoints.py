"""Snapshots of a worktree that its files can be rolled back to."""

import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.worktrees import Checkpoint
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.commits import newest_taken_in
from jupyter_orca.git.files import copy_file, file_stat
from jupyter_orca.git.merge import carry
from jupyter_orca.git.objects import ignored_under
from jupyter_orca.git.raw import SUBMODULE
from jupyter_orca.git.snapshot import Snapshot, Snapshots, tree_files
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.history import HandedOver, Merges, Pending
from jupyter_orca.store.records import CheckpointRecord, Record, WorktreeRecord, new_id
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.worktrees.calls import Editors
from jupyter_orca.worktrees.landing.intents import intending
from jupyter_orca.worktrees.landing.journal import Journal
from jupyter_orca.worktrees.landing.plan import plan_landing
from jupyter_orca.worktrees.manager import Worktrees, is_intact

log = logging.getLogger(__name__)
FAILED = "The last checkpoint could not be taken. "


def checkpoint_view(record: CheckpointRecord) -> Checkpoint:
    return Checkpoint(
        id=record.id,
        worktree=record.worktree,
        label=record.label,
        cause=record.cause,
        created_at=record.created_at,
    )


def _fork(record: WorktreeRecord, checkout: Checkout) -> str | None:
    onto = checkout.tip(record.target) if record.target and not record.race else None
    return newest_taken_in(checkout, onto) if onto and checkout.resolve("HEAD") else None


def _up_to_date(
    checkpoint: CheckpointRecord, record: WorktreeRecord, checkout: Checkout
) -> Snapshot:
    """Its files with what the worktree has since taken in, which a merge would otherwise revert."""
    then, now = checkpoint.fork, _fork(record, checkout)
    if not then or not now or checkout.is_ancestor(now, then):
        return checkpoint.files
    files, conflicts = carry(checkout, checkpoint.files, then, now)
    # Git's merge doesn't see a file that only we hold, such as a large one.
    if replaced := checkpoint.files.raw.keys() - files.raw.keys():
        old, new = (tree_files(checkout, side.tree) for side in (checkpoint.files, files))
        unseen = replaced - old.keys() - set(conflicts)
        conflicts += sorted(path for path in unseen if new.get(path) != checkpoint.files.raw[path])
    if conflicts:
        raise OrcaError(
            "conflict",
            f"Nothing was changed: since that checkpoint, {record.name} has taken in commits of "
            f"{record.target} that conflict with it in {listed(conflicts)}. Restore a later "
            "checkpoint, or first take back that merge or rebase with git.",
        )
    return files


def _ways_back(
    checkpoint: CheckpointRecord, record: WorktreeRecord, checkout: Checkout, snapshots: Snapshots
) -> Iterator[HandedOver]:
    """Its files lack what the target has handed over since, unless `_up_to_date` brings that."""
    fork = checkpoint.fork and _fork(record, checkout)
    for merged in reversed(record.merges.done):
        if not (back := merged.way_back) or merged.time <= checkpoint.created_at:
            continue
        if fork and merged.commit and checkout.is_ancestor(merged.commit, fork):
            # The commit lacks the user's uncommitted edits, which were handed over too.
            lacking = snapshots.changes(
                checkout, Snapshot(checkout.tree(merged.commit)), merged.files
            )
            back = replace(back, paths=[path for path in back.paths if path in lacking])
        if back.paths:
            yield back


class Checkpoints:
    def __init__(self, store: Store, worktrees: Worktrees, editors: Editors) -> None:
        self._store = store
        self._worktrees = worktrees
        self._editors = editors
        self._journal = Journal(store, worktrees, editors)
        self._locks = Locks()
        self._workers = Workers(self._catch_up)
        self._turns_seen: dict[str, int] = {}

    def start(self) -> None:
        with self._store.changed:
            self._store.listeners.append(self._on_change)
            covered = {(c.agent, c.turn) for c in self._store.checkpoints.all()}
            for agent in self._store.agents.all():
                if (agent.id, agent.turns_ended) not in covered:
                    self._on_change(agent)

    def of(self, record: WorktreeRecord) -> list[CheckpointRecord]:
        """Oldest first, with those of all turns that have ended."""
        self._catch_up(record.id)
        return self._recorded(record.id)

    def find(self, record: WorktreeRecord, id: str) -> CheckpointRecord:
        known = {checkpoint.id: checkpoint for checkpoint in self.of(record)}
        if id not in known:
            newest = listed(reversed(known), 10) or "none"
            raise OrcaError(
                "not_found", f"{record.name} has no checkpoint {id!r}. It has: {newest}."
            )
        return known[id]

    def create(self, record: WorktreeRecord, label: str, cause: str = "manual") -> CheckpointRecord:
        self._editors.save(Path(record.path))
        with self._locks[record.id]:
            self._catch_up(record.id)
            return self._record(record, self._take(record), label=label, cause=cause)

    def before_turn(self, worktree: str) -> None:
        """Keep the files that an agent is about to work on, unless the last checkpoint has them."""

        def keep(record: WorktreeRecord) -> None:
            files, earlier = self._take(record), self._recorded(worktree)
            if not earlier or earlier[-1].files != files:
                self._record(record, files, label="Before the prompt", cause="turn")

        with self._locks[worktree]:
            self._catch_up(worktree)
            if not self._busy_agents(worktree):
                self._unattended(worktree, keep)

    def restore(self, record: WorktreeRecord, id: str) -> CheckpointRecord:
        """Returns the checkpoint that undoes it."""
        target, snapshots = self.find(record, id), self._worktrees.snapshots
        checkout = self._worktrees.checkout(record)

        def export(now: Snapshot, folder: Path) -> list[str]:
            files = _up_to_date(target, record, checkout)
            changes = snapshots.changes(checkout, now, files, record.provisions.left_out)
            wanted, present = (snapshots.files(checkout, side) for side in (files, now))
            paths = {
                path
                for path in changes
                if not any(path in v and v[path].mode == SUBMODULE for v in (wanted, present))
            }
            # What git ignored back then is missing from the checkpoint whether or not it existed.
            rules = {path for path in wanted if Path(path).name == ".gitignore"}
            snapshots.export(checkout, files, (paths & wanted.keys()) | rules, folder)
            return sorted(paths - ignored_under(checkout, folder, paths - wanted.keys()))

        label = f"Before restoring {target.id}"
        handed = [*_ways_back(target, record, checkout, snapshots), *target.merges.handed]
        return self.overwrite(record, export, handed, label=label, cause="restore")

    def overwrite(
        self,
        record: WorktreeRecord,
        export: Callable[[Snapshot, Path], list[str]],
        handed: list[HandedOver],
        **described: Any,
    ) -> CheckpointRecord:
        """Replace files, all or nothing, after a checkpoint of exactly what is replaced.

        `export` gets the current files, writes the new ones into a folder, and returns the paths
        to write or delete. `handed` is what the worktree's conflicts are afterwards.
        """
        checkout, raw = self._worktrees.checkout(record), self._worktrees.snapshots.raw
        root, id = checkout.path, new_id("landing")
        self._editors.save(root)
        with (
            self._worktrees.lock(checkout),
            self._locks[record.id],
            self._journal.workspace(id) as scratch,
        ):
            self.require_rest(record)
            self._catch_up(record.id)
            now = self._take(record)
            paths = export(now, scratch / "new")
            # Raw copies, as git's tree lacks ignored files and may have other line endings.
            replaced = [path for path in paths if file_stat(root, path)]
            kept = {}
            for path in replaced:
                copy_file(root / path, copy := scratch / "old" / path)
                kept[path] = raw.keep(copy, copy.lstat())
            undo = self._record(record, Snapshot(now.tree, now.raw | kept), **described)
            plan = partial(plan_landing, root, paths, scratch / "old", scratch / "new")
            pending = Pending(landing=id, handed=handed)
            with intending(self._store, self._journal, record.id, pending):
                self._journal.write(id, checkout, paths, plan)
        return undo

    def require_rest(self, record: WorktreeRecord, *, besides: str | None = None) -> None:
        if busy := [agent for agent in self._busy_agents(record.id) if agent.id != besides]:
            raise OrcaError(
                "refused",
                f"Nothing was changed: {listed(agent.launch.name for agent in busy)} is in the "
                f"middle of a turn in {record.name}. Wait for it, or stop it first.",
            )

    def _busy_agents(self, worktree: str) -> list[AgentRecord]:
        return [
            agent
            for agent in self._store.agents_in(worktree)
            if agent.turn != "none" or agent.queue or agent.process == "unborn"
        ]

    def _on_change(self, record: Record) -> None:
        if isinstance(record, AgentRecord) and (
            record.turns_ended > self._turns_seen.get(record.id, 0)
        ):
            self._turns_seen[record.id] = record.turns_ended
            self._workers.kick(record.worktree)

    def _recorded(self, worktree: str) -> list[CheckpointRecord]:
        return [entry for entry in self._store.checkpoints.all() if entry.worktree == worktree]

    def _catch_up(self, worktree: str) -> None:
        with self._locks[worktree]:
            self._unattended(worktree, self._cover_turns)

    def _unattended(self, worktree: str, work: Callable[[WorktreeRecord], None]) -> None:
        """Nobody asked for this checkpoint, so a failure is shown on the worktree, not raised."""
        record = self._store.worktrees.get(worktree)
        if not record or not is_intact(record):
            return
        try:
            work(record)
        except StoreClosed:
            raise
        except (OrcaError, OSError) as error:
            log.warning("No checkpoint of %s: %s", record.name, error)
            if (record := self._store.worktrees.get(worktree)) and is_intact(record):
                self._store.worktrees.update(worktree, detail=f"{FAILED}{error}")

    def _cover_turns(self, record: WorktreeRecord) -> None:
        """Turns that ended unseen share one checkpoint: the files between them are gone."""
        earlier = self._recorded(record.id)
        covered = {(checkpoint.agent, checkpoint.turn) for checkpoint in earlier}
        for agent in self._store.agents_in(record.id):
            turn = agent.turns_ended
            if not turn or (agent.id, turn) in covered:
                continue
            files = self._take(record)
            if not earlier:
                tree = self._worktrees.checkout(record).tree(record.base_commit)
                start = record.base_files or Snapshot(tree)
                then = {"created_at": record.created_at, "fork": record.base_commit}
                earlier = [self._record(record, start, label="Start", cause="turn", **then)]
            label = f"After turn {turn} of {agent.launch.name}"
            self._record(record, files, label=label, cause="turn", agent=agent.id, turn=turn)

    def _take(self, record: WorktreeRecord) -> Snapshot:
        checkout = self._worktrees.checkout(record)
        return self._worktrees.snapshots.take(
            checkout,
            left_out=record.provisions.left_out,
            base=record.base_files or Snapshot(checkout.tree("HEAD")),
        )

    def _record(self, record: WorktreeRecord, files: Snapshot, **fields: Any) -> CheckpointRecord:
        id = new_id("cp")
        checkout = self._worktrees.checkout(record)
        fields.setdefault("created_at", time.time())
        if "fork" not in fields:
            fields["fork"] = _fork(record, checkout)
        forks = [fields["fork"]] if fields["fork"] else []
        checkout.pin(f"{record.id}/checkpoints/{id}", files.tree, forks)
        with self._store.transaction():
            record = self._store.worktrees[record.id]
            if record.detail.startswith(FAILED):
                self._store.worktrees.update(record.id, detail="")
            return self._store.checkpoints.put(
                CheckpointRecord(
                    id=id,
                    worktree=record.id,
                    files=files,
                    merges=Merges(handed=record.merges.handed),
                    **fields,
                )
            )
