"""Run a race's check or holdout in a scratch copy, with the data and protected files as given."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.races import Plot
from jupyter_orca.api.wording import listed
from jupyter_orca.git.files import delete_tree
from jupyter_orca.git.raw import Version
from jupyter_orca.notebooks.run import PLOTS_VARIABLE
from jupyter_orca.races.folders import RaceFolder
from jupyter_orca.races.scoring.baseline import Baseline, missing_files
from jupyter_orca.races.scoring.bench import Bench, Cancelled, Courier, Couriers, Overdue, Trial
from jupyter_orca.races.scoring.memory import KILLED, MEANWHILE, kill_cause, memory_kills
from jupyter_orca.races.scoring.metrics import judge, tail
from jupyter_orca.races.scoring.noise import combine
from jupyter_orca.races.scoring.scratch import fill
from jupyter_orca.races.scoring.shortcuts import printed_digest
from jupyter_orca.store.races import RaceRecord, Verdict
from jupyter_orca.store.room import DiskFull, is_full
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.copies import clear, copy_paths
from jupyter_orca.worktrees.environment.environments import Environments, Layer, RaceVariables
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.sites import Check

OUTPUTS = ("stdout", "stderr", "plots")


def _read_plots(file: Path) -> list[Plot]:
    try:
        return msgspec.json.decode(file.read_bytes(), type=list[Plot])
    except (FileNotFoundError, msgspec.DecodeError):
        return []


class Checks:
    def __init__(
        self, store: Store, worktrees: Worktrees, shells: Shells, environments: Environments
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._shells = shells
        self._environments = environments
        self._baseline_locks = Locks()
        self.couriers: Couriers = lambda host: None

    def folder(self, race: str) -> RaceFolder:
        return RaceFolder(self._worktrees.home, race)

    def log(self, race: str, subject: str, holdout: bool) -> str:
        files = (self.folder(race).output(subject, kind, holdout=holdout) for kind in OUTPUTS[:2])
        return "".join(map(tail, files))

    def plots(self, race: str, subject: str, holdout: bool) -> list[Plot]:
        return _read_plots(self.folder(race).output(subject, "plots", holdout=holdout))

    def forget_outputs(self, race: str, subject: str) -> None:
        """Those of earlier files would be taken for the present ones'."""
        for kind in OUTPUTS:
            for holdout in (False, True):
                self.folder(race).output(subject, kind, holdout=holdout).unlink(missing_ok=True)

    def end_leftovers(self) -> None:
        """End the checks of an earlier engine. They are run again."""
        for terminal in self._shells.of(None):
            self._shells.stop(terminal)
            self._shells.forget(terminal)

    def variables(self, race: RaceRecord) -> RaceVariables:
        first = self._store.worktrees[race.lanes[0].worktree]
        # A plan's check has no lane, and takes no variables to another machine.
        return (
            self._environments.of_race(first) if first.race else RaceVariables({}, {}, "", race.id)
        )

    def run_in_place(self, trial: Trial) -> Verdict:
        """As `run`, on whichever machine is to check it."""
        if not (site := self._worktrees.sites.for_check(trial.race, trial.lane)):
            return self.run(trial)
        given = trial.race, trial.lane, trial.files, trial.variables.overrides
        return site.check(Check(*given, trial.cancelled, trial.slot, trial.holdout))

    def run(self, trial: Trial) -> Verdict:
        """Raises `Cancelled`, or an error if there is no verdict that others can be held to."""
        if trial.lane:
            try:
                return self._repeat(trial)
            except Overdue as error:
                return Verdict(passed=False, detail=error.message)
        with self._baseline_locks[trial.race.id]:
            if trial.cancelled():
                raise Cancelled
            self._baseline(trial.race).set_up(trial)
            verdict = self._repeat(trial)
            if not (verdict.passed or trial.holdout) and (lacking := self._lacking(trial, verdict)):
                raise OrcaError(
                    "refused",
                    f"It lacks {listed(lacking)}, which git ignores. Give what it needs as `data` "
                    f"or in .worktreeinclude, and race again. {verdict.detail}",
                )
            return verdict

    def tear_down_baseline(self, race: RaceRecord) -> list[str]:
        """Once its checks have been stopped. Returns notes for the user."""
        baseline = self._baseline(race)
        with self._baseline_locks[race.id]:
            try:
                if baseline.has_run:
                    baseline.tear_down()
            except StoreClosed:
                raise
            except (OrcaError, OSError) as error:
                return [f"The baseline was not torn down. {error}"]
        return []

    def _baseline(self, race: RaceRecord) -> Baseline:
        return Baseline(
            self._store, self._worktrees, self._shells, self._environments, race, self.couriers
        )

    def _courier(self, trial: Trial) -> Courier | None:
        race = trial.race
        return self.couriers(race.request.check_host or (trial.lane or race.lanes[0]).host)

    def _repeat(self, trial: Trial) -> Verdict:
        """Each run has a fresh copy, so that none gains by what an earlier one cached."""
        runs, repeats = [], trial.race.request.repeats
        for number in range(1, repeats + 1):
            runs.append(verdict := self._attempt(trial, trial.subject))
            if not verdict.passed:
                which = f"Run {number} of {repeats}: " if number > 1 else ""
                return replace(verdict, detail=which + verdict.detail, runs=number)
        return combine(runs)

    def _lacking(self, trial: Trial, verdict: Verdict) -> list[str]:
        """The user's ignored files, if the baseline failed only for want of them."""
        tried, named = missing_files(trial.race, self._worktrees.home, verdict.detail)
        if self._courier(trial):  # they may hold secrets
            return named
        if untried := [path for path in named if path not in tried]:
            return untried
        try:
            second = self._attempt(trial, "trial", tried) if tried and verdict.runs == 1 else None
        except Overdue:  # it got further than before
            return named or tried
        return named or tried if second and second.passed else []

    def _attempt(self, trial: Trial, name: str, extra: Sequence[str] = ()) -> Verdict:
        race, folder = trial.race, self.folder(trial.race.id)
        place = (folder.holdout_work if trial.holdout else folder.work) / str(trial.slot)
        root = place / (Path(race.repo).name or "repo")
        stdout, stderr, plots = (folder.output(name, k, holdout=trial.holdout) for k in OUTPUTS)
        try:
            delete_tree(place)
            plots.unlink(missing_ok=True)
            beneath, stored = self._fill(trial, root, data=not (courier := self._courier(trial)))
            copy_paths(Path(race.checkout), extra, root)
            env = {} if courier else self._activate(trial, root, beneath)
            env[PLOTS_VARIABLE] = str(plots)
            verdict = self._judge(
                Bench(
                    self._store,
                    self._shells,
                    trial,
                    root,
                    env,
                    stdout,
                    stderr,
                    courier,
                    beneath,
                    plots,
                    stored,
                )
            )
            printed = printed_digest(race.rules, stdout) if verdict.passed else ""
            return replace(verdict, plots=len(_read_plots(plots)), printed=printed)
        finally:
            # After a hand-over the next engine may be using the folder already.
            if not self._store.closed:
                delete_tree(place)

    def _activate(self, trial: Trial, root: Path, beneath: Layer | None) -> dict[str, str]:
        like = trial.lane or self._store.worktrees[trial.race.lanes[0].worktree]
        venv = root.with_name(f"{trial.race.id}_check{trial.slot}")
        return self._environments.for_scratch(like, trial.own_variables, root, venv, beneath)

    def _fill(
        self, trial: Trial, root: Path, *, data: bool
    ) -> tuple[Layer | None, dict[str, Version]]:
        race, lane, folder = trial.race, trial.lane, self.folder(trial.race.id)
        stored = {}
        if lane:
            frozen = folder.data if data else None
            stored = fill(self._worktrees, race, lane, trial.files, frozen, root, lane.base_commit)
            layer: Layer | None = Layer(self._environments.venv(lane), Path(lane.path))
        else:
            layer = self._baseline(race).fill(trial, root, data=data)
        if trial.holdout:
            copy_paths(folder.holdout_files, race.rules.provisions.withheld, root)
            (root / race.request.folder).mkdir(parents=True, exist_ok=True)
        return layer, stored

    def _judge(self, bench: Bench) -> Verdict:
        holdout, request, rules = (
            bench.trial.holdout,
            bench.trial.race.request,
            bench.trial.race.rules,
        )
        what = "The holdout" if holdout else "The check"
        command = rules.holdout_command if holdout else rules.check_command
        assert command
        # Whatever is there was not written by this run.
        file = clear(bench.root, rules.metrics_file) if rules.metrics_file else None
        kills, limit = memory_kills(), request.check_timeout
        code = bench.execute(
            ["/bin/sh", "-c", command],
            request.folder if holdout else rules.folder,
            limit,
            f"{what} ran past its `check_timeout` of {limit:g} s.",
        )
        memory_ran_out = not bench.courier and memory_kills() > kills
        if code == KILLED:
            return Verdict(passed=False, detail=f"{what} {kill_cause(memory_ran_out)}")
        if holdout and file and not file.exists():
            file = None
        verdict = judge(what, code, tail(bench.stdout), tail(bench.stderr), rules.metric, file)
        if not verdict.passed and is_full():
            # It could not even print its result.
            raise DiskFull(verdict.detail)
        # As when one of its workers was the victim.
        if memory_ran_out and not verdict.passed:
            return replace(verdict, detail=f"{verdict.detail} {MEANWHILE}")
        return verdict
