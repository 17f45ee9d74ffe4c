"""A worktree's folder and kernels, for the Jupyter server."""

import os
import subprocess

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import kernels as ops
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import is_intact

HAS_IPYKERNEL = "import importlib.util as u; raise SystemExit(not u.find_spec('ipykernel'))"


@handler
def locate(engine: Engine, call: Call, op: ops.LocateWorktree) -> ops.Folder:
    record = _ready(engine, op.worktree)
    given = record.provisions
    return ops.Folder(
        name=record.name,
        path=os.path.realpath(record.path),
        is_lane=bool(record.race),
        shared=[os.path.realpath(os.path.join(given.source, link)) for link in given.links],
    )


@handler
def prepare(engine: Engine, call: Call, op: ops.PrepareKernel) -> ops.KernelLaunch:
    call.refuse_agents("start a kernel in a worktree")
    record, environments = _ready(engine, op.worktree), engine.environments
    if record.host:
        raise OrcaError(
            "refused",
            f"{record.name} runs on {record.host}, and a kernel would run here. Execute the "
            "notebook in its terminal with `orca-notebook`, or use `worktree move`.",
        )
    environments.refresh(record, call)
    env = environments.variables(record.id)
    python = str(environments.venv(record) / "bin/python")
    argv = [python if word == call.given_python else word for word in op.argv]
    # A lane keeps its race's Python. A kernel that can't load there would die without a word.
    if (
        record.race
        and {python, "ipykernel_launcher"} <= set(argv)
        and subprocess.call([python, "-c", HAS_IPYKERNEL], cwd="/", env=env, timeout=60)
    ):
        raise OrcaError(
            "refused",
            f"The Python of {record.name} has no ipykernel. "
            "Run `pip install ipykernel` in a terminal of that lane.",
        )
    return ops.KernelLaunch(argv=environments.command(record, argv), env=env)


def _ready(engine: Engine, worktree: str) -> WorktreeRecord:
    record = engine.store.worktrees.get(worktree)
    if not (record and record.state == "ready" and is_intact(record)):
        name = record.name if record else "That worktree"
        raise OrcaError("not_found", f"{name} has no folder now. See the Orca panel.")
    return record
