"""What the members of a run tell and ask each other."""

import time
from typing import get_args

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import messages as ops
from jupyter_orca.api.results.runs import Answer, Delivery, Message, MessageType
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.orchestration.inputs import Voucher, deadline_of, items, positive, waited
from jupyter_orca.orchestration.mail import BATCH
from jupyter_orca.orchestration.members import Member
from jupyter_orca.orchestration.views import message_text, message_view
from jupyter_orca.worktrees.calls import Call

# An agent's CLI may leave a longer command running unwatched, and its output may never be read.
FOREGROUND_SECONDS = 2


@handler
def send(engine: Engine, call: Call, op: ops.SendMessage) -> Message:
    runs = engine.runs
    member = runs.members.caller(call, op.sender)
    draft = runs.correspondence.draft(member, Voucher.of("msg", call, op), op)
    if op.type == "worker_done":
        return message_view(engine.store, runs.crew.report(member, draft))
    return message_view(engine.store, runs.correspondence.send(member, draft, op.to))


def _boxes(engine: Engine, member: Member, handle: str | None, run: str | None) -> list[str]:
    members = engine.runs.members
    if not handle:
        return members.boxes(member, run)
    owner = members.caller(member.call, handle)
    if of := members.run_at(handle):
        addresses = members.addresses(owner, members.run_around(owner, of, run), handle)
        boxes = [address.box for address in addresses]
        # An earlier attempt still has its handle, but its task's messages are the next one's.
        return [box for box in boxes if member.is_user or members.reader_of(box) == member.agent]
    return members.boxes(owner, run)


@handler
def check(engine: Engine, call: Call, op: ops.CheckMessages) -> Delivery:
    store, mail = engine.store, engine.runs.mail
    types, deadline = items(op.types, "types"), deadline_of(op.timeout_ms)
    if unknown := [name for name in types if name not in get_args(MessageType)]:
        known = ", ".join(get_args(MessageType))
        raise OrcaError("invalid_argument", f"{unknown[0]!r} is no type of message. Use: {known}.")
    if op.unread + op.peek + op.all > 1:
        raise OrcaError("invalid_argument", "Give only one of `unread`, `peek` and `all`.")
    member = engine.runs.members.caller(call, op.sender)
    boxes = _boxes(engine, member, op.terminal, op.run)
    if op.ack:
        mail.acknowledge(boxes, op.ack)
    result = Delivery(
        delivery_id=None,
        messages=[],
        count=0,
        remaining=0,
        formatted=None,
        replayed=False,
        acknowledged=op.ack,
        timed_out=False,
    )
    began = time.monotonic()
    if op.wait and not waited(store, call, lambda: mail.has_news(boxes, types), deadline):
        result["timed_out"] = True
        return result
    if op.all:
        batch = [message for message in store.messages.all() if message.box in boxes]
    elif op.peek:
        batch = mail.waiting(boxes)[:BATCH]
    else:
        prompt = time.monotonic() - began < FOREGROUND_SECONDS
        seen = prompt and not member.is_user and engine.runs.members.is_listening(member)
        batch, result["replayed"] = mail.take(boxes, seen=seen)
        result["delivery_id"] = batch[0].delivery if batch else None
    result["messages"] = [message_view(store, message) for message in batch]
    result["count"] = len(batch)
    result["remaining"] = 0 if op.all else max(len(mail.waiting(boxes)) - len(batch), 0)
    result["formatted"] = "\n\n".join(map(message_text, batch)) if op.format else None
    return result


@handler
def ask(engine: Engine, call: Call, op: ops.Ask) -> Answer:
    member, deadline = engine.runs.members.caller(call, op.sender), deadline_of(op.timeout_ms)
    question = engine.runs.correspondence.ask(member, Voucher.of("msg", call, op), op)
    call.progress(f"Waiting for the answer to {question.id}")
    reply = engine.runs.correspondence.await_answer(member, question.id, deadline)
    return Answer(
        id=question.id,
        answer=reply.body,
        answered_by=reply.sender,
        message_id=reply.id,
        thread_id=reply.thread or question.id,
    )


@handler
def reply(engine: Engine, call: Call, op: ops.Reply) -> Message:
    member = engine.runs.members.caller(call, op.sender)
    sent = engine.runs.correspondence.reply(member, Voucher.of("msg", call, op), op)
    return message_view(engine.store, sent)


@handler
def inbox(engine: Engine, call: Call, op: ops.Inbox) -> list[Message]:
    store, members = engine.store, engine.runs.members
    member = members.caller(call, op.sender)
    run = members.run(member, op.run or members.run_at(op.terminal))
    messages = store.messages.of(run.id)
    if op.terminal:
        boxes = [address.box for address in members.addresses(member, run, op.terminal)]
        messages = [message for message in messages if message.box in boxes]
    if not member.is_user and run.coordinator != member.agent:
        handle, box = members.address_of(member.agent, run)
        messages = [each for each in messages if each.box == box or each.sender == handle]
    latest = messages[-positive(op.limit, "limit") :]
    return [message_view(store, message, brief=not op.full) for message in latest]
