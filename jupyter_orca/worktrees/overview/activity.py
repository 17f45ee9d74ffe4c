"""Keep each worktree's change counts current.

A count is reused only while there is proof that nothing it depends on has changed. In the
background, only worktrees that have a running terminal or are on screen are counted, and those
of a race or a run only while a client is subscribed.
"""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.worktrees import Counts
from jupyter_orca.git.registry import branch_files
from jupyter_orca.git.snapshot import no_longer_tracked
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.worktrees.bases import base_of
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.overview.file_search import FileSearch
from jupyter_orca.worktrees.overview.survey import Stamps, Survey
from jupyter_orca.worktrees.overview.tally import Tally, inputs_of, note_lock
from jupyter_orca.worktrees.overview.watching import Watcher
from jupyter_orca.worktrees.sightings import Sighting

# Often enough that a busy program doesn't overflow the kernel's queue.
DRAIN_SECONDS = 0.1
ROUND_SECONDS = 0.4
VISIBLE_SECONDS = 60
# A terminal's last edits come just before it ends.
LINGER_SECONDS = 5
# After a look, a worktree is left alone for this many times as long as the look took.
REST_FACTOR, SHORTEST_REST, LONGEST_REST = 4, 1.0, 30
AT_ONCE = min(os.cpu_count() or 1, 8)
GONE = "Its folder is gone, or git no longer knows it. Clean up with `worktree remove`."

log = logging.getLogger(__name__)


def has_changes(record: WorktreeRecord) -> bool:
    return record.changes is not None and any(record.changes.values())


class Activity:
    def __init__(self, store: Store, worktrees: Worktrees, watcher: Watcher | None = None) -> None:
        self._store = store
        self._worktrees = worktrees
        self.watcher = watcher or Watcher()
        self.files = FileSearch(worktrees, self.watcher)
        # Each is told, in every round, which worktrees are being kept current.
        self.followers: list[Callable[[list[WorktreeRecord]], None]] = []
        # Whether anyone is sent changes as they happen.
        self.has_audience: Callable[[], bool] = lambda: True
        self._tallies: dict[str, Tally] = {}
        self._wanted_until: dict[str, float] = {}
        self._rests_until: dict[str, float] = {}
        self._guard = threading.Lock()
        self._locks = Locks()
        self._due: SimpleQueue[str] = SimpleQueue()
        self._workers = Workers(self._look_at_due)
        self._closed = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._tend, name="orca-activity", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self.watcher.close()

    def want(self, ids: Iterable[str], seconds: float = VISIBLE_SECONDS) -> None:
        """Keep these current for a while."""
        until = time.monotonic() + seconds
        with self._guard:
            for id in filter(self._store.worktrees.get, ids):
                self._wanted_until[id] = max(until, self._wanted_until.get(id, 0))

    def update(self, call: Call, records: list[WorktreeRecord]) -> None:
        """Make the `changes` and `warnings` of these take in every edit made before this call."""
        self.watcher.drain()
        stamps = Stamps()
        due = [r.id for r in records if r.state == "ready" and not self._is_current(r, stamps)]
        reported = time.monotonic()
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            for done, _ in enumerate(pool.map(self._look, due)):
                if time.monotonic() - reported > 1:
                    if call.abandoned():
                        raise OrcaError("cancelled", "It was cancelled.")
                    call.progress(f"Counted the changes of {done + 1} of {len(due)} worktrees")
                    reported = time.monotonic()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def catch_up(self, records: list[WorktreeRecord]) -> None:
        """Look again at those that are known to have changes which no look has taken in."""
        stamps = Stamps()
        for record in records:
            tally = self._tallies.get(record.id)
            unseen = tally.is_disproved(record, stamps) if tally else has_changes(record)
            if unseen and not self._closed.is_set():
                self._look(record.id)

    def sighting(self, record: WorktreeRecord) -> Sighting | None:
        tally = self._tallies.get(record.id)
        return (
            Sighting(record, tally.base, tally.files)
            if tally and tally.base and tally.files
            else None
        )

    def _is_current(self, record: WorktreeRecord, stamps: Stamps) -> bool:
        tally = self._tallies.get(record.id)
        return tally is not None and tally.counts == record.changes and tally.holds(record, stamps)

    def _tend(self) -> None:
        next_round = 0.0
        while not self._closed.wait(DRAIN_SECONDS):
            self.watcher.drain()
            if time.monotonic() >= next_round:
                self._start_due()
                next_round = time.monotonic() + ROUND_SECONDS

    def _start_due(self) -> None:
        now, stamps, store = time.monotonic(), Stamps(), self._store
        running = [terminal for terminal in store.terminals.all() if terminal.running]
        active = {terminal.worktree or "" for terminal in running}
        if active and not self.has_audience():
            # Races and runs take their results themselves, so these would be counted for nobody.
            # A count is also how a host's mirror learns of edits here.
            mirrored = {terminal.worktree for terminal in running if terminal.host}
            active -= {one.id for one in store.worktrees.select(active) if one.race} - mirrored
            active -= {one.worktree for one in store.dispatches.all() if one.placement}
        self.want(active, LINGER_SECONDS)
        with self._guard:
            wanted = {id: end for id, end in self._wanted_until.items() if end > now}
            self._wanted_until = dict(wanted)
        ready = {record.id: record for record in self._worktrees.select(None)}
        self.files.keep_only(ready)
        due = list(self._tallies.keys() - ready.keys())
        due += (id for id in wanted if id in ready and not self._is_current(ready[id], stamps))
        for id, end in list(self._rests_until.items()):
            if end <= now:
                del self._rests_until[id]
        for id in due:
            if id not in self._rests_until:
                self._rests_until[id] = float("inf")
                self._due.put(id)
        for slot in range(0 if self._due.empty() else AT_ONCE):
            self._workers.kick(f"counter{slot}")
        for follower in self.followers:
            follower([ready[id] for id in wanted if id in ready])

    def _look_at_due(self, _: str) -> None:
        with suppress(Empty):
            while True:
                self._look_in_background(self._due.get_nowait())

    def _look_in_background(self, id: str) -> None:
        began = time.monotonic()
        try:
            record, tally = self._store.worktrees.get(id), self._tallies.get(id)
            ready = record if record and record.state == "ready" else None
            if not (self._closed.is_set() or (ready and tally and tally.looks_the_same(ready))):
                self._look(id)
        finally:
            rest = (time.monotonic() - began) * REST_FACTOR
            rest = min(max(rest, SHORTEST_REST), LONGEST_REST)
            self._rests_until[id] = time.monotonic() + rest

    def _look(self, id: str) -> None:
        with self._locks[id]:
            self.watcher.drain()
            record, old = self._store.worktrees.get(id), self._tallies.get(id)
            if record is None or record.state != "ready":
                self._release(self._tallies.pop(id, None))
                return
            tally = old if old and self._still_holds(record, old) else self._count(record, old)
            try:
                with self._store.transaction():
                    if (now := self._store.worktrees.get(id)) and now.state == "ready":
                        same = old and (old.base, old.files) == (tally.base, tally.files)
                        edited = now.edited + (not same and tally.files is not None)
                        self._store.worktrees.update(
                            id, changes=tally.counts, warnings=tally.warnings, edited=edited
                        )
                    self._tallies[id] = tally
            finally:
                # Only now, so that the folders that both cover stay watched.
                if tally is not old:
                    self._release(old)

    def _release(self, tally: Tally | None) -> None:
        if tally:
            self.watcher.release(tally.target)
            if tally.survey:
                tally.survey.release()

    def _still_holds(self, record: WorktreeRecord, tally: Tally) -> bool:
        """A commit on the target concerns all its worktrees, but seldom moves their bases."""
        if not tally.files_hold(record, Stamps()):
            return False
        if tally.target.holds:
            return True
        target = self.watcher.begin()
        self.watcher.add_files(target, tally.target_files)
        try:
            same = base_of(record, self._worktrees.checkout(record)) == tally.base
        except (OrcaError, OSError):
            same = False
        if same:
            target, tally.target = tally.target, target
        self.watcher.release(target)
        return same

    def _count(self, record: WorktreeRecord, old: Tally | None) -> Tally:
        tally = Tally(inputs_of(record), target=self.watcher.begin())
        # The base's files are compared even where git has come to ignore them.
        base = (old and old.base) or record.base_files
        raw = base.raw if base else {}
        try:
            checkout = self._worktrees.checkout(record)
            tally.target_files = branch_files(checkout, record.target)
            self.watcher.add_files(tally.target, tally.target_files)
            tally.survey = survey = Survey(self.watcher, checkout, record.provisions.left_out)
            survey.include(raw)
            if record.base_files:
                survey.include(no_longer_tracked(checkout, record.base_files.tree))
            if not (survey.watch.complete and tally.target.complete):
                tally.fingerprint = survey.fingerprint(tally.target_files)
            note_lock(checkout, tally)
            tally.base = base_of(record, checkout)
            tally.files = self._worktrees.files(record, tally.base, keep=False)
            changes = self._worktrees.snapshots.changes(
                checkout, tally.base, tally.files, record.provisions.left_out
            )
        except Exception as error:
            if not isinstance(error, OrcaError | OSError):
                log.exception("Could not count the changes of %s", record.name)
            self._release(tally)
            cause = f"Its changes could not be counted: {error}" if is_intact(record) else GONE
            return Tally(tally.inputs, None, [*tally.warnings, cause], expires=time.time() + 1)
        if tally.base.raw.keys() - raw.keys():
            tally.expires = 0
        found = Counter(changes.values())
        tally.counts = Counts(
            added=found["added"], modified=found["modified"], deleted=found["deleted"]
        )
        return tally
