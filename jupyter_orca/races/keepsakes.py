"""What stays of a race when its lanes are gone: scores, changes, logs, plots and prompts."""

import os
from contextlib import suppress

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import is_notebook
from jupyter_orca.git.snapshot import LARGE_FILE, Snapshot
from jupyter_orca.races.folders import RaceFolder
from jupyter_orca.races.lookup import race_of, update_lane
from jupyter_orca.races.standings import race_view
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.manager import Worktrees


def release(folder: RaceFolder, *, wholly: bool) -> None:
    """Delete what a race holds besides its lanes: all of it, or what only they needed."""
    if os.path.exists(folder.repository / ".git"):
        Checkout.at(folder.repository).unpin(folder.path.name + ("" if wholly else "/original"))
    if wholly:
        folder.delete()
    else:
        folder.delete_copies()


class Keepsakes:
    def __init__(self, store: Store, worktrees: Worktrees) -> None:
        self._store = store
        self._worktrees = worktrees

    def keep_files(self, worktree: WorktreeRecord) -> None:
        """Of a lane that is about to be removed. Failing that, those of its score are kept."""
        if not (race := race_of(self._store, worktree)):
            return
        lane, files = next(lane for lane in race.lanes if lane.worktree == worktree.id), None
        with suppress(OrcaError, OSError):
            found = self._worktrees.files(worktree, race.base, keep=True)
            self._worktrees.checkout(worktree).pin(f"{race.id}/{worktree.id}", found.tree, [])
            files = found
        update_lane(self._store, race.id, lane.name, files=files)

    def finalize(self, race: RaceRecord) -> None:
        """Make the record stand alone. Large files go: the trash is emptied to make room."""
        kept = {}
        for lane in race.lanes:
            if files := lane.files or (lane.score and lane.score.files):
                kept[lane.name] = files
                if not lane.files:
                    with suppress(OrcaError):  # the repository may be gone
                        Checkout.at(race.repo).pin(f"{race.id}/{lane.worktree}", files.tree, [])
        large = {path for files in (race.base, *kept.values()) for path in self._large(files)}
        lost = {
            path
            for path in large
            if any(files.raw.get(path) != race.base.raw.get(path) for files in kept.values())
        }

        def slim(files: Snapshot) -> Snapshot:
            return Snapshot(files.tree, {p: v for p, v in files.raw.items() if p not in large})

        with self._store.transaction():
            race = self._store.races.update(race.id, state="picked" if race.picked else "discarded")
            final = race_view(self._store, race)
            final["artefacts"] = []
            final["summary"] = final["summary"] if race.picked else "Discarded."
            if lost:
                note = f"Deleted with the trash, and so in no diff: {listed(sorted(lost))}."
                final["notes"] = [*final["notes"], note]
            lanes = [
                replace(
                    lane, score=None, files=slim(kept[lane.name]) if lane.name in kept else None
                )
                for lane in race.lanes
            ]
            self._store.races.update(
                race.id, final=final, lanes=lanes, base=slim(race.base), original=None
            )

    def _large(self, files: Snapshot) -> list[str]:
        raw = self._worktrees.snapshots.raw
        return [
            path
            for path, version in files.raw.items()
            if not is_notebook(path) and raw.size(version) > LARGE_FILE
        ]
