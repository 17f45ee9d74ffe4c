"""Run a race's check in a scratch copy, with the data and protected files as given."""

from collections.abc import Callable
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import LANE_VARIABLE
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.files import (
    Region,
    blocking_parent,
    copy_file,
    delete_tree,
    is_within,
    require_room,
)
from jupyter_orca.git.snapshot import Snapshot, ignored_files
from jupyter_orca.races.metrics import Verdict, judge, tail
from jupyter_orca.store.records import RaceRecord, TerminalRecord, WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.data import copy_data
from jupyter_orca.worktrees.environments import Environments
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.shells import Shells

BASELINE = "baseline"
# The terminal host owns the processes. Output goes to files, so that a warning on stderr can't
# be taken for the last line.
REDIRECTED = 'exec 3>&1 </dev/null >"$1" 2>"$2"; exec /bin/sh -c "$0"'


class Checks:
    def __init__(
        self, store: Store, worktrees: Worktrees, shells: Shells, environments: Environments
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._shells = shells
        self._environments = environments

    def folder(self, race: str) -> Path:
        return self._worktrees.home / "races" / race

    def data_folder(self, race: str) -> Path:
        """The data as it was when the race began."""
        return self.folder(race) / "data"

    def _logs(self, race: RaceRecord, lane: WorktreeRecord | None) -> list[Path]:
        name = lane.id if lane else BASELINE
        return [self.folder(race.id) / f"{name}.{stream}" for stream in ("stdout", "stderr")]

    def log(self, race: RaceRecord, lane: WorktreeRecord | None) -> str:
        return "".join(map(tail, self._logs(race, lane)))

    def end_leftovers(self) -> None:
        """End the checks of an earlier engine. They are run again."""
        for terminal in self._shells.of(None):
            self._shells.stop(terminal)
            self._shells.forget(terminal)

    def run(
        self,
        race: RaceRecord,
        lane: WorktreeRecord | None,
        files: Snapshot,
        cancelled: Callable[[], bool],
    ) -> Verdict | None:
        """Check a lane's files, or without a lane the baseline. None if it was cancelled."""
        assert race.rules.check
        folder = self.folder(race.id) / "scratch"
        scratch, venv = folder / (Path(race.repo).name or "repo"), folder / f"{race.id}_check"
        logs = self._logs(race, lane)
        terminal = TerminalRecord(id=new_id("check"), worktree=None, title=race.name)
        try:
            delete_tree(folder)
            self._fill(race, lane, files, scratch)
            like = lane or self._store.worktrees[race.lanes[0].worktree]
            own = self._environments.recall(like, lane.id if lane else race.id)
            own = own if lane else own | {LANE_VARIABLE: BASELINE}
            env = self._environments.for_scratch(like, own, scratch, venv, base=not lane)
            argv = ["/bin/sh", "-c", REDIRECTED, race.rules.check, *map(str, logs)]
            self._shells.open(terminal, argv, scratch / race.rules.folder, env)
            ended = self._store.wait_for(
                lambda: cancelled() or not self._store.terminals[terminal.id].running,
                min(race.request.check_timeout, 10**8),
            )
            code = self._store.terminals[terminal.id].exit_code
        finally:
            # After a hand-over the next engine may be using the folder already.
            if not self._store.closed:
                self._shells.stop(terminal.id)
                self._shells.forget(terminal.id)
                delete_tree(folder)
        if cancelled():
            return None
        if not ended:
            limit = race.request.check_timeout
            return Verdict(False, {}, f"The check ran past its `check_timeout` of {limit:g} s.")
        if code is None:
            raise OrcaError("unavailable", "The terminal host ended during the check.")
        return judge(code, tail(logs[0]), tail(logs[1]), race.rules.metric)

    def _fill(
        self, race: RaceRecord, lane: WorktreeRecord | None, files: Snapshot, scratch: Path
    ) -> None:
        repo, snapshots, rules = Checkout.at(race.repo), self._worktrees.snapshots, race.rules
        fixed = Region(rules.protected + rules.provisions.data)
        own = {path for path in snapshots.files(repo, files) if path not in fixed}
        snapshots.export(repo, files, own, scratch)
        if lane:
            # What the agent built, such as a trained model, is part of what is checked.
            built = ignored_files(self._worktrees.checkout(lane), fixed)
            require_room(
                "The lane's ignored files", sum(built.values()), 1, scratch, "Delete some of them."
            )
            for path in built.keys() - own:
                if not blocking_parent(scratch, path):
                    copy_file(Path(lane.path, path), scratch / path)
        given = [
            path
            for path in snapshots.files(repo, race.base)
            if path in fixed and not is_within(path, rules.provisions.data)
        ]
        snapshots.export(repo, race.base, given, scratch)
        copy_data(self.data_folder(race.id), rules.provisions.data, scratch)
        (scratch / rules.folder).mkdir(parents=True, exist_ok=True)
        # Tools that look for the project's root must stop here.
        GitFolder(scratch).run("init", "--quiet", "--template=")
