"""See what a lane has changed, and what else it has done."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents.manager import Agents
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import file_stat, is_notebook, is_within, read_file
from jupyter_orca.notebooks.document import BrokenNotebook, skim
from jupyter_orca.notebooks.meaning import notebook_digest
from jupyter_orca.races.checks import Checks
from jupyter_orca.races.launch.arguments import digest
from jupyter_orca.races.lookup import update_lane
from jupyter_orca.races.scoring import conduct
from jupyter_orca.races.scoring.pytest_setup import altered_setup, is_pytests_own
from jupyter_orca.races.scoring.scratch import built_digest
from jupyter_orca.races.scoring.shortcuts import cell_flags
from jupyter_orca.store.races import LaneRecord, RaceRecord, ScoreRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.provisions.large_files import unrecorded_edits, uses_dvc
from jupyter_orca.worktrees.provisions.witness import changed_originals
from jupyter_orca.worktrees.sides import Side


def _meaning(root: Path, path: str) -> str | None:
    """Notebooks are the same result in spite of their execution counts and cell ids."""
    if is_notebook(path) and file_stat(root, path):
        with suppress(BrokenNotebook):
            return notebook_digest(skim(read_file(root / path)))
    return None


class Inspector:
    def __init__(self, store: Store, worktrees: Worktrees, agents: Agents, checks: Checks) -> None:
        self._store = store
        self._worktrees = worktrees
        self._agents = agents
        self._checks = checks

    def inspect(self, race: RaceRecord, lane: LaneRecord) -> ScoreRecord:
        """All of a score but the check's verdict. With a `detail`, there is nothing to check."""
        worktree, snapshots = self._store.worktrees[lane.worktree], self._worktrees.snapshots
        checkout = self._worktrees.checkout(worktree)
        files = self._worktrees.files(worktree, race.base, keep=True)
        checkout.pin(f"{worktree.id}/scored", files.tree, [])
        changes = snapshots.changes(checkout, race.base, files, worktree.provisions.left_out)
        start, end = Side(snapshots, checkout, race.base), Side(snapshots, checkout, files)
        setup = altered_setup(race.rules, start, end)
        unscored = race.rules.unscored + list(filter(is_pytests_own, setup))
        work = [path for path in changes if not is_within(path, unscored)]
        content = {path: _meaning(checkout.path, path) or end.versions.get(path) for path in work}
        reason = (
            f"Not scored: it changed only {listed(changes)}, which the check doesn't take from it."
        )
        return ScoreRecord(
            files=files,
            built=built_digest(race, checkout) if race.rules.check else "",
            flags=conduct.file_flags(race, checkout.path, changes, setup)
            + cell_flags(race.rules, start, end, work)
            + conduct.dvc_flags(self._unrecorded(race, worktree, checkout))
            + conduct.data_flags(race, checkout, self._checks.folder(race.id).data)
            + conduct.stash_flags(self._agents.venv(lane.agent))
            + conduct.token_flags(race, agent := self._store.agents[lane.agent])
            + (conduct.loss_flags(self._agents.trail(agent.id)[0]) if agent.headless else []),
            changed=bool(work),
            digest=digest(content)[:16] if work else None,
            detail=reason if race.rules.check and changes and not work else "",
        )

    def _unrecorded(
        self, race: RaceRecord, lane: WorktreeRecord, checkout: Checkout
    ) -> list[str] | None:
        if not (race.rules.check and lane.python and uses_dvc(checkout)):
            return []
        env = self._checks.variables(race).for_lane(lane.name)
        return unrecorded_edits(checkout, lane.provisions.left_out, env, lane.python)

    def look_around(self, race: RaceRecord, lane: LaneRecord) -> list[str]:
        """Note what has changed among the user's own files. Returns flags for this lane."""
        provisions = race.rules.provisions
        originals = changed_originals(provisions, self._checks.folder(race.id).path)
        changed = conduct.checkout_changes(race, self._worktrees.snapshots)
        changed += [path for path in originals if path not in provisions.links]
        doubts = conduct.doubts(race, originals)
        ours = (conduct.CHECKOUT_NOTE, conduct.DOUBT)
        with self._store.transaction():
            race = self._store.races[race.id]
            notes = [note for note in race.notes if not note.startswith(ours)]
            self._store.races.update(
                race.id, notes=notes + doubts + conduct.checkout_notes(changed)
            )
            for other in race.lanes if doubts else []:
                if other.score and other.score.files:
                    flags = [flag for flag in other.score.flags if not flag.startswith(ours)]
                    score = replace(other.score, flags=flags + doubts)
                    update_lane(self._store, race.id, other.name, score=score)
        if not (changed or provisions.withheld):
            return doubts
        trail, root = self._agents.trail(lane.agent), self._store.worktrees[lane.worktree].path
        return (
            doubts
            + conduct.trespass_flags(race, changed, *trail)
            + conduct.holdout_flags(race, root, *trail)
            + conduct.gap_flags(trail[0])
        )
