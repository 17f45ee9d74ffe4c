"""Runs, their tasks and gates."""

from typing import Annotated

from jupyter_orca.api.declaration import Flag, Operation
from jupyter_orca.api.operations.common import Data, HostName, RepoFolder, Timeout, TrustLevel
from jupyter_orca.api.results.runs import Gate, GateStatus, Run, RunSummary, Task, TaskStatus

# A list, or as text a JSON array or values with commas between them.
Listed = str | list[str] | None
RunId = Annotated[str | None, "The run (default: the one that you work in or used last)"]
TaskId = Annotated[str, "The task's id"]
Sender = Annotated[str | None, "The handle to act as. An agent can only be itself", Flag("from")]
RetryRequest = Annotated[str | None, "Any key. A call that repeats it takes effect only once"]
Deps = Annotated[Listed, "The tasks whose results it starts from, as a JSON array or with commas"]
Model = Annotated[str | None, "The model, as the agent names it"]
Effort = Annotated[str | None, "How hard the model thinks, as the agent names it"]
Options = Annotated[Listed, "The answers to offer, as a JSON array or with commas"]


class RunCreate(
    Operation[Run], operation="orchestration.run_create", access="execute", sandbox=True
):
    """Begin a run: tasks with one objective and one inbox. It becomes your current one."""

    objective: Annotated[str, "What the run is to achieve"]
    auto: Annotated[bool, "Start a worker on each task as soon as it is ready"] = False
    agents: Annotated[
        list[str], "The agents that take turns at that. Implies `auto`", Flag("agent")
    ] = []
    max_parallel: Annotated[int | None, "The most workers that are started so at once"] = None
    trust: TrustLevel = None
    host: HostName = None
    data: Data = None
    current_files: Annotated[bool, "Start from the files as they are, uncommitted ones too"] = False
    repo: RepoFolder = None
    sender: Sender = None
    retry_request: RetryRequest = None


class RunUse(Operation[Run], operation="orchestration.run_use", access="write", sandbox=True):
    """Make a run your current one."""

    id: Annotated[str, "The run's id"]
    coordinator: Annotated[
        str | None, "Hand it to this agent, or with `user` take it over. Only the user may"
    ] = None
    sender: Sender = None
    retry_request: RetryRequest = None


class RunShow(Operation[Run], operation="orchestration.run_show", access="read", sandbox=True):
    """Show a run with its tasks, open questions, gates and overlaps."""

    id: RunId = None
    sender: Sender = None


class RunCurrent(
    Operation[Run], operation="orchestration.run_current", access="read", sandbox=True
):
    """Show the run that your commands go to."""

    sender: Sender = None


class RunList(
    Operation[list[RunSummary]], operation="orchestration.run_list", access="read", sandbox=True
):
    """List the repository's runs, newest first."""

    limit: Annotated[int, "The most to list"] = 50
    cursor: Annotated[str | None, "List those that are older than this run"] = None
    repo: RepoFolder = None


class RunWait(Operation[Run], operation="orchestration.run_wait", access="read", sandbox=True):
    """Wait until none of a run's tasks can go on without you."""

    id: RunId = None
    timeout: Timeout = None


class RunStop(Operation[Run], operation="orchestration.run_stop", access="write", sandbox=True):
    """End a run's workers and start no more. Their worktrees stay."""

    id: RunId = None
    retry_request: RetryRequest = None


class RunResume(
    Operation[Run], operation="orchestration.run_resume", access="execute", sandbox=True
):
    """Let a stopped run go on."""

    id: RunId = None
    retry_request: RetryRequest = None


class RunReset(Operation[Run], operation="orchestration.reset", access="write"):
    """Forget a run's messages, its tasks, or the whole run. Worktrees stay."""

    run: RunId = None
    all: Annotated[bool, "The whole run"] = False
    tasks: Annotated[bool, "Its tasks, with their attempts and gates"] = False
    messages: Annotated[bool, "Its messages"] = False


class TaskCreate(
    Operation[Task], operation="orchestration.task_create", access="write", sandbox=True
):
    """Add a task to a run. It is ready once its dependencies are completed."""

    spec: Annotated[str, "What the worker is to do"]
    task_title: Annotated[str | None, "A short title (default: the start of the spec)"] = None
    deps: Deps = None
    display_name: Annotated[str | None, "The name of its worktree (default: the title)"] = None
    parent: Annotated[str | None, "The task that it is a part of"] = None
    agent: Annotated[str | None, "The agent to give it to"] = None
    model: Model = None
    effort: Effort = None
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class TaskList(
    Operation[list[Task]], operation="orchestration.task_list", access="read", sandbox=True
):
    """List a run's tasks."""

    status: Annotated[TaskStatus | None, "Only those with this status"] = None
    ready: Annotated[bool, "Only those that can start"] = False
    brief: Annotated[bool, "Cut specs and reports to 160 characters"] = False
    run: RunId = None
    sender: Sender = None


class TaskShow(Operation[Task], operation="orchestration.task_show", access="read", sandbox=True):
    """Show a task with its spec and its report."""

    id: TaskId


class TaskUpdate(
    Operation[Task], operation="orchestration.task_update", access="write", sandbox=True
):
    """Settle, hold or reopen a task, or change one that hasn't started."""

    id: TaskId
    status: Annotated[TaskStatus | None, "Its new status. An attempt under way is ended"] = None
    result: Annotated[str | None, "Its report, as text or JSON"] = None
    spec: Annotated[str | None, "A new spec"] = None
    task_title: Annotated[str | None, "A new title"] = None
    deps: Deps = None
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class GateCreate(
    Operation[Gate], operation="orchestration.gate_create", access="write", sandbox=True
):
    """Hold a task until a question is decided."""

    task: TaskId
    question: Annotated[str, "What has to be decided"]
    options: Options = None
    for_user: Annotated[bool, "Only the user may decide, as with every gate of the user's"] = False
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class GateResolve(
    Operation[Gate], operation="orchestration.gate_resolve", access="write", sandbox=True
):
    """Decide a gate. An answer such as "no" keeps its task blocked."""

    id: Annotated[str, "The gate's id"]
    resolution: Annotated[str, "The answer, which the task's worker is told"]
    approve: Annotated[bool | None, "Let the task start, whatever the answer's words"] = None
    run: RunId = None
    sender: Sender = None
    retry_request: RetryRequest = None


class GateList(
    Operation[list[Gate]], operation="orchestration.gate_list", access="read", sandbox=True
):
    """List a run's gates."""

    task: Annotated[str | None, "Only this task's"] = None
    status: Annotated[GateStatus | None, "Only those with this status"] = None
    run: RunId = None
    sender: Sender = None
