"""Which worktrees would conflict with their target, or with each other once one has landed."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from jupyter_orca.api.results.landings import Collision
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import delete_tree, file_stat
from jupyter_orca.git.raw import SUBMODULE, Version
from jupyter_orca.git.snapshot import Snapshot, Snapshots
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.landing.file_merge import Obstacle
from jupyter_orca.worktrees.landing.merge_base import MergeBases
from jupyter_orca.worktrees.landing.plan import followed_renames, require_free_place
from jupyter_orca.worktrees.landing.trials import File, Trial, Trials
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.renames import new_names
from jupyter_orca.worktrees.sides import Side
from jupyter_orca.worktrees.sightings import Sighting, Target

# A file that more worktrees changed is tried against the newest of them.
MOST_RIVALS = 20
MOST_COLLISIONS = 100
# It isn't known when the watchers took a snapshot, so any file may have changed since.
LONG_AGO = 0


@dataclass(frozen=True, eq=False)
class _Side:
    """A snapshot, as far as it matters. The raw files of a `live` one are only on disk."""

    snapshots: Snapshots
    checkout: Checkout
    snapshot: Snapshot
    versions: Mapping[str, Version | None]
    live: bool

    @property
    def whole(self) -> Side:
        return Side(self.snapshots, self.checkout, self.snapshot, LONG_AGO if self.live else None)

    def file(self, *names: str) -> File | None:
        for path in names:
            if (version := self.versions.get(path)) and version.mode != SUBMODULE:
                on_disk = self.live and path in self.snapshot.raw
                return File(version, path, self.checkout, self.snapshot, on_disk)
        return None


@dataclass(frozen=True, eq=False)
class _Folder:
    """A checkout's files as a landing finds them, ignored ones too."""

    snapshots: Snapshots
    checkout: Checkout
    snapshot: Snapshot

    @property
    def whole(self) -> Side:
        return Side(self.snapshots, self.checkout, self.snapshot, LONG_AGO)

    def file(self, *names: str) -> File | None:
        root = self.checkout.path
        for path in names:
            if status := file_stat(root, path):
                version = self.snapshots.raw.identify(root / path, status)
                return File(version, path, self.checkout, self.snapshot, on_disk=True)
        return None


@dataclass(eq=False)
class _Change:
    old: _Side
    new: _Side
    # The target that it was last tried against, and where it conflicted.
    tried: tuple[Target, dict[str, str]] | None = None


class Forecasts:
    def __init__(self, store: Store, worktrees: Worktrees, bases: MergeBases) -> None:
        self._store = store
        self._worktrees = worktrees
        self._bases = bases
        delete_tree(worktrees.home / "trials")
        self._trials = Trials(worktrees.snapshots, worktrees.home / "trials")
        self._changes: dict[str, tuple[object, _Change]] = {}
        self._lock = threading.Lock()

    def __call__(
        self, target: Target, sightings: list[Sighting], focus: Collection[str]
    ) -> dict[str, list[Collision]]:
        """For the worktrees in `focus`, among all that have this target."""
        with self._lock:
            ready = {record.id for record in self._worktrees.select(None)}
            self._changes = {id: known for id, known in self._changes.items() if id in ready}
            records = {seen.record.id: seen.record for seen in sightings}
            changes = {seen.record.id: self._change(seen, target) for seen in sightings}
            landed = self._files_of(target)
            changers = defaultdict(list)
            for record in sorted(records.values(), key=lambda record: -record.created_at):
                for path in changes[record.id].new.versions:
                    changers[path].append(record)
            found, pairs = {}, []
            for id in records.keys() & focus:
                own = self._against_target(changes[id], target, landed)
                name = target.branch or "your checkout"
                found[id] = [Collision(worktree=None, name=name, path=p, where=own[p]) for p in own]
                for rival, paths in _rivals(records[id], changes[id], changers).items():
                    trials = _between(changes[rival], changes[id], paths, landed, own)
                    pairs += [(id, records[rival], trial) for trial in trials]
            outcomes = self._trials.run([trial for *_, trial in pairs])
        for (id, other, trial), where in zip(pairs, outcomes, strict=True):
            if where is not None:
                found[id].append(
                    Collision(worktree=other.id, name=other.name, path=trial.path, where=where)
                )
        return {id: collisions[:MOST_COLLISIONS] for id, collisions in found.items()}

    def _files_of(self, target: Target) -> _Side | _Folder:
        snapshots, place = self._worktrees.snapshots, (target.checkout, target.files)
        if target.on_disk:
            return _Folder(snapshots, *place)
        return _Side(snapshots, *place, snapshots.files(*place), live=False)

    def _change(self, seen: Sighting, target: Target) -> _Change:
        record, base, files = seen
        # After a merge, the next one's base depends on what became of it in the target.
        has_merged = target.on_disk and bool(record.merges.done or record.merges.handed)
        inputs = base, files, has_merged and (record.merges, target)
        if (known := self._changes.get(record.id)) and known[0] == inputs:
            return known[1]
        snapshots, source = self._worktrees.snapshots, self._worktrees.checkout(record)
        if has_merged and target.branch:
            base = self._bases.of(record, source, target.checkout, target.branch).files
        paths = snapshots.changes(source, base, files, record.provisions.left_out)
        if (race := self._store.races.get(record.race or "")) and race.original:
            base = race.original  # the outputs that its lanes lack are no edit of the user's
        old, new = (snapshots.files(source, side) if paths else {} for side in (base, files))
        change = _Change(
            _Side(snapshots, source, base, {path: old.get(path) for path in paths}, live=False),
            _Side(snapshots, source, files, {path: new.get(path) for path in paths}, live=True),
        )
        self._changes[record.id] = inputs, change
        return change

    def _against_target(
        self, change: _Change, target: Target, landed: _Side | _Folder
    ) -> dict[str, str]:
        if change.tried and change.tried[0] is target:
            return change.tried[1]
        old, new = change.old.versions, change.new.versions
        trials = list(_landing_on(landed, change, new.keys()))
        found, root = {}, target.checkout.path
        deleted = {path for path, version in new.items() if not version}
        for path in (path for path in new if target.on_disk and not old[path]):
            try:
                require_free_place(root, path, deleted)
            except Obstacle:
                found[path] = ""
        for trial, where in zip(trials, self._trials.run(trials), strict=True):
            found |= {} if where is None else {trial.path: where}
        change.tried = target, dict(sorted(found.items()))
        return change.tried[1]


def _rivals(
    record: WorktreeRecord, change: _Change, changers: Mapping[str, list[WorktreeRecord]]
) -> dict[str, list[str]]:
    """The paths that it shares with each other worktree. Only one lane of a race will land."""
    shared = defaultdict(list)
    for path in change.new.versions:
        others = (o for o in changers[path] if (o.race or o.id) != (record.race or record.id))
        for other in islice(others, MOST_RIVALS):
            shared[other.id].append(path)
    return shared


def _between(
    first: _Change,
    second: _Change,
    paths: list[str],
    landed: _Side | _Folder,
    stuck: Collection[str],
) -> Iterator[Trial]:
    """`stuck` are the paths where the second conflicts with the target, whatever lands first."""
    alike = {path for path in paths if first.old.versions[path] == second.old.versions[path]}
    yield from _landing_on(first.new, second, [path for path in paths if path in alike])
    for path in (path for path in paths if path not in alike and path not in stuck):
        steps = [(change.old.file(path), change.new.file(path)) for change in (first, second)]
        yield Trial(path, landed.file(path), steps)


def _landing_on(ours: _Side | _Folder, change: _Change, paths: Collection[str]) -> Iterator[Trial]:
    """Only for the files that both sides changed, and differently."""
    old, new = change.old, change.new
    now = {path: file.version if (file := ours.file(path)) else None for path in paths}
    both = [path for path in paths if now[path] not in (old.versions[path], new.versions[path])]
    renamed = followed_renames(
        [path for path in both if old.versions[path]],
        new.versions,
        (ours.file, new.file),
        (lambda: new_names(old.whole, ours.whole), lambda: new_names(old.whole, new.whole)),
    )
    for path in both:
        names = renamed.get(path, path), path
        yield Trial(names[0], ours.file(*names), [(old.file(path), new.file(*names))])
