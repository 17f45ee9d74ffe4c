"""The checks on this host. They go on through a disconnect, and keep their result until asked."""

import dataclasses
import logging
import threading

from msgspec import Struct
from msgspec.structs import replace

from jupyter_orca.api.errors import ErrorCode, OrcaError
from jupyter_orca.git.files import signature
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.races.checks import OUTPUTS, Checks
from jupyter_orca.races.scoring.bench import Cancelled, Trial
from jupyter_orca.remote.outpost.consoles import rest_of
from jupyter_orca.remote.outpost.login import Login
from jupyter_orca.store.races import RaceRecord, Verdict
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.environment.environments import Environments, Overrides, RaceVariables

POLL_SECONDS = 1.0
LOG_BYTES = 256 << 10

log = logging.getLogger(__name__)


class Paper(Struct, frozen=True, kw_only=True):
    """`race` has one lane, whose worktree is here. For the baseline it only lends its Python."""

    id: str
    race: RaceRecord
    baseline: bool
    files: Snapshot
    overrides: Overrides
    shares: dict[str, str]
    slot: int
    holdout: bool


class Progress(Struct, kw_only=True):
    """`outputs` has those of the logs and plots that are new."""

    outputs: dict[str, bytes] = {}
    verdict: Verdict | None = None
    error: tuple[ErrorCode, str] | None = None


@dataclasses.dataclass
class _Job:
    trial: Trial
    dropped: threading.Event
    ended: threading.Event = dataclasses.field(default_factory=threading.Event)
    result: Progress = dataclasses.field(default_factory=Progress)
    told: dict[str, tuple[int, ...]] = dataclasses.field(default_factory=dict)


class Examiner:
    def __init__(
        self, store: Store, environments: Environments, checks: Checks, login: Login
    ) -> None:
        self._store = store
        self._environments = environments
        self._checks = checks
        self._login = login
        self._jobs: dict[str, _Job] = {}
        self._slots = Locks()

    def begin(self, paper: Paper) -> None:
        if paper.id in self._jobs:
            return
        call, lane = self._login.call, self._store.worktrees[paper.race.lanes[0].worktree]
        if not lane.python:
            self._environments.adopt(lane, call, {}, lane.name)
        # So that the race's folder goes with the last of its worktrees.
        lane = self._store.worktrees.update(lane.id, comment=paper.race.id)
        lane = replace(lane, provisions=replace(lane.provisions, resources=paper.shares))
        provisions = replace(paper.race.rules.provisions, source=lane.repo)
        rules = replace(paper.race.rules, provisions=provisions)
        race = replace(paper.race, repo=lane.repo, checkout=lane.repo, rules=rules)
        variables, dropped = (
            RaceVariables(call.env, paper.overrides, "", race.id),
            threading.Event(),
        )
        subject = None if paper.baseline else lane
        trial = Trial(
            race, subject, paper.files, variables, dropped.is_set, paper.slot, paper.holdout
        )
        job = self._jobs[paper.id] = _Job(trial, dropped)
        threading.Thread(target=self._run, args=[job], name="orca-check", daemon=True).start()

    def progress(self, id: str) -> Progress | None:
        """None if this engine doesn't know the check, as after a restart."""
        if not (job := self._jobs.get(id)):
            return None
        ended, trial, outputs = job.ended.wait(POLL_SECONDS), job.trial, {}
        for kind in OUTPUTS:
            file = self._checks.folder(trial.race.id).output(
                trial.subject, kind, holdout=trial.holdout
            )
            if file.exists() and (signature(status := file.stat()) != job.told.get(kind) or ended):
                job.told[kind] = signature(status)
                start = 0 if kind == "plots" else max(0, status.st_size - LOG_BYTES)
                outputs[kind] = rest_of(file, start)
        return replace(job.result if ended else Progress(), outputs=outputs)

    def keep_only(self, ids: list[str]) -> None:
        for id in self._jobs.keys() - ids:
            self.drop(id)

    def drop(self, id: str) -> None:
        """End and forget it."""
        if job := self._jobs.pop(id, None):
            job.dropped.set()
            with self._store.changed:
                self._store.changed.notify_all()

    def _run(self, job: _Job) -> None:
        trial = job.trial
        try:
            # One that was dropped may still be clearing the slot's folder.
            with self._slots[f"{trial.race.id}/{trial.slot}"]:
                folder = self._checks.folder(trial.race.id)
                for place in (folder.data, folder.holdout):
                    place.mkdir(parents=True, exist_ok=True)
                job.result = Progress(verdict=self._checks.run(trial))
        except Cancelled:
            job.result = Progress(error=("cancelled", "It was cancelled."))
        except OrcaError as error:
            job.result = Progress(error=(error.code, error.message))
        except Exception as error:
            if not isinstance(error, OSError):
                log.exception("A check failed to run")
            job.result = Progress(error=("refused", str(error)))
        finally:
            job.ended.set()
