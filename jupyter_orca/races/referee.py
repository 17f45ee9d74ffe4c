"""Keep races moving: score each lane when its turn ends, and then run its holdout.

All of it follows from the records, so a new engine carries on where the last one stopped.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import asdict, replace

from jupyter_orca.agents.manager import Agents
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.races import ScorePoint
from jupyter_orca.config.settings import Settings
from jupyter_orca.races.briefing import baseline_sentence
from jupyter_orca.races.checks import Checks
from jupyter_orca.races.folders import BASELINE
from jupyter_orca.races.lookup import find_lane, race_of, update_lane
from jupyter_orca.races.pacing.dispatcher import Dispatcher
from jupyter_orca.races.pacing.limits import Limits
from jupyter_orca.races.scoring.bench import Cancelled, Trial
from jupyter_orca.races.scoring.inspector import Inspector
from jupyter_orca.races.scoring.scratch import built_digest
from jupyter_orca.races.standings import awaits_holdout, awaits_score, current_score, lacks_baseline
from jupyter_orca.store.races import LaneRecord, RaceRecord, ScoreRecord, Verdict
from jupyter_orca.store.records import Record, WorktreeRecord
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.worktrees.environment.environments import RaceVariables
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.overview.activity import AT_ONCE
from jupyter_orca.worktrees.overview.proofs import Proofs
from jupyter_orca.worktrees.provisions.provisioning import configured_script
from jupyter_orca.worktrees.provisions.scripts import require_approved
from jupyter_orca.worktrees.sites import Check

RESCORED = (
    "The race's variables were lost when the terminal host ended, and have been replaced. "
    "The baseline and all lanes were scored again, so that they can be compared."
)
# Takes the slot to work in.
Job = Callable[[int], None]


def _point(race: RaceRecord, score: ScoreRecord) -> ScorePoint:
    metric = (race.rules.metric or "") if score.passed else ""
    return ScorePoint(
        time=time.time(),
        passed=bool(score.passed),
        score=score.metrics.get(metric),
        spread=score.spread.get(metric),
    )


class Referee:
    def __init__(
        self, store: Store, worktrees: Worktrees, agents: Agents, checks: Checks, proofs: Proofs
    ) -> None:
        self._proofs = proofs
        self.checks = checks
        self.dispatcher = Dispatcher(store, worktrees, agents)
        # Each hears of every agent and race when the engine starts, and of all changes after.
        self.followers = [
            Limits(store, agents).on_change,
            self.dispatcher.on_change,
            self._on_change,
        ]
        self._store = store
        self._worktrees = worktrees
        self._inspector = Inspector(store, worktrees, agents, checks)
        # A worker for each of a race's `max_checks`, and whom they are scoring.
        self._scorers = Workers(self._score_next)
        self._taken: set[tuple[str, str]] = set()
        self._edition_locks = Locks()

    def start(self) -> None:
        self.checks.end_leftovers()
        with self._store.changed:
            self._store.listeners += self.followers
            for record in (*self._store.agents.all(), *self._store.races.all()):
                for follow in self.followers:
                    follow(record)

    def set_score(self, race: str, subject: str, score: ScoreRecord | None) -> None:
        """Of a lane, or of the baseline."""
        if subject == BASELINE:
            self._store.races.update(race, baseline=score)
        else:
            update_lane(self._store, race, subject, score=score)

    def score_of(self, race: RaceRecord, subject: str) -> ScoreRecord | None:
        if subject == BASELINE:
            return race.baseline
        lane = find_lane(race, subject)
        return current_score(lane, self._store.agents[lane.agent])

    def expire_stale(
        self, race: RaceRecord, lanes: list[LaneRecord], *, shown: bool = False
    ) -> list[str]:
        """Have the lanes checked again whose files are no longer those that were scored.

        Where scores are only `shown`, inotify's word will do. It misses a few kinds of write.
        """
        with ThreadPoolExecutor(AT_ONCE) as threads:
            stale = threads.map(partial(self._expire, race, shown), [] if race.final else lanes)
            return list(filter(None, stale))

    def _expire(self, race: RaceRecord, shown: bool, lane: LaneRecord) -> str | None:
        """The lane's name, if its score was stale."""
        score = current_score(lane, self._store.agents[lane.agent])
        worktree = self._store.worktrees[lane.worktree]
        if not (score and score.files and is_intact(worktree)):
            return None
        verify = partial(self._is_fresh, race, worktree, score)
        claim = worktree.path, score.files, score.built
        try:
            if self._proofs.holds(worktree, claim, verify) if shown else verify():
                return None
        except (OrcaError, OSError):
            if not is_intact(self._store.worktrees[lane.worktree]):
                return None  # it was being removed
        with self._store.transaction():
            current = self._store.races[race.id]
            if current.state == "open" and lane in current.lanes:
                self.set_score(race.id, lane.name, ScoreRecord(turn=score.turn))
        return lane.name

    def tear_down_elsewhere(self, race: RaceRecord) -> list[str]:
        """Of a baseline that ran on another machine, while its lanes exist. Returns notes."""
        repo, first = Path(race.repo), self._store.worktrees[race.lanes[0].worktree]
        if not (
            race.baseline and first.state == "ready" and (race.request.check_host or first.host)
        ):
            return []
        try:
            script = configured_script(Settings(self._worktrees.home, repo), "archive")
            if script and (site := self._worktrees.sites.for_check(race, None)):
                require_approved(self._store, script, race.repo, repo)
                overrides = self.checks.variables(race).overrides
                check = Check(race, None, race.base, overrides, lambda: False, 0, False)
                site.tear_down_baseline(check, script)
        except StoreClosed:
            raise
        except (OrcaError, OSError) as error:
            return [f"The baseline was not torn down. {error}"]
        return []

    def _is_fresh(self, race: RaceRecord, worktree: WorktreeRecord, score: ScoreRecord) -> bool:
        if self._worktrees.files(worktree, race.base, keep=False) != score.files:
            return False
        checkout = self._worktrees.checkout(worktree)
        return not race.rules.check or built_digest(race, checkout) == score.built

    def _on_change(self, record: Record) -> None:
        if (race := race_of(self._store, record)) and self._jobs(race):
            for slot in range(min(race.request.max_checks, len(race.lanes) + 1)):
                self._scorers.kick(f"{race.id}/{slot}")

    def _jobs(self, race: RaceRecord) -> dict[str, Job]:
        """What is due for each lane and the baseline, the most urgent first."""
        if race.state != "open":
            return {}
        jobs: dict[str, Job] = {}
        if lacks_baseline(race):
            jobs[BASELINE] = partial(self._score_baseline, race)
        for lane in race.lanes:
            if awaits_score(lane, self._store.agents[lane.agent]):
                jobs[lane.name] = partial(self._score_lane, race, lane)
        subjects = [BASELINE, *(lane.name for lane in race.lanes)] if race.rules.holdout else []
        for subject in subjects:
            if (score := self.score_of(race, subject)) and awaits_holdout(race, score):
                jobs[subject] = partial(self._run_holdout, race, subject, score)
        return jobs

    def _score_next(self, worker: str) -> None:
        id, slot = worker.split("/")
        with self._store.changed:
            jobs = self._jobs(race) if (race := self._store.races.get(id)) else {}
            if not (subject := next((name for name in jobs if (id, name) not in self._taken), "")):
                return
            self._taken.add((id, subject))
        try:
            with suppress(Cancelled):
                jobs[subject](int(slot))
        finally:
            self._taken.discard((id, subject))

    def _variables(self, race: RaceRecord) -> RaceVariables:
        """The variables for a check. Scores that were made under others lapse."""
        with self._edition_locks[race.id]:
            variables, file = self.checks.variables(race), self.checks.folder(race.id).edition
            if file.exists() and file.read_text() == variables.edition:
                return variables
            with self._store.transaction():
                race = self._store.races[race.id]
                scored = [one for one in race.lanes if one.score and one.score.passed is not None]
                for lane in scored:
                    assert lane.score
                    self.set_score(race.id, lane.name, ScoreRecord(turn=lane.score.turn))
                if scored or race.baseline:
                    notes = [note for note in race.notes if note != RESCORED] + [RESCORED]
                    self._store.races.update(race.id, baseline=None, notes=notes)
            file.write_text(variables.edition)
            return variables

    def _score_baseline(self, race: RaceRecord, slot: int) -> None:
        def cancelled() -> bool:
            return self._store.races[race.id].baseline is not None

        try:
            trial = Trial(race, None, race.base, self._variables(race), cancelled, slot)
            score = ScoreRecord(**asdict(self.checks.run_in_place(trial)))
        except StoreClosed:
            raise
        except (OrcaError, OSError) as error:
            # Not a failed check: any lane would beat that.
            score = ScoreRecord(stopped=True, detail=f"The baseline has no score. {error}")
        sentence = baseline_sentence(replace(race, baseline=score))
        with suppress(OSError):
            self.checks.folder(race.id).baseline_result.write_text(f"{sentence}\n", "utf-8")
        with self._store.transaction():
            if not cancelled():
                self.set_score(race.id, BASELINE, score)

    def _score_lane(self, race: RaceRecord, lane: LaneRecord, slot: int) -> None:
        turn = self._store.agents[lane.agent].turns_ended

        def cancelled() -> bool:
            now = find_lane(self._store.races[race.id], lane.name)
            agent = self._store.agents.get(now.agent)
            same = agent and agent.id == lane.agent and agent.turns_ended == turn
            return not (agent and same and awaits_score(now, agent))

        try:
            self._worktrees.sites.fetch(self._store.worktrees[lane.worktree], cancelled)
            score = self._inspector.inspect(race, lane)
            self.checks.forget_outputs(race.id, lane.worktree)
            if race.rules.check and score.files and not score.detail:
                worktree = self._store.worktrees[lane.worktree]
                trial = Trial(race, worktree, score.files, self._variables(race), cancelled, slot)
                score = replace(score, **asdict(self.checks.run_in_place(trial)))
            score = replace(score, flags=score.flags + self._inspector.look_around(race, lane))
        except (OrcaError, OSError) as error:
            score = ScoreRecord(stopped=True, detail=f"The check could not run. {error}")
        with self._store.transaction():
            if not cancelled():
                history = find_lane(self._store.races[race.id], lane.name).history
                history = history + [_point(race, score)] * (score.passed is not None)
                score = replace(score, turn=turn)
                update_lane(self._store, race.id, lane.name, score=score, history=history)

    def _run_holdout(self, race: RaceRecord, subject: str, score: ScoreRecord, slot: int) -> None:
        def current() -> ScoreRecord | None:
            """The score that it is for, to which flags may have been added."""
            latest = self._store.races[race.id]
            now = None if latest.final else self.score_of(latest, subject)
            return now if now and replace(now, flags=score.flags) == score else None

        try:
            lane = None
            if subject != BASELINE:
                lane = self._store.worktrees[find_lane(race, subject).worktree]
            files, variables = score.files or race.base, self._variables(race)
            trial = Trial(race, lane, files, variables, lambda: not current(), slot, holdout=True)
            verdict = self.checks.run_in_place(trial)
        except (OrcaError, OSError) as error:
            verdict = Verdict(stopped=True, detail=f"The holdout could not run. {error}")
        with self._store.transaction():
            if now := current():
                self.set_score(race.id, subject, replace(now, holdout=verdict))
