"""What users do with a race while it runs: look, wait, send and stop."""

from collections.abc import Container

from msgspec.structs import replace

from jupyter_orca.agents.manager import Agents
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.agents import how_to_answer
from jupyter_orca.api.results.races import Race
from jupyter_orca.api.wording import listed
from jupyter_orca.races.folders import BASELINE
from jupyter_orca.races.lookup import find_lane, open_race, race_of, update_lane
from jupyter_orca.races.referee import Referee
from jupyter_orca.races.standings import (
    awaits_holdout,
    awaits_score,
    current_score,
    lacks_baseline,
    race_view,
    spent_tokens,
    without_holdout,
)
from jupyter_orca.store.races import LaneRecord, RaceRecord, ScoreRecord, Verdict
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.manager import Worktrees

NO_MORE_ROUNDS = "No more rounds start by themselves, since"

WAITS = {"needs_you": "needs you", "queued": "is queued"}


class Steering:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        environments: Environments,
        agents: Agents,
        referee: Referee,
    ) -> None:
        # Held by whatever changes which lanes a race has, or gives them work.
        self.locks = Locks()
        self._store = store
        self._worktrees = worktrees
        self._environments = environments
        self._agents = agents
        self._referee = referee

    def find(self, call: Call, name: str) -> RaceRecord:
        """By id; or by name, in the caller's repository if they are in one."""
        if race := self._store.races.get(name):
            return race
        scope, races = self._worktrees.scope(call, None), self._store.races.all()
        named = [race for race in races if race.name == name]
        if len(here := [race for race in named if scope in (None, race.repo)]) == 1:
            return here[0]
        if named:
            places = listed(f"{race.id} in {race.repo}" for race in named)
            raise OrcaError("ambiguous", f"Give the race {name!r} by its id: {places}.")
        known = listed((r.name for r in reversed(races) if scope in (None, r.repo)), 10) or "none"
        raise OrcaError("not_found", f"There is no race {name!r}. There are: {known}.")

    def view(self, id: str, *, with_holdout: bool = True) -> Race:
        with self._store.changed:
            race = self._store.races[id]
            return race_view(self._store, race if with_holdout else without_holdout(race))

    def refresh(self, race: RaceRecord) -> None:
        self._referee.expire_stale(race, race.lanes, shown=True)

    def wait(self, call: Call, race: RaceRecord, timeout: float | None) -> None:
        deadline = call.deadline(timeout)
        told: set[str] = set()

        def questions() -> set[str]:
            view = self.view(race.id)
            baseline = view["baseline"]
            failed = baseline["detail"] if baseline and not baseline["passed"] else ""
            return {
                f"{lane['name']} {WAITS[lane['status']]}: {lane['detail']}"
                + (f"\n  {how_to_answer(lane['agent'], q)}" if (q := lane.get("question")) else "")
                for lane in view["lanes"]
                if lane["status"] in WAITS and lane["detail"]
            } | ({f"Baseline: {failed}"} if failed else set())

        def running() -> bool:
            return self.view(race.id)["state"] == "running"

        # Twice only: a lane with a process that writes for ever would never be fresh.
        for _ in range(2):
            self.refresh(self._store.races[race.id])
            while running():
                call.wait(
                    self._store.wait_for,
                    lambda: not running() or questions() != told,
                    deadline,
                    f"The race {race.name} is still running.",
                )
                asked = questions()
                for question in sorted(asked - told):
                    call.progress(question)
                told.clear()
                told.update(asked)

    def send(self, call: Call, race: RaceRecord, name: str, text: str) -> None:
        with self.locks[race.id]:
            race = open_race(self._store, race.id)
            lane = find_lane(race, name)
            self._environments.refresh(self._store.worktrees[lane.worktree], call)
            self._referee.dispatcher.send(call, race, lane, text)
            self.revive(race.id)

    def lane_of(self, agent: str) -> tuple[RaceRecord, LaneRecord] | None:
        race = race_of(self._store, self._store.agents[agent])
        lanes = race.lanes if race else []
        return next(((race, lane) for lane in lanes if race and lane.agent == agent), None)

    def require_place(self, agent: str) -> None:
        """For work that starts at once, and can't wait in the queue."""
        if (found := self.lane_of(agent)) and not self._referee.dispatcher.has_place(*found):
            raise OrcaError(
                "refused",
                f"The race {found[0].name} runs as many lanes as `max_parallel` allows. Wait for "
                "one or stop it, or send this lane a prompt, which is queued.",
            )

    def replace_agent(self, worktree: str, agent: str) -> None:
        """Let another agent carry on a lane. Call it in the transaction that creates the agent."""
        with self._store.transaction():
            race = open_race(self._store, self._store.worktrees[worktree].race or "")
            lane = next(lane for lane in race.lanes if lane.worktree == worktree)
            spent = spent_tokens(lane, self._store.agents[lane.agent]) or 0
            fresh = {"agent": agent, "score": None, "halted": "", "earlier_tokens": spent}
            update_lane(self._store, race.id, lane.name, **fresh)

    def revive(self, id: str) -> None:
        """Run the baseline again if it was stopped or couldn't run: lanes need it to be ranked."""
        with self._store.transaction():
            race = self._store.races[id]
            if race.state != "open" or not (baseline := race.baseline):
                return
            if baseline.stopped:
                self._store.races.update(id, baseline=None)
            elif baseline.holdout and baseline.holdout.stopped:
                self._store.races.update(id, baseline=replace(baseline, holdout=None))

    def close_finished(self, race: RaceRecord) -> None:
        """End the idle agents of scored lanes, which take memory. A prompt resumes them."""
        agents = ((lane, self._store.agents[lane.agent]) for lane in race.lanes)
        self._agents.stop(
            [
                agent.id
                for lane, agent in agents
                if agent.process == "live"
                and agent.outcome == "done"
                and (score := current_score(lane, agent))
                and score.files
            ]
        )

    def stop(self, race: RaceRecord, name: str | None = None, spared: Container[str] = ()) -> None:
        """The agents in the `spared` worktrees go on."""
        with self._store.transaction():
            race = self._store.races[race.id]
            lanes = [find_lane(race, name)] if name else race.lanes
            if race.final:
                return
            if not name:
                cut_short = race.round < race.request.rounds
                ended = race.rounds_ended or f"{NO_MORE_ROUNDS} the race was stopped." * cut_short
                self._store.races.update(race.id, rounds_ended=ended, stops=race.stops + 1)
        self._agents.stop([lane.agent for lane in lanes if lane.worktree not in spared])
        with self._store.transaction():
            race = self._store.races[race.id]
            for lane in (find_lane(race, lane.name) for lane in lanes):
                if awaits_score(lane, agent := self._store.agents[lane.agent]):
                    stopped = ScoreRecord(turn=agent.turns_ended, stopped=True)
                    self._referee.set_score(race.id, lane.name, stopped)
            if not name and lacks_baseline(race):
                self._referee.set_score(race.id, BASELINE, ScoreRecord(stopped=True))
            for subject in [name] if name else [BASELINE, *(lane.name for lane in lanes)]:
                if (score := self._referee.score_of(race, subject)) and awaits_holdout(race, score):
                    stopped = replace(score, holdout=Verdict(stopped=True))
                    self._referee.set_score(race.id, subject, stopped)
