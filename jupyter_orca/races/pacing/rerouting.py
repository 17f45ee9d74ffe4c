"""Move waiting work to the spare account or agent that the queue has found for it."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents.catalog import catalog_of
from jupyter_orca.agents.manager import CARRY_ON
from jupyter_orca.agents.own_settings import SETTINGS
from jupyter_orca.agents.presets import least
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.conversations.moves import Moves
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.races.pacing.claims import Seat
from jupyter_orca.races.pacing.places import with_login
from jupyter_orca.store.agents import AgentRecord, Launch
from jupyter_orca.store.queues import place_id
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.landing.leftovers import artefacts_of
from jupyter_orca.worktrees.manager import Worktrees


class Rerouting:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        environments: Environments,
        moves: Moves,
        follow: Callable[[str, str], None],
        post: Callable[[str], None],
    ) -> None:
        # The seats that are kept for agents until their moves are recorded.
        self.under_way: dict[str, Seat] = {}
        self._store = store
        self._worktrees = worktrees
        self._environments = environments
        self._moves = moves
        self._follow = follow
        self._post = post
        self._workers = Workers(self._move)

    def begin(self, id: str, seat: Seat) -> None:
        self.under_way[id] = seat
        self._post(id)
        self._workers.kick(id)

    def _move(self, id: str) -> None:
        seat, moved = self.under_way[id], None
        try:
            moved = self._record(id, self._launch(self._store.agents[id], seat))
        except (OrcaError, OSError) as error:
            if place := self._store.places.get(place_id(id)):
                self._store.places.update(place.id, unfit=place.unfit | {seat.agent: str(error)})
        finally:
            with self._store.changed:
                del self.under_way[id]
                self._post(id)
        if moved:
            self._moves.finish(moved)

    def _record(self, id: str, launch: Launch) -> str | None:
        """The agent that goes on, if a move has to be completed for it."""
        with self._store.transaction():
            place, agent = self._store.places[place_id(id)], self._store.agents[id]
            if not agent.queued:
                return None
            if agent.process == "unborn":
                self._store.agents.update(id, launch=launch)
                if self._store.dispatches.get(place.owner):
                    self._store.dispatches.update(place.owner, launch=launch)
                return None
            self._store.places.update(place.id, prompts=[], retrying=False)
            self._store.agents.update(id, queued=False, queue=agent.queue + place.prompts)
            # Only a turn that was cut short is taken up again unasked.
            prompt = CARRY_ON if place.retrying else None
            if launch.name == agent.launch.name:
                return self._moves.begin_swap(id, launch, prompt).id
            successor = self._moves.begin_handoff(id, launch, prompt).id
            self._follow(id, successor)
            return successor

    def _launch(self, agent: AgentRecord, seat: Seat) -> Launch:
        """With no more rights than the agent had."""
        home, first = self._worktrees.home, agent.launch
        if seat.agent == first.name:
            return with_login(home, first, seat)
        worktree = self._store.worktrees[agent.worktree]
        catalog = catalog_of(self._worktrees, worktree.repo)
        path = {"PATH": self._environments.variables(worktree.id)["PATH"]}
        call = Call(Path(worktree.path), path, worktree.python)
        trust = least(first.trust, catalog.unasked_trust(seat.agent))
        launch = catalog.launch(call, seat.agent, trust, None, None, seat.login)
        if Seat.of(launch) != seat:
            raise OrcaError("refused", "orca.yaml makes it another agent than the one you allowed.")
        if agent.process != "unborn" and launch.preset and first.trust != "full":
            self._refuse_settings(worktree, first)
        checked_prompt(self._store.places[place_id(agent.id)].task, launch)
        return replace(
            launch, allow_exact=first.allow_exact, allow=first.allow, network=first.network
        )

    def _refuse_settings(self, worktree: WorktreeRecord, first: Launch) -> None:
        """A sandbox guards only its own CLI's settings, and another CLI would obey the rest."""
        checkout, left_out = self._worktrees.checkout(worktree), worktree.provisions.left_out
        base = Snapshot(checkout.tree(worktree.base_commit))
        files = self._worktrees.files(worktree, base, keep=False)
        paths = [*self._worktrees.snapshots.changes(checkout, base, files, left_out)]
        paths += artefacts_of(checkout, left_out)
        own = f".{first.preset}/"
        if found := [path for path in paths if SETTINGS.match(path) and not path.startswith(own)]:
            raise OrcaError(
                "refused", f"{listed(found)} changed, which can make an agent run commands."
            )
