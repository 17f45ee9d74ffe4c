"""The check of a run's merged results. It runs as that of a one-lane race that isn't stored."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.approval import require
from jupyter_orca.config.commands import named_paths, split_command
from jupyter_orca.config.settings import Settings
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.index import ignored_among
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.orchestration.plans.cookbook import check_approval
from jupyter_orca.races.checks import Checks
from jupyter_orca.races.rules import settle_rules
from jupyter_orca.races.scoring.bench import Trial
from jupyter_orca.store.plans import PlanRecord
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.store.races import LaneRecord, RaceRecord, RaceRequest, Rules, Verdict
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import StoreClosed
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.copies import copy_paths
from jupyter_orca.worktrees.environment.environments import RaceVariables
from jupyter_orca.worktrees.manager import Worktrees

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


def _named_files(source: Checkout, folder: str, check: str | None) -> list[str]:
    """Unlike a race's, not all tests: tasks are meant to add and change those."""
    words = [check, *split_command(check, operators=True)] if check else []
    paths = {p for p in named_paths(words, source.path, folder) if (source.path / p).is_file()}
    return [str(source.path / path) for path in paths - ignored_among(source, paths)]


class Checking:
    def __init__(self, worktrees: Worktrees, checks: Checks) -> None:
        self._worktrees = worktrees
        self._checks = checks

    def rules(self, plan: PlanRecord) -> Rules:
        """Raises if the check can't be used, or is a repository's and not approved."""
        source, repo = Checkout.containing(Path(plan.folder)), Checkout.at(plan.repo)
        settings = Settings(self._worktrees.home, repo.path)
        approved = self._worktrees.approved(repo)
        configured = settings.value(lambda config: config.race.check)
        own = plan.check is not None and not plan.check_at_root
        folder = source.relative(Path(plan.folder)) if own else ""
        protect = plan.protect and [os.path.join(plan.folder, path) for path in plan.protect]
        listed = settings.value(lambda config: config.race.protect)
        if protect is None and (plan.check is not None or listed is None):
            protect = _named_files(source, folder, configured if plan.check is None else plan.check)
        if plan.check and plan.check_from:
            approval = check_approval(plan.check_from, plan.check, source.path, approved)
            require(approval, "A recipe")
            protect = [*(protect or []), *(str(source.path / path) for path in approval["files"])]
        request = _request(folder, plan.check, protect)
        rules = settle_rules(request, source, settings, approved, Provisions())
        # Only the exit status counts.
        return replace(rules, metric=None, goal=None)

    def keep_data(self, plan: PlanRecord, worktree: WorktreeRecord) -> None:
        """As it was given, whatever an agent does to the worktree's copy."""
        copy_paths(
            Path(worktree.path), worktree.provisions.copies, self._checks.folder(plan.id).data
        )

    def run(
        self, call: Call, plan: PlanRecord, worktree: WorktreeRecord, cancelled: Callable[[], bool]
    ) -> Verdict:
        """On the worktree's files as they are. Raises `Cancelled`."""
        assert plan.integration
        rules, checkout = plan.integration.rules, self._worktrees.checkout(worktree)
        base = worktree.base_files or Snapshot(checkout.tree(worktree.base_commit))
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
            lanes=[LaneRecord(name=LANE, worktree=worktree.id, agent="")],
        )
        variables = RaceVariables(call.env, {}, "", plan.id)
        try:
            files = self._worktrees.files(worktree, base, keep=True)
            return self._checks.run(Trial(race, worktree, files, variables, cancelled))
        except StoreClosed:
            raise
        except (OrcaError, OSError) as error:
            return Verdict(passed=False, detail=f"The check could not be run: {error}")

    def log(self, plan: PlanRecord) -> str:
        return self._checks.log(plan.id, plan.worktree or "", False)

    def tidy(self, plan: PlanRecord) -> None:
        self._checks.folder(plan.id).delete_copies()
