"""How a race ends: pick, undo, discard and delete."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents.manager import Agents
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.races import PickLane
from jupyter_orca.api.results.races import Race
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.races.artefacts import copy_without_overwriting, offer
from jupyter_orca.races.folders import RaceFolder
from jupyter_orca.races.keepsakes import Keepsakes, release
from jupyter_orca.races.launch.outputs import change_with_outputs
from jupyter_orca.races.lookup import find_lane, open_race
from jupyter_orca.races.referee import Referee
from jupyter_orca.races.rounds import Rounds
from jupyter_orca.races.standings import UNSETTLED, lane_view
from jupyter_orca.races.starting import Starter
from jupyter_orca.races.steering import Steering
from jupyter_orca.store.races import RaceRecord, ScoreRecord
from jupyter_orca.store.records import WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call, Editors
from jupyter_orca.worktrees.environment.installs import Installs, installs_of
from jupyter_orca.worktrees.landing.choices import Selected
from jupyter_orca.worktrees.landing.landings import Landings
from jupyter_orca.worktrees.landing.leftovers import leftovers_of
from jupyter_orca.worktrees.lifecycle.trash import Trash
from jupyter_orca.worktrees.manager import Worktrees

SUBJECT_LIMIT = 72
ALTERED = "The score is for the lane as it was, not for the parts or resolutions that landed."


def _subject(race: RaceRecord) -> str:
    line = race.request.prompt.strip().split("\n")[0].strip()
    return line if len(line) <= SUBJECT_LIMIT else f"{line[: SUBJECT_LIMIT - 3]}..."


def _commit_message(race: RaceRecord, view: Race, lane: str, altered: bool) -> str:
    entry = next(entry for entry in view["lanes"] if entry["name"] == lane)
    body = f"Lane {lane} ({entry['agent_name']}) of the race {race.name}."
    if entry["score"] is not None:
        body += f"\n{view['metric']}: {entry['score']:g}"
        if view["baseline"] and view["baseline"]["score"] is not None:
            body += f" (baseline {view['baseline']['score']:g})"
    if altered:
        body += f"\n{ALTERED}"
    return f"{_subject(race)}\n\n{body}\n"


def _resumed(score: ScoreRecord | None) -> ScoreRecord | None:
    """Checks that the race's closing cut short are run again."""
    if not score or score.stopped:
        return None
    return replace(score, holdout=None) if score.holdout and score.holdout.stopped else score


class Races(Steering):
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        trash: Trash,
        landings: Landings,
        agents: Agents,
        starter: Starter,
        referee: Referee,
        editors: Editors,
    ) -> None:
        super().__init__(store, worktrees, starter.environments, agents, referee)
        self.rounds = Rounds(store, self, starter, referee)
        self._trash = trash
        self._landings = landings
        self._editors = editors
        self._keepsakes = Keepsakes(store, worktrees)
        trash.before_removal.append(self._keepsakes.keep_files)

    def change_to_land(
        self, race: RaceRecord, worktree: WorktreeRecord, files: Snapshot, selected: Selected
    ) -> tuple[tuple[Snapshot, Snapshot], bool]:
        """The two sides of what a pick would land, and whether that is all of the lane's work."""
        lane, left_out = self._worktrees.checkout(worktree), worktree.provisions.left_out
        chosen = self._landings.select(lane, (race.base, files), selected, left_out)
        return change_with_outputs(self._worktrees.snapshots, lane, race, chosen), chosen == files

    def pick(self, call: Call, race: RaceRecord, op: PickLane) -> list[str]:
        """Returns notes for the caller."""
        name = op.lane
        with self.locks[race.id]:
            race = self._caught_up(race.id, call)
            if race.picked == name and race.state == "picked":
                return [f"{name} was already picked; nothing was done."]
            race = open_race(self._store, race.id)
            lane = find_lane(race, name)
            status = lane_view(self._store, race, lane)["status"]
            if status in UNSETTLED:
                raise OrcaError(
                    "refused",
                    f"{name} isn't finished (status: {status}). Wait for it, or stop it first.",
                )
            worktree = self._store.worktrees[lane.worktree]
            unsaved = self._editors.save(Path(worktree.path))
            self._worktrees.sites.refresh(worktree)
            files = self._worktrees.files(worktree, race.base, keep=True)
            if race.rules.check and self._referee.expire_stale(race, [lane]):
                raise OrcaError(
                    "stale",
                    f"The files of {name} have changed since it was scored, so it is being "
                    "checked again. Nothing was landed. Pick it once it has its new score.",
                )
            change, whole = self.change_to_land(race, worktree, files, op)
            altered = bool(race.rules.check and (not whole or op.resolve or op.edit))
            left_out = worktree.provisions.left_out
            frozen = RaceFolder(self._worktrees.home, race.id).data
            built = leftovers_of(worktree, self._worktrees.checkout(worktree), frozen)
            installs = self._installs(worktree)
            message = _commit_message(race, self.view(race.id), name, altered)
            landing = new_id("landing")
            self._store.races.update(
                race.id,
                state="picking",
                picked=name,
                landing=landing,
                artefacts=built,
                packages=installs.packages,
                install_commands=installs.commands,
            )
            try:
                self._landings.land(
                    landing,
                    call,
                    Checkout.at(race.checkout),
                    race.branch,
                    change,
                    left_out=left_out,
                    message=message if op.commit else None,
                    private_base=True,
                    resolved=op,
                )
            finally:
                notes = unsaved + self.settle(race.id, call)
        notes += [ALTERED] if altered else []
        notes += [offer(name, built)] if built else []
        if installs.packages:
            commands = " and ".join(f"`{command}`" for command in installs.commands)
            notes.append(f"{name} installed packages that you don't have. To get them: {commands}.")
        return notes

    def _installs(self, worktree: WorktreeRecord) -> Installs:
        # The user's Python may be gone, which is no reason to refuse the files.
        with suppress(OrcaError, OSError):
            if site := self._worktrees.sites.of(worktree):
                return Installs(*site.installs(worktree))
            venv = self._environments.venv(worktree)
            return installs_of(venv, worktree.python or "", worktree.path)
        return Installs([], [])

    def collect(self, call: Call, race: RaceRecord) -> list[str]:
        with self.locks[race.id]:
            race = self._store.races[race.id]
            if race.state != "picked" or race.final:
                cause = "were deleted with the trash" if race.final else "have no winner yet"
                raise OrcaError("refused", f"The lanes of {race.name} {cause}.")
            assert race.picked
            worktree = self._store.worktrees[find_lane(race, race.picked).worktree]
            call.progress(f"Copying what did not land of {race.picked}")
            source = self._trash.files_of(worktree)
            paths, data = list(race.artefacts), worktree.provisions.data
            copied = copy_without_overwriting(source, paths, Path(race.checkout), data)
            left = {path: race.artefacts[path] for path in race.artefacts.keys() - copied}
            self._store.races.update(race.id, artefacts=left)
        notes = [f"Copied {listed(copied)}." if copied else "Nothing was copied."]
        if left:
            notes.append(f"Yours are in the way of {listed(sorted(left))}: move them, and repeat.")
        return notes

    def undo(self, call: Call, race: RaceRecord) -> list[str]:
        with self.locks[race.id]:
            race = self._caught_up(race.id, call)
            if race.final:
                raise OrcaError("refused", f"The lanes of {race.name} were deleted with the trash.")
            if race.state == "open":
                return ["There was nothing to undo."]
            if race.state == "discarded":
                return self._reopen(race)
            assert race.landing
            reversal = new_id("landing")
            self._store.races.update(race.id, state="undoing", reversal=reversal)
            try:
                landing = self._store.landings[race.landing]
                self._landings.reverse(reversal, call, landing, f'Revert "{_subject(race)}"\n')
            finally:
                notes = self.settle(race.id)
            return notes

    def discard(self, call: Call, race: RaceRecord) -> list[str]:
        with self.locks[race.id]:
            if self._caught_up(race.id, call).state != "open":
                return []
            race = self._store.races.update(race.id, state="discarded", closing=True)
            return self._close(race, call)

    def _caught_up(self, id: str, call: Call) -> RaceRecord:
        """What cut a pick or an undo short, such as a full disk, may have kept it from settling."""
        for note in self.settle(id, call):
            call.tell(note)
        return self._store.races[id]

    def settle(self, id: str, call: Call | None = None) -> list[str]:
        """Finish or forget a pick or an undo, as its landing turned out. Also after a crash."""
        race = self._store.races[id]
        if race.state not in ("picking", "undoing"):
            return self._close(race, call) if race.closing else []
        landing = self._landings.settled(race.landing if race.state == "picking" else race.reversal)
        if race.state == "undoing":
            if landing:
                return self._reopen(race)
            self._store.races.update(id, state="picked", reversal=None)
        elif landing:
            return self._close(self._store.races.update(id, state="picked", closing=True), call)
        else:
            self._store.races.update(id, state="open", picked=None, landing=None)
        return []

    def delete_if_removed(self, race: RaceRecord) -> bool:
        """Let go of a race's lanes if all are in the trash, so that they can be deleted.

        Its scoreboard stays, or else running its cell again would start it anew.
        """
        with self.locks[race.id]:
            race = self._store.races[race.id]
            if race.final:
                return True
            if any(self._store.worktrees[lane.worktree].state != "removed" for lane in race.lanes):
                return False
            self.stop(race)
            self._referee.checks.tear_down_baseline(race)
            self._keepsakes.finalize(self._store.races[race.id])
            for landing in filter(None, (race.landing, race.reversal)):
                self._landings.forget(landing)
            release(self._referee.checks.folder(race.id), wholly=False)
            return True

    def delete(self, race: RaceRecord) -> None:
        with self.locks[race.id]:
            race = self._store.races[race.id]
            if not race.final or self._store.worktrees.select(one.worktree for one in race.lanes):
                raise OrcaError(
                    "refused",
                    f"The race {race.name} still has its lanes. Pick one or discard it, and empty "
                    "the trash.",
                )
            self._store.races.delete(race.id)
            release(self._referee.checks.folder(race.id), wholly=True)
            self._trash.sweep()

    def _close(self, race: RaceRecord, call: Call | None) -> list[str]:
        lanes = self._store.worktrees.select(lane.worktree for lane in race.lanes)
        self.stop(race, spared=[w.id for w in lanes if self._worktrees.sites.is_out_of_reach(w)])
        notes = self._referee.tear_down_elsewhere(race)
        for lane in race.lanes:
            if (worktree := self._store.worktrees[lane.worktree]).state == "ready":
                try:
                    notes += self._trash.remove(worktree, call)["notes"]
                except (OrcaError, OSError) as error:
                    notes.append(f"The lane {lane.name} was not removed: {error}")
        notes += self._referee.checks.tear_down_baseline(race)
        self._store.races.update(race.id, closing=False)
        return notes

    def _reopen(self, race: RaceRecord) -> list[str]:
        notes = []
        for lane in race.lanes:
            try:
                self._trash.restore(self._store.worktrees[lane.worktree])
            except (OrcaError, OSError) as error:
                notes.append(f"The lane {lane.name} was not restored: {error}")
        lanes = [
            replace(lane, score=_resumed(lane.score)) for lane in self._store.races[race.id].lanes
        ]
        self._store.races.update(race.id, state="open", picked=None, lanes=lanes)
        self.revive(race.id)
        return notes
