"""Approval, and the engine itself."""

import os
from pathlib import Path

from jupyter_orca import __version__
from jupyter_orca.agents.catalog import Catalog
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import system as ops
from jupyter_orca.api.results.common import Nothing
from jupyter_orca.api.results.system import Approval, EngineStatus, Finding
from jupyter_orca.config import scripts
from jupyter_orca.config.settings import Settings
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.doctor import examine
from jupyter_orca.races.rules import check_approval
from jupyter_orca.worktrees.calls import Call


@handler
def approve(engine: Engine, call: Call, op: ops.Approve) -> list[Approval]:
    repo = engine.worktrees.repository(call, op.repo)
    settings, approved = Settings(engine.home, repo.path), engine.worktrees.approved(repo.path)
    items = Catalog(settings, repo.path, approved).approvals()
    if check := settings.repository.race.check:
        items.append(check_approval(check, repo.path, approved))
    items += scripts.approvals(settings, repo.path, approved)
    items += engine.plans.drafting.cookbook.approvals(repo.path, approved)
    if set(op.digests) - {item["digest"] for item in items}:
        raise OrcaError("stale", "orca.yaml or its files changed while you read. Look again.")
    if chosen := [item for item in items if op.yes or item["digest"] in op.digests]:
        call.refuse_agents("approve orca.yaml")
        with engine.store.transaction():
            record = engine.worktrees.register(repo)
            digests = {*record.approved, *(item["digest"] for item in chosen)}
            engine.store.repositories.update(record.id, approved=sorted(digests))
        for item in chosen:
            item["approved"] = True
    return items


@handler
def doctor(engine: Engine, call: Call, op: ops.Doctor) -> list[Finding]:
    scope = engine.worktrees.scope(call, op.repo)
    return list(examine(engine, call, Path(scope) if scope else None))


@handler
def status(engine: Engine, call: Call, op: ops.ShowStatus) -> EngineStatus:
    return EngineStatus(
        version=__version__,
        home=str(engine.home),
        engine_pid=os.getpid(),
        host_pid=engine.host.pid(),
        headless=engine.headless,
        working_agents=engine.working_agents(),
    )


@handler
def shutdown(engine: Engine, call: Call, op: ops.Shutdown) -> Nothing:
    """The socket's server sees to the engine's own end."""
    if op.terminals:
        try:
            for race in engine.store.races.all():
                engine.races.stop(race)
            engine.agents.stop_where(lambda agent: agent.process != "exited")
        except OrcaError as error:
            # A host of another version takes no requests, but it can still be ended.
            if error.code != "version_mismatch":
                raise
        engine.host.shutdown()
    return Nothing()


@handler
def documents_saved(engine: Engine, call: Call, op: ops.DocumentsSaved) -> Nothing:
    engine.events.saved(op.request, op.unsaved)
    return Nothing()
