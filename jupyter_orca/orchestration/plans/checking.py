"""The check of a run's merged results. It runs as that of a one-lane race that isn't stored."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.approval import require
from jupyter_orca.config.settings import Settings
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import Region, is_within
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.orchestration.plans.cookbook import recipe_approval
from jupyter_orca.races.checks import Checks
from jupyter_orca.races.rules import TEST_FOLDERS, settle_rules
from jupyter_orca.races.scoring.bench import Trial
from jupyter_orca.races.scoring.pytest_setup import altered_setup, setup_places
from jupyter_orca.store.plans import PlanRecord
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.store.races import LaneRecord, RaceRecord, RaceRequest, Rules, Verdict
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.runs import Work
from jupyter_orca.store.tables import StoreClosed
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.copies import copy_paths
from jupyter_orca.worktrees.environment.environments import RaceVariables
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.sides import Side

TIME_LIMIT = 3600
LANE = "integration"


def _request(folder: str, check: str | None, protect: list[str] | None) -> RaceRequest:
    return RaceRequest(
        folder=folder,
        prompt="",
        agents=[],
        check=check,
        minimize=None,
        maximize=None,
        data=None,
        protect=protect,
        trust=None,
        allow=[],
        network=False,
        check_timeout=TIME_LIMIT,
    )


def _guarded(plan: PlanRecord, protected: list[str], base: Iterable[str]) -> list[str]:
    """Tasks are meant to add tests, so a folder of them stands for the files that it had."""
    folders = {path for path in protected if os.path.basename(path) in TEST_FOLDERS}
    if plan.protect is not None or not folders:
        return protected
    files = {path for path in base if is_within(path, folders)}
    return sorted({*protected} - folders | files)


class Checking:
    def __init__(self, worktrees: Worktrees, checks: Checks) -> None:
        self._worktrees = worktrees
        self._checks = checks

    def rules(self, plan: PlanRecord) -> Rules:
        """Raises if the check can't be used, or is a repository's and not approved."""
        source, repo = Checkout.containing(Path(plan.folder)), Checkout.at(plan.repo)
        settings = Settings(self._worktrees.home, repo.path)
        approved = self._worktrees.approved(repo.path)
        own = plan.check is not None and not plan.check_at_root
        folder = source.relative(Path(plan.folder)) if own else ""
        protect = plan.protect and [os.path.join(plan.folder, path) for path in plan.protect]
        approved_files: list[str] = []
        if plan.check and plan.check_from:
            approval = recipe_approval(plan.check_from, plan.check, source.path, approved)
            require(approval, "A recipe")
            approved_files = list(approval["files"])
        # Once the work is under way, the question of what its objective names comes too late.
        prompt = "" if plan.run else plan.objective
        request = replace(_request(folder, plan.check, protect), prompt=prompt)
        rules = settle_rules(request, source, settings, approved, Provisions())
        rules = replace(rules, protected=sorted({*rules.protected, *approved_files}))
        # Only the exit status counts.
        return replace(rules, metric=None, goal=None)

    def keep_data(self, plan: PlanRecord, worktree: WorktreeRecord) -> None:
        """As it was given, whatever an agent does to the worktree's copy."""
        copy_paths(
            Path(worktree.path), worktree.provisions.copies, self._checks.folder(plan.id).data
        )

    def unchecked(self, plan: PlanRecord, worktree: WorktreeRecord, work: Work) -> list[str]:
        """Those of the changed paths of which the check sees the user's version."""
        assert plan.integration
        guarded = {*plan.integration.rules.protected, *setup_places(plan.integration.rules)}
        if not any(is_within(path, guarded) for path in work.paths):
            return []
        rules, checkout = self._terms(plan, worktree)[0], self._worktrees.checkout(worktree)
        sides = (Side(self._worktrees.snapshots, checkout, one) for one in (work.base, work.files))
        protected = Region(rules.protected + altered_setup(rules, *sides))
        return sorted(path for path in work.paths if path in protected)

    def _terms(self, plan: PlanRecord, worktree: WorktreeRecord) -> tuple[Rules, Snapshot]:
        assert plan.integration
        rules, checkout = plan.integration.rules, self._worktrees.checkout(worktree)
        base = worktree.base_files or Snapshot(checkout.tree(worktree.base_commit))
        files = self._worktrees.snapshots.files(checkout, base) if rules.protected else {}
        return replace(rules, protected=_guarded(plan, rules.protected, files)), base

    def run(
        self, call: Call, plan: PlanRecord, worktree: WorktreeRecord, cancelled: Callable[[], bool]
    ) -> Verdict:
        """On the worktree's files as they are. Raises `Cancelled`."""
        rules, base = self._terms(plan, worktree)
        race = RaceRecord(
            id=plan.id,
            name=plan.name,
            repo=plan.repo,
            checkout=worktree.provisions.source or plan.repo,
            key=None,
            arguments="",
            request=_request(rules.folder, rules.check, None),
            rules=replace(rules, provisions=worktree.provisions),
            branch=None,
            base=base,
            created_at=plan.created_at,
            lanes=[LaneRecord(name=LANE, worktree=worktree.id, agent="", host=worktree.host)],
        )
        variables = RaceVariables(call.env, {}, "", plan.id)
        try:
            self._worktrees.sites.fetch(worktree, cancelled)
            files = self._worktrees.files(worktree, base, keep=True)
            return self._checks.run_in_place(Trial(race, worktree, files, variables, cancelled))
        except StoreClosed:
            raise
        except (OrcaError, OSError) as error:
            return Verdict(passed=False, detail=f"The check could not be run: {error}")

    def log(self, plan: PlanRecord) -> str:
        return self._checks.log(plan.id, plan.worktree or "", False)

    def tidy(self, plan: PlanRecord) -> None:
        self._checks.folder(plan.id).delete_copies()
