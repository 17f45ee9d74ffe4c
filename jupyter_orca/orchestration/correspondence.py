"""Send, ask and reply on behalf of a run's members."""

import json
import time

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.messages import Ask, Reply, SendMessage
from jupyter_orca.api.wording import cut
from jupyter_orca.orchestration import inputs
from jupyter_orca.orchestration.inputs import (
    BODY_LIMIT,
    LINE_LIMIT,
    Voucher,
    bounded,
    filled,
    waited,
)
from jupyter_orca.orchestration.mail import Mail
from jupyter_orca.orchestration.members import Address, Member, Members, user_address
from jupyter_orca.store.runs import OPEN, DispatchRecord, MessageRecord, RunRecord
from jupyter_orca.store.tables import Store

SUBJECT_WIDTH = 120


def _payload(text: str) -> str:
    try:
        json.loads(bounded(text, "payload", BODY_LIMIT))
    except (ValueError, RecursionError) as error:
        raise OrcaError("invalid_argument", f"`payload` is not JSON: {error}.") from error
    return text


class Correspondence:
    def __init__(self, store: Store, members: Members, mail: Mail) -> None:
        self._store = store
        self._members = members
        self._mail = mail

    def draft(self, member: Member, voucher: Voucher, op: SendMessage) -> MessageRecord:
        """The message to the coordinator, with the run, task and attempt that it is about."""
        store, members = self._store, self._members
        task = store.tasks[op.task_id] if op.task_id else None
        attempt = store.dispatches[op.dispatch_id.rpartition(":")[2]] if op.dispatch_id else None
        if task and attempt and attempt.task != task.id:
            raise OrcaError("invalid_argument", f"{attempt.id} is no attempt at {task.id}.")
        about = attempt or task
        run = self._run(member, about.run if about else members.run_at(op.to), op.run)
        own = self._own_attempt(member, run)
        if not attempt and own and (not task or own.task == task.id):
            attempt = own
        to = members.addresses(member, run, None)[0]
        return MessageRecord(
            **voucher.stamp(),
            run=run.id,
            type=op.type,
            sender=members.address_of(member.agent, run).handle,
            to=to.handle,
            box=to.box,
            subject=filled(op.subject, "subject", LINE_LIMIT),
            body=bounded(op.body, "body", BODY_LIMIT),
            priority=op.priority,
            thread=op.thread_id and bounded(op.thread_id, "thread_id", LINE_LIMIT),
            payload=op.payload and _payload(op.payload),
            task=attempt.task if attempt else op.task_id,
            dispatch=attempt.id if attempt else None,
            outcome=op.outcome,
            files_claimed=inputs.items(op.files_modified, "files_modified"),
            report_path=op.report_path and bounded(op.report_path, "report_path", LINE_LIMIT),
            phase=op.phase and bounded(op.phase, "phase", LINE_LIMIT),
            question="pending" if op.type == "question" else None,
        )

    def send(self, member: Member, draft: MessageRecord, to: str | None) -> MessageRecord:
        """To a group, each gets a copy, and the first is returned."""
        store = self._store
        with store.transaction():
            if repeat := Voucher(draft.id, draft.request).redeemed(store.messages):
                return repeat
            first, *others = self._members.addresses(member, store.runs[draft.run], to)
            self._note_heard(member, draft)
            sent = self._mail.post(replace(draft, to=first.handle, box=first.box))
            for handle, box in others:
                copy = replace(sent, id=Voucher.new("msg").id, thread=sent.thread or sent.id)
                self._mail.post(replace(copy, to=handle, box=box))
            return sent

    def ask(self, member: Member, voucher: Voucher, op: Ask) -> MessageRecord:
        """Put the question, or find it again."""
        store = self._store
        if bool(op.question) == bool(op.resume):
            raise OrcaError("invalid_argument", "Give either `question` or `resume`.")
        if op.resume:
            question = store.messages[op.resume]
            run = self._members.run_around(member, question.run, op.run)
            is_own = question.sender == self._members.address_of(member.agent, run).handle
            if not (question.question and (is_own or member.is_user)):
                raise OrcaError("invalid_argument", f"{question.id} is no question of yours.")
            return question
        if (op.to or "").startswith("@") and op.to not in ("@user", "@coordinator"):
            raise OrcaError("invalid_argument", "A question goes to one handle, not to a group.")
        text = filled(op.question or "", "question", BODY_LIMIT)
        subject = cut(" ".join(text.split()), SUBJECT_WIDTH)
        sent = SendMessage(subject, text, op.to, "question", run=op.run)
        draft = replace(self.draft(member, voucher, sent), options=inputs.options_of(op.options))
        with store.transaction():
            earlier = voucher.redeemed(store.messages) or self._asked_before(member, draft, op.to)
            return earlier or self.send(member, draft, op.to)

    def await_answer(self, member: Member, id: str, deadline: float) -> MessageRecord:
        store = self._store
        if not waited(
            store, member.call, lambda: store.messages[id].question != "pending", deadline
        ):
            raise OrcaError(
                "timeout",
                f"{id} has no answer yet, and stays open. Wait on with `orchestration ask --resume "
                f"{id}`.",
            )
        if not (reply := store.messages[id].reply):
            raise OrcaError("cancelled", f"{id} was closed, because its attempt has ended.")
        # An asker that has gone, as after its shell's timeout, finds the reply in its box.
        # So does one whose new turn was begun only to tell it of that.
        listening = self._members.is_listening(member)
        with store.transaction():
            if not listening or store.messages[reply].nudged:
                return store.messages[reply]
            return store.messages.update(reply, acknowledged=True)

    def reply(self, member: Member, voucher: Voucher, op: Reply) -> MessageRecord:
        store, members = self._store, self._members
        body = filled(op.body, "body", BODY_LIMIT)
        with store.transaction():
            if repeat := voucher.redeemed(store.messages):
                return repeat
            original = store.messages[op.id]
            run = members.run_around(member, original.run, op.run)
            if not member.is_user and members.reader_of(original.box) != member.agent:
                raise OrcaError("forbidden", f"{original.id} is for {original.to} to answer.")
            if original.box == user_address(run.id).box:
                member.call.refuse_agents(f"answer {original.id}")
            if original.question == "closed":
                raise OrcaError("stale", f"{original.id} is closed: its asker's attempt has ended.")
            if earlier := store.messages.get(original.reply or ""):
                if earlier.body == body:
                    return earlier
                raise OrcaError(
                    "conflict",
                    f'{original.id} was answered "{cut(earlier.body, SUBJECT_WIDTH)}" already. '
                    f"To correct that, send a message to {original.sender}.",
                )
            to = self._return_address(member, run, original)
            reply = MessageRecord(
                **voucher.stamp(),
                run=run.id,
                sender=members.address_of(member.agent, run).handle,
                to=to.handle,
                box=to.box,
                subject=cut(f"Re: {original.subject}", SUBJECT_WIDTH),
                body=body,
                thread=original.thread or original.id,
                task=original.task,
                dispatch=original.dispatch,
            )
            if original.question:
                store.messages.update(original.id, question="answered", reply=reply.id)
            return self._mail.post(reply)

    def _return_address(self, member: Member, run: RunRecord, original: MessageRecord) -> Address:
        # Whoever wrote to a sandboxed agent may be answered, member of its run or not.
        if self._store.agents.get(original.sender):
            return Address(original.sender, original.sender)
        return self._members.addresses(member, run, original.sender)[0]

    def _run(self, member: Member, implied: str | None, given: str | None) -> RunRecord:
        if implied:
            return self._members.run_around(member, implied, given)
        return self._members.run(member, given, as_worker=True)

    def _own_attempt(self, member: Member, run: RunRecord) -> DispatchRecord | None:
        attempts = reversed(self._members.attempts_of(member.agent))
        return next((attempt for attempt in attempts if attempt.run == run.id), None)

    def _note_heard(self, member: Member, draft: MessageRecord) -> None:
        if not (own := self._own_attempt(member, self._store.runs[draft.run])):
            return
        if own.state in OPEN:
            self._store.dispatches.update(own.id, heard_at=time.time())
        elif own.state in ("stopped", "abandoned") or (
            self._store.tasks[own.task].attempts[-1] != own.id
        ):
            raise OrcaError("stale", f"{own.id} has ended, and the task is no longer yours. Stop.")

    def _asked_before(
        self, member: Member, draft: MessageRecord, to: str | None
    ) -> MessageRecord | None:
        """After its command was cut off, an agent asks again what it has had no answer to."""
        if member.is_user:
            return None
        store = self._store
        box = self._members.addresses(member, store.runs[draft.run], to)[0].box
        asked = draft.sender, box, draft.body, draft.options
        for each in store.messages.of(draft.run):
            if each.question and (each.sender, each.box, each.body, each.options) == asked:
                reply = store.messages.get(each.reply or "")
                unread = reply and not (reply.acknowledged or reply.delivery)
                if each.question == "pending" or unread:
                    return each
        return None
