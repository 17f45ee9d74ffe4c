"""What becomes of a request from an agent that has less than the user's rights."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from jupyter_orca.api.declaration import Operation, command_name
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import AGENT_VARIABLE
from jupyter_orca.engine.core import Engine
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.worktrees.calls import Call


def refusal(name: str) -> OrcaError:
    return OrcaError(
        "forbidden",
        f"`{command_name(name)}` is not available inside an agent's sandbox. "
        "Ask the user to do it. `orca skill` describes the commands that are.",
    )


def confined(
    engine: Engine, call: Call, operation: Operation[Any], sandboxed: AgentRecord | None
) -> Call:
    """The call as its handler should see it. `sandboxed` is the agent that it is known to be from.

    Agents may run the sandbox's commands unasked, so those have the same limits outside one.
    """
    if sandboxed and not operation.sandbox:
        raise refusal(operation.operation)
    agent = sandboxed or engine.store.agents.get(call.agent or "")
    if not (agent and operation.sandbox and (sandboxed or agent.launch.trust != "full")):
        return call
    worktree = engine.store.worktrees[agent.worktree]
    cwd = Path(os.path.realpath(call.cwd))
    if "repo" in vars(operation):
        # Git obeys the settings of whatever repository it is run in, and an agent can make one.
        given = vars(operation)["repo"]
        if given and os.path.realpath(cwd / given) not in (worktree.repo, worktree.path):
            raise OrcaError("forbidden", f"This agent works in {worktree.repo} only.")
        vars(operation)["repo"] = worktree.repo
    return dataclasses.replace(
        call,
        cwd=cwd if cwd.is_relative_to(worktree.path) else Path(worktree.path),
        # Not the worktree's own PATH and Python, which the agent can write to.
        env=engine.environments.inherited(worktree) | {AGENT_VARIABLE: agent.id},
        given_python=worktree.python,
        terminal=agent.terminal,
        sandboxed=True,
    )
