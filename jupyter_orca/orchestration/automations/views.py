"""Automations and their runs as users see them."""

import time
from itertools import islice
from typing import cast

from msgspec.structs import asdict

from jupyter_orca.api.results.automations import Automation, AutomationRun
from jupyter_orca.orchestration.automations import schedule
from jupyter_orca.orchestration.automations.clock import runs_of
from jupyter_orca.orchestration.automations.outcomes import standing_of, tokens_of
from jupyter_orca.races.pacing.queue import Queue
from jupyter_orca.store.automations import AutomationRecord, FiringRecord
from jupyter_orca.store.tables import Store

UPCOMING = 3


def run_view(store: Store, queue: Queue, firing: FiringRecord) -> AutomationRun:
    with store.changed:
        standing = standing_of(store, queue, firing)
        tokens = tokens_of(store, firing) if firing.status == "dispatched" else firing.tokens
    return AutomationRun(
        id=firing.id,
        automation=firing.automation,
        name=firing.name,
        status=firing.status,
        needs_you=standing.needs_you,
        cause=firing.cause,
        scheduled_at=firing.scheduled_at,
        started_at=firing.started_at,
        ended_at=firing.ended_at,
        detail=standing.detail,
        output=firing.output,
        worktree=firing.worktree,
        agent=firing.agent,
        race=firing.race,
        plan=firing.plan,
        tokens=tokens,
        notes=firing.notes,
    )


def automation_view(store: Store, queue: Queue, record: AutomationRecord) -> Automation:
    timing, runs, first = record.timing, runs_of(store, record.id), record.next_at
    later = schedule.times(timing, max(first or 0, time.time()))
    workspace = store.worktrees.get(record.job.workspace)
    # A run that is going on says more than the later ones that were skipped for it.
    runs = [run for run in runs if run.status != "skipped_overlap"]
    view = {
        **asdict(record.job),
        "workspace": workspace.name if workspace else record.job.workspace,
        "id": record.id,
        "name": record.name,
        "repo": record.repo,
        "kind": record.job.kind,
        "enabled": record.enabled,
        "schedule": schedule.in_words(timing),
        "upcoming": [first, *islice(later, UPCOMING - 1)] if first else [],
        "last_run": run_view(store, queue, runs[-1]) if runs else None,
        "trigger": timing.trigger,
        "time": timing.time,
        "day": timing.day,
        "timezone": timing.timezone,
        "notes": [],
    }
    return cast(Automation, view)
