"""The variables that a worktree's programs get.

They may hold secrets, so they are kept in the terminal host's memory, which outlives the engine.
Only the interpreter, PATH and the agents' account folders are stored.
"""

import dataclasses
import hashlib
import json
import os
import re
import secrets
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import AGENT_VARIABLE, LANE_VARIABLE
from jupyter_orca.config.trackers import SERVICE_TOKENS, without_tokens
from jupyter_orca.git.veils import VEIL_VARIABLES
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.terminals.client import HostClient
from jupyter_orca.worktrees.calls import Call, inheritable
from jupyter_orca.worktrees.environment import editables
from jupyter_orca.worktrees.environment.mounts import with_mounts
from jupyter_orca.worktrees.environment.ports import free_ports, with_ports
from jupyter_orca.worktrees.environment.stand_ins import activation, guard_conda, watch_stash
from jupyter_orca.worktrees.environment.venvs import create_venv, probe

WORKTREE_VARIABLE = "ORCA_WORKTREE_ID"
# Beside PATH, each preset's `account_variable`.
STORED = (
    *("PATH", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME", "GROK_HOME"),
    *("PI_CODING_AGENT_DIR", "COPILOT_HOME", "HERMES_HOME", "OPENCLAUDE_CONFIG_DIR"),
)
# These describe the caller's own session, and would mislead a program in ours.
SESSION = ("JPY_PARENT_PID", "JPY_SESSION_NAME", "CLAUDECODE", "PYTHONHOME", "OLDPWD")
# A kernel sets these for output that goes to a cell.
KERNEL_DISPLAY = ("FORCE_COLOR", "CLICOLOR_FORCE", "MPLBACKEND")
# These would send an install past the worktree's own environment.
INSTALL_TARGETS = ("PIP_TARGET", "PIP_PREFIX", "PIP_USER", "UV_PYTHON", "UV_SYSTEM_PYTHON")
ROOT_VARIABLES = ("ORCA_ROOT_PATH", "CONDUCTOR_ROOT_PATH", "GHOSTX_ROOT_PATH")

Overrides = dict[str, str | None]


def check_overrides(overrides: Overrides) -> None:
    for name, value in overrides.items():
        if not re.fullmatch(r"[^=\0]+", name) or "\0" in (value or ""):
            raise OrcaError("invalid_argument", f"`env` can't set the variable {name!r} like that.")


def lane_slug(race: str, lane: str) -> str:
    """An identifier that SQL takes unquoted, and that no other lane of any race has."""
    words = "_".join(re.findall("[a-z0-9]+", lane.lower()))[:24]
    mark = hashlib.sha256(f"{race}/{lane}".encode(errors="replace")).hexdigest()[:8]
    return f"{words if words[:1].isalpha() else f'lane{words}'}_{mark}"


def caller_variables(
    env: dict[str, str], overrides: Overrides, lane: str, race: str = ""
) -> dict[str, str]:
    dropped = SESSION + INSTALL_TARGETS + SERVICE_TOKENS
    dropped += KERNEL_DISPLAY if "JPY_PARENT_PID" in env else ()
    merged = {name: value for name, value in env.items() if name not in dropped} | {
        name: value and value.replace("{slug}", lane_slug(race, lane)).replace("{lane}", lane)
        for name, value in overrides.items()
    }
    return {name: value for name, value in merged.items() if value is not None}


class Layer(NamedTuple):
    """An environment whose installs another sees, and the folder that they were made from."""

    venv: Path
    sources: Path


class RaceVariables(NamedTuple):
    """Scores can be compared only if they were made under the same `edition`."""

    env: dict[str, str]
    overrides: Overrides
    edition: str
    race: str = ""

    def for_lane(self, lane: str) -> dict[str, str]:
        return caller_variables(self.env, self.overrides, lane, self.race) | {LANE_VARIABLE: lane}


def _place_variables(repo: str, folder: Path, ports: list[int]) -> dict[str, str]:
    variables = dict.fromkeys(ROOT_VARIABLES, repo)
    variables |= {"ORCA_WORKTREE_PATH": str(folder), "ORCA_WORKSPACE_NAME": folder.name}
    if ports:
        variables |= {"ORCA_PORT": str(ports[0]), "ORCA_PORT_COUNT": str(len(ports))}
    return variables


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
        variables = caller_variables(call.env, overrides, lane, worktree.race or "")
        if worktree.race:
            variables[LANE_VARIABLE] = lane
        self._host.remember(worktree.id, variables)
        if not (worktree.race or call.borrowed):
            self._host.remember(f"{worktree.id}/own", variables)
        moves = self._moves(worktree, Path(worktree.path), call.python)
        with self._locks[worktree.id]:
            create_venv(self.venv(worktree), call.python, moves, None)
            guard_conda(self.venv(worktree), variables, probe(call.python).version)
            if worktree.race:
                watch_stash(self.venv(worktree), variables, Path(worktree.path))
        with_ports(self._store, worktree.id)
        self._store.worktrees.update(
            worktree.id,
            python=call.python,
            kept_variables={
                name: variables[name] for name in (*STORED, LANE_VARIABLE) if name in variables
            },
            given_variables=sorted(overrides),
        )

    def remember_call(self, key: str, call: Call, overrides: Overrides, lane: str) -> None:
        """Keep a race's call, for its checks and for "Race again"."""
        self._host.remember(key, {"supplied_for": lane})
        self._remember_race(key, call.env, overrides)

    def _remember_race(self, race: str, env: dict[str, str], overrides: Overrides) -> RaceVariables:
        variables = RaceVariables(without_tokens(env), overrides, secrets.token_hex(8), race)
        self._host.remember(f"{race}/call", {"call": json.dumps(variables)}, lasting=True)
        return variables

    def of_race(self, lane: WorktreeRecord, call: Call | None = None) -> RaceVariables:
        """The race's variables. If they were lost, the caller's or our own take their place."""
        assert lane.race
        with self._locks[lane.race]:
            if kept := self._host.recall(f"{lane.race}/call"):
                return RaceVariables(*json.loads(kept["call"]))
            _require_no_overrides(lane)
            env = call.env if call else inheritable(dict(os.environ))
            return self._remember_race(lane.race, env | lane.kept_variables, {})

    def original_call(self, call: Call, lane: WorktreeRecord) -> tuple[Call, Overrides]:
        """This call with the environment and `env` that the lane's race was given."""
        env, overrides, *_ = self.of_race(lane, call)
        env = {name: value for name, value in env.items() if name != LANE_VARIABLE}
        # An agent that asks doesn't gain the rights of the user who began the race.
        env |= {} if call.agent is None else {AGENT_VARIABLE: call.agent}
        return dataclasses.replace(call, env=env, given_python=lane.python), overrides

    def is_remembered(self, key: str) -> bool:
        return self._host.recall(key) is not None

    def refresh(self, worktree: WorktreeRecord, call: Call) -> None:
        """Take the caller's environment, except that a lane keeps the one its race began with."""
        if not worktree.race:
            self.adopt(worktree, self._with_own(worktree, call), {}, worktree.name)
        elif not worktree.given_variables:
            self.of_race(worktree, call)

    def _with_own(self, worktree: WorktreeRecord, call: Call) -> Call:
        """A server's environment doesn't displace one that the worktree has from the user."""
        if not (call.borrowed and worktree.python and os.path.exists(worktree.python)):
            return call
        env = self._host.recall(f"{worktree.id}/own") or call.env | worktree.kept_variables
        return dataclasses.replace(call, env=env, given_python=worktree.python)

    def inherited(self, worktree: WorktreeRecord) -> dict[str, str]:
        """What it has from its caller, before its own environment is activated."""
        if (variables := self._host.recall(worktree.id)) is not None:
            return variables
        if worktree.race:
            return self.of_race(worktree).for_lane(worktree.kept_variables[LANE_VARIABLE])
        return caller_variables(inheritable(dict(os.environ)), {}, "") | worktree.kept_variables

    def variables(self, worktree_id: str) -> dict[str, str]:
        worktree = self._store.worktrees[worktree_id]
        folder = Path(worktree.path)
        own = (
            self.inherited(worktree)
            | worktree.provisions.resources
            | {WORKTREE_VARIABLE: worktree.id}
        )
        own |= _place_variables(worktree.repo, folder, worktree.provisions.ports)
        return self._activated(own, worktree, folder, [self.venv(worktree)])

    def travelling(self, worktree: WorktreeRecord) -> Overrides:
        """What its programs get on another machine, over that one's own: none of the caller's."""
        own = self.inherited(worktree) if worktree.race or worktree.given_variables else {}
        given: Overrides = {name: own.get(name) for name in worktree.given_variables}
        given |= {LANE_VARIABLE: own[LANE_VARIABLE]} if worktree.race else {}
        shares = worktree.provisions.resources
        return given | {name: shares[name] for name in shares if name not in VEIL_VARIABLES}

    def import_folders(self, worktree: WorktreeRecord) -> list[str]:
        """Those of its folders that Python must look in on another machine, as it does here."""
        if not worktree.python:
            return []
        checkout = worktree.provisions.source or worktree.repo
        search = self.inherited(worktree).get("PYTHONPATH", "")
        return editables.import_folders(
            worktree.python, checkout, search, worktree.race or worktree.id
        )

    def command(self, worktree: WorktreeRecord, argv: list[str]) -> list[str]:
        """How to start a program so that it sees the worktree's mounted data."""
        return with_mounts(worktree.provisions, Path(worktree.path), argv)

    def for_scratch(
        self,
        worktree: WorktreeRecord,
        own: dict[str, str],
        scratch: Path,
        venv: Path,
        beneath: Layer | None,
    ) -> dict[str, str]:
        """Variables for a copy of the worktree or its base, which sees the installs `beneath`."""
        assert worktree.python is not None
        moves = self._moves(worktree, scratch, worktree.python)
        moves |= {str(beneath.sources): str(scratch)} if beneath else {}
        create_venv(venv, worktree.python, moves, beneath.venv if beneath else None)
        guard_conda(venv, own, probe(worktree.python).version)
        own = own | _place_variables(worktree.repo, scratch, free_ports(self._store, venv.name))
        layers = [venv, beneath.venv] if beneath else [venv]
        return self._activated(own, worktree, scratch, layers)

    def _checkouts(self, worktree: WorktreeRecord) -> list[str]:
        """Wherever the caller's environment may find the repository's code, innermost first."""
        siblings = (r for r in self._store.worktrees.all() if r.repo == worktree.repo)
        paths = {worktree.repo, worktree.path, worktree.provisions.source or worktree.repo}
        paths |= {r.path for r in siblings if r.external and r.state == "ready"}
        return sorted(paths, key=len, reverse=True)

    def _moves(self, worktree: WorktreeRecord, folder: Path, python: str) -> dict[str, str]:
        clones = [*self._checkouts(worktree), *editables.editable_copies(python, folder)]
        # Our home may lie inside the repository, and what is in it stays where it is.
        home = str(self._home)
        return dict.fromkeys(clones, str(folder)) | {home: home}

    def _activated(
        self, own: dict[str, str], worktree: WorktreeRecord, folder: Path, layers: list[Path]
    ) -> dict[str, str]:
        checkouts = self._checkouts(worktree)

        def in_folder(entry: str) -> str:
            if root := next(filter(Path(entry).is_relative_to, checkouts), None):
                counterpart = folder / Path(entry).relative_to(root)
                return str(counterpart) if counterpart.exists() else entry
            return entry

        if sources := [str(folder / path) for path in worktree.provisions.import_folders]:
            imports = filter(None, [*sources, own.get("PYTHONPATH")])
            own = own | {"PYTHONPATH": os.pathsep.join(imports)}
        search = map(in_folder, own.get("PATH", os.defpath).split(os.pathsep))
        return own | activation(layers, own, search) | {"JUPYTER_ORCA_HOME": str(self._home)}
