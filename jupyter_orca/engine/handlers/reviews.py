"""Comments, viewed marks and reviews."""

import base64
import posixpath
from pathlib import Path

from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import reviews as ops
from jupyter_orca.api.operations.agents import SendToAgent
from jupyter_orca.api.operations.races import SendToLane
from jupyter_orca.api.results.common import Nothing, Text
from jupyter_orca.api.results.reviews import Comment, Element, Review
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.diffs import span_of, subjects_of
from jupyter_orca.review.comments.delivery import announce
from jupyter_orca.review.diffs import WHOLE, Span, require_change
from jupyter_orca.review.subjects import Subject
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.reviews import CommentRecord, Place
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.attachments import decoded


def _views(engine: Engine, subject: Subject, span: Span = WHOLE) -> list[Comment]:
    if not (comments := engine.comments.of(subject.id)):
        return []
    return engine.comments.views(comments, subjects_of(engine).changes(subject, span))


def _view(engine: Engine, call: Call, comment: CommentRecord) -> Comment:
    subjects = subjects_of(engine)
    changes = subjects.changes(subjects.find(call, comment.worktree, None))
    return engine.comments.views([comment], changes)[0]


def _review(engine: Engine, subject: Subject, span: Span = WHOLE) -> Review:
    record = None if subject.kept else subject.record
    times = [
        checkpoint.created_at
        for checkpoint in engine.store.checkpoints.all()
        if checkpoint.worktree == subject.id and checkpoint.cause == "review"
    ]
    return Review(
        worktree=subject.id,
        viewed=engine.marks.viewed(record) if record else [],
        reviewed_at=max(times, default=None),
        comments=_views(engine, subject, span),
    )


def _live(record: WorktreeRecord) -> Subject:
    return Subject(record.id, record.name, record.repo, record)


def _finish(engine: Engine, record: WorktreeRecord) -> None:
    engine.checkpoints.create(record, "Reviewed", "review")
    announce(engine.store, record.id)


def _earlier(
    engine: Engine, call: Call, op: ops.AddComment | ops.SendComments
) -> list[CommentRecord]:
    if not op.key:
        return []
    return engine.comments.of_step(subjects_of(engine).find(call, op.worktree, op.repo).id, op.key)


def _addressee(engine: Engine, record: WorktreeRecord, id: str | None) -> AgentRecord:
    agents = engine.store.agents_in(record.id)
    if chosen := [agent for agent in agents if id in (None, agent.id)]:
        return chosen[-1]
    raise OrcaError(
        "not_found",
        f"{record.name} has no agent{f' {id!r}' if id else ''}. Start one there with `agent run`; "
        "the comments are kept.",
    )


@handler
def add(engine: Engine, call: Call, op: ops.AddComment) -> Comment:
    if earlier := _earlier(engine, call, op):
        return _view(engine, call, earlier[0])
    record = engine.worktrees.find(call, op.worktree, op.repo)
    changes = engine.diffs.changes(record, span_of(engine, record, op.since, op.until))
    index = None if op.cell is None else op.cell - 1
    path, place = posixpath.normpath(op.path), Place(index, op.line, op.end_line)
    comment = engine.comments.add(record.id, changes, path, op.side, place, op.text, op.quote)
    engine.comments.note_step([comment], op.key)
    return engine.comments.views([comment], changes)[0]


@handler
def annotate(engine: Engine, call: Call, op: ops.Annotate) -> Comment:
    record, path = engine.worktrees.find(call, op.worktree, None), op.path
    if op.cell is not None and op.cell < 1:
        raise OrcaError("invalid_argument", "Cells count from 1.")
    # An agent is never sent to the user's own copy of a notebook.
    if root := next(filter(Path(path).is_relative_to, (record.path, record.repo)), None):
        path = str(Path(path).relative_to(root))
    element = Element(selector=op.selector, html=op.html, css=op.css, view=op.view, picture=None)
    picture = decoded(op.picture, "the picture") if op.picture else None
    place = Place(op.cell and op.cell - 1)
    comment = engine.comments.annotate(record.id, path, place, op.text, op.quote, element, picture)
    return _view(engine, call, comment)


@handler
def read_picture(engine: Engine, call: Call, op: ops.ReadPicture) -> Text:
    return Text(text=base64.b64encode(engine.comments.picture(op.id)).decode())


@handler
def list_comments(engine: Engine, call: Call, op: ops.ListComments) -> list[Comment]:
    return _views(engine, subjects_of(engine).find(call, op.worktree, op.repo))


@handler
def edit(engine: Engine, call: Call, op: ops.EditComment) -> Comment:
    return _view(engine, call, engine.comments.edit(op.id, op.text))


@handler
def resolve(engine: Engine, call: Call, op: ops.ResolveComment) -> Comment:
    return _view(engine, call, engine.comments.resolve(op.id, op.reopen))


@handler
def remove(engine: Engine, call: Call, op: ops.RemoveComment) -> Nothing:
    engine.comments.remove(op.id)
    return Nothing()


@handler
def send(engine: Engine, call: Call, op: ops.SendComments) -> list[Comment]:
    earlier = _earlier(engine, call, op)
    if earlier and all(each.state != "draft" for each in engine.comments.of(earlier[0].worktree)):
        return [_view(engine, call, comment) for comment in earlier]
    record = engine.worktrees.find(call, op.worktree, op.repo)
    agent, changes = _addressee(engine, record, op.agent), engine.diffs.changes(record)

    def deliver(text: str) -> str:
        prompt = checked_prompt(text, agent.launch)
        _finish(engine, record)
        if race := engine.store.races.get(record.race or ""):
            lane = next(lane for lane in race.lanes if lane.worktree == record.id)
            engine.perform(call, SendToLane(race.id, lane.name, prompt))
        else:
            engine.perform(call, SendToAgent(agent.id, prompt))
        return prompt

    sent = engine.comments.send(record.id, changes, agent.id, deliver)
    engine.comments.note_step(sent, op.key)
    return engine.comments.views(sent, changes)


@handler
def show(engine: Engine, call: Call, op: ops.ShowReview) -> Review:
    subject = subjects_of(engine).find(call, op.worktree, op.repo)
    span = span_of(engine, subject.record, op.since, op.until) if subject.record else WHOLE
    return _review(engine, subject, span)


@handler
def mark(engine: Engine, call: Call, op: ops.MarkViewed) -> Review:
    record, path = engine.worktrees.find(call, op.worktree, op.repo), posixpath.normpath(op.path)
    if not op.viewed:
        engine.marks.clear(record, path)
        return _review(engine, _live(record))
    # Taken first, so that an edit from here on undoes the mark.
    seen = engine.marks.version(record, path)
    changes = engine.diffs.changes(record)
    if path not in changes.new.versions:
        require_change(changes, path, record.name)
    if op.version and not ((change := changes.find(path)) and change.version == op.version):
        raise OrcaError("stale", f"{path} has changed since you looked at it.")
    engine.marks.set(record, path, seen)
    return _review(engine, _live(record))


@handler
def finish(engine: Engine, call: Call, op: ops.FinishReview) -> Review:
    record = engine.worktrees.find(call, op.worktree, op.repo)
    _finish(engine, record)
    return _review(engine, _live(record))
