"""One place where a race runs commands: a copy of a lane's files, or of the baseline's."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.raw import Version
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.races.folders import BASELINE
from jupyter_orca.races.pacing.resources import GPU_VARIABLE, gpu_variables, thread_variables
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.store.records import TerminalRecord, WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.environment.environments import Layer, RaceVariables
from jupyter_orca.worktrees.environment.mounts import with_mounts
from jupyter_orca.worktrees.environment.shells import Shells

# The terminal host owns the processes. Output goes to files, so that a warning on stderr can't
# be taken for the last line.
REDIRECTED = 'exec 3>&1 </dev/null >"$0" 2>"$1"; shift; exec "$@"'


class Overdue(OrcaError):
    def __init__(self, message: str) -> None:
        super().__init__("timeout", message)


class Cancelled(Exception):
    """The result is no longer wanted."""


@dataclass(frozen=True)
class Trial:
    """A scoring of a lane's files, or without a lane of the baseline's."""

    race: RaceRecord
    lane: WorktreeRecord | None
    files: Snapshot
    variables: RaceVariables
    cancelled: Callable[[], bool]
    # Which of the race's concurrent checks it is.
    slot: int = 0
    holdout: bool = False

    @property
    def subject(self) -> str:
        return self.lane.id if self.lane else BASELINE

    @property
    def name(self) -> str:
        lanes = self.race.lanes
        return next((lane.name for lane in lanes if lane.worktree == self.subject), BASELINE)

    @property
    def own_variables(self) -> dict[str, str]:
        """All checks get the same threads, or else their times could not be compared."""
        request = self.race.request
        gpu = next(iter(request.gpus), None)
        if self.lane:
            gpu = self.lane.provisions.resources.get(GPU_VARIABLE, gpu)
        own = self.variables.for_lane(self.name)
        return own | thread_variables(request.threads) | gpu_variables(gpu)


class Courier(Protocol):
    """Runs a bench's command on another machine, in a copy of its files and installs."""

    def execute(
        self, bench: "Bench", argv: list[str], folder: str, limit: float, overdue: str
    ) -> int: ...


# The courier to a host, if it is one whose checks are prepared here.
Couriers = Callable[[str | None], Courier | None]


@dataclass(frozen=True)
class Bench:
    store: Store
    shells: Shells
    trial: Trial
    root: Path
    env: dict[str, str]
    stdout: Path
    stderr: Path
    courier: Courier | None = None
    installs: Layer | None = None
    # Only a check has plots. Of its files only the metrics matter afterwards.
    plots: Path | None = None
    # For a courier: files that `root` lacks, and that are in the repository's objects.
    stored: dict[str, Version] = field(default_factory=dict)

    def execute(self, argv: list[str], folder: str, limit: float, overdue: str) -> int:
        """Returns the exit code."""
        if self.courier:
            return self.courier.execute(self, argv, folder, limit, overdue)
        trial, store = self.trial, self.store
        terminal = TerminalRecord(id=new_id("check"), worktree=None, title=trial.race.name)
        argv = with_mounts(trial.race.rules.provisions, self.root, argv)
        try:
            command = ["/bin/sh", "-c", REDIRECTED, str(self.stdout), str(self.stderr), *argv]
            self.shells.open(terminal, command, self.root / folder, self.env)
            ended = store.wait_for(
                lambda: trial.cancelled() or not store.terminals[terminal.id].running,
                min(limit, 10**8),
            )
            last = store.terminals[terminal.id]
        finally:
            if not store.closed:
                self.shells.stop(terminal.id)
                self.shells.forget(terminal.id)
        # An `undo` may have made it wanted again, after it was cut short.
        if trial.cancelled() or (ended and last.running):
            raise Cancelled
        if not ended:
            raise Overdue(overdue)
        if last.exit_code is None:
            raise OrcaError("unavailable", "The terminal host ended during the check.")
        return last.exit_code
