"""Staging, committing and pushing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from jupyter_orca.agents.catalog import catalog_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import shipping as ops
from jupyter_orca.api.operations.pulls import CreatePull
from jupyter_orca.api.results.common import Text
from jupyter_orca.api.results.shipping import Shipment, Shipped, ShippedFile
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.integrations.shipping.destination import destination_of, no_remote, push_remote
from jupyter_orca.integrations.shipping.drafting import draft_message
from jupyter_orca.integrations.shipping.selection import Choice
from jupyter_orca.integrations.shipping.shipper import shipment_view
from jupyter_orca.integrations.shipping.survey import Survey, survey
from jupyter_orca.integrations.shipping.views import label_of
from jupyter_orca.integrations.shipping.wording import first_line, task_of
from jupyter_orca.integrations.shipping.work import Work, link_of, work_of
from jupyter_orca.store.records import Absence, WorktreeRecord
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.ownership import refuse_other_agents

Pushing = ops.PreviewShipment | ops.PushWorktree | CreatePull
Committing = ops.CommitWorktree | ops.PushWorktree | CreatePull


def find(engine: Engine, call: Call, name: str, repo: str | None) -> WorktreeRecord:
    """A lane can be shipped from the trash too, as after a pick."""
    try:
        return engine.worktrees.find(call, name, repo)
    except OrcaError as error:
        with suppress(OrcaError):
            if (record := engine.worktrees.find(call, name, repo, "removed")).race:
                return record
        raise error from None


def _fetch(engine: Engine, call: Call, record: WorktreeRecord) -> None:
    def absence() -> Absence | None:
        found = engine.store.worktrees[record.id].absence
        return found if found and found.status == "unreachable" else None

    engine.worktrees.sites.fetch(record, lambda: bool(absence()) or call.abandoned())
    if away := absence():
        raise OrcaError(
            "unreachable",
            f"Nothing was done, since {record.host} may have newer work of {record.name}. "
            f"{away.detail}",
        )
    if record.host and call.abandoned():
        raise OrcaError("cancelled", "It was interrupted.")


@contextmanager
def pushing(engine: Engine, call: Call, op: ops.PushWorktree | CreatePull) -> Iterator[Work]:
    """Its pull request may have been merged since anyone last looked."""
    record = find(engine, call, op.worktree, op.repo)
    if link_of(engine.store, record.id).pull:
        engine.shipping.tracker.refresh(call, [record], if_due=False)
    with working_on(engine, call, record, op.branch) as work:
        yield work


@contextmanager
def working_on(
    engine: Engine, call: Call, record: WorktreeRecord, branch: str | None = None
) -> Iterator[Work]:
    """With its files as the user sees them."""
    with engine.shipping.locks[record.id]:
        unsaved = []
        if record.state == "ready":
            unsaved = engine.events.save(Path(record.path))
            _fetch(engine, call, record)
        work = work_of(engine.store, engine.worktrees, engine.store.worktrees[record.id], branch)
        yield replace(work, notes=[*work.notes, *unsaved])


def surveyed(engine: Engine, call: Call, work: Work, op: Pushing) -> Survey:
    remote = push_remote(work, op.remote)
    if not remote and not isinstance(op, ops.PreviewShipment):
        raise no_remote(work.repo)
    to = destination_of(call, work, remote, op.branch, op.base) if remote else None
    choice = Choice(op.paths, op.exclude, op.include, op.staged, op.squash)
    return survey(call, engine.worktrees, work, choice, to, op.force)


def default_title(engine: Engine, found: Survey) -> str:
    if ticket := engine.tickets.link_of(found.work.record.id):
        return first_line(ticket.title)
    return first_line(task_of(engine.store, found.work))


def default_message(engine: Engine, found: Survey) -> str:
    if (pull := found.work.link.pull) and pull.state == "open":
        return f"Follow up on {label_of(pull)}"
    return default_title(engine, found)


def _drafted(engine: Engine, call: Call, found: Survey, name: str | None) -> str:
    catalog = catalog_of(engine.worktrees, found.work.repo.path)
    used = [agent.launch for agent in engine.store.agents_in(found.work.record.id)]
    if used and not name:
        launch = catalog.launch(call, used[-1].name, None, used[-1].model, None, used[-1].account)
    else:
        launch = catalog.launch(call, name, None, None)
    return draft_message(call, launch, found, task_of(engine.store, found.work))


def writer(engine: Engine, call: Call, found: Survey, op: Committing) -> Callable[[], str]:
    if op.message is not None and op.draft_message:
        raise OrcaError("invalid_argument", "Give `message` or `draft_message`, not both.")

    def write() -> str:
        engine.checkpoints.require_rest(found.work.record, besides=call.agent)
        if op.draft_message:
            return _drafted(engine, call, found, None)
        return default_message(engine, found) if op.message is None else op.message

    return write


@handler
def preview(engine: Engine, call: Call, op: ops.PreviewShipment) -> Shipment:
    with working_on(engine, call, find(engine, call, op.worktree, op.repo), op.branch) as work:
        found = surveyed(engine, call, work, op)
    view = shipment_view(
        found, op.force, default_message(engine, found), default_title(engine, found)
    )
    view["notes"] += [] if found.destination else [no_remote(work.repo).message]
    return view


@handler
def stage(engine: Engine, call: Call, op: ops.StageFiles) -> list[ShippedFile]:
    record = engine.worktrees.find(call, op.worktree, op.repo)
    refuse_other_agents(engine.store, call, record, "stage files in")
    with working_on(engine, call, record) as work:
        return engine.shipping.shipper.committer.stage(work, op.paths, op.unstage)


@handler
def draft(engine: Engine, call: Call, op: ops.DraftCommitMessage) -> Text:
    with working_on(engine, call, find(engine, call, op.worktree, op.repo)) as work:
        choice = Choice(op.paths, op.exclude, [], op.staged, op.squash)
        found = survey(call, engine.worktrees, work, choice)
    return Text(text=_drafted(engine, call, found, op.agent))


@handler
def commit(engine: Engine, call: Call, op: ops.CommitWorktree) -> Shipped:
    record = find(engine, call, op.worktree, op.repo)
    refuse_other_agents(engine.store, call, record, "commit in")
    if record.race or record.detached:
        call.refuse_agents(f"make a branch of {record.name}")
    elif op.branch:
        raise OrcaError("invalid_argument", f"`branch` is for lanes. {record.name} has its own.")
    with working_on(engine, call, record, op.branch) as work:
        choice = Choice(op.paths, op.exclude, op.include, op.staged, op.squash)
        found = survey(call, engine.worktrees, work, choice)
        return engine.shipping.shipper.commit(call, found, writer(engine, call, found, op))


@handler
def push(engine: Engine, call: Call, op: ops.PushWorktree) -> Shipped:
    call.refuse_agents("push")
    with pushing(engine, call, op) as work:
        found = surveyed(engine, call, work, op)
        write = writer(engine, call, found, op)
        shipped = engine.shipping.shipper.push(call, found, write, op.force, op.confirm)
    if (pull := work.link.pull) and pull.state == "merged":
        shipped["notes"].append(f"{label_of(pull)} is merged already. `pull create` opens another.")
    elif pull:
        engine.shipping.tracker.refresh(call, [work.record], if_due=False)
    return shipped
