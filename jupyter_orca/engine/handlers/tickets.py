"""Tickets, and worktrees made from them."""

import re

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import tickets as ops
from jupyter_orca.api.operations.agents import RunAgent
from jupyter_orca.api.operations.pulls import CheckOutPull
from jupyter_orca.api.operations.worktrees import CreateWorktree
from jupyter_orca.api.results.common import Text
from jupyter_orca.api.results.tickets import (
    FullTicket,
    TicketBoard,
    TicketLink,
    TicketList,
    TicketSources,
    TicketWorktree,
)
from jupyter_orca.api.results.worktrees import Worktree
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.integrations.services.links import parse_link
from jupyter_orca.integrations.tickets import listing
from jupyter_orca.integrations.tickets.desk import Desk
from jupyter_orca.integrations.tickets.links import WORKFLOWS, link_view
from jupyter_orca.integrations.tickets.quoting import branch_for, prompt_for, visible_body
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import LISTED
from jupyter_orca.worktrees.views import worktree_view


def _repository(desk: Desk) -> Checkout:
    if not desk.repo:
        raise OrcaError(
            "not_a_repository",
            "This needs a clone. Run it inside one, give its folder as `repo`, or make one with "
            "`jupyter-orca repo add --url URL`.",
        )
    return desk.repo


def _sources(engine: Engine, desk: Desk) -> TicketSources:
    return TicketSources(
        sources=desk.sources(),
        progress=bool(desk.repo and engine.tickets.links.is_tracking(str(desk.repo.path))),
        notes=[] if desk.remotes else [problem.message for problem in desk.problems[:1]],
    )


@handler
def list_tickets(engine: Engine, call: Call, op: ops.ListTickets) -> TicketList:
    return listing.list_tickets(engine.tickets.desk(call, op.repo), op)


@handler
def board(engine: Engine, call: Call, op: ops.ShowBoard) -> TicketBoard:
    return listing.show_board(engine.tickets.desk(call, op.repo), op)


@handler
def show(engine: Engine, call: Call, op: ops.ShowTicket) -> FullTicket:
    found = engine.tickets.desk(call, op.repo).get(op.ticket, op.service)
    body, branch, prompt = visible_body(found), branch_for(found), prompt_for(found)
    return FullTicket(**found.ticket, body=body, branch=branch, prompt=prompt)


@handler
def sources(engine: Engine, call: Call, op: ops.ListSources) -> TicketSources:
    return _sources(engine, engine.tickets.desk(call, op.repo))


@handler
def set_tickets(engine: Engine, call: Call, op: ops.SetTickets) -> TicketSources:
    call.refuse_agents("choose what goes back to a tracker")
    desk = engine.tickets.desk(call, op.repo)
    if op.progress is not None:
        engine.tickets.links.track(str(_repository(desk).path), op.progress)
    return _sources(engine, desk)


@handler
def links(engine: Engine, call: Call, op: ops.ListLinks) -> list[TicketLink]:
    scope = engine.worktrees.scope(call, op.repo)
    here = {record.id for record in engine.worktrees.select(scope, *LISTED)}
    here |= {race.id for race in engine.store.races.all() if scope in (None, race.repo)}
    return [link_view(link) for link in engine.store.links.all() if link.work in here]


@handler
def report(engine: Engine, call: Call, op: ops.ReportProgress) -> TicketLink:
    call.refuse_agents("move a ticket")
    scope = engine.worktrees.scope(call, op.repo)
    races = [race for race in engine.store.races.all() if scope in (None, race.repo)]
    race = next((race for race in races if op.work in (race.id, race.name)), None)
    work = race or engine.worktrees.find(call, op.work, op.repo, *LISTED, "removed")
    link = engine.tickets.links.of(work.id)
    if not link or link.ticket["service"] not in WORKFLOWS:
        raise OrcaError(
            "refused", f"{work.name} has no Linear or Jira ticket. See `jupyter-orca ticket links`."
        )
    engine.store.links.update(link.id, owed=op.progress or link.owed or link.progress)
    engine.tickets.links.report(link.id, call.env)
    return link_view(engine.store.links[link.id])


@handler
def first_prompt(engine: Engine, call: Call, op: ops.TicketPrompt) -> Text:
    return Text(text=engine.tickets.first_prompt(op.worktree) or "")


@handler
def from_ticket(engine: Engine, call: Call, op: ops.FromTicket) -> TicketWorktree:
    if op.agent and op.background:
        raise OrcaError("invalid_argument", "Give `agent` or `background`, not both.")
    desk = engine.tickets.desk(call, op.repo)
    repo = _repository(desk)
    if op.repo and not call.path(op.repo).exists():
        op.repo = str(repo.path)
    call.progress("Reading the ticket")
    details = desk.get(op.ticket, op.service)
    ticket, prompt, agent = details.ticket, prompt_for(details, op.prompt), None
    view: Worktree
    if ticket["kind"] == "pull":
        if op.base or op.parent or op.current_files or op.data or op.host:
            raise OrcaError(
                "invalid_argument",
                "A pull request opens from its own branch, on this machine and without your data. "
                "Leave out `base`, `parent`, `current_files`, `data` and `host`.",
            )
        view = engine.perform(call, CheckOutPull(ticket["url"], op.name, repo=op.repo))
    else:
        view = worktree_view(*engine.tickets.create(call, repo, details, op))
        link = parse_link(ticket["url"])
        if link and link.project and not desk.remote_for(link.path):
            view["notes"].append(f"The issue is in {link.path}, and its worktree in {repo.path}.")
    if op.agent:
        try:
            run = RunAgent(view["id"], op.agent, prompt, op.trust)
            agent = engine.perform(call, run)["id"]
        except OrcaError as error:
            step = f"{view['name']} was created; start an agent in it with `agent run`."
            raise OrcaError(error.code, f"{error.message} {step}") from error
    return TicketWorktree(**view, ticket=ticket, prompt=prompt, agent=agent)


def from_pasted_link(engine: Engine, call: Call, op: CreateWorktree) -> Worktree | None:
    """None unless the new worktree's name is a ticket's link."""
    if not parse_link(op.name):
        return None
    shared = ("base", "parent", "repo", "current_files", "data", "background", "host")
    return from_ticket(engine, call, ops.FromTicket(op.name, **{n: getattr(op, n) for n in shared}))


@handler
def from_issue(engine: Engine, call: Call, op: ops.FromIssue) -> TicketWorktree:
    request = ops.FromTicket(str(op.issue), None, op.name, op.base, op.agent, op.prompt, op.trust)
    request.repo = op.repo
    return from_ticket(engine, call, request)


@handler
def from_linear(engine: Engine, call: Call, op: ops.FromLinear) -> TicketWorktree:
    task, team = str(op.task).strip(), (op.project or "").strip().upper()
    if team and task.isdecimal():
        task = f"{team}-{task}"
    link = parse_link(task)
    if team and not re.match(f"{re.escape(team)}-", link.key if link else task, re.IGNORECASE):
        raise OrcaError("invalid_argument", f"{task} is not in {team}. Correct or drop `project`.")
    request = ops.FromTicket(task, "linear", op.name, op.base, op.agent, op.prompt, op.trust)
    request.repo = op.repo
    return from_ticket(engine, call, request)
