"""The engine's part: a scheduler's address is a host, on which lanes and checks can run."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from jupyter_orca.api.results.clusters import Cluster as ClusterView
from jupyter_orca.api.results.clusters import DaskWorker
from jupyter_orca.api.wording import listed
from jupyter_orca.races.referee import Referee
from jupyter_orca.remote.dask.links import Links
from jupyter_orca.remote.dask.site import Cluster, absence_of
from jupyter_orca.store.races import RaceRecord, RaceRequest, ScoreRecord, is_cluster
from jupyter_orca.store.records import TerminalRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.terminals.events import StatusSignal, TerminalEvent
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.manager import Worktrees


def _cluster_of(request: RaceRequest) -> str | None:
    return next(filter(is_cluster, (request.host, request.check_host)), None)


def _unless_unrun(score: ScoreRecord | None) -> ScoreRecord | None:
    return ScoreRecord(turn=score.turn) if score and score.stopped and score.detail else score


class Clusters:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        shells: Shells,
        environments: Environments,
        referee: Referee,
    ) -> None:
        self.home = worktrees.home
        self.store = store
        self.sites = worktrees.sites
        self.environments = environments
        self.checks = referee.checks
        self.dispatcher = referee.dispatcher
        self.links = Links(worktrees.home, shells.host)
        # One for each check that is under way.
        self.busy: list[None] = []
        self.sites.finders.append(self._find)
        self.checks.couriers = self._find
        shells.listeners.append(self._on_events)

    def start(self) -> None:
        """An earlier engine's checks have ended with it, and are run again."""
        with self.store.transaction():
            for worktree in self.store.worktrees.all():
                ours = worktree.absence and (not worktree.host or is_cluster(worktree.host))
                if ours and not self.is_relaying(worktree.id):
                    self.sites.mark(worktree.id, None)

    @contextmanager
    def checking(self) -> Iterator[None]:
        self.busy.append(None)
        try:
            yield
        finally:
            self.busy.pop()

    def is_relaying(self, worktree: str) -> bool:
        agents = self.store.agents.all()
        return any(a.worktree == worktree and a.headless and a.process == "live" for a in agents)

    def view(self, address: str) -> ClusterView | None:
        """None unless its link runs."""
        if not (status := self.links.ask_if_running(address, status=True)):
            return None
        present = {} if status["trouble"] else status["workers"]
        return ClusterView(
            address=address,
            status="unreachable" if status["trouble"] else "connected",
            detail=status["trouble"],
            jobs=status["jobs"],
            workers=[
                DaskWorker(
                    address=worker,
                    threads=present.get(worker, 0),
                    bases_sent=status["sent"].get(worker, {}).get("base", 0),
                    bytes_sent=status["sent"].get(worker, {}).get("bytes", 0),
                )
                for worker in sorted({*present, *status["sent"]})
            ],
        )

    def reconnect(self, call: Call, race: RaceRecord, wanted: RaceRequest) -> list[str]:
        """A cell that is run again may have made its cluster anew. What runs is left to run."""
        old, address = _cluster_of(race.request), _cluster_of(wanted)
        if not (old and address) or race.final:
            return []
        if old == address:
            self.links.introduce(call, address, None)
            return []
        self.sites.admit(call, address)

        def moved(host: str | None) -> str | None:
            return address if host == old else host

        with self.store.transaction():
            race = self.store.races[race.id]
            request = race.request
            request = replace(
                request, host=moved(request.host), check_host=moved(request.check_host)
            )
            for lane in race.lanes:
                self.store.worktrees.update(lane.worktree, host=moved(lane.host))
            # What could not be scored there is scored here.
            lanes = [
                replace(lane, host=moved(lane.host), score=_unless_unrun(lane.score))
                for lane in race.lanes
            ]
            baseline = None if race.baseline and race.baseline.stopped else race.baseline
            self.store.races.update(race.id, request=request, lanes=lanes, baseline=baseline)
        notes = [f"Its further turns and checks go to {address}, and no longer to {old}."]
        if left := [lane.name for lane in race.lanes if self.is_relaying(lane.worktree)]:
            notes.append(
                f"Still on {old}: {listed(left)}. If that is gone, stop them and send each a "
                "prompt. They are not started again unasked, which might pay for a turn twice."
            )
        return notes

    def _find(self, host: str | None) -> Cluster | None:
        return Cluster(host, self) if host and is_cluster(host) else None

    def _on_events(self, terminal: TerminalRecord, events: list[TerminalEvent]) -> None:
        if not (terminal.worktree and is_cluster(terminal.relays)):
            return
        signals = [event for event in events if isinstance(event, StatusSignal)]
        if not terminal.running:
            self.sites.mark(terminal.worktree, None)
        elif signals:
            self.sites.mark(terminal.worktree, absence_of(signals[-1].kind, signals[-1].message))
