"""The attempts at tasks."""

from typing import Annotated, Literal

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations.common import HostName, RepoFolder, TrustLevel
from jupyter_orca.api.operations.orchestration import (
    Effort,
    Model,
    RetryRequest,
    RunId,
    Sender,
    TaskId,
)
from jupyter_orca.api.results.runs import Dispatch, TerminalState, WorkerOutput

DispatchId = Annotated[str, "The dispatch's id"]


class WorkerStart(
    Operation[Dispatch], operation="orchestration.worker_start", access="execute", sandbox=True
):
    """Start an agent on a ready task. If the queue has no place for it yet, it waits there."""

    task: TaskId
    agent: Annotated[str | None, "A preset, such as codex, or one of your own"] = None
    worktree: Annotated[
        str | None, "new-child (the default), new-top-level, current, or a worktree's name"
    ] = None
    name: Annotated[str | None, "The name of a new worktree (default: the task's title)"] = None
    model: Model = None
    effort: Effort = None
    trust: TrustLevel = None
    retry_of: Annotated[str | None, "The task's last dispatch, which failed or was stopped"] = None
    terminal: Annotated[str | None, "Give it to the agent in this terminal, not a new one"] = None
    base_branch: Annotated[str | None, "The branch or commit that a new worktree starts at"] = None
    display_name: Annotated[str | None, "The same as `name`"] = None
    comment: Annotated[str | None, "A note to show with a new worktree"] = None
    setup: Annotated[
        Literal["run", "skip", "inherit"] | None, "Only `skip` leaves out the setup script"
    ] = None
    host: HostName = None
    on: Annotated[str | None, "The same as `host`"] = None
    timeout_ms: Annotated[int, "How long to wait for it to start"] = 120_000
    repo: RepoFolder = None
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class DispatchTask(
    Operation[Dispatch], operation="orchestration.dispatch", access="execute", sandbox=True
):
    """Give a ready task to an agent that is running already, as a message."""

    task: TaskId
    to: Annotated[str, "The agent's id, terminal or handle"]
    inject: Annotated[bool, "Type it in as a prompt instead"] = False
    dry_run: Annotated[bool, "Only show what it would be told"] = False
    return_preamble: Annotated[bool, "Include what it is told"] = False
    timeout_ms: Annotated[int, "How long to wait for it to start"] = 120_000
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class DispatchShow(
    Operation[Dispatch], operation="orchestration.dispatch_show", access="read", sandbox=True
):
    """Show the latest attempt at a task."""

    task: TaskId
    preamble: Annotated[bool, "Include what its worker is told"] = False
    run: RunId = None
    sender: Sender = None


class WorkerShow(
    Operation[Dispatch], operation="orchestration.worker_show", access="read", sandbox=True
):
    """Show a worker, with the files that it has changed and where others changed them too."""

    dispatch: DispatchId
    run: RunId = None
    sender: Sender = None


class WorkerList(
    Operation[list[Dispatch]], operation="orchestration.worker_list", access="read", sandbox=True
):
    """List a run's workers."""

    terminal_state: Annotated[TerminalState | None, "Only those whose terminal is so"] = None
    run: RunId = None
    sender: Sender = None


class WorkerRead(
    Operation[WorkerOutput], operation="orchestration.worker_read", access="read", sandbox=True
):
    """Read a worker's conversation or terminal, also after it was released."""

    dispatch: DispatchId
    source: Annotated[
        Literal["auto", "transcript", "terminal"], "auto is the transcript, if there is one"
    ] = "auto"
    cursor: Annotated[int | None, "Read on from here (default: read the end)"] = None
    limit: Annotated[int, "The most lines, or entries of a transcript"] = 200
    run: RunId = None
    sender: Sender = None


class WorkerStop(
    Operation[Dispatch], operation="orchestration.worker_stop", access="write", sandbox=True
):
    """End a worker and block its task. Its worktree stays."""

    dispatch: DispatchId
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class WorkerAbandon(
    Operation[Dispatch], operation="orchestration.worker_abandon", access="write", sandbox=True
):
    """Take a task from its worker and block it, but leave the agent running."""

    dispatch: DispatchId
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class WorkerRelease(
    Operation[Dispatch], operation="orchestration.worker_release", access="write", sandbox=True
):
    """End the agent of a worker that has finished. Its output and its worktree stay."""

    dispatch: DispatchId
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class WorkerRetain(
    Operation[Dispatch], operation="orchestration.worker_retain", access="write", sandbox=True
):
    """Keep a worker's agent running when it is idle, until it is released."""

    dispatch: DispatchId
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None
