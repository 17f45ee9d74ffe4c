"""Give lanes their prompts as the queue finds places for them, and keep what was sent."""

import dataclasses
import json
import time
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from jupyter_orca.agents.manager import Agents
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.races import SentPrompt
from jupyter_orca.races.briefing import lane_prompt
from jupyter_orca.races.folders import RaceFolder
from jupyter_orca.races.lookup import find_lane, race_of, update_lane
from jupyter_orca.races.pacing.admission import Admission
from jupyter_orca.races.pacing.claims import Claim, ClaimState, Seat
from jupyter_orca.races.pacing.places import asked_at, explain_wait, with_login
from jupyter_orca.races.pacing.resources import GPU_VARIABLE, gpu_variables, least_used
from jupyter_orca.races.standings import (
    at_rest,
    awaits_holdout,
    awaits_score,
    current_score,
    lacks_baseline,
)
from jupyter_orca.store.races import LaneRecord, RaceRecord
from jupyter_orca.store.records import Record
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import Worktrees

# Agents are told the baseline if it is known this soon, and otherwise where to find it.
BASELINE_PATIENCE = 5


class Dispatcher:
    def __init__(self, store: Store, worktrees: Worktrees, agents: Agents) -> None:
        self._store = store
        self._worktrees = worktrees
        self._agents = agents
        self.admission = Admission(worktrees.home, store)
        # The agents that have been given a place and not yet their prompt. Under the store's lock.
        self._admitted: set[str] = set()
        self._locks = Locks()
        self._workers = Workers(self._dispatch)

    def on_change(self, record: Record) -> None:
        if not (race := race_of(self._store, record)):
            if isinstance(record, RaceRecord):
                self.admission.post(record.id, [])
            return
        for lane in race.lanes:
            # Its agent was stopped, which empties its queue.
            if lane.held and not self._store.agents[lane.agent].queued:
                update_lane(self._store, race.id, lane.name, held=[])
        self._post(race.id)

    def send(self, call: Call, race: RaceRecord, lane: LaneRecord, text: str) -> None:
        agent = self._store.agents[lane.agent]
        prompt = checked_prompt(text, agent.launch)
        # It was stopped before it began, so it has yet to hear the task.
        if agent.process == "exited" and not (lane.held or self.sent(race, lane.name)):
            prompt = checked_prompt(f"{self.first_prompt(race, lane)}\n\n{prompt}", agent.launch)
        self._worktrees.checkout(self._store.worktrees[lane.worktree])
        with self._store.changed:
            lane = find_lane(self._store.races[race.id], lane.name)
            agent = self._store.agents[lane.agent]
            claim = self._claim(race, lane, "waiting")
            if lane.held or (
                at_rest(lane, agent)
                and (race.request.max_parallel or not self.admission.has_place(claim))
            ):
                with self._store.transaction():
                    self._store.agents.update(lane.agent, queued=True)
                    update_lane(self._store, race.id, lane.name, held=[*lane.held, prompt])
                return
            # Its place is kept from now until its agent is seen to work.
            if at_rest(lane, agent):
                self.admission.post(lane.agent, [self._claim(race, lane, "running")])
        try:
            self._assign_gpu(race, lane)
            self._agents.send(call, lane.agent, prompt)
            self._note(race, lane, prompt)
        finally:
            with self._store.changed:
                self.admission.post(lane.agent, [])

    def first_prompt(self, race: RaceRecord, lane: LaneRecord) -> str:
        text = lane_prompt(race, lane, self._folder(race).baseline_result)
        agent = self._store.agents.get(lane.agent)
        return checked_prompt(text, agent.launch) if agent else text

    def sent(self, race: RaceRecord, lane: str) -> list[SentPrompt]:
        prompts, file = [], self._folder(race).prompts
        with self._locks[race.id]:
            lines = file.read_text().splitlines() if file.exists() else []
        for line in lines:
            with suppress(ValueError):  # torn by a crash
                prompts.append(json.loads(line))
        return [prompt for prompt in prompts if prompt["lane"] == lane]

    def prompts(self, race: RaceRecord, names: list[str]) -> list[SentPrompt]:
        """Those that were sent, and those that are queued."""
        # A race that has only just begun is about to send them.
        self.admission.review()
        self._store.wait_for(lambda: not self._next(race.id), 2 * BASELINE_PATIENCE)
        race, prompts = self._store.races[race.id], []
        for lane in (find_lane(race, name) for name in names):
            agent, sent = self._store.agents.get(lane.agent), self.sent(race, lane.name)
            unborn = agent and agent.process == "unborn" and not sent
            queued = [self.first_prompt(race, lane)] if unborn else lane.held
            prompts += sent + [SentPrompt(lane=lane.name, text=t, sent_at=None) for t in queued]
        return prompts

    def _folder(self, race: RaceRecord) -> RaceFolder:
        return RaceFolder(self._worktrees.home, race.id)

    def _note(self, race: RaceRecord, lane: LaneRecord, text: str) -> None:
        line = json.dumps(SentPrompt(lane=lane.name, text=text, sent_at=time.time()))
        with self._locks[race.id], self._folder(race).prompts.open("a") as file:
            file.write(f"\n{line}")

    def _running(self, race: RaceRecord) -> list[LaneRecord]:
        """A lane keeps its place until it is scored, since its check may train a model too."""
        return [
            lane
            for lane in race.lanes
            if not lane.held
            and (agent := self._store.agents[lane.agent]).process != "unborn"
            and (
                not at_rest(lane, agent)
                or awaits_score(lane, agent)
                or awaits_holdout(race, current_score(lane, agent))
            )
        ]

    def _baseline_runs(self, race: RaceRecord) -> bool:
        return lacks_baseline(race) or awaits_holdout(race, race.baseline)

    def has_place(self, race: RaceRecord, lane: LaneRecord) -> bool:
        """Under `max_parallel`, for work that the user starts by hand."""
        running, limit = self._running(race), race.request.max_parallel
        admitted = sum(one.agent in self._admitted and one not in running for one in race.lanes)
        full = limit and len(running) + admitted + self._baseline_runs(race) >= limit
        return lane in running or not (lane.held or full)

    def _due(self, race: RaceRecord) -> list[LaneRecord]:
        """The lanes that lack only a place, in their order."""
        unborn = [
            lane
            for lane in race.lanes
            if (agent := self._store.agents[lane.agent]).process == "unborn"
            and not agent.held
            and self._store.worktrees[lane.worktree].provisions.setup != "running"
        ]
        held = [lane for lane in race.lanes if lane.held and lane not in unborn]
        return unborn + held if race.state == "open" else []

    def _post(self, id: str) -> None:
        race, claims = self._store.races[id], []
        for lane in self._running(race):
            working = not at_rest(lane, self._store.agents[lane.agent])
            claims.append(self._claim(race, lane, "running" if working else "checking"))
        for lane in self._due(race):
            state: ClaimState = "running" if lane.agent in self._admitted else "waiting"
            claims.append(self._claim(race, lane, state))
        if claims and self._baseline_runs(race):
            claims.append(dataclasses.replace(claims[0], id=id, state="checking"))
        self.admission.post(id, claims if race.state == "open" else [])

    def _claim(self, race: RaceRecord, lane: LaneRecord, state: ClaimState) -> Claim:
        agent = self._store.agents[lane.agent]
        return Claim(
            id=agent.id,
            kind="lane",
            title=f"{race.name}/{lane.name}",
            state=state,
            seats=(Seat.of(agent.launch),),
            since=race.created_at,
            group=race.id,
            group_limit=race.request.max_parallel,
            host=self._store.worktrees[lane.worktree].host,
            parents=(lane.starter,) if lane.starter else (),
            asked_at=asked_at(agent),
            # A later prompt is the user's own try, and a first isn't held back on a guess.
            heeds="known" if agent.process == "unborn" else "none",
            admit=partial(self._admit, race.id, agent.id),
            delay=partial(explain_wait, self._store, agent.id),
        )

    def _admit(self, race: str, agent: str, _: Seat, seat: Seat) -> None:
        launch = with_login(self._worktrees.home, self._store.agents[agent].launch, seat)
        self._admitted.add(agent)
        self._store.agents.update(agent, launch=launch, queue_reason="")
        self._post(race)
        self._workers.kick(race)

    def _next(self, id: str) -> LaneRecord | None:
        lanes = [lane for lane in self._store.races[id].lanes if lane.agent in self._admitted]
        # One that has to wait for another's start would hold up those behind it.
        delay_of = self._agents.first_starts.delay_of
        return min(lanes, key=lambda lane: delay_of(lane.agent) > 0, default=None)

    def _dispatch(self, id: str) -> None:
        if not self._next(id):
            return
        self._store.wait_for(lambda: not lacks_baseline(self._store.races[id]), BASELINE_PATIENCE)
        while lane := self._next(id):
            try:
                if lane in self._due(race := self._store.races[id]):
                    self._assign_gpu(race, lane)
                    (self._release if lane.held else self._begin)(race, lane)
            finally:
                with self._store.changed:
                    self._admitted.discard(lane.agent)
                    self.on_change(self._store.races[id])
                    self._store.changed.notify_all()

    def _begin(self, race: RaceRecord, lane: LaneRecord) -> None:
        """The lane shows its own failure, and the others go on."""
        self._store.agents.update(lane.agent, queued=False, detail="")
        if failure := self._store.worktrees[lane.worktree].provisions.setup_failure:
            self._agents.fail(lane.agent, failure)
            return
        try:
            prompt = self.first_prompt(race, lane)
            self._store.agents.update(lane.agent, started_at=time.time())
            self._note(race, lane, prompt)
            self._agents.launch(lane.agent, prompt)
        except (OrcaError, OSError) as error:
            if self._store.agents[lane.agent].process == "unborn":
                self._agents.fail(lane.agent, str(error))
        # It was stopped while its setup had failed, and so declined to start.
        if self._store.agents[lane.agent].process == "unborn":
            self._agents.stop([lane.agent])

    def _release(self, race: RaceRecord, lane: LaneRecord) -> None:
        with self._store.transaction():
            lane = find_lane(self._store.races[race.id], lane.name)
            if lane.held:
                queue = self._store.agents[lane.agent].queue + lane.held
                self._store.agents.update(lane.agent, queue=queue, stopping=False, queued=False)
                update_lane(self._store, race.id, lane.name, held=[])
        for prompt in lane.held:
            self._note(race, lane, prompt)

    def _assign_gpu(self, race: RaceRecord, lane: LaneRecord) -> None:
        """A process that is running has its variables already."""
        with self._store.transaction():
            race, worktrees = self._store.races[race.id], self._store.worktrees
            gpus, running = race.request.gpus, self._running(race)
            if lane in running or self._store.agents[lane.agent].process == "live":
                return
            in_use = [
                worktrees[one.worktree].provisions.resources.get(GPU_VARIABLE) for one in running
            ]
            in_use += gpus[:1] if race.request.max_parallel and self._baseline_runs(race) else []
            provisions = worktrees[lane.worktree].provisions
            resources = provisions.resources | gpu_variables(lane.gpu or least_used(gpus, in_use))
            worktrees.update(lane.worktree, provisions=replace(provisions, resources=resources))
