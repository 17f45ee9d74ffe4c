"""Record each automation's run when it is due.

A run and the next time are stored in one transaction, so no kill makes a time come twice.
"""

import logging
import time
from datetime import datetime
from itertools import takewhile
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from jupyter_orca.api.results.automations import FiringCause
from jupyter_orca.orchestration.automations.outcomes import worktrees_of
from jupyter_orca.orchestration.automations.schedule import times
from jupyter_orca.races.pacing.alarm import Alarm
from jupyter_orca.store.automations import UNFINISHED, AutomationRecord, FiringRecord
from jupyter_orca.store.records import Record, new_id
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Workers
from jupyter_orca.worktrees.names import slug, unique

HISTORY = 100
# A run that starts within this many seconds of its time is on time, whatever the grace.
ON_TIME = 60
log = logging.getLogger(__name__)


def runs_of(store: Store, automation: str) -> list[FiringRecord]:
    """Oldest first."""
    return [firing for firing in store.firings.all() if firing.automation == automation]


def record_run(
    store: Store, automation: AutomationRecord, cause: FiringCause, due: float
) -> FiringRecord:
    """Call it in a transaction."""
    runs, now = runs_of(store, automation.id), time.time()
    ended = [run for run in runs if run.status not in UNFINISHED and not worktrees_of(store, run)]
    # Runs that did something are kept longer than the many that a precheck may skip.
    ended.sort(key=lambda run: not run.status.startswith("skipped") or run in runs[-HISTORY // 2 :])
    for old in ended[: max(0, len(ended) + 1 - HISTORY)]:
        store.firings.delete(old.id)
    moment = datetime.fromtimestamp(due, ZoneInfo(automation.timing.timezone))
    tables = (store.firings, store.races, store.plans, store.worktrees)
    taken = {each.name for table in tables for each in table.all()}
    name = f"{slug(automation.name, 'automation')}-{moment:%Y%m%d-%H%M}"
    return store.firings.put(
        FiringRecord(
            id=new_id("firing"),
            automation=automation.id,
            name=unique(name, taken.__contains__),
            cause=cause,
            scheduled_at=due,
            started_at=now,
        )
    )


class Clock:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ticker = Workers(self._tick)
        self._alarm = Alarm(lambda: self._ticker.kick("automations"))

    def start(self) -> None:
        with self._store.changed:
            self._store.listeners.append(self._on_change)
            self._set_alarm()

    def close(self) -> None:
        self._alarm.set(None)

    def next_at(self) -> float | None:
        return min(
            filter(None, (one.next_at for one in self._store.automations.all())), default=None
        )

    def _on_change(self, record: Record) -> None:
        if isinstance(record, AutomationRecord):
            self._set_alarm()

    def _set_alarm(self) -> None:
        with self._store.transaction():
            self._alarm.set(self.next_at())

    def _tick(self, _: str) -> None:
        for automation in self._store.automations.all():
            if automation.next_at and automation.next_at <= time.time():
                try:
                    self._fire(automation, automation.next_at)
                except StoreClosed:
                    raise
                except Exception:
                    # As when its time zone has been uninstalled. The others must go on.
                    log.exception("The automation %s is disabled", automation.name)
                    self._store.automations.update(automation.id, enabled=False, next_at=None)
        self._set_alarm()

    def _fire(self, automation: AutomationRecord, first: float) -> None:
        """One run stands for all the times that have passed."""
        now, minutes = time.time(), automation.job.missed_run_grace_minutes
        earliest = now - max(minutes * 60, ON_TIME)
        passed = takewhile(lambda at: at <= now, times(automation.timing, max(first, earliest)))
        due = max(passed, default=first)
        following = next(times(automation.timing, now), None)
        with self._store.transaction():
            if self._store.automations.get(automation.id) is not automation:
                return  # it was edited meanwhile
            self._store.automations.update(automation.id, next_at=following)
            runs = runs_of(self._store, automation.id)
            busy = next((run for run in runs if run.status in UNFINISHED), None)
            backlog = sum(bool(worktrees_of(self._store, run)) for run in runs)
            cause: FiringCause = "catch_up" if now - first > ON_TIME else "schedule"
            run = record_run(self._store, automation, cause, due)
            if due < earliest:
                detail = f"No engine ran then, or within its grace of {minutes:g} minutes."
                run = replace(run, status="skipped_missed", detail=detail, ended_at=now)
            elif busy:
                detail = f"{busy.name} wasn't over."
                run = replace(run, status="skipped_overlap", detail=detail, ended_at=now)
            elif backlog >= automation.job.max_backlog and not automation.job.workspace:
                detail = (
                    f"Earlier runs whose worktrees wait for you: {backlog}. Remove or pin those, "
                    "or raise `max_backlog`."
                )
                run = replace(run, status="skipped_backlog", detail=detail, ended_at=now)
            self._store.firings.put(run)
