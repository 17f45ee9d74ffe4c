"""Repositories, and looking at their worktrees."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from jupyter_orca.agents.catalog import Catalog
from jupyter_orca.agents.status import agent_view
from jupyter_orca.api import results
from jupyter_orca.api.operations import repos as ops
from jupyter_orca.config.settings import Settings
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import LISTED, is_intact
from jupyter_orca.worktrees.views import worktree_view


@handler
def show_repository(engine: Engine, call: Call, op: ops.ShowRepository) -> results.Project:
    repo = engine.worktrees.repository(call, op.repo)
    settings = Settings(engine.home, repo.path)
    catalog = Catalog(settings, repo.path, ())
    minimize, maximize = settings.metric()
    return results.Project(
        path=str(repo.path),
        name=settings.repository.project.name or repo.path.name,
        branch=repo.branch(),
        branches=list(repo.branches()),
        default_base=settings.value(lambda config: config.project.worktree_base),
        agents=catalog.choices(call),
        default_agent=catalog.default,
        check=settings.value(lambda config: config.race.check),
        minimize=minimize,
        maximize=maximize,
        data=settings.value(lambda config: config.worktree.data) or [],
    )


@handler
def list_worktrees(engine: Engine, call: Call, op: ops.ListWorktrees) -> list[results.Worktree]:
    return list(
        map(worktree_view, engine.worktrees.select(engine.worktrees.scope(call, op.repo), *LISTED))
    )


@handler
def ps(engine: Engine, call: Call, op: ops.WorktreeProcesses) -> list[results.WorktreeActivity]:
    agents = engine.store.agents.all()

    def activity(record: WorktreeRecord) -> results.WorktreeActivity:
        counts = Counter(engine.worktrees.changes(record)[1].values() if is_intact(record) else ())
        return results.WorktreeActivity(
            **worktree_view(record),
            agents=[agent_view(agent) for agent in agents if agent.worktree == record.id],
            added=counts["added"],
            modified=counts["modified"],
            deleted=counts["deleted"],
        )

    with ThreadPoolExecutor() as pool:
        return list(
            pool.map(activity, engine.worktrees.select(engine.worktrees.scope(call, op.repo)))
        )
