"""What the core knows about the client that it is working for."""

import os
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.terminals.folder import FOLDER_VARIABLE

# These would point git at the caller's repository or index, wherever it runs.
GIT_LOCATION = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
JUPYTER_SECRETS = ("JUPYTERHUB_API_TOKEN", "JPY_API_TOKEN", "JUPYTER_TOKEN", "JUPYTER_TOKEN_FILE")


def inheritable(env: dict[str, str]) -> dict[str, str]:
    dropped = (*GIT_LOCATION, *JUPYTER_SECRETS, FOLDER_VARIABLE)
    return {name: value for name, value in env.items() if name not in dropped}


def shared_variables(env: dict[str, str]) -> dict[str, str]:
    """What a headless engine keeps of its first caller's variables, since it serves others too."""
    personal = ("ORCA_", "GIT_AUTHOR_", "GIT_COMMITTER_")
    return {name: text for name, text in inheritable(env).items() if not name.startswith(personal)}


@dataclass(frozen=True)
class Call:
    cwd: Path
    env: dict[str, str]
    given_python: str | None
    progress: Callable[[str], None]
    # True once the client has gone, so that waiting for it can end.
    abandoned: Callable[[], bool]

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.env.get("PATH", os.defpath))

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
