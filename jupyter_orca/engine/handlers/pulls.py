"""Pull requests."""

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import pulls as ops
from jupyter_orca.api.operations.agents import RunAgent, SendToAgent
from jupyter_orca.api.operations.trash import RemoveWorktree
from jupyter_orca.api.results.agents import Agent
from jupyter_orca.api.results.common import Nothing, Text
from jupyter_orca.api.results.pulls import PullComment, PullDetails, PullRequest
from jupyter_orca.api.results.worktrees import Removal, Worktree
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.shipping import (
    default_title,
    find,
    pushing,
    surveyed,
    working_on,
    writer,
)
from jupyter_orca.integrations.shipping import feedback
from jupyter_orca.integrations.shipping.opening import Description, Opening, checked
from jupyter_orca.integrations.shipping.selection import Choice
from jupyter_orca.integrations.shipping.survey import Survey, survey
from jupyter_orca.integrations.shipping.views import label_of, pull_view, pull_views
from jupyter_orca.integrations.shipping.wording import exposure_lines, scoreboard
from jupyter_orca.integrations.shipping.work import Work, link_of, work_of
from jupyter_orca.store.pulls import pull_id
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.views import worktree_view


def _work(engine: Engine, call: Call, name: str, repo: str | None) -> Work:
    return work_of(engine.store, engine.worktrees, find(engine, call, name, repo))


def _view(engine: Engine, work: Work, notes: list[str]) -> PullRequest:
    return pull_view(engine.store, link_of(engine.store, work.record.id), notes)


def _scoreboard(engine: Engine, found: Survey, op: ops.CreatePull) -> str:
    race, lane = found.work.race, found.work.lane
    if not (race and lane):
        raise OrcaError("invalid_argument", "Only a race's lane has a `scoreboard`.")
    if race.state == "open" and race.rules.check and engine.referee.expire_stale(race, [lane]):
        raise OrcaError(
            "stale",
            f"The files of {lane.name} have changed since it was scored, so it is being checked "
            "again. Nothing was pushed. Ship it once it has its new score.",
        )
    lacking = [
        e for e in found.exposures if e["treatment"] != "published" and e["kind"] != "outputs"
    ]
    caveat = "The scores were measured with local files or edits that this pull request lacks."
    is_partial = bool(lacking or op.paths is not None or op.exclude)
    return scoreboard(engine.races.view(race.id), lane.name, [caveat] * is_partial)


def _description(engine: Engine, found: Survey, op: ops.CreatePull) -> Description:
    parts = [op.body.strip(), _scoreboard(engine, found, op) if op.scoreboard else ""]
    ticket = engine.tickets.link_of(found.work.record.id)
    parts += [ticket.closing] if ticket and ticket.closing not in op.body else []
    title = default_title(engine, found) if op.title is None else op.title
    body = "\n\n".join(filter(None, parts))
    found.secrets.require_none(f"{title}\n{body}", "The title or description")
    return checked(Description(title, body, op.draft))


@handler
def create(engine: Engine, call: Call, op: ops.CreatePull) -> PullRequest:
    call.refuse_agents("open a pull request")
    checked(Description(op.title or "To be found", op.body, op.draft))
    shipping = engine.shipping
    with pushing(engine, call, op) as work:
        found = surveyed(engine, call, work, op)
        assert found.destination
        description, write = _description(engine, found, op), writer(engine, call, found, op)
        opening = Opening(engine.store, shipping.tracker, call, work, found.destination)
        shipped = shipping.shipper.push(call, found, write, op.force, op.confirm)
        is_new = opening.open(shipped["head"], description)
    shipping.tracker.refresh(call, [work.record], if_due=False)
    known = "The branch had this pull request already; its title and description were kept."
    return _view(engine, work, [known] * (not is_new) + shipped["notes"])


@handler
def check_out(engine: Engine, call: Call, op: ops.CheckOutPull) -> Worktree:
    call.refuse_agents("check out a pull request")
    record, notes = engine.shipping.checkouts.check_out(call, op)
    return worktree_view(record, notes)


@handler
def list_pulls(engine: Engine, call: Call, op: ops.ListPulls) -> list[PullRequest]:
    records = engine.worktrees.select(engine.worktrees.scope(call, op.repo), "ready", "removed")
    records = [record for record in records if record.state == "ready" or record.race]
    engine.shipping.tracker.refresh(call, records, if_due=False)
    return pull_views(engine.store, [pull_id(record.id) for record in records])


@handler
def watch(engine: Engine, call: Call, op: ops.WatchPulls) -> Nothing:
    engine.shipping.tracker.refresh(call, engine.store.worktrees.select(op.worktrees), if_due=True)
    return Nothing()


@handler
def show(engine: Engine, call: Call, op: ops.ShowPull) -> PullDetails:
    work = _work(engine, call, op.worktree, op.repo)
    pull = engine.shipping.tracker.current(call, work)
    forge = engine.shipping.tracker.forge(call, pull)
    comments = [
        PullComment(
            id=c.id, author=c.author, body=c.body, path=c.path, line=c.line, resolved=c.resolved
        )
        for c in forge.review_comments(pull.number)
        if c.body.strip()
    ]
    methods = forge.conventions().merge_methods if pull.state == "open" else []
    return PullDetails(**_view(engine, work, []), comments=comments, methods=methods)


@handler
def log(engine: Engine, call: Call, op: ops.ReadPullLog) -> Text:
    pull = engine.shipping.tracker.current(call, _work(engine, call, op.worktree, op.repo))
    if not (checks := feedback.chosen_checks(pull, [op.check] if op.check else [])):
        raise OrcaError("not_found", f"No check of {label_of(pull)} has failed. Name a `check`.")
    return Text(text=engine.shipping.tracker.forge(call, pull).check_log(checks[0]["id"]))


@handler
def send(engine: Engine, call: Call, op: ops.SendFeedback) -> Agent:
    call.refuse_agents("pass a pull request's feedback on")
    record = engine.worktrees.find(call, op.worktree, op.repo)
    agents = engine.store.agents_in(record.id)
    if not agents and record.provisions.untrusted:
        raise OrcaError(
            "refused",
            f"{record.name} has someone else's files, which an agent would run and may take its "
            "settings from. Read them, start an agent there with `agent run`, and send again.",
        )
    pull = engine.shipping.tracker.current(call, work_of(engine.store, engine.worktrees, record))
    forge = engine.shipping.tracker.forge(call, pull)
    everything = op.checks is None and op.comments is None
    checks, comments = [], []
    if everything or op.checks is not None:
        checks = feedback.chosen_checks(pull, op.checks or [])
    if everything or op.comments is not None:
        comments = feedback.chosen_comments(forge, pull, op.comments or [])
    prompt = feedback.feedback_prompt(forge, pull, checks, comments)
    request = SendToAgent(agents[-1].id, prompt) if agents else RunAgent(record.id, prompt=prompt)
    agent: Agent = engine.perform(call, request)
    return agent


@handler
def review(engine: Engine, call: Call, op: ops.SubmitReview) -> PullRequest:
    call.refuse_agents("submit a review")
    record = engine.worktrees.find(call, op.worktree, op.repo)
    with working_on(engine, call, record) as work:
        drafts = [comment for comment in engine.comments.of(record.id) if comment.state == "draft"]
        views = engine.comments.views(drafts, engine.diffs.changes(record)) if drafts else []
        on_code = [view for view in views if not view["element"]]
        notes = engine.shipping.reviewer.submit(call, work, op, on_code)
    engine.shipping.tracker.refresh(call, [record], if_due=False)
    return _view(engine, work, notes)


@handler
def merge(engine: Engine, call: Call, op: ops.MergePull) -> PullRequest:
    call.refuse_agents("merge a pull request")
    record = find(engine, call, op.worktree, op.repo)
    with engine.shipping.locks[record.id]:
        work = work_of(engine.store, engine.worktrees, record)
        return _view(engine, work, engine.shipping.merger.merge(call, work, op))


@handler
def clean(engine: Engine, call: Call, op: ops.CleanUpPull) -> Removal:
    call.refuse_agents("clean up after a pull request")
    record = engine.worktrees.find(call, op.worktree, op.repo)
    with working_on(engine, call, record) as work:
        engine.checkpoints.require_rest(record)
        found = survey(call, engine.worktrees, work, Choice())
        engine.shipping.merger.require_finished(call, found)
        removal: Removal = engine.perform(call, RemoveWorktree(record.id))
        if work.replayed and work.repo.tip(work.branch) == work.head:
            work.repo.attempt("branch", "-D", work.branch)
    if held := exposure_lines([e for e in found.exposures if e["treatment"] == "left_out"]):
        removal["notes"] += ["What was never shipped is in the trash with it.", *held]
    return removal
