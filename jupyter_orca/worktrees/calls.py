"""What the core knows about the client that it is working for."""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import AGENT_VARIABLE, FOLDER_VARIABLE
from jupyter_orca.git.command import GIT_LOCATION

JUPYTER_SECRETS = ("JUPYTERHUB_API_TOKEN", "JPY_API_TOKEN", "JUPYTER_TOKEN", "JUPYTER_TOKEN_FILE")
SHARED = re.compile(
    r"HOME|PATH|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|(LC|XDG)_\w+|PYTHON\w+|(DY)?LD_LIBRARY_PATH"
    r"|JUPYTER_(ORCA_HOME|DATA_DIR)|GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|CEILING_DIRECTORIES|EXEC_PATH)"
)


def inheritable(env: dict[str, str]) -> dict[str, str]:
    dropped = (*GIT_LOCATION, *JUPYTER_SECRETS, FOLDER_VARIABLE)
    return {name: value for name, value in env.items() if name not in dropped}


def shared_variables(env: dict[str, str]) -> dict[str, str]:
    """What a headless engine keeps of its first caller's variables, since it serves others too."""
    return {name: value for name, value in env.items() if SHARED.fullmatch(name)}


@dataclass(frozen=True)
class Call:
    cwd: Path
    env: dict[str, str]
    given_python: str | None
    progress: Callable[[str], None] = lambda _: None
    # Like progress, but shown however soon the call is over.
    tell: Callable[[str], None] = lambda _: None
    # True once the client has gone, so that waiting for it can end.
    abandoned: Callable[[], bool] = lambda: False
    # True once the user has cancelled the work. Long steps ask, and raise `cancelled`.
    cancelled: Callable[[], bool] = lambda: False
    # The terminal of ours that the caller runs in.
    terminal: str | None = None
    # It is from an agent with less than the user's rights. Then `cwd` lies in its worktree, and
    # `env` and the Python are its own caller's, whatever the request said.
    sandboxed: bool = False
    # It is from an agent that we didn't start, which has the user's runs but not their word.
    outsider: bool = False
    # It is from a page that named no kernel, so `env` and the Python are only its server's.
    borrowed: bool = False

    @property
    def agent(self) -> str | None:
        """The id of the agent that asks, if one does."""
        return self.env.get(AGENT_VARIABLE)

    def path(self, given: str | None) -> Path:
        """A path as the caller means it; without one, their working folder."""
        return self.cwd / os.path.expanduser(given or ".")

    def real_path(self, given: str | None) -> Path:
        return Path(os.path.realpath(self.path(given)))

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.env.get("PATH", os.defpath))

    def refuse_agents(self, what: str) -> None:
        if self.agent is not None or self.outsider:
            raise OrcaError("forbidden", f"Only the user may {what}, not an agent.")

    @property
    def python(self) -> str:
        found = self.given_python or self.which("python") or self.which("python3")
        return os.path.join(self.cwd, found or sys.executable)

    @staticmethod
    def deadline(timeout: float | None) -> float:
        return time.monotonic() + (float("inf") if timeout is None else timeout)

    def wait(
        self,
        wait_for: Callable[[Callable[[], object], float], bool],
        condition: Callable[[], object],
        deadline: float,
        unmet: str,
    ) -> None:
        """Wait for a condition, for as long as the client does."""
        while not wait_for(condition, max(0, min(1, deadline - time.monotonic()))):
            if time.monotonic() >= deadline or self.abandoned():
                raise OrcaError("timeout", f"{unmet} It goes on; wait again, or stop it.")


class Editors(Protocol):
    """The JupyterLab pages that may have the user's files open."""

    def save(self, folder: Path) -> list[str]:
        """Have documents under the folder saved. Returns notes on those that weren't."""

    def reload(self, paths: list[Path]) -> None: ...
