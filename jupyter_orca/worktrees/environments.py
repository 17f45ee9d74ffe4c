"""The variables that a worktree's programs get.

They may hold secrets, so they are kept in the terminal host's memory, which outlives the engine.
Only the interpreter, PATH and the agents' account folders are stored.
"""

import dataclasses
import json
import os
import re
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import LANE_VARIABLE
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.terminals.client import HostClient
from jupyter_orca.worktrees.calls import Call, inheritable
from jupyter_orca.worktrees.venvs import create_venv, hook_folder

WORKTREE_VARIABLE = "ORCA_WORKTREE_ID"
STORED = ("PATH", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
# These describe the caller's own session, and would mislead a program in ours.
SESSION = ("JPY_PARENT_PID", "JPY_SESSION_NAME", "CLAUDECODE", "PYTHONHOME", "OLDPWD")
# A kernel sets these for output that goes to a cell.
KERNEL_DISPLAY = ("FORCE_COLOR", "CLICOLOR_FORCE", "MPLBACKEND")

Overrides = dict[str, str | None]


def check_overrides(overrides: Overrides) -> None:
    for name, value in overrides.items():
        if not re.fullmatch(r"[^=\0]+", name) or "\0" in (value or ""):
            raise OrcaError("invalid_argument", f"`env` can't set the variable {name!r} like that.")


def caller_variables(call: Call, overrides: Overrides, lane: str) -> dict[str, str]:
    dropped = SESSION + (KERNEL_DISPLAY if "JPY_PARENT_PID" in call.env else ())
    merged = {name: value for name, value in call.env.items() if name not in dropped} | {
        name: value and value.replace("{lane}", lane) for name, value in overrides.items()
    }
    return {name: value for name, value in merged.items() if value is not None}


def _require_no_overrides(lane: WorktreeRecord) -> None:
    if lane.given_variables:
        raise OrcaError(
            "refused",
            f"The race's `env` ({', '.join(lane.given_variables)}) is never stored, and the "
            "terminal host has restarted. Run the race's cell again to supply it.",
        )


class Environments:
    def __init__(self, home: Path, store: Store, host: HostClient) -> None:
        self._home = home
        self._store = store
        self._host = host
        self._locks = Locks()

    def venv(self, worktree: WorktreeRecord) -> Path:
        return self._home / "environments" / worktree.id

    def adopt(self, worktree: WorktreeRecord, call: Call, overrides: Overrides, lane: str) -> None:
        """From now on the worktree's programs run with this caller's environment."""
        variables = caller_variables(call, overrides, lane)
        if worktree.race:
            variables[LANE_VARIABLE] = lane
        self._host.remember(worktree.id, variables)
        moves = self._moves(worktree.repo, Path(worktree.path))
        with self._locks[worktree.id]:
            create_venv(self.venv(worktree), call.python, moves, None)
        self._store.worktrees.update(
            worktree.id,
            python=call.python,
            kept_variables={
                name: variables[name] for name in (*STORED, LANE_VARIABLE) if name in variables
            },
            given_variables=sorted(overrides),
        )

    def remember_call(self, key: str, call: Call, overrides: Overrides, lane: str) -> None:
        """Keep a race's call for "Race again", and under `key` the variables it gives `lane`."""
        self._host.remember(key, caller_variables(call, overrides, lane))
        self._host.remember(f"{key}/call", {"call": json.dumps([call.env, overrides])})

    def original_call(self, call: Call, lane: WorktreeRecord, key: str) -> tuple[Call, Overrides]:
        """This call with the environment and `env` that `remember_call` was given."""
        if kept := self._host.recall(f"{key}/call"):
            env, overrides = json.loads(kept["call"])
        else:
            _require_no_overrides(lane)
            env, overrides = call.env | lane.kept_variables, {}
        return dataclasses.replace(call, env=env, given_python=lane.python), overrides

    def is_remembered(self, key: str) -> bool:
        return self._host.recall(key) is not None

    def refresh(self, worktree: WorktreeRecord, call: Call) -> None:
        """Take the caller's environment, except that a lane keeps the one its race began with."""
        if not worktree.race:
            self.adopt(worktree, call, {}, worktree.name)
        elif not worktree.given_variables and not self.is_remembered(worktree.id):
            self._host.remember(
                worktree.id, caller_variables(call, {}, "") | worktree.kept_variables
            )

    def recall(self, worktree: WorktreeRecord, key: str) -> dict[str, str]:
        if (variables := self._host.recall(key)) is not None:
            return variables
        _require_no_overrides(worktree)
        return inheritable(dict(os.environ)) | worktree.kept_variables

    def variables(self, worktree_id: str) -> dict[str, str]:
        worktree = self._store.worktrees[worktree_id]
        own = self.recall(worktree, worktree.id) | {WORKTREE_VARIABLE: worktree.id}
        return self._activated(own, worktree.repo, Path(worktree.path), self.venv(worktree))

    def for_scratch(
        self,
        worktree: WorktreeRecord,
        own: dict[str, str],
        scratch: Path,
        venv: Path,
        *,
        base: bool,
    ) -> dict[str, str]:
        """Variables for a copy of the worktree, or of its `base`, which lacks its installs."""
        assert worktree.python is not None
        moves = self._moves(worktree.repo, scratch) | {worktree.path: str(scratch)}
        create_venv(venv, worktree.python, moves, None if base else self.venv(worktree))
        return self._activated(own, worktree.repo, scratch, venv)

    def _moves(self, repo: str, folder: Path) -> dict[str, str]:
        # Our home may lie inside the repository, and what is in it stays where it is.
        return {repo: str(folder), str(self._home): str(self._home)}

    def _activated(
        self, own: dict[str, str], repo: str, folder: Path, venv: Path
    ) -> dict[str, str]:
        def in_folder(entry: str) -> str:
            if Path(entry).is_relative_to(repo):
                counterpart = folder / Path(entry).relative_to(repo)
                return str(counterpart) if counterpart.exists() else entry
            return entry

        search = map(in_folder, own.get("PATH", os.defpath).split(os.pathsep))
        imports = filter(None, [str(hook_folder(venv)), own.get("PYTHONPATH")])
        return own | {
            "PATH": os.pathsep.join([str(venv / "bin"), *search]),
            "PYTHONPATH": os.pathsep.join(imports),
            "VIRTUAL_ENV": str(venv),
            # Whichever pip or uv is found, it installs here and not into the user's environment.
            "PIP_PYTHON": str(venv / "bin/python"),
            "UV_PROJECT_ENVIRONMENT": str(venv),
            "UV_NO_SYNC": "1",
            # In Codex's sandbox an outermost bash reads .bashrc, which may reorder PATH.
            "SHLVL": "1",
            "JUPYTER_ORCA_HOME": str(self._home),
        }
