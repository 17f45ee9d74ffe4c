"""Workers and automations' agents in the queue: start them in turn, and again when they fail.

Each step is one transaction, from which `Agents` does the rest, in this engine or the next.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Literal

from msgspec.structs import replace

from jupyter_orca.agents import status
from jupyter_orca.agents.manager import Agents
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.conversations.moves import Moves
from jupyter_orca.races.pacing import places
from jupyter_orca.races.pacing.admission import Admission
from jupyter_orca.races.pacing.claims import Claim, Seat
from jupyter_orca.races.pacing.idling import Idling
from jupyter_orca.races.pacing.rerouting import Rerouting
from jupyter_orca.races.standings import UNSETTLED
from jupyter_orca.store.agents import AgentRecord, Launch
from jupyter_orca.store.conversations import ConversationRecord
from jupyter_orca.store.queues import PlaceRecord, place_id
from jupyter_orca.store.records import Record
from jupyter_orca.store.runs import DispatchRecord, MessageRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.manager import Worktrees


class Queue:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        shells: Shells,
        environments: Environments,
        agents: Agents,
        moves: Moves,
        admission: Admission,
    ) -> None:
        self.admission = admission
        # Each gets the owner and its new agent, in the transaction that hands the work over.
        self.on_moved: list[Callable[[str, str], None]] = []
        self._store = store
        self._agents = agents
        # The ids of the open questions, under the store's lock.
        self._questions: set[str] = set()
        self._idling = Idling(store, shells, admission.policy)
        self._rerouting = Rerouting(store, worktrees, environments, moves, self._follow, self._post)

    def start(self) -> None:
        with self._store.changed:
            self._store.listeners.append(self._on_change)
            for record in (*self._store.conversations.all(), *self._store.messages.all()):
                self._on_change(record)
            for place in self._store.places.all():
                self._attend(place.agent)
        self.admission.open()

    def close(self) -> None:
        self.admission.close()
        self._idling.close()

    def enter(
        self,
        worktree: str,
        launch: Launch,
        prompt: str,
        *,
        kind: Literal["worker", "automation"],
        title: str,
        owner: str,
        parent: str | None = None,
    ) -> AgentRecord:
        """A new agent, which starts once it has a place."""
        prompt = checked_prompt(prompt, launch)
        with self._store.transaction():
            id = self._agents.create(worktree, launch, title).id
            self._store.places.put(
                PlaceRecord(
                    id=place_id(id),
                    agent=id,
                    kind=kind,
                    title=title,
                    owner=owner,
                    parent=parent,
                    task=prompt,
                    prompts=[prompt],
                    since=time.time(),
                )
            )
            return self._store.agents.update(id, queued=True)

    def send(self, id: str, text: str, *, new_task: bool = False) -> bool:
        """Give one of our agents another prompt. If it is at rest, that waits for a place."""
        with self._store.transaction():
            place, agent = self._store.places.get(place_id(id)), self._store.agents.get(id)
            if not (place and agent):
                return False
            prompt = checked_prompt(text, agent.launch)
            if new_task:
                fresh = {"restarts": 0, "limit_tries": 0, "settled": False}
                place = self._store.places.update(place.id, task=prompt, **fresh)
            if agent.queued:
                self._store.places.update(place.id, prompts=[*place.prompts, prompt])
            elif status.status_of(agent) in UNSETTLED and not agent.stopping:
                self._store.agents.update(id, queue=[*agent.queue, prompt])
            else:
                self._store.places.update(place.id, prompts=[prompt], since=time.time())
                self._store.agents.update(id, queued=True)
            return True

    def settle(self, id: str) -> None:
        """Its work is over, so it isn't started again for that."""
        with self._store.transaction():
            if place := self._store.places.get(place_id(id)):
                self._store.places.update(place.id, settled=True, retrying=False, parent=None)
                if place.retrying and self._store.agents.get(id):
                    self._store.agents.update(id, queued=False)

    def has_failed(self, id: str) -> bool:
        """It has failed, and the queue won't try again."""
        place, agent = self._store.places.get(place_id(id)), self._store.agents.get(id)
        if not (agent and places.is_down(agent)):
            return False
        restarts = self.admission.policy.current().restarts
        return not (place and places.may_retry(self._store, place, agent, restarts))

    def is_resting(self, id: str) -> bool:
        """We stopped it because it was idle, and a prompt resumes it."""
        place = self._store.places.get(place_id(id))
        return bool(place and place.resting)

    def _on_change(self, record: Record) -> None:
        if isinstance(record, AgentRecord):
            self._attend(record.id)
        elif isinstance(record, PlaceRecord):
            self._attend(record.agent)
        elif isinstance(record, ConversationRecord) and record.move and record.handed_from:
            self._follow(record.handed_from, record.agent)
        elif isinstance(record, DispatchRecord) and record.agent:
            self._attend(record.agent)
        elif isinstance(record, MessageRecord) and record.question and record.dispatch:
            is_open = record.question == "pending" and self._store.messages.get(record.id)
            (self._questions.add if is_open else self._questions.discard)(record.id)
            if (asker := self._store.dispatches.get(record.dispatch)) and asker.agent:
                self._post(asker.agent)

    def _question_since(self, place: PlaceRecord) -> float | None:
        questions = self._store.messages.select(self._questions)
        return min((q.created_at for q in questions if q.dispatch == place.owner), default=None)

    def _attend(self, id: str) -> None:
        place, agent = self._store.places.get(place_id(id)), self._store.agents.get(id)
        if place and not agent:
            self._store.places.delete(place.id)
        elif place and agent and not agent.queued and (place.prompts or place.retrying):
            # It was stopped while it waited.
            with self._store.transaction():
                self._store.places.update(place.id, prompts=[], retrying=False)
                if agent.stopping and agent.process == "exited":
                    self._store.agents.update(id, outcome="stopped")
        elif place and agent and places.was_taken_up(place, agent):
            with self._store.transaction():
                self._store.places.update(place.id, prompts=[], retrying=False, resting=False)
                self._store.agents.update(id, queued=False, queue=agent.queue + place.prompts)
        elif place and agent and places.is_down(agent) and not self.has_failed(id):
            limited = status.status_of(agent) == "rate_limited"
            with self._store.transaction():
                self._store.places.update(
                    place.id,
                    retrying=True,
                    restarts=place.restarts + (not limited),
                    limit_tries=place.limit_tries + limited,
                )
                self._store.agents.update(id, queued=True)
        self._idling.follow(id)
        self._post(id)

    def _post(self, id: str) -> None:
        place, agent = self._store.places.get(place_id(id)), self._store.agents.get(id)
        # A process that is being ended takes no prompt. Its successor will.
        ending = agent and agent.stopping and agent.process == "live"
        busy = agent and not ending and (agent.queued or status.status_of(agent) in UNSETTLED)
        self.admission.post(id, [self._claim(place, agent)] if place and agent and busy else [])

    def _claim(self, place: PlaceRecord, agent: AgentRecord) -> Claim:
        moving = self._rerouting.under_way.get(agent.id)
        dispatch = self._store.dispatches.get(place.owner)
        run = self._store.runs.get(dispatch.run) if dispatch else None
        return Claim(
            id=agent.id,
            task=dispatch.task if dispatch else None,
            kind=place.kind,
            title=place.title,
            state="waiting" if agent.queued and not moving else "running",
            seats=(moving or Seat.of(agent.launch),),
            since=place.since,
            group=run.id if run else place.owner,
            group_limit=run.max_parallel if run else None,
            host=self._store.worktrees[agent.worktree].host,
            parents=places.waiters(
                self._store, place.parent, dispatch.task if dispatch and not place.settled else ""
            ),
            asked_at=places.asked_at(agent) or self._question_since(place),
            may_change_vendor=not place.settled,
            unfit=place.unfit,
            admit=partial(self._admit, agent.id),
            delay=partial(places.explain_wait, self._store, agent.id),
        )

    def _admit(self, id: str, own: Seat, seat: Seat) -> None:
        if seat != own:
            self._rerouting.begin(id, seat)
            return
        with self._store.transaction():
            place, agent = self._store.places[place_id(id)], self._store.agents[id]
            prompts = places.next_prompts(place, agent)
            agent = replace(agent, queue=prompts, unsent=[], queued=False, stopping=False)
            self._store.places.update(place.id, prompts=[], retrying=False, resting=False)
            if agent.process == "unborn":
                agent = replace(agent, detail=status.AWAITING_SETUP, started_at=time.time())
            restarting = places.needs_new_process(agent)
            self._store.agents.put(replace(agent, restarting=restarting, queue_reason=""))

    def _follow(self, old: str, new: str) -> None:
        """The place goes with the work, also where the user hands it off."""
        with self._store.transaction():
            if not (place := self._store.places.get(place_id(old))):
                return
            self._store.places.delete(place.id)
            self._store.agents.update(old, queued=False)
            self._store.agents.update(new, queue=self._store.agents[new].queue + place.prompts)
            fresh = replace(place, id=place_id(new), agent=new, prompts=[], retrying=False)
            self._store.places.put(fresh)
            for child in self._store.places.all():
                if child.parent == old:
                    self._store.places.update(child.id, parent=new)
            for listener in self.on_moved:
                listener(place.owner, new)
