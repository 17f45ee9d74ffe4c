"""Create, change, find and run automations."""

import time

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.automations import CreateAutomation, EditAutomation
from jupyter_orca.api.results.automations import Automation, AutomationKind, AutomationRun
from jupyter_orca.api.wording import listed
from jupyter_orca.conversations.manager import Conversations
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.orchestration.automations import schedule, settings, views
from jupyter_orca.orchestration.automations.clock import Clock, record_run, runs_of
from jupyter_orca.orchestration.automations.firings import Firings, Kind
from jupyter_orca.orchestration.automations.tidying import Tidying
from jupyter_orca.orchestration.automations.variables import Variables
from jupyter_orca.races.pacing.queue import Queue
from jupyter_orca.store.automations import UNFINISHED, AutomationRecord, FiringRecord
from jupyter_orca.store.records import new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.manager import Worktrees


class Automations:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        shells: Shells,
        queue: Queue,
        conversations: Conversations,
        kinds: dict[AutomationKind, Kind],
        tidying: Tidying,
    ) -> None:
        self.variables = Variables(shells.host)
        self._store = store
        self._worktrees = worktrees
        self._queue = queue
        self._kinds = kinds
        self._locks = Locks()
        self._clock = Clock(store)
        self._firings = Firings(
            store, shells, queue, conversations, self.variables, kinds, tidying.after_run
        )

    def start(self) -> None:
        self._firings.start()
        self._clock.start()

    def close(self) -> None:
        self._clock.close()

    def is_armed(self) -> bool:
        """A run is going on, or is to come."""
        return bool(self._firings.unfinished or self._clock.next_at())

    def find(self, call: Call, name: str) -> AutomationRecord:
        """By id; or by name, in the caller's repository if they are in one."""
        if record := self._store.automations.get(name):
            return record
        known = self.within(self._worktrees.scope(call, None))
        if len(named := [record for record in known if record.name == name]) == 1:
            return named[0]
        if named:
            places = listed(f"{record.id} in {record.repo}" for record in named)
            raise OrcaError("ambiguous", f"Give the automation {name!r} by its id: {places}.")
        names = listed((record.name for record in known), 10) or "none"
        raise OrcaError("not_found", f"There is no automation {name!r}. There are: {names}.")

    def within(self, repo: str | None) -> list[AutomationRecord]:
        return [record for record in self._store.automations.all() if repo in (None, record.repo)]

    def create(self, call: Call, op: CreateAutomation) -> AutomationRecord:
        folder = call.real_path(op.repo)
        here = Checkout.containing(folder)
        repo, inside = self._worktrees.main_checkout(here), here.relative(folder)
        blank = AutomationRecord(
            id=new_id("auto"),
            name="",
            repo=str(repo.path),
            folder=inside if (repo.path / inside).is_dir() else "",
        )
        self._worktrees.register(repo)
        with self._locks[blank.repo]:
            return self._save(call, blank, op, take_environment=True)

    def edit(self, call: Call, op: EditAutomation) -> AutomationRecord:
        record = self.find(call, op.id)
        with self._locks[record.repo]:
            return self._save(call, self._store.automations[record.id], op, op.take_environment)

    def remove(self, record: AutomationRecord) -> None:
        with self._locks[record.repo], self._store.transaction():
            for firing in runs_of(self._store, record.id):
                self._store.firings.delete(firing.id)
            self._store.automations.delete(record.id)
        self.variables.forget(record.id)

    def run(self, record: AutomationRecord) -> FiringRecord:
        with self._store.transaction():
            record = self._store.automations[record.id]
            if open_runs := [r for r in runs_of(self._store, record.id) if r.status in UNFINISHED]:
                raise OrcaError(
                    "refused", f"{open_runs[0].name} isn't over. Wait for it, or stop its work."
                )
            return record_run(self._store, record, "manual", time.time())

    def await_start(self, call: Call, id: str) -> FiringRecord:
        """Until the work has been started, or has failed to be."""
        call.wait(
            self._store.wait_for,
            lambda: self._store.firings[id].status not in ("pending", "dispatching"),
            call.deadline(None),
            "It is still being started.",
        )
        return self._store.firings[id]

    def wait(self, call: Call, id: str, timeout: float | None) -> AutomationRun:
        def at_rest() -> bool:
            run = self.run_view(self._store.firings[id])
            return run["needs_you"] or run["status"] not in UNFINISHED

        if not self._store.firings.get(id):
            raise OrcaError("not_found", f"There is no run {id!r}. See `automations runs`.")
        call.wait(self._store.wait_for, at_rest, call.deadline(timeout), "The run isn't over.")
        return self.run_view(self._store.firings[id])

    def view(self, record: AutomationRecord) -> Automation:
        return views.automation_view(self._store, self._queue, record)

    def run_view(self, firing: FiringRecord) -> AutomationRun:
        return views.run_view(self._store, self._queue, firing)

    def _save(
        self, call: Call, old: AutomationRecord, op: settings.Arguments, take_environment: bool
    ) -> AutomationRecord:
        # Vetting can take seconds, and a time that comes meanwhile is still to be kept.
        asked_at = time.time()
        new = settings.applied(old, op, call.env)
        if any(one.name == new.name and one.id != new.id for one in self.within(new.repo)):
            raise OrcaError(
                "conflict",
                f"There is an automation {new.name} already. Edit it, or use another name.",
            )
        if op.workspace:
            workspace = self._worktrees.find(call, op.workspace, new.repo)
            if workspace.race or workspace.repo != new.repo:
                cause = "is a lane" if workspace.race else "belongs to another repository"
                raise OrcaError("refused", f"{workspace.name} {cause}. Name another workspace.")
            new = replace(new, job=replace(new.job, workspace=workspace.id))
        if take_environment:
            new = self.variables.with_callers(new, call)
        # One that can no longer run can still be disabled.
        if take_environment or new.job != old.job:
            own = self.variables.call_of(new, call.env if take_environment else None)[0]
            self._kinds[new.job.kind].vet(own, new.job)
        if take_environment:
            self.variables.remember(new.id, call)
        next_at = next(schedule.times(new.timing, asked_at), None) if new.enabled else None
        with self._store.transaction():
            if (new.timing, new.enabled) == (old.timing, old.enabled):
                next_at = self._store.automations[new.id].next_at
            return self._store.automations.put(replace(new, next_at=next_at))
