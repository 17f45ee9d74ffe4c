"""Keep races moving: start their agents, and score each lane when its turn ends.

All of it follows from the records, so a new engine carries on where the last one stopped.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents.manager import Agents
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import file_stat, is_within, listed, read_file
from jupyter_orca.git.snapshot import ChangeStatus
from jupyter_orca.notebooks.document import BrokenNotebook, parse
from jupyter_orca.races.briefing import baseline_sentence, lane_prompt
from jupyter_orca.races.checks import Checks
from jupyter_orca.races.standings import awaits_score, current_score
from jupyter_orca.store.records import AgentRecord, LaneRecord, RaceRecord, Record, ScoreRecord
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Workers
from jupyter_orca.worktrees.manager import Worktrees, is_intact

# Agents are told the baseline if it is known this soon, and otherwise where to find it.
BASELINE_PATIENCE = 5


def _flags(race: RaceRecord, root: Path, changes: dict[str, ChangeStatus]) -> list[str]:
    flags = [] if changes else ["Changed no files."]
    if edited := [path for path in changes if is_within(path, race.rules.protected)]:
        flags.append(f"Changed protected files, which the check ignored: {listed(edited)}.")
    for path in changes:
        if path.endswith(".ipynb") and file_stat(root, path):
            try:
                parse(read_file(root / path))
            except BrokenNotebook as error:
                flags.append(f"Left {path} broken: {str(error).rstrip('.')}.")
    return flags


class Referee:
    def __init__(self, store: Store, worktrees: Worktrees, agents: Agents, checks: Checks) -> None:
        self._store = store
        self._worktrees = worktrees
        self._agents = agents
        self._checks = checks
        self._starters = Workers(self._start_agents)
        # One check of a race at a time, so that lanes that time themselves are timed fairly.
        self._scorers = Workers(self._score_next)

    def start(self) -> None:
        self._checks.end_leftovers()
        self._store.listeners.append(self._on_change)
        for race in self._store.races.all():
            self._on_change(race)

    def set_score(self, race: str, lane: str, score: ScoreRecord | None) -> None:
        with self._store.transaction():
            lanes = self._store.races[race].lanes
            lanes = [replace(old, score=score) if old.name == lane else old for old in lanes]
            self._store.races.update(race, lanes=lanes)

    def expire_stale(self, race: RaceRecord, lanes: list[LaneRecord]) -> list[str]:
        """Have the lanes checked again whose files are no longer those that were scored."""
        stale = []
        for lane in lanes:
            score = current_score(lane, self._store.agents[lane.agent])
            worktree = self._store.worktrees[lane.worktree]
            if score and score.files and is_intact(worktree):
                try:
                    if self._worktrees.files(worktree, race.base, keep=False) == score.files:
                        continue
                except (OrcaError, OSError):
                    if not is_intact(self._store.worktrees[lane.worktree]):
                        continue  # it was being removed
                with self._store.transaction():
                    current = self._store.races[race.id]
                    if current.state == "open" and lane in current.lanes:
                        self.set_score(race.id, lane.name, ScoreRecord(turn=score.turn))
                stale.append(lane.name)
        return stale

    def _on_change(self, record: Record) -> None:
        if isinstance(record, AgentRecord) and (
            worktree := self._store.worktrees.get(record.worktree)
        ):
            race = self._store.races.get(worktree.race or "")
        else:
            race = record if isinstance(record, RaceRecord) else None
        if race and race.state == "open" and self._store.races.get(race.id):
            if self._unborn(race):
                self._starters.kick(race.id)
            if self._lacks_baseline(race) or self._unscored(race):
                self._scorers.kick(race.id)

    def _unborn(self, race: RaceRecord) -> list[LaneRecord]:
        return [lane for lane in race.lanes if self._store.agents[lane.agent].process == "unborn"]

    def _unscored(self, race: RaceRecord) -> list[LaneRecord]:
        return [lane for lane in race.lanes if awaits_score(lane, self._store.agents[lane.agent])]

    def _lacks_baseline(self, race: RaceRecord) -> bool:
        return bool(race.rules.check) and race.baseline is None

    def _baseline_file(self, race: RaceRecord) -> Path:
        return self._checks.folder(race.id) / "baseline.txt"

    def _start_agents(self, id: str) -> None:
        if not self._unborn(self._store.races[id]):
            return
        self._store.wait_for(
            lambda: not self._lacks_baseline(self._store.races[id]), BASELINE_PATIENCE
        )
        race = self._store.races[id]
        for lane in self._unborn(race):
            # The lane shows its own failure, and the others go on.
            with suppress(OrcaError):
                self._agents.launch(lane.agent, lane_prompt(race, lane, self._baseline_file(race)))

    def _score_next(self, id: str) -> None:
        race = self._store.races.get(id)
        if not race or race.state != "open":
            return
        if self._lacks_baseline(race):
            self._score_baseline(race)
        elif lanes := self._unscored(race):
            self._score_lane(race, lanes[0])

    def _score_baseline(self, race: RaceRecord) -> None:
        def cancelled() -> bool:
            return self._store.races[race.id].baseline is not None

        try:
            verdict = self._checks.run(race, None, race.base, cancelled)
            score = verdict and ScoreRecord(**verdict._asdict())
        except StoreClosed:
            raise
        except (OrcaError, OSError) as error:
            # Not a failed check: any lane would beat that.
            score = ScoreRecord(stopped=True, detail=f"The check could not run. {error}")
        sentence = baseline_sentence(replace(race, baseline=score))
        with suppress(OSError):
            self._baseline_file(race).write_text(f"{sentence}\n", encoding="utf-8")
        with self._store.transaction():
            if score and not cancelled():
                self._store.races.update(race.id, baseline=score)

    def _score_lane(self, race: RaceRecord, lane: LaneRecord) -> None:
        turn = self._store.agents[lane.agent].turns_ended

        def cancelled() -> bool:
            waiting = [other.name for other in self._unscored(self._store.races[race.id])]
            return lane.name not in waiting or self._store.agents[lane.agent].turns_ended != turn

        try:
            score = self._measure(race, lane, cancelled)
        except StoreClosed:
            raise
        except (OrcaError, OSError) as error:
            score = ScoreRecord(stopped=True, detail=f"The check could not run. {error}")
        with self._store.transaction():
            if score and not cancelled():
                self.set_score(race.id, lane.name, replace(score, turn=turn))

    def _measure(
        self, race: RaceRecord, lane: LaneRecord, cancelled: Callable[[], bool]
    ) -> ScoreRecord | None:
        worktree = self._store.worktrees[lane.worktree]
        checkout = self._worktrees.checkout(worktree)
        files = self._worktrees.files(worktree, race.base, keep=True)
        checkout.pin(f"{worktree.id}/scored", files.tree, [])
        changes = self._worktrees.snapshots.changes(
            checkout, race.base, files, worktree.provisions.left_out
        )
        score = ScoreRecord(
            files=files,
            flags=_flags(race, checkout.path, changes),
            changed=any(not is_within(path, race.rules.protected) for path in changes),
        )
        if not race.rules.check:
            return score
        verdict = self._checks.run(race, worktree, files, cancelled)
        return verdict and replace(score, **verdict._asdict())
