"""Run an automation's precheck, in the user's checkout."""

import os
from typing import NamedTuple

from jupyter_orca.store.automations import Job
from jupyter_orca.store.records import TerminalRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import caller_variables
from jupyter_orca.worktrees.environment.shells import Shells


class Refusal(NamedTuple):
    cause: str
    output: str


def run_precheck(store: Store, shells: Shells, call: Call, job: Job) -> Refusal | None:
    """If this engine ends meanwhile, the next one ends the precheck too, and runs it again."""
    env = caller_variables(call.env, {}, "")
    # `python` is then the one that the automation was made with, as it is for its agents.
    env["PATH"] = os.pathsep.join([os.path.dirname(call.python), env.get("PATH", os.defpath)])
    id = new_id("term")
    terminal = TerminalRecord(id=id, worktree=None, title="Precheck")
    shells.open(terminal, ["/bin/sh", "-c", "--", job.precheck], call.cwd, env)
    ended = store.wait_for(lambda: not store.terminals[id].running, job.precheck_timeout)
    shells.stop(id)
    code, output = store.terminals[id].exit_code, shells.host.text(id)
    shells.forget(id)
    if not ended:
        return Refusal(f"The precheck ran past {job.precheck_timeout:g} s.", output)
    return None if code == 0 else Refusal(f"The precheck exited with code {code}.", output)
