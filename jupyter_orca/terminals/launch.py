"""Starts a program in a new PTY."""

import errno
import os
import shutil
from pathlib import Path

from terminado.management import DEFAULT_TERM_TYPE, PtyWithClients

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import FOLDER_VARIABLE
from jupyter_orca.terminals.protocol import Spawn
from jupyter_orca.terminals.screen import DEFAULT_SIZE


def launch(request: Spawn, folder: Path) -> PtyWithClients:
    """Blocks until the program runs."""
    if not request.argv:
        raise OrcaError("invalid_argument", "A terminal needs a command.")
    name, *arguments = request.argv
    if not os.path.isdir(request.cwd):
        raise OrcaError("not_found", f"Can't start {name}: there is no folder {request.cwd}.")
    env = {key: value for key, value in request.env.items() if key not in ("LINES", "COLUMNS")}
    env |= {"TERM": DEFAULT_TERM_TYPE, "COLORTERM": "truecolor", FOLDER_VARIABLE: str(folder)}
    try:
        pty = PtyWithClients([_program(name, request.cwd, env), *arguments], env, request.cwd)
    except ValueError as error:
        raise OrcaError("invalid_argument", f"Can't start {name}: {error}.") from error
    except OSError as error:
        if error.errno == errno.E2BIG:
            message = f"Can't start {name}: its arguments and environment are too long."
            raise OrcaError("too_large", message) from error
        # The file was just found, so what is missing is the program that should run it.
        hint = " Check the interpreter on its first line." if error.errno == errno.ENOENT else ""
        raise OrcaError("unavailable", f"Can't start {name}: {error}.{hint}") from error
    pty.ptyproc.setwinsize(*DEFAULT_SIZE)
    pty.ptyproc.delayafterclose = 0
    os.set_blocking(pty.ptyproc.fd, False)
    return pty


def _program(name: str, cwd: str, env: dict[str, str]) -> str:
    """terminado would look on the host's own PATH, and relative to the host's own folder."""
    path = os.pathsep.join(os.path.join(cwd, entry) for entry in os.get_exec_path(env))
    if program := shutil.which(os.path.join(cwd, name) if os.sep in name else name, path=path):
        return program
    problem = "it is missing or not executable" if os.sep in name else "it is not on the PATH"
    raise OrcaError("not_found", f"Can't start {name}: {problem}.")
