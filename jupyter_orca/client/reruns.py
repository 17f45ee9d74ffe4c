"""A notebook's calls that start work, when it is run again: by its user, or by an agent."""

import os
import time
from typing import Any

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.home import AGENT_VARIABLE
from jupyter_orca.api.operations import orchestration
from jupyter_orca.api.operations.workers import WorkerStart
from jupyter_orca.client.nesting import inside_lane
from jupyter_orca.client.session import ipython, run, say
from jupyter_orca.client.steps import step_key

BEGINNINGS: tuple[type[Operation[Any]], ...] = (
    orchestration.RunCreate,
    orchestration.TaskCreate,
    orchestration.GateCreate,
    WorkerStart,
)


def is_inert(operation: Operation[Any]) -> bool:
    """A worker may well run the notebook that gave it its task, and so on without end."""
    group = operation.operation.partition(".")[0]
    if group == "race" and inside_lane():
        return True
    for_another = inside_lane() or AGENT_VARIABLE in os.environ
    return for_another and group in ("race", "orchestration", "automations") and bool(ipython())


def run_once(operation: Operation[Any]) -> Any:
    """In a notebook, the same call gives what it began before."""
    arguments = vars(operation)
    if not (isinstance(operation, BEGINNINGS) and ipython()) or arguments["retry_request"]:
        return run(operation)
    arguments["retry_request"] = step_key(operation.operation, arguments, _setting(operation))
    now, result = time.time(), run(operation)
    if isinstance(operation, orchestration.RunCreate) and result["created_at"] < now:
        say(f"Attached to {result['id']}. For another run, give a new `retry_request`.")
    return result


def _setting(operation: Operation[Any]) -> object:
    """What the call means beside its arguments."""
    if isinstance(operation, WorkerStart):
        # A task whose worker could not start is ready again, and then it is to get another.
        task = run(orchestration.TaskShow(operation.task))
        return operation.retry_of or task["attempts"] + (task["status"] == "ready")
    if isinstance(operation, orchestration.TaskCreate) and not (operation.run or operation.deps):
        return run(orchestration.RunCurrent())["id"]
    return os.getcwd() if isinstance(operation, orchestration.RunCreate) else None
