"""What the members of a run tell and ask each other."""

from typing import Annotated

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations.orchestration import Listed, Options, RetryRequest, RunId, Sender
from jupyter_orca.api.results.runs import (
    Answer,
    Delivery,
    Message,
    MessageType,
    Priority,
    TaskOutcome,
)

Recipient = Annotated[
    str | None,
    "run:ID, dispatch:ID, an agent's or a terminal's id, or user (default: the coordinator)",
]
Mailbox = Annotated[str | None, "Whose messages: a terminal's id or a handle (default: yours)"]


class SendMessage(Operation[Message], operation="orchestration.send", access="write", sandbox=True):
    """Send a message, also to @all, @idle, @worktree:W or @AGENT. worker_done settles a task."""

    subject: Annotated[str, "One line"]
    body: Annotated[str, "The text"] = ""
    to: Recipient = None
    type: Annotated[MessageType, "What kind of message it is"] = "status"
    priority: Annotated[Priority, "How much it matters"] = "normal"
    thread_id: Annotated[str | None, "The message that it follows up"] = None
    payload: Annotated[str | None, "JSON to pass on"] = None
    task_id: Annotated[str | None, "The task that it is about (default: yours)"] = None
    dispatch_id: Annotated[str | None, "The attempt that it is about (default: yours)"] = None
    outcome: Annotated[TaskOutcome | None, "For worker_done: how the task ended"] = None
    files_modified: Annotated[Listed, "The files that you changed; git's list counts"] = None
    report_path: Annotated[str | None, "Where a longer report is"] = None
    phase: Annotated[str | None, "What you are doing now"] = None
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class CheckMessages(
    Operation[Delivery], operation="orchestration.check", access="write", sandbox=True
):
    """Take your oldest messages, up to 50. They come again until you acknowledge them."""

    wait: Annotated[bool, "Wait until there is one"] = False
    types: Annotated[Listed, "The types that end the wait, with commas (default: any)"] = None
    ack: Annotated[str | None, "First acknowledge this delivery"] = None
    timeout_ms: Annotated[int, "How long to wait"] = 120_000
    unread: Annotated[bool, "Take those that aren't acknowledged, which is the default"] = False
    peek: Annotated[bool, "Only look at them"] = False
    all: Annotated[bool, "Only look, at acknowledged ones too"] = False
    format: Annotated[bool, "Give them as one text too, in `formatted`"] = False
    terminal: Mailbox = None
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class Ask(Operation[Answer], operation="orchestration.ask", access="write", sandbox=True):
    """Ask a question and wait for its answer. After a timeout it stays open."""

    question: Annotated[str | None, "What you need to know"] = None
    options: Options = None
    to: Recipient = None
    resume: Annotated[str | None, "Wait again for the answer to this question"] = None
    timeout_ms: Annotated[int, "How long to wait"] = 600_000
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class Reply(Operation[Message], operation="orchestration.reply", access="write", sandbox=True):
    """Answer a question, or reply to any other message."""

    id: Annotated[str, "The message's id"]
    body: Annotated[str, "The answer"]
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class Inbox(Operation[list[Message]], operation="orchestration.inbox", access="read", sandbox=True):
    """List a run's latest messages, oldest first, without taking them."""

    limit: Annotated[int, "The most to list"] = 50
    terminal: Annotated[str | None, "Only those to this terminal or handle"] = None
    full: Annotated[bool, "Don't cut long texts short"] = False
    run: RunId = None
    sender: Sender = None
