"""Keep each worktree's foreseen conflicts current.

In the background that is done only for worktrees that are on screen or have a terminal, and only
after they, another worktree of the repository or their target have changed.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.landings import Collision
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.commits import has_deletions
from jupyter_orca.git.files import stamp
from jupyter_orca.git.registry import branch_files, state_files
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.holdouts import withheld_in
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.overview.activity import Activity, has_changes
from jupyter_orca.worktrees.overview.survey import Stamps, Survey
from jupyter_orca.worktrees.sightings import Sighting, Target

Forecast = Callable[[Target, list[Sighting], Collection[str]], dict[str, list[Collision]]]
# A branch, or for a race that began on a detached HEAD, its checkout.
Place = tuple[str | None, str | None]
# After a sweep, a repository is left alone for this many times as long as the sweep took.
REST_FACTOR, SHORTEST_REST, LONGEST_REST = 9, 1.0, 30
# Where a target can't be watched, this is how often it is looked at.
POLL_SECONDS = 5

log = logging.getLogger(__name__)


@dataclass
class _Lookout:
    """A target, with what tells whether it is still as it was seen."""

    target: Target
    refs: dict[str, tuple[int, ...]]
    survey: Survey | None
    fingerprint: int | None

    def holds(self, *, thorough: bool) -> bool:
        if any(stamp(path) != seen for path, seen in self.refs.items()):
            return False
        if self.survey and self.fingerprint is not None:
            return not thorough or self.fingerprint == self.survey.fingerprint(())
        return not self.survey or self.survey.holds(Stamps())


@dataclass
class _Sweep:
    """What a repository's latest sweep went by."""

    focus: frozenset[str] = frozenset()
    inputs: object = None
    lookouts: dict[Place, _Lookout] = field(default_factory=dict)
    rests_until: float = 0
    polls_at: float = float("inf")

    def release(self, places: Collection[Place]) -> None:
        for place in list(places):
            if (lookout := self.lookouts.pop(place, None)) and lookout.survey:
                lookout.survey.release()


class Radar:
    def __init__(
        self, store: Store, worktrees: Worktrees, activity: Activity, forecast: Forecast
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._activity = activity
        self._forecast = forecast
        self._sweeps: dict[str, _Sweep] = {}
        self._locks = Locks()
        self._workers = Workers(self._sweep_in_background)
        activity.followers.append(self._start_due)

    def update(
        self, call: Call, records: list[WorktreeRecord], focus: list[WorktreeRecord]
    ) -> None:
        """Make the `collisions` of those in `focus` take in every edit made before this call."""
        self._activity.update(call, records)
        for repo in {record.repo for record in focus}:
            call.progress(f"Trying the merges in {repo}")
            sweep = _Sweep()
            try:
                with self._locks[repo]:
                    self._sweep(repo, {record.id for record in focus}, sweep)
            finally:
                sweep.release(sweep.lookouts)

    def _start_due(self, watched: list[WorktreeRecord]) -> None:
        focus, now = defaultdict(set), time.monotonic()
        for record in watched:
            if record.collisions or has_changes(record):
                focus[record.repo].add(record.id)
        for repo in focus.keys() | self._sweeps.keys():
            sweep = self._sweeps.setdefault(repo, _Sweep())
            if now < sweep.rests_until:
                continue
            if not focus[repo]:
                self._sweeps.pop(repo).release(sweep.lookouts)
            elif (
                (inputs := self._inputs(repo)) != sweep.inputs
                or not focus[repo] <= sweep.focus
                or now >= sweep.polls_at
                or not all(each.holds(thorough=False) for each in sweep.lookouts.values())
            ):
                sweep.focus, sweep.inputs = frozenset(focus[repo]), inputs
                sweep.rests_until = float("inf")
                self._workers.kick(repo)

    def _inputs(self, repo: str) -> object:
        return [(r.id, r.edited, r.name, r.target, r.merges) for r in self._worktrees.select(repo)]

    def _sweep_in_background(self, repo: str) -> None:
        sweep, began = self._sweeps[repo], time.monotonic()
        try:
            with self._locks[repo]:
                self._activity.catch_up(self._worktrees.select(repo))
                self._sweep(repo, sweep.focus, sweep)
            polled = any(each.fingerprint is not None for each in sweep.lookouts.values())
            sweep.polls_at = time.monotonic() + POLL_SECONDS if polled else float("inf")
        except (OrcaError, OSError) as error:
            # Most often a worktree that was being written or removed.
            log.info("Could not try the merges in %s: %s", repo, error)
            sweep.polls_at = time.monotonic() + LONGEST_REST
        finally:
            rest = (time.monotonic() - began) * REST_FACTOR
            sweep.rests_until = time.monotonic() + min(max(rest, SHORTEST_REST), LONGEST_REST)

    def _sweep(self, repo: str, focus: Collection[str], sweep: _Sweep) -> None:
        records = self._worktrees.select(repo)
        groups: defaultdict[Place, list[Sighting]] = defaultdict(list)
        found: dict[str, list[Collision]] = {r.id: [] for r in records if r.id in focus}
        for record in filter(has_changes, records):
            if seen := self._activity.sighting(record):
                race = self._store.races.get(record.race or "")
                branch = race.branch if race else record.target
                groups[branch, race.checkout if race and not branch else None].append(seen)
        places = {p for p, group in groups.items() if any(s.record.id in focus for s in group)}
        sweep.release(
            [
                p
                for p, each in sweep.lookouts.items()
                if p not in places or not each.holds(thorough=True)
            ]
        )
        for place in places:
            if lookout := sweep.lookouts.get(place) or self._look(Checkout.at(repo), place):
                sweep.lookouts[place] = lookout
                found |= self._forecast(lookout.target, groups[place], focus)
        with self._store.transaction():
            for record in self._store.worktrees.select(found):
                self._store.worktrees.update(record.id, collisions=found[record.id])

    def _look(self, repo: Checkout, place: Place) -> _Lookout | None:
        branch, folder = place
        # With HEAD, which tells when the branch comes to be checked out.
        refs = {path: stamp(path) for path in (*branch_files(repo, branch), state_files(repo)[0])}
        if not (folder := folder or repo.branches().get(branch or "")):
            tip = branch and repo.tip(branch)
            target = tip and Target(branch, repo, False, Snapshot(repo.tree(tip)))
            return _Lookout(target, refs, None, None) if target else None
        checkout, owner = Checkout.at(folder), self._worktrees.at(Path(folder))
        left_out = owner.provisions.left_out if owner else []
        survey = Survey(self._activity.watcher, checkout, left_out)
        try:
            fingerprint = None if survey.watch.complete else survey.fingerprint(())
            # Or else every save of the user's would leave a copy in git's objects.
            files = Snapshot(checkout.tree("HEAD"))
            if has_deletions(checkout):
                left_out = [*left_out, *withheld_in(self._store, checkout)]
                files = self._worktrees.snapshots.take(checkout, left_out=left_out, keep=False)
        except BaseException:
            survey.release()
            raise
        return _Lookout(Target(branch, checkout, True, files), refs, survey, fingerprint)
