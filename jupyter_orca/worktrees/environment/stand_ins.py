"""Programs at the front of a worktree's PATH: conda that installs there alone, and a lane's git."""

import os
import shlex
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from jupyter_orca.worktrees.environment.venv_files import write_file
from jupyter_orca.worktrees.environment.venvs import conda_prefix, hook_folder, write_program

CONDA_PROGRAMS = {"conda": "CONDA_EXE", "mamba": None, "micromamba": "MAMBA_EXE"}
GUARD = Path(__file__).with_name("conda_guard.py")
STASH_MARK = "used-stash"
# All worktrees share one stash, and git keeps no trace of who used it.
WATCHED_GIT = """\
verb() {{
  while :; do case $1 in -C|-c) shift; shift;; -*) shift;; *) break;; esac; done
  case "$1 $2" in "stash list"|"stash show") ;; "stash "*) echo stash;; esac
}}
case " $* " in *" stash "*)
  case "$(verb "$@") $(pwd -P)/" in "stash "{lane}/*) touch {mark} 2>/dev/null;; esac
esac
exec {git} "$@"
"""


def guard_conda(venv: Path, env: Mapping[str, str], version: str) -> None:
    prefix = conda_prefix(venv)
    for name, variable in CONDA_PROGRAMS.items():
        program = env.get(variable or "") or shutil.which(name, path=env.get("PATH", os.defpath))
        if program and not Path(program).is_relative_to(venv):
            if not os.path.lexists(history := prefix / "conda-meta/history"):
                write_file(venv, history, "")
            # Its packages are imported by the user's interpreter.
            write_file(
                venv, prefix / "conda-meta/pinned", f"python {version.rpartition('.')[0]}.*\n"
            )
            command = [str(venv / "bin/python"), "-I", str(GUARD), program, str(prefix)]
            write_program(venv / "bin" / name, f'exec {shlex.join(command)} "$@"\n')


def conda_variables(venv: Path, env: Mapping[str, str]) -> dict[str, str]:
    """These catch a conda that is started by its own path, or by a shell's function."""
    prefix = conda_prefix(venv)
    if not prefix.exists():
        return {}
    active = {name: str(prefix) for name in ("CONDA_PREFIX", "CONDA_DEFAULT_ENV") if name in env}
    return active | {
        variable: str(venv / "bin" / name)
        for name, variable in CONDA_PROGRAMS.items()
        if variable and variable in env
    }


def activation(layers: list[Path], env: Mapping[str, str], search: Iterable[str]) -> dict[str, str]:
    """The variables that put the first of these environments ahead of the PATH `search`."""
    venv = layers[0]
    imports = filter(None, [str(hook_folder(venv)), env.get("PYTHONPATH")])
    condas = [str(prefix / "bin") for prefix in map(conda_prefix, layers) if prefix.exists()]
    return {
        **conda_variables(venv, env),
        "PATH": os.pathsep.join([str(venv / "bin"), *condas, *search]),
        "PYTHONPATH": os.pathsep.join(imports),
        "VIRTUAL_ENV": str(venv),
        # Whichever pip or uv is found, it installs here and not into the user's environment.
        "PIP_PYTHON": str(venv / "bin/python"),
        "UV_PROJECT_ENVIRONMENT": str(venv),
        "UV_NO_SYNC": "1",
        # In Codex's sandbox an outermost bash reads .bashrc, which may reorder PATH.
        "SHLVL": "1",
    }


def watch_stash(venv: Path, env: Mapping[str, str], lane: Path) -> None:
    git = shutil.which("git", path=env.get("PATH", os.defpath))
    if git and not Path(git).is_relative_to(venv):
        words = {"git": git, "lane": lane.resolve(), "mark": venv / STASH_MARK}
        quoted = {name: shlex.quote(str(word)) for name, word in words.items()}
        write_program(venv / "bin/git", WATCHED_GIT.format_map(quoted))
