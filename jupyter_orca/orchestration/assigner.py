"""Queue the ready tasks of automatic runs, and give each to the agent whose turn it is."""

import time
from contextlib import suppress
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path

from jupyter_orca.agents.catalog import DEFAULT_AGENT
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.settings import Settings
from jupyter_orca.orchestration.crew import Crew
from jupyter_orca.races.pacing.admission import Admission
from jupyter_orca.races.pacing.claims import Claim, ClaimState, Seat
from jupyter_orca.races.pacing.places import waiters
from jupyter_orca.store.records import Record
from jupyter_orca.store.runs import DispatchRecord, RunRecord, TaskRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers
from jupyter_orca.worktrees.sites import LOCAL

# Tasks come in bursts, for which one measuring does.
MEASURE_SECONDS = 0.2


class Assigner:
    def __init__(self, home: Path, store: Store, admission: Admission, crew: Crew) -> None:
        self._home = home
        self._store = store
        self._admission = admission
        self._crew = crew
        # Under the store's lock: tasks that are about to be assigned, in order, and runs' agents.
        self._chosen: dict[str, tuple[str, Seat]] = {}
        self._defaults: dict[str, str] = {}
        # The dependencies that the chains were measured with.
        self._deps: dict[str, list[str]] = {}
        self._measuring = Workers(self._measure_chains)
        self._assigning = Workers(self._assign)

    def start(self) -> None:
        with self._store.changed:
            self._store.listeners.append(self._on_change)
            for task in self._store.tasks.all():
                self._post(task.id)

    def _on_change(self, record: Record) -> None:
        if isinstance(record, TaskRecord):
            self._post(record.id)
        elif isinstance(record, DispatchRecord):
            self._post(record.task)
        elif isinstance(record, RunRecord):
            for task in self._store.tasks.of(record.id):
                self._post(task.id)

    def _post(self, id: str) -> None:
        task = self._store.tasks.get(id)
        run = self._store.runs.get(task.run) if task else None
        if task and task.status == "pending" and self._deps.get(id) != task.deps:
            self._deps[id] = task.deps
            self._measuring.kick(task.run)
        claim = self._claim_of(run, task) if task and run else None
        self._admission.post(id, [claim] if claim else [])

    def _claim_of(self, run: RunRecord, task: TaskRecord) -> Claim | None:
        """From when it is ready until its worker has a claim of its own."""
        for attempt in self._store.dispatches.select(task.attempts[-1:]):
            if attempt.state == "starting":
                return self._claim(run, task, "preparing", [Seat.of(attempt.launch)], attempt)
        if task.status != "ready" or task.manual or not run.automatic:
            return None
        if chosen := self._chosen.get(task.id):
            return self._claim(run, task, "preparing", [chosen[1]])
        policy = self._admission.policy.current()
        names = [task.agent] if task.agent else run.agents or policy.agents or [self._default(run)]
        return self._claim(run, task, "waiting", [policy.seat(name) for name in names])

    def _claim(
        self,
        run: RunRecord,
        task: TaskRecord,
        state: ClaimState,
        seats: list[Seat],
        attempt: DispatchRecord | None = None,
    ) -> Claim:
        host = attempt.placement.host if attempt and attempt.placement else run.host
        return Claim(
            id=task.id,
            task=task.id,
            kind="task" if state == "waiting" else "worker",
            title=task.title,
            state=state,
            seats=tuple(dict.fromkeys(seats)),
            since=task.created_at,
            group=run.id,
            group_limit=run.max_parallel,
            host=None if host == LOCAL else host,
            parents=waiters(self._store, attempt.origin.agent if attempt else None, task.id),
            may_change_vendor=True,
            admit=partial(self._admit, task.id),
        )

    def _measure_chains(self, run: str) -> None:
        deps = {task.id: task.deps for task in self._store.tasks.of(run)}
        chains: dict[str | None, int] = dict.fromkeys(deps, 0)
        for id in reversed(list(TopologicalSorter(deps).static_order())):
            for dep in deps[id]:
                chains[dep] = max(chains[dep], chains[id] + 1)
        self._admission.chains.update(chains)
        time.sleep(MEASURE_SECONDS)

    def _default(self, run: RunRecord) -> str:
        if run.id not in self._defaults:
            self._defaults[run.id] = DEFAULT_AGENT
            # A broken file is reported when the task is assigned.
            with suppress(OrcaError, OSError):
                settings = Settings(self._home, Path(run.repo))
                named = settings.value(lambda config: config.project.default_agent)
                self._defaults[run.id] = named or DEFAULT_AGENT
        return self._defaults[run.id]

    def _admit(self, id: str, turn: Seat, seat: Seat) -> None:
        # It goes to the agent whose turn it is. The queue then moves that worker, if it must.
        self._chosen[id] = turn.agent, seat
        self._post(id)
        self._assigning.kick("tasks")

    def _assign(self, _: str) -> None:
        while True:
            with self._store.changed:
                if not (id := next(iter(self._chosen), None)):
                    return
            try:
                if self._store.tasks.get(id):
                    self._crew.assign(id, self._chosen[id][0])
            finally:
                with self._store.changed:
                    del self._chosen[id]
                    self._post(id)
