"""Take a race further: the same lanes with their scores, or new lanes from the best one."""

import os
from pathlib import Path

from jupyter_orca.agents.catalog import has_placeholder
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.races import Entrant
from jupyter_orca.api.wording import listed
from jupyter_orca.races import briefing, ranking
from jupyter_orca.races.lookup import find_lane, open_race, race_of
from jupyter_orca.races.referee import Referee
from jupyter_orca.races.standings import UNSETTLED, is_scored, lane_view, plans_rounds, scores_of
from jupyter_orca.races.starting import Starter
from jupyter_orca.races.steering import NO_MORE_ROUNDS, Steering
from jupyter_orca.store.races import LaneRecord, RaceRecord
from jupyter_orca.store.records import Record
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers
from jupyter_orca.worktrees.calls import Call, inheritable
from jupyter_orca.worktrees.manager import is_intact

REPEATED = (
    "This call was made before, so nothing new was sent or started. To repeat it, change its text."
)


class Rounds:
    def __init__(self, store: Store, races: Steering, starter: Starter, referee: Referee) -> None:
        self._store = store
        self._races = races
        self._starter = starter
        self._referee = referee
        self._workers = Workers(self._carry_on)
        referee.followers.append(self._on_change)

    def send(self, call: Call, id: str, name: str, text: str, key: str | None) -> list[str]:
        with self._races.locks[id]:
            if key in (race := self._store.races[id]).steps:
                return [REPEATED]
            self._races.send(call, race, name, text)
            self._remember(id, key)
            return []

    def refine(
        self, call: Call, id: str, note: str, names: list[str], key: str | None
    ) -> list[str]:
        """Returns notes for the caller."""
        with self._races.locks[id]:
            if key in self._store.races[id].steps:
                return [REPEATED]
            race = open_race(self._store, id)
            if not (note.strip() or race.rules.check):
                raise OrcaError("invalid_argument", "The race has no scores to send. Give a note.")
            lanes = [find_lane(race, name) for name in dict.fromkeys(names)] or [
                lane
                for lane in race.lanes
                if lane.round == race.round and is_intact(self._store.worktrees[lane.worktree])
            ]
            race = self._require_scored(race, lanes)
            prompts = [self._refinement(race, lane, note) for lane in lanes]
            failures = []
            for lane, prompt in zip(lanes, prompts, strict=True):
                try:
                    self._races.send(call, race, lane.name, prompt)
                except OrcaError as error:
                    failures.append(f"Nothing was sent to {lane.name}. {error}")
                else:
                    self._remember(id, key)
            if len(failures) == len(lanes):
                raise OrcaError("refused", " ".join(failures) or "The race has no lanes left.")
            return failures

    def next_round(
        self,
        call: Call,
        id: str,
        note: str,
        entrants: list[Entrant],
        name: str | None,
        key: str | None,
    ) -> list[str]:
        with self._races.locks[id]:
            if key in self._store.races[id].steps:
                return [REPEATED]
            race = open_race(self._store, id)
            race = self._require_scored(race, [find_lane(race, name)] if name else race.lanes)
            if not (name := name or ranking.best_of(race, scores_of(self._store, race))):
                raise OrcaError(
                    "refused",
                    f"{ranking.outcome(race, scores_of(self._store, race))} So there is no best "
                    "lane to start from. Name one as `lane`, or use `refine`.",
                )
            self._begin_round(call, race, name, note, entrants, key)
            return []

    def _remember(self, id: str, key: str | None) -> None:
        with self._store.transaction():
            if key and key not in (steps := self._store.races[id].steps):
                self._store.races.update(id, steps=[*steps, key])

    def _require_scored(self, race: RaceRecord, lanes: list[LaneRecord]) -> RaceRecord:
        self._referee.expire_stale(race, lanes)
        race = self._store.races[race.id]
        views = [lane_view(self._store, race, find_lane(race, lane.name)) for lane in lanes]
        if busy := [f"{v['name']} ({v['status']})" for v in views if v["status"] in UNSETTLED]:
            raise OrcaError(
                "refused",
                f"Not finished and scored yet: {listed(busy)}. Wait for the race, stop these "
                "lanes, or name one that is finished.",
            )
        return race

    def _refinement(self, race: RaceRecord, lane: LaneRecord, note: str) -> str:
        launch, dispatcher = self._store.agents[lane.agent].launch, self._referee.dispatcher
        text = briefing.refinement(race, self._referee.score_of(race, lane.name), note)
        # Such a program is run anew for each prompt, and remembers nothing.
        if has_placeholder(launch.command) and dispatcher.sent(race, lane.name):
            task = dispatcher.first_prompt(race, lane).removesuffix(briefing.EXPLAIN)
            text = task + text
        return checked_prompt(text, launch)

    def _begin_round(
        self,
        call: Call,
        race: RaceRecord,
        name: str,
        note: str,
        entrants: list[Entrant],
        key: str | None,
    ) -> None:
        parent, score = find_lane(race, name), self._referee.score_of(race, name)
        explanation = lane_view(self._store, race, parent)["explanation"]
        told = briefing.inheritance(race, score, explanation, note)

        def record(lanes: list[LaneRecord]) -> None:
            now = self._store.races[race.id]
            # `stop` doesn't wait for the lanes to be made.
            if now.stops != race.stops:
                raise OrcaError("cancelled", "The race was stopped.")
            self._store.races.update(race.id, lanes=now.lanes + lanes)
            self._remember(race.id, key)

        self._starter.add_round(
            call, race, parent, score.files if score else None, entrants, told, record
        )
        self._races.revive(race.id)
        self._races.close_finished(race)

    def _is_due(self, race: RaceRecord) -> bool:
        return plans_rounds(race) and is_scored(self._store, race)

    def _on_change(self, record: Record) -> None:
        if (race := race_of(self._store, record)) and self._is_due(race):
            self._workers.kick(race.id)

    def _carry_on(self, id: str) -> None:
        with self._races.locks[id]:
            with self._store.changed:
                if not self._is_due(race := self._store.races[id]):
                    return
                scores = scores_of(self._store, race)
            earlier = {lane.name for lane in race.lanes if lane.round < race.round}
            before = ranking.best_of(race, {name: scores[name] for name in earlier & scores.keys()})
            best = ranking.best_of(race, scores)
            ended = f"{NO_MORE_ROUNDS} round {race.round} did not improve the score."
            bar = scores[before] if before else race.baseline
            if best and ranking.compare(race.rules, scores[best], bar) == "better":
                env = inheritable(dict(os.environ))
                call = Call(Path(race.checkout), env, None)
                try:
                    self._begin_round(call, race, best, "", [], None)
                    return
                except (OrcaError, OSError) as error:
                    ended = f"Round {race.round + 1} could not start. {error}"
            with self._store.transaction():
                if not self._store.races[id].rounds_ended:
                    self._store.races.update(id, rounds_ended=ended)
