"""The baseline's counterpart of a lane's worktree: where its setup and archive scripts run."""

import os
import re
import shutil
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.settings import Settings
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.files import GIGABYTE, delete_tree
from jupyter_orca.races.folders import BASELINE, RaceFolder
from jupyter_orca.races.scoring.bench import Bench, Couriers, Trial
from jupyter_orca.races.scoring.metrics import last_line, tail
from jupyter_orca.races.scoring.scratch import fill
from jupyter_orca.store.provisions import Script
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.copies import Meter, clone_file, remove_paths
from jupyter_orca.worktrees.environment.environments import Environments, Layer
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.provisions.ignored import absent_entries
from jupyter_orca.worktrees.provisions.large_files import check_out_dvc, dvc_outputs
from jupyter_orca.worktrees.provisions.provisioning import configured_script
from jupyter_orca.worktrees.provisions.scripts import (
    ARCHIVE_SECONDS,
    require_approved,
    script_command,
)

SETUP_SECONDS = 3600
# The most that is copied to learn whether a failed baseline only lacks the user's ignored files.
TRIAL_LIMIT = GIGABYTE


def missing_files(race: RaceRecord, home: Path, complaint: str) -> tuple[list[str], list[str]]:
    """The user's ignored files that could be given to a failed baseline, and those it names."""
    source, provisions = Checkout.at(race.checkout), race.rules.provisions
    given = [*provisions.left_out, *dvc_outputs(source, []), os.path.relpath(home, source.path)]
    meter, costs = Meter(home), {}
    for path in absent_entries(source, given):
        try:
            costs[path] = meter.cost(source.path / path)
        except (OrcaError, OSError):  # unreadable, so it can't be tried
            costs[path] = TRIAL_LIMIT + 1
    costs.pop(race.rules.metrics_file or "", None)
    tried, room = [], TRIAL_LIMIT
    for path in sorted(costs, key=costs.__getitem__):
        if (room := room - costs[path]) >= 0:
            tried.append(path)
    told = f"{race.rules.check} {complaint}"
    named = [
        path
        for path in costs
        if re.search(rf"(?<![\w.-]){re.escape(os.path.basename(path))}(?![\w.-])", told)
    ]
    return tried, named


class Baseline:
    """The setup script runs once, and each check in a copy of what it left."""

    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        shells: Shells,
        environments: Environments,
        race: RaceRecord,
        couriers: Couriers,
    ) -> None:
        self._couriers = couriers
        self._store = store
        self._worktrees = worktrees
        self._shells = shells
        self._environments = environments
        self._race = race
        self._folder = RaceFolder(worktrees.home, race.id)
        self._place = self._folder.work / BASELINE
        self._layer = Layer(self._place / f"{race.id}_base", self._place / "repository")
        self._ready = self._place / "ready"
        # It may have made things outside its folder, such as a schema.
        self._used = self._folder.path / "baseline.used"

    @property
    def has_run(self) -> bool:
        return self._used.exists()

    def set_up(self, trial: Trial) -> None:
        self._used.touch()
        if trial.holdout and self._ready.exists():
            return
        delete_tree(self._place)
        # A script that was corrected since has run in the lanes that were retried.
        lanes = [self._store.worktrees[lane.worktree].provisions for lane in self._race.lanes]
        planned = self._race.rules.provisions.script
        if script := next((one.script for one in lanes if one.setup == "done"), planned):
            self.fill(trial, self._layer.sources)
            self._run(trial, script, BASELINE, SETUP_SECONDS)
            self._ready.touch()

    def fill(self, trial: Trial, root: Path, *, data: bool = True) -> Layer | None:
        """Write the baseline's files. Returns the installs that they need, if any."""
        if self._ready.exists():
            shutil.copytree(
                self._layer.sources,
                root,
                symlinks=True,
                copy_function=lambda old, new: clone_file(Path(old), Path(new)),
            )
            return self._layer
        race, like, provisions = self._race, self._like(), self._race.rules.provisions
        assert like.python
        frozen = self._folder.data if data else None
        fill(self._worktrees, race, None, race.base, frozen, root, like.base_commit)
        env, source = trial.own_variables, Path(race.checkout)
        check_out_dvc(GitFolder(root), source, provisions.left_out, env, like.python)
        remove_paths(root, provisions.withheld)
        return None

    def tear_down(self) -> None:
        """Run the archive script, as for a lane that is removed."""
        race = self._race
        if script := configured_script(Settings(self._worktrees.home, Path(race.repo)), "archive"):
            variables = self._environments.of_race(self._like())
            trial = Trial(race, None, race.base, variables, lambda: False)
            if not self._ready.exists():
                delete_tree(self._place)
                self.fill(trial, self._layer.sources)
            self._run(trial, script, "archive", ARCHIVE_SECONDS)
        self._used.unlink()
        delete_tree(self._place)

    def _like(self) -> WorktreeRecord:
        return self._store.worktrees[self._race.lanes[0].worktree]

    def _run(self, trial: Trial, script: Script, log: str, limit: float) -> None:
        race, (venv, root), name = self._race, self._layer, f"The {script.title.lower()} script"
        require_approved(self._store, script, race.repo, root)
        env = self._environments.for_scratch(self._like(), trial.own_variables, root, venv, None)
        stdout, stderr = (
            self._folder.output(log, kind, holdout=trial.holdout) for kind in ("stdout", "stderr")
        )
        # Scripts run where the lanes' do.
        courier = self._couriers(self._like().host)
        bench = Bench(
            self._store, self._shells, trial, root, env, stdout, stderr, courier, self._layer
        )
        argv = script_command(script.text, env)
        if code := bench.execute(argv, "", limit, f"{name} ran past {limit:g} s."):
            cause = (last_line(tail(stderr)) or last_line(tail(stdout)))[:300]
            raise OrcaError("refused", f"{name} failed with exit code {code}. {cause}")
